"""What a function reads: its parameters, their fields, global settings, and written-in numbers."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nstep.checking.binding.roles import GLOBAL_ROLES, role_of
from nstep.checking.host import may_be_a_decay
from nstep.notebooks import parsed

Path = tuple[str, ...]

_TYPES = {"": r"\b[lL]ist\b", "torch": "Tensor", "jax": "jax|jnp", "numpy": "ndarray|NDArray"}


@dataclass(frozen=True)
class Input:
    """One thing that a function reads: `gamma`, `self.gamma`, `batch["rewards"]` or `0.99`."""

    path: Path
    required: bool = False
    declaration: str = ""
    """Of a parameter: its name, annotation and default."""

    @property
    def label(self) -> str:
        """What the user calls it in `--bind`."""
        return ".".join(self.path)

    @property
    def name(self) -> str:
        """The part that says what it holds."""
        return self.path[-1]

    @property
    def library(self) -> str | None:
        """The array library that its annotation names, or "" for a list."""
        annotation = self.declaration.partition(":")[2].partition("=")[0]
        return next((name for name, types in _TYPES.items() if re.search(types, annotation)), None)


class Signature:
    """A function, as the host describes it."""

    def __init__(self, description: dict[str, Any]) -> None:
        self.name: str = description["name"]
        self.is_class: bool = description["is_class"]
        self.libraries: list[str] = description["libraries"]
        self.source: str = "\n".join(description["sources"])
        self.decays: list[str] = description["decays"]
        self.parameters = {
            name: Input((name,), is_required, declaration)
            for name, is_required, declaration in description["parameters"]
        }
        self._description = description
        # Under an `if`, an indented method parses whatever the indentation of its strings.
        codes = ("if 1:\n" + textwrap.indent(code, " ") for code in description["sources"])
        self._trees = [tree for tree in map(parsed, codes) if tree]

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """By label. A parameter such as `self` or `batch` is replaced by the fields it has."""
        found: list[Input] = []
        for name, parameter in self.parameters.items():
            paths = [] if role_of(name) else [p for p in self._paths if p[0] == name and p[1:]]
            fields = [Input(p, self._is_missing(p)) for p in paths]
            has_fields = name == "self" or any(role_of(field.name) for field in fields)
            found += fields if has_fields else [parameter]
        taken = {role_of(item.name) for item in found}
        local = {*self.parameters, *self._assigned, *self._description["closure"]}
        for path in self._paths:
            is_variable = path[1:] or path[0] not in self._description["not_settings"]
            if is_variable and path[0] not in local and role_of(path[-1]) in GLOBAL_ROLES - taken:
                found.append(Input(path))
        found += [Input((number,)) for number in self.numbers]
        return {item.label: item for item in found}

    @cached_property
    def numbers(self) -> dict[str, str | None]:
        """The numbers in its body that may be γ or λ, largest first, and any role by their name."""
        if self._description["closure"] or not self._trees:
            return {}
        definition = (n for n in ast.walk(self._trees[0]) if isinstance(n, ast.FunctionDef))
        nodes = [n for s in getattr(next(definition, None), "body", []) for n in ast.walk(s)]
        names = {
            value: ast.unparse(target)
            for n in nodes
            if isinstance(n, ast.Assign)
            for target, value in zip(_items(n.targets[0]), _items(n.value), strict=False)
        }
        numbers: dict[str, str | None] = {}
        for node in nodes:
            if isinstance(node, ast.Constant) and may_be_a_decay(x := node.value):
                numbers[repr(x)] = numbers.get(repr(x)) or role_of(names.get(node, ""))
        return {number: numbers[number] for number in sorted(numbers, reverse=True)}

    @property
    def takes_a_request(self) -> bool:
        """Whether it is an adapter, `solve(request)`."""
        parameters = [p for p in self.parameters.values() if p.name != "self"]
        if self.is_class or any(p.required for p in parameters[1:]):
            return False
        if any("input" in path[1:] or path[0] == "request" for path in self._paths):
            return True
        roles = {role_of(item.name) for item in self.inputs.values() if len(item.name) > 1}
        return not roles & {"rewards", "gamma"}

    def uses(self, item: Input) -> bool:
        """Whether the function may read the input. Without the source, it may."""
        return not self._trees or any(path[0] == item.path[0] for path in self._paths)

    def name_of_result(self, label: str) -> str:
        """A result's key, or its names in the last `return` statement, unless it is a sum there."""
        if not label.endswith("]"):
            return label.partition(".")[2].rpartition(".")[2] if "." in label else label
        nodes = [node for tree in self._trees[:1] for node in ast.walk(tree)]
        last = max((n for n in nodes if isinstance(n, ast.Return)), key=_line, default=None)
        index = int(label[:-1].rpartition("[")[2])
        if label.count("[") > 1 or not last or not isinstance(last.value, ast.Tuple):
            return ""
        parts = [part for part in last.value.elts[index : index + 1] if type(part) is not ast.BinOp]
        nodes = [node for part in parts for node in ast.walk(part)]
        return " ".join(filter(None, (getattr(n, "id", getattr(n, "attr", "")) for n in nodes)))

    @cached_property
    def _paths(self) -> list[Path]:
        """Each chain of attributes and keys in the source, up to its first part with a role."""
        paths = []
        for chain in (chain for tree in self._trees for chain in _chains(tree)):
            end = next((k for k, part in enumerate(chain) if k and role_of(part)), len(chain))
            paths.append(chain[: end + 1])
        return list(dict.fromkeys(paths))

    @property
    def _assigned(self) -> Iterator[str]:
        for node in (node for tree in self._trees for node in ast.walk(tree)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                yield node.id
            elif isinstance(node, ast.arg):
                yield node.arg

    def _is_missing(self, path: Path) -> bool:
        return path[0] != "self" or path[1] not in self._description["attributes"]


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def _line(statement: ast.stmt) -> int:
    return statement.lineno


def _chains(node: ast.AST) -> Iterator[Path]:
    if chain := _chain(node):
        yield chain
    elif isinstance(node, ast.Call) and (called := _chain(node.func)):
        yield called[:-1] or ("",)
        for argument in (*node.args, *node.keywords):
            yield from _chains(argument)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _chains(child)


def _chain(node: ast.AST) -> Path:
    """`a.b["c"].get("d")` as (a, b, c, d), and () for any other expression."""
    match node:
        case ast.Name(id=name):
            return (name,)
        case (
            ast.Attribute(value=inner, attr=key)
            | ast.Subscript(value=inner, slice=ast.Constant(value=str(key)))
            | ast.Call(
                func=ast.Attribute(value=inner, attr="get"), args=[ast.Constant(value=str(key)), *_]
            )
        ):
            return (*chain, key) if (chain := _chain(inner)) else ()
    return ()
