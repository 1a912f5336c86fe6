"""Copies of the specification with small edits to its text: known faults, and mutants."""

import ast
import hashlib
import importlib
import re
import sys
from collections.abc import Mapping, Sequence
from difflib import unified_diff
from functools import cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import nstep.spec
from nstep.spec import Algorithm


class Edit(NamedTuple):
    """Put `new` for every `old` in the files under `spec/` whose paths start with `within`."""

    old: str
    new: str
    within: str | tuple[str, ...] = ""


@cache
def spec_sources() -> Mapping[str, str]:
    """The text of every file of the specification, by its path under `spec/`."""
    root = Path(nstep.spec.__file__).parent
    files = sorted(root.rglob("*.py"))
    return {file.relative_to(root).as_posix(): file.read_text(encoding="utf-8") for file in files}


def patched_sources(edits: Sequence[Edit]) -> dict[str, str]:
    """The same after the edits. An edit that finds nothing to change is an error."""
    sources = dict(spec_sources())
    for edit in edits:
        paths = [p for p, text in sources.items() if p.startswith(edit.within) and edit.old in text]
        if not paths:
            raise LookupError(f"the specification no longer holds {edit.old!r}")
        for path in paths:
            sources[path] = sources[path].replace(edit.old, edit.new)
    return sources


def changed_lines(edits: Sequence[Edit], algorithm: Algorithm | None = None) -> list[str]:
    """What the edits do to each function, as a diff: to all, or to those that `algorithm` runs."""
    before, after = _functions(spec_sources()), _functions(patched_sources(edits))
    lines = []
    for path, name in _reached(before, algorithm) if algorithm else before:
        old, new = before[path, name].splitlines(), after[path, name].splitlines()
        changes = [line for line in unified_diff(old, new, n=0, lineterm="") if line[0] in "+-"][2:]
        if changes:
            margin = min(len(line[1:]) - len(line[1:].lstrip()) for line in changes)
            lines += [f"@@ spec/{path}: {name}", *(f"{c[0]} {c[1 + margin :]}" for c in changes)]
    return lines


def _functions(sources: Mapping[str, str]) -> dict[tuple[str, str], str]:
    return {(path, name): text for path in sources for name, text in _definitions(sources[path])}


@cache
def _definitions(source: str) -> list[tuple[str, str]]:
    nodes = (n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef | ast.ClassDef))
    lines = source.splitlines()
    return [(node.name, "\n".join(lines[node.lineno - 1 : node.end_lineno])) for node in nodes]


def _reached(
    functions: Mapping[tuple[str, str], str], algorithm: Algorithm
) -> list[tuple[str, str]]:
    """The functions that an algorithm's loop calls, directly or not."""
    loop = "state_value_loop" if algorithm.state_values else "action_value_loop"
    roots = [loop, algorithm.n_step_return.__name__, algorithm.weight.__name__]
    names = [algorithm.box.__name__] if algorithm.box else roots
    names.append("EpsilonGreedy")
    tabular = {name: path for path, name in functions if not path.startswith("streams/")}
    for name in names:  # The list grows as it is read.
        called = re.findall(r"(\w+)\(", functions[tabular[name], name])
        names += [callee for callee in dict.fromkeys(called) if callee in tabular.keys() - names]
    return [(tabular[name], name) for name in names]


def package_name(sources: Mapping[str, str]) -> str:
    """A name that changes whenever any of the text does."""
    return "nstep_spec_" + hashlib.sha256(repr(sources).encode()).hexdigest()[:16]


def load(sources: Mapping[str, str]) -> ModuleType:
    """Import the sources, from memory, as a package that stands in for `nstep.spec`."""
    name = package_name(sources)
    importer = _Importer(name, sources)
    sys.meta_path.insert(0, importer)
    try:
        return importlib.import_module(name)
    finally:
        sys.meta_path.remove(importer)


@cache
def patched_spec(edits: tuple[Edit, ...]) -> ModuleType:
    """The specification with the edits made."""
    return load(patched_sources(edits)) if edits else nstep.spec


class _Importer(MetaPathFinder, Loader):
    def __init__(self, package: str, sources: Mapping[str, str]) -> None:
        self.sources = sources
        self.paths = {
            f"{package}/{path}".removesuffix(".py")
            .removesuffix("/__init__")
            .replace("/", "."): path
            for path in sources
        }

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.paths:
            return None
        return ModuleSpec(name, self, is_package=self.paths[name].endswith("__init__.py"))

    def get_source(self, name: str) -> str:
        return self.sources[self.paths[name]]

    def exec_module(self, module: ModuleType) -> None:
        path = self.paths[module.__name__]
        exec(_compiled(path, self.sources[path]), vars(module))


@cache
def _compiled(path: str, text: str) -> CodeType:
    return compile(text, f"<patched spec/{path}>", "exec")
