"""Plain Python classes in compiled code: the attributes in a structref, the methods as written.

A named tuple needs no structref, and so no allocation. Of its methods, only indexing is compiled.
"""

import inspect
import operator
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from numba import types
from numba.experimental import structref
from numba.extending import overload, overload_method

from nstep.compiled.rewriting import rewritten


def compile_as(function: Any, implementation: Callable[..., Any], checked: bool) -> None:
    """Let compiled code call `function`, and run `implementation` for it."""
    overload(function, **_options(checked))(lambda *_: rewritten(implementation))


@cache
def constructor(cls: type, fields: tuple[str, ...], checked: bool) -> Callable[..., Any]:
    """What makes an instance from the values of `fields` in compiled code."""
    if issubclass(cls, tuple):
        _add_members(cls, types.BaseNamedTuple, checked)
        return cls
    name = "_".join([*cls.__module__.split("."), cls.__name__, *["checked"] * checked])
    kind = structref.register(type(name, (types.StructRef,), {"preprocess_fields": _unliteral}))
    _add_members(cls, kind, checked)

    def construct(*values: Any) -> Any:
        raise TypeError(f"only compiled code can make a {name}")

    structref.define_constructor(construct, kind, fields)
    return construct


def _options(checked: bool) -> dict[str, Any]:
    """Code that is `checked` raises where Python would: at a bad index, or on dividing by zero.

    Other code has no path that raises. Once it is inlined, numba can drop its reference counting,
    which would take longer than the updates themselves.
    """
    division = "python" if checked else "numpy"
    options = {"forceinline": True, "boundscheck": checked, "error_model": division}
    return {"strict": False, "jit_options": options}


def _unliteral(kind: Any, fields: Any) -> Any:
    return tuple((name, types.unliteral(field)) for name, field in fields)


def _add_members(cls: type, kind: type, checked: bool) -> None:
    def choosing(method: Any) -> Callable[..., Any]:
        @wraps(method)
        def choose(instance: Any, *arguments: Any) -> Any:
            own = isinstance(instance, kind) and getattr(instance, "instance_class", cls) is cls
            return rewritten(method) if own else None

        return choose

    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if name in ("__getitem__", "__setitem__"):
            overload(getattr(operator, name), **_options(checked))(choosing(method))
        elif not name.startswith("__") and not issubclass(cls, tuple):
            overload_method(kind, name, **_options(checked))(choosing(method))
