"""Copies of the specification with a changed text, to import and run: known faults, and mutants."""

import hashlib
import importlib
import sys
from collections.abc import Mapping
from functools import cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

import nstep.spec
from nstep.faults.edits import Edit, edited_sources
from nstep.spec import interfaces, streams
from nstep.syntax.definitions import spec_sources


@cache
def patched_spec(edits: tuple[Edit, ...]) -> ModuleType:
    """The specification with the edits made."""
    return load(edited_sources(edits)) if edits else nstep.spec


def load(sources: Mapping[str, str]) -> ModuleType:
    """Import the sources, from memory, as a package that stands in for `nstep.spec`."""
    name = package_name(sources)
    importer = _Importer(name, sources)
    # A change to the tabular code can't reach the streams, which take the longest to import.
    shares_streams = all(sources[path] == text for path, text in _stream_sources())
    shared = {"interfaces": interfaces, "streams": streams} if shares_streams else {}
    sys.modules.update({f"{name}.{part}": module for part, module in shared.items()})
    sys.meta_path.insert(0, importer)
    try:
        package = importlib.import_module(name)
    finally:
        sys.meta_path.remove(importer)
        for part in shared:
            del sys.modules[f"{name}.{part}"]
    vars(package).update(shared)
    return package


def _stream_sources() -> list[tuple[str, str]]:
    files = spec_sources().items()
    return [(path, text) for path, text in files if path.startswith(("streams/", "interfaces"))]


def package_name(sources: Mapping[str, str]) -> str:
    """A name that changes whenever any of the text does."""
    return "nstep_spec_" + _digest("\0".join(sources.values()))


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
        """What `inspect.getsource` and tracebacks show."""
        return self.sources[self.paths[name]]

    def exec_module(self, module: ModuleType) -> None:
        path = self.paths[module.__name__]
        code = _compiled(path, self.sources[path])
        module.__file__ = code.co_filename
        exec(code, vars(module))


@cache
def _compiled(path: str, text: str) -> CodeType:
    return compile(text, f"patched-{_digest(text)}/spec/{path}", "exec")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
