"""Keeping machine code on disk, under a name that changes with everything it is made from."""

import hashlib
import inspect
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from numba import config, njit

SWITCHED_ON: bool = not config.DISABLE_JIT
"""False under `NUMBA_DISABLE_JIT=1`."""


def cached_jit(function: Callable[..., Any], *key: object, **options: Any) -> Any:
    """`njit(function, **options)`, cached if numba finds a folder that it can write to.

    Numba watches only the function's own file. So `key` must hold whatever else decides the code:
    a module stands for its source, and anything else for its `repr`. Give each signature a key of
    its own, since processes that add to one entry of the cache can race.
    """
    parts = [inspect.getmodule(function), options, *key]
    text = repr([inspect.getsource(p) if isinstance(p, ModuleType) else p for p in parts])
    named = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    named.__qualname__ = f"{function.__name__}_{hashlib.sha256(text.encode()).hexdigest()[:20]}"
    try:
        return njit(cache=True, **options)(named)
    except RuntimeError:  # There is no such folder.
        return njit(**options)(named)
