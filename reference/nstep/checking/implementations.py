"""The three things that can be checked: a command, a function in a file, and a function at hand."""

import glob
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeAlias

from nstep.checking import host
from nstep.checking.loading import code_for
from nstep.checking.process import Process
from nstep.checking.replies import Reply
from nstep.errors import InputError

Target: TypeAlias = Callable[..., Any] | str | Sequence[str]
"""A function, `"FILE:FUNCTION"`, or a command."""

WINDOWS = sys.platform == "win32"
FUNCTION_IN_FILE = re.compile(r"(?P<file>.+\.(?:py|ipynb)|[\w.]{2,}):(?P<name>[\w.]+)")


class Implementation(Protocol):
    """Something that answers requests."""

    def ask(self, request: dict[str, Any]) -> Reply:
        """Its reply to one request."""


class InProcess:
    """A function that is called directly, on its own copy of each request."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.host = host.Host(function)

    def ask(self, request: dict[str, Any]) -> Reply:
        return Reply.of(json.loads(self.host.reply(json.loads(json.dumps(request)))))


class Hosted(Process):
    """A function of a file, in a process of its own, where a hang or a crash does us no harm."""

    timeouts_to_start = 6  # Some libraries take half a minute to import.

    def ask(self, request: dict[str, Any]) -> Reply:
        reply = super().ask(request)
        if reply.kind == "error" and "ModuleNotFoundError" in reply.content:
            advice = "If another environment has that module, give its Python: --python PATH"
            return replace(reply, content=f"{reply.content}\n{advice}")
        return reply


@dataclass
class Unusable:
    """Code that can't be loaded or called at all, so that every case gets the same reply."""

    reply: Reply

    def ask(self, request: dict[str, Any]) -> Reply:
        return replace(self.reply, lost=False)


@contextmanager
def started(target: Target, timeout: float, python: str | None = None) -> Iterator[Implementation]:
    """The implementation, for as long as the block lasts."""
    function = None if callable(target) else _function_in_file(_words(target))
    if python and not function:
        raise InputError("python: this option needs a target of the form FILE:FUNCTION")
    if callable(target):
        yield InProcess(target)
        return
    if not 0 < timeout < 1e6:
        raise InputError(f"timeout: should be a positive number of seconds, got {timeout}")
    with TemporaryDirectory(prefix="nstep-") as folder:
        if function:
            command = [_interpreter(python), host.__file__, *_host_arguments(function, folder)]
        process = Hosted(command, timeout) if function else Process(_words(target), timeout)
        try:
            yield process
            process.close()
        finally:
            process.close(grace=0)


def as_arguments(target: Target) -> list[str] | None:
    """The target as `nstep check` takes it, if it can be named there."""
    if callable(target):
        code, name = getattr(target, "__code__", None), getattr(target, "__qualname__", "")
        named = f"{code.co_filename}:{name}" if code and Path(code.co_filename).is_file() else ""
        return [named] if _function_in_file([named]) else None
    words = _words(target)
    return words if _function_in_file(words) else ["--", *words]


def is_command(target: Target) -> bool:
    """Whether it is a program, and not a Python function."""
    return not callable(target) and not _function_in_file(_words(target))


def several_functions(words: list[str]) -> list[str]:
    """The functions that the words name, with `*` filled in, or [] if they name just one thing."""
    matches = [match for word in words if (match := _function_in_file([word]))]
    if len(matches) < len(words):
        return []
    functions = []
    for match in matches:
        is_pattern = "*" in match["file"] and not Path(match["file"]).exists()
        files = sorted(glob.glob(match["file"], recursive=True)) if is_pattern else []
        functions += [f"{file}:{match['name']}" for file in files] or [match[0]]
    return functions if len(functions) > 1 or functions != words else []


def command_line(words: Sequence[str]) -> str:
    """The words, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if WINDOWS else shlex.join(words)


def _host_arguments(function: re.Match[str], folder: str) -> list[str]:
    file, name = function["file"], function["name"]
    if not file.endswith((".py", ".ipynb")):  # It is a module.
        return [name, file]
    code = Path(folder, "code.py")
    code.write_text(code_for(Path(file), name), "utf-8")
    return [name, str(Path(file).absolute()), str(code)]


def _interpreter(python: str | None) -> str:
    """The Python at a path or of a name, or the one in an environment's folder."""
    if python is None:
        return sys.executable
    for place in ("", "bin/python", "Scripts/python.exe", "python.exe"):
        if found := shutil.which(str(Path(python, place)) if place else python):
            return found
    raise InputError(f"python: there is no Python at {python}")


def _words(target: str | Sequence[str]) -> list[str]:
    if isinstance(target, str):
        quoted = target.replace("\\", "\\\\") if WINDOWS else target
        is_one_word = _function_in_file([target]) and Path(target.rpartition(":")[0]).exists()
        target = [target] if is_one_word else shlex.split(quoted)
    if not target:
        raise InputError("give FILE:FUNCTION, or a command")
    first = str(target[0])
    if first.endswith((".py", ".ipynb")) and Path(first).is_file() and not shutil.which(first):
        raise InputError(f"name the function too, as in {first}:compute_gae, or give a command")
    return [str(word) for word in target]


def _function_in_file(words: list[str]) -> re.Match[str] | None:
    return FUNCTION_IN_FILE.fullmatch(words[0]) if len(words) == 1 else None
