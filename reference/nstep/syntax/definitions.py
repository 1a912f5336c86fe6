"""The specification's files, the functions and classes in them, and the variables of its loops."""

import ast
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import nstep.spec
from nstep.syntax.patterns import WILDCARD, parsed, pattern

LOOP_VARIABLES = (
    "$T, $terminal = INFINITY, False",
    "$tau = $t - n + 1",
    "$h = min($tau + n, $T)",
    "$entry += alpha * ($G - $entry)",
    "$entry += alpha * $rho * ($G - $entry)",
)
"""The book's variables, each known by what a loop does with it, whatever the loop calls it."""


class Definition(NamedTuple):
    """A function or a class at the top level of a file."""

    path: str
    text: str


@cache
def spec_sources() -> Mapping[str, str]:
    """The text of every file of the specification, by its path under `spec/`."""
    root = Path(nstep.spec.__file__).parent
    files = sorted(root.rglob("*.py"))
    return {file.relative_to(root).as_posix(): file.read_text(encoding="utf-8") for file in files}


@cache
def definitions() -> Mapping[str, Definition]:
    """Every definition by its name: `td_return`, or `streams.gae` for one under `streams/`."""
    found = {}
    for path, text in spec_sources().items():
        lines = text.splitlines(keepends=True)
        for node in ast.parse(text).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                own = "".join(lines[node.lineno - 1 : node.end_lineno])
                found[namespace(path) + node.name] = Definition(path, own)
    return found


def namespace(path: str) -> str:
    """What goes before the names that a file defines."""
    return "streams." if path.startswith("streams/") else ""


@cache
def renamed_variables(name: str) -> Mapping[str, ast.Name]:
    """Those of the book's variables that this definition calls by another name."""
    source = parsed(definitions()[name].text)
    return {
        symbol: variable
        for statement in LOOP_VARIABLES
        for _, bindings in source.find(pattern(statement), {})
        for wildcard, variable in bindings.items()
        if isinstance(variable, ast.Name)
        and (symbol := wildcard.removeprefix(WILDCARD)) != variable.id
    }


def functions_run_by(algorithm: nstep.spec.Algorithm) -> list[str]:
    """The algorithm's loop, all that the loop uses, and the policy that it may be given."""
    loop = "state_value_loop" if algorithm.state_values else "action_value_loop"
    parts = [loop, algorithm.n_step_return.__name__, algorithm.weight.__name__]
    return [*reached_from([algorithm.box.__name__] if algorithm.box else parts), "EpsilonGreedy"]


def reached_from(roots: Iterable[str]) -> list[str]:
    """These definitions, and then those that they use, directly or not."""
    names = list(roots)
    for name in names:  # The list grows as it is read.
        used = dict.fromkeys(node.id for node in parsed(definitions()[name].text).names)
        names += [other for other in used if other in definitions() and other not in names]
    return names
