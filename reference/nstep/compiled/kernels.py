"""Compiling a plain loop over episodes together with the algorithm that it calls.

Numba is handed numbers and arrays alone. A few generated lines put the objects back together from
them, and call the loop. The first call for an algorithm and a kind of arguments compiles.
"""

import logging
import sys
from collections.abc import Callable
from functools import cache, partial
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import NumbaError, typeof
from numba.extending import overload

import nstep.spec
from nstep.compiled import callbacks, narrow, objects, rewriting, rings, specification
from nstep.compiled.caching import cached_jit

log = logging.getLogger(__name__)

_COMPILING = Lock()
_KERNELS: dict[Any, Any] = {}

objects.compile_indexing(narrow.Shape)
objects.compile_indexing(narrow.Table)


class Arguments:
    """The arguments of a loop, taken apart into `leaves`, and the `lines` that rebuild them."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.leaves: list[Any] = []
        self.lines: list[str] = []
        self.classes: list[tuple[type, tuple[str, ...]]] = []
        self._names: dict[int, str] = {}
        self.lines.append(f"return loop(learn, {', '.join(map(self._expression, arguments))})")

    def _expression(self, value: Any) -> str:
        if isinstance(value, narrow.Narrow):
            value = value.for_numba()
        if not hasattr(value, "__dict__"):
            self.leaves.append(value)
            return f"leaves[{len(self.leaves) - 1}]"
        if id(value) not in self._names:
            fields = ", ".join(map(self._expression, vars(value).values()))
            self._names[id(value)] = name = f"object{len(self.classes)}"
            self.lines.append(f"{name} = class{len(self.classes)}({fields})")
            self.classes.append((type(value), tuple(vars(value))))
        return self._names[id(value)]


def compiled_call(
    loop: Callable[..., Any],
    algorithm: str,
    spec: ModuleType,
    checked: bool,
    arguments: tuple[Any, ...],
) -> Callable[[], Any] | None:
    """What calls `loop(learn, *arguments)` compiled, without the GIL.

    None if `spec` is patched in a way that compiled code can't follow.
    """
    parts = Arguments(arguments)
    lines, classes, leaves = tuple(parts.lines), tuple(parts.classes), tuple(parts.leaves)
    key = (loop, algorithm, spec, checked, lines, classes)
    with _COMPILING:
        if (full_key := (key, _kind(leaves))) not in _KERNELS:
            _KERNELS[full_key] = _kernel(*key, typeof(leaves))
        kernel = _KERNELS[full_key]
    return kernel and partial(kernel, leaves)


def _kind(value: Any) -> Any:
    """What decides a value's type in numba, whose own `typeof` takes longer than a short run."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return (type(value), *map(_kind, value)) if isinstance(value, tuple) else type(value)


def _entry(leaves: tuple[Any, ...]) -> Any:
    """Numba caches only a function that stands in a file. Each kernel is a copy of this one."""
    return rebuild_and_loop(leaves)  # type: ignore[name-defined]  # noqa: F821


def _kernel(
    loop: Callable[..., Any],
    algorithm: str,
    spec: ModuleType,
    checked: bool,
    lines: tuple[str, ...],
    classes: tuple[tuple[type, tuple[str, ...]], ...],
    leaves: Any,
) -> Any:
    if not specification.follows_text(spec):
        return None

    def rebuild_and_loop(leaves: Any) -> Any:
        raise TypeError("only compiled code can call this")

    @overload(rebuild_and_loop, strict=False)
    def generate(leaves: Any) -> Any:  # Numba calls this only if its cache has nothing.
        log.info("Compiling %s: a few seconds, the first time only", algorithm)
        names = {f"class{i}": objects.constructor(*each, checked) for i, each in enumerate(classes)}
        names |= {"loop": _known(loop), "learn": specification.learner(algorithm, spec, checked)}
        exec("\n    ".join([f"def {kernel.py_func.__qualname__}(leaves):", *lines]), names)
        return names[kernel.py_func.__qualname__]

    entry = FunctionType(_entry.__code__, globals() | {"rebuild_and_loop": rebuild_and_loop})
    key = (loop.__qualname__, spec.__name__, algorithm, checked, lines, classes, leaves)
    kernel = cached_jit(entry, *key, *_modules(loop, [cls for cls, _ in classes]), nogil=True)
    try:
        return kernel.compile((leaves,))
    except NumbaError:
        if spec is nstep.spec:
            raise
        return None


def _modules(loop: Callable[..., Any], classes: list[type]) -> list[ModuleType]:
    """All whose text a kernel is made from. The name of a patched copy stands for its own."""
    names = {loop.__module__, *(base.__module__ for cls in classes for base in cls.__mro__[:-1])}
    machinery = [callbacks, narrow, objects, rewriting, rings, specification]
    return [
        *machinery,
        *specification.modules_of(nstep.spec),
        *(sys.modules[x] for x in sorted(names)),
    ]


@cache
def _known(loop: Callable[..., Any]) -> Callable[..., Any]:
    objects.compile_as(loop, loop, checked=False)
    return loop
