"""The tables that the calling code holds. No other module inspects frames."""

import math
import re
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from numbers import Real
from pathlib import Path
from types import FrameType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

LARGEST_TABLE = 250_000
"""In entries. A larger one is watched only if it is named."""
DEEPEST = 3
"""How many attributes or items away from a variable a table may be, as in `agents[0].model.Q`."""
FEW = 8
"""A list or dict of up to this many objects or tables is looked into."""

USUAL_NAMES = {
    "n": "n n_step n_steps nstep nsteps",
    "alpha": "alpha lr learning_rate step_size stepsize",
    "gamma": "gamma discount discount_factor discount_rate",
    "epsilon": "epsilon eps exploration_rate",
    "sigma": "sigma",
}
TABLE_NAME = re.compile(r"(?i)(\b|_)(q|v|q?values?|[qv]_?(table|func\w*))(\b|_)")
SETTING_CALLED = {name: setting for setting, names in USUAL_NAMES.items() for name in names.split()}

_OURS = str(Path(__file__).parents[2])
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def in_reach(environment: Any, named: str | None) -> tuple[dict[str, Any], dict[str, float]]:
    """Whatever could be a table, by its name, and the numbers whose names are those of settings."""
    tables: dict[str, Any] = {}
    settings: dict[str, float] = {}
    seen = {id(environment)}
    queue = deque((name, value, 0) for name, value in _variables())
    while queue:
        name, value, depth = queue.popleft()
        if isinstance(value, int | float | np.integer | np.floating):
            setting = SETTING_CALLED.get(name.rpartition(".")[2].strip("_").lower())
            if setting and (1 <= value <= LARGEST_TABLE if setting == "n" else 0 < value <= 1):
                settings.setdefault(setting, float(value))
            continue
        is_named = bool(named) and f".{name}".endswith(f".{named}")
        if id(value) in seen and not is_named:
            continue
        seen.add(id(value))
        size = _size(value)
        if size is not None and (is_named if named else size <= LARGEST_TABLE):
            tables[name + "′" * sum(other.rstrip("′") == name for other in tables)] = value
        if depth < DEEPEST:
            queue.extend((name + path, part, depth + 1) for path, part in _parts(value, size))
    return tables, settings


class Caller:
    """The user's code that is calling."""

    def __init__(self) -> None:
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(_OURS):
            frame = frame.f_back
        self._frame, self.site = frame, (frame.f_code, frame.f_lineno)

    def reward(self) -> float:
        """What its variable for the reward holds by now, or NaN."""
        variables = self._frame.f_locals
        held = next((variables[name] for name in ("reward", "rew", "r") if name in variables), None)
        return float(held) if isinstance(held, Real) else math.nan


def _frames() -> list[FrameType]:
    """Those of the user's code, and the nearest in any case."""
    frames: list[FrameType] = []
    frame: FrameType | None = sys._getframe()
    while frame:
        file = frame.f_code.co_filename
        if not file.startswith(_OURS) and not (frames and _is_library(file)):
            frames.append(frame)
        frame = frame.f_back
    return frames


def _variables() -> Iterator[tuple[str, Any]]:
    frames = _frames()
    modules = {id(frame.f_globals): frame.f_globals for frame in frames}
    for scope in (*(frame.f_locals for frame in frames), *modules.values()):
        for name, value in list(scope.items()):
            if not str(name).startswith("__") and not str(name).strip("_").isdigit():
                yield name, value


@cache
def _is_library(file: str) -> bool:
    return file.startswith((*_LIBRARIES, _OURS, "<frozen"))


@cache
def _is_users(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return not _is_library(file) if file else module not in sys.builtin_module_names


def _parts(value: Any, size: int | None) -> Iterator[tuple[str, Any]]:
    """What an object of the user's holds, or a short list or dict that isn't itself a table."""
    if isinstance(value, MethodType):
        yield "", value.__self__
    elif isinstance(value, FunctionType):
        cells = value.__closure__ or ()
        for name, cell in zip(value.__code__.co_freevars, cells, strict=True):
            with suppress(ValueError):  # The cell is empty.
                yield f".{name}", cell.cell_contents
    elif isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        named_parts = isinstance(value, dict) and all(isinstance(key, str) for key in value)
        if len(value) <= FEW and (size is None or named_parts):
            yield from ((f"[{key!r}]", item) for key, item in items)
    elif _is_users(value.__name__ if isinstance(value, ModuleType) else type(value).__module__):
        slots = (name for name in getattr(type(value), "__slots__", ()) if hasattr(value, name))
        held = dict(getattr(value, "__dict__", {})) | {name: getattr(value, name) for name in slots}
        yield from ((f".{name}", part) for name, part in held.items() if name[:2] != "__")


def _size(value: Any, depth: int = 0) -> int | None:
    """About how many numbers it holds, judging by its first item. None if it is no table."""
    if isinstance(value, np.ndarray):
        return value.size if value.dtype.kind in "fi" and value.ndim else None
    if isinstance(value, dict | list) and depth < FEW:
        items = value.values() if isinstance(value, Mapping) else value
        first = next((item for item in items if item is not None), 0.0)
        size = 1 if isinstance(first, Real) else _size(first, depth + 1)
        return None if size is None else size * len(value)
    return (
        int(value.numel())
        if type(value).__module__ == "torch" and hasattr(value, "numel")
        else None
    )
