"""The part of a script or a notebook that must run to define one function.

The rest often trains an agent, which would take minutes and might replace the user's files.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from nstep.notebooks import parsed, source_of

Definition = ast.FunctionDef | ast.ClassDef


def code_for(file: Path, name: str) -> str:
    """The file's code, with blank lines in place of the statements that `name` doesn't need.

    A script runs whole up to the function's definition, and to its end if that is `solve(request)`.
    """
    source, root = source_of(file), name.partition(".")[0]
    statements = tree.body if (tree := parsed(source)) else []
    definitions = [s for s in statements if isinstance(s, Definition) and s.name == root]
    if file.suffix == ".ipynb":
        kept = {s for s in statements if _affects_imports(s)}
    elif definitions and not _may_take_a_request(definitions[-1]):
        kept = {s for s in statements if s.lineno <= definitions[-1].lineno}
    else:
        return source
    kept |= _needed(statements, root)
    skipped = _lines(set(statements) - kept) - _lines(kept)
    lines = enumerate(source.split("\n"), 1)
    return "\n".join("" if number in skipped else line for number, line in lines)


def _may_take_a_request(definition: Definition) -> bool:
    if isinstance(definition, ast.ClassDef):
        return False
    names = [
        argument.arg for argument in ast.walk(definition.args) if isinstance(argument, ast.arg)
    ]
    return "request" in names or (len(names) == 1 and "rew" not in names[0])


def _affects_imports(statement: ast.stmt) -> bool:
    text = ast.unparse(statement)
    return text.startswith(("sys.path", "import sys", "from __future__")) or text.endswith(" *")


def _needed(statements: list[ast.stmt], name: str) -> set[ast.stmt]:
    """The statements that set `name`, those that set the names which they read, and so on."""
    candidates = [s for s in statements if not _is_main_work(s)]
    names: set[str] = {name}
    needed: set[ast.stmt] = set()
    while found := {s for s in candidates if s not in needed and names.intersection(_set_by(s))}:
        needed |= found
        names.update(*map(_read_by, found))
    return needed


def _is_main_work(statement: ast.stmt) -> bool:
    is_guard = isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)
    return is_guard or isinstance(statement, ast.For | ast.While)


def _set_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.alias(name=name, asname=alias):
            yield (alias or name).partition(".")[0]
        case (
            ast.Name(ctx=ast.Store())
            | ast.Attribute(ctx=ast.Store())
            | ast.Subscript(ctx=ast.Store())
        ):
            yield ast.unparse(node).partition("[")[0].partition(".")[0]
        case ast.comprehension():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _set_by(child)


def _read_by(node: ast.AST) -> set[str]:
    """The global names that a statement reads."""
    if isinstance(node, ast.Name):
        return {node.id}
    read = set[str]().union(*map(_read_by, ast.iter_child_nodes(node)))
    if not isinstance(node, ast.FunctionDef):
        return read
    local = {a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)}
    local |= {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    return read - local | _read_by(node.args)


def _lines(statements: set[ast.stmt]) -> set[int]:
    numbers: set[int] = set()
    for statement in statements:
        first = min(s.lineno for s in [statement, *getattr(statement, "decorator_list", [])])
        numbers.update(range(first, (statement.end_lineno or first) + 1))
    return numbers
