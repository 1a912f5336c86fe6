"""Keeping a script from opening windows, waiting, and changing the user's files.

This guards against what training scripts ordinarily do. It is no sandbox.
"""

import builtins
import hashlib
import io
import os
import shutil
import sys
import tempfile
import time
import webbrowser
from collections.abc import Callable
from importlib.abc import MetaPathFinder
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

NO_DISPLAY = {
    "MPLBACKEND": "Agg",
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "QT_QPA_PLATFORM": "offscreen",
    "DISPLAY": "",
    "WAYLAND_DISPLAY": "",
}
SILENCED = {
    "matplotlib": ["use"],
    "matplotlib.pyplot": ["pause", "savefig"],
    "_tkinter": ["create"],
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT


def open_no_window() -> None:
    """Plots are drawn off the screen, whichever backend the script asks for."""
    os.environ.update(NO_DISPLAY)
    time.sleep = webbrowser.open = _nothing
    sys.meta_path.insert(0, _Silencer())


class _Silencer(MetaPathFinder):
    """Takes the `SILENCED` functions out of their modules as those are imported."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec = PathFinder.find_spec(name, path) if name in SILENCED else None
        if spec and (loader := spec.loader):
            execute = loader.exec_module

            def execute_and_silence(module: ModuleType) -> None:
                execute(module)
                vars(module).update(dict.fromkeys(SILENCED[name], _nothing))

            vars(loader)["exec_module"] = execute_and_silence
        return spec


def divert_files(scratch: Path) -> None:
    """What the script writes goes to `scratch`, and is read back from there."""
    sys.dont_write_bytecode = True
    tempfile.tempdir = str(scratch)
    real_open, real_os_open, real_replace = io.open, os.open, os.replace

    def stand_in(file: Any) -> Any:
        path = Path(os.path.realpath(os.fsdecode(file)))
        if path.is_relative_to(scratch) or (path.exists() and not path.is_file()):
            return file
        return scratch / hashlib.sha256(bytes(path)).hexdigest()

    def diverted(file: Any, writes: bool) -> Any:
        if isinstance(file, int) or (other := stand_in(file)) is file:
            return file
        if writes and not other.exists() and os.path.isfile(file):
            with real_open(file, "rb") as original, real_open(other, "wb") as copy:
                shutil.copyfileobj(original, copy)
        return other if writes or other.exists() else file

    def open_file(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        return real_open(diverted(file, bool({*mode} & {*"wax+"})), mode, *arguments, **options)

    def open_descriptor(path: Any, flags: int, *arguments: Any, **options: Any) -> int:
        return real_os_open(diverted(path, bool(flags & WRITING)), flags, *arguments, **options)

    def replace(source: Any, target: Any, **options: Any) -> None:
        if os.path.isfile(moved := diverted(source, True)):
            real_replace(moved, stand_in(target))

    def only_in_scratch(function: Callable[..., Any]) -> Any:
        def guarded(path: Any, *arguments: Any, **options: Any) -> None:
            if Path(os.path.realpath(os.fsdecode(path))).is_relative_to(scratch):
                function(path, *arguments, **options)

        return guarded

    builtins.open = io.open = open_file
    os.open, os.rename, os.replace = open_descriptor, replace, replace  # type: ignore[assignment]
    for name in ("remove", "unlink", "mkdir", "rmdir", "truncate"):
        setattr(os, name, only_in_scratch(getattr(os, name)))
    shutil.rmtree = only_in_scratch(shutil.rmtree)


def _nothing(*arguments: Any, **options: Any) -> Any:
    return None
