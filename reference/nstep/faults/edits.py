"""An edit to the specification: what to look for, what to put there, and in which functions."""

import ast
import builtins
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from symtable import symtable

from nstep.spec import ALGORITHMS
from nstep.syntax.definitions import (
    definitions,
    functions_run_by,
    namespace,
    renamed_variables,
    spec_sources,
)
from nstep.syntax.patterns import WILDCARD, Source, filled, parsed, pattern


class EditError(Exception):
    """The specification has changed, and an edit no longer applies to it."""


@dataclass(frozen=True)
class Edit:
    """Put `new` for every `old` in the function `within`, or in each of several.

    `old` is a pattern, as `nstep.syntax.patterns` describes them. `new` may repeat its wildcards,
    and may call any function of the specification. `within` is a name such as `n_step_td`,
    `EpsilonGreedy` or `streams.Stream.ends_episode`.
    """

    old: str
    new: str
    within: str | tuple[str, ...]
    fault: str = field(default="", compare=False, repr=False)
    """The id of the fault that it is part of, for the message if it no longer applies."""

    @property
    def functions(self) -> tuple[str, ...]:
        """The names in `within`."""
        return (self.within,) if isinstance(self.within, str) else self.within

    def error(self, function: str, cause: str) -> EditError:
        """The news that this edit no longer applies to a function."""
        owner = f"The fault {self.fault}" if self.fault else "An edit"
        return EditError(f"{owner} can't replace `{self.old}` in {function}: {cause}.")


@cache
def edits_for(edits: tuple[Edit, ...], algorithm: str) -> tuple[Edit, ...]:
    """The edits, in only those functions that one algorithm runs.

    Such a copy loads sooner, and two faults can't clash in it over another algorithm's code.
    """
    if algorithm not in ALGORITHMS:
        return edits
    run = functions_run_by(ALGORITHMS[algorithm])
    narrowed = (
        replace(edit, within=tuple(f for f in edit.functions if _is_among(f, run)))
        for edit in edits
    )
    return tuple(edit for edit in narrowed if edit.within)


def _is_among(function: str, names: Sequence[str]) -> bool:
    """A function that no longer exists counts too, so that its edit still says so."""
    return _definition_of(function) in names or _definition_of(function) not in definitions()


def edited_definitions(edits: Iterable[Edit]) -> dict[str, str]:
    """The new text of each definition that the edits change. They are made in order."""
    texts: dict[str, str] = {}
    for edit in edits:
        for function in edit.functions:
            name = _definition_of(function)
            if name not in definitions():
                raise edit.error(function, "the specification has no such function")
            source = parsed(texts.get(name, definitions()[name].text))
            texts[name] = _edited(source, edit, function)
    return texts


def edited_sources(edits: Sequence[Edit]) -> dict[str, str]:
    """The text of every file of the specification, after the edits."""
    sources = dict(spec_sources())
    for name, text in edited_definitions(edits).items():
        path, original = definitions()[name]
        imports = _imports(path, _new_names(edits, name))
        sources[path] = sources[path].replace(original, text) + imports
    return sources


def _edited(source: Source, edit: Edit, function: str) -> str:
    """The text of the definition that holds `function`, after one edit."""
    name, old = _definition_of(function), pattern(edit.old)
    is_parameter = isinstance(old[0], ast.arg)
    if not is_parameter and not _is_expression(edit.new):
        old = pattern(edit.old, as_statements=True)
    lines, found = _lines_of(function, source, edit), source.find(old, renamed_variables(name))
    matches = [(place, bindings) for place, bindings in found if place.nodes[0].lineno in lines]
    if not matches:
        raise edit.error(function, "that code is no longer there")
    if is_parameter:
        return source.replaced([(place, edit.new) for place, _ in matches])
    if unknown := _unknown_names(edit.new, source, name):
        raise edit.error(function, f"the new code reads `{min(unknown)}`, which isn't defined")
    return source.replaced([(place, filled(edit.new, bindings)) for place, bindings in matches])


def _is_expression(code: str) -> bool:
    return any(isinstance(node, ast.expr) for node in pattern(code))


def _lines_of(function: str, source: Source, edit: Edit) -> range:
    """The lines of a function, a class or a method."""
    for (node, *_), _ in source.places[ast.ClassDef] + source.places[ast.FunctionDef]:
        if function.rpartition(".")[2] == getattr(node, "name", None):
            return range(node.lineno, (node.end_lineno or 0) + 1)
    raise edit.error(function, "the specification has no such function")


def _unknown_names(code: str, source: Source, name: str) -> set[str]:
    """What `code` reads that would be undefined in `source`, the text of the definition `name`."""
    path = definitions()[name].path
    new = parsed(code.replace("$", WILDCARD))
    read = {node.id for node in new.names if not node.id.startswith(WILDCARD)}
    read -= {*_assigned(new), *_assigned(source), *renamed_variables(name), *vars(builtins)}
    return {n for n in read - _globals(path) if namespace(path) + n not in definitions()}


def _assigned(source: Source) -> set[str]:
    parameters = (nodes[0] for nodes, _ in source.places[ast.arg])
    variables = {node.id for node in source.names if isinstance(node.ctx, ast.Store)}
    return variables | {node.arg for node in parameters if isinstance(node, ast.arg)}


@cache
def _globals(path: str) -> frozenset[str]:
    table = symtable(spec_sources()[path], path, "exec")
    return frozenset(table.get_identifiers())


def _new_names(edits: Iterable[Edit], name: str) -> Iterable[str]:
    """The names in the code that the edits put into a definition."""
    own = (edit for edit in edits if name in map(_definition_of, edit.functions))
    return (word for edit in own for word in re.findall(r"\w+", edit.new))


def _definition_of(function: str) -> str:
    """A function's own name, or a method's class."""
    return function if function in definitions() else function.rpartition(".")[0]


def _imports(path: str, names: Iterable[str]) -> str:
    """The lines that import into a file those of the names that it lacks."""
    lines = ""
    for name in sorted(set(names) - _globals(path)):
        if home := definitions().get(namespace(path) + name):
            module = "." * path.count("/") + "." + home.path.removesuffix(".py").replace("/", ".")
            lines += f"from {module} import {name}\n"
    return lines
