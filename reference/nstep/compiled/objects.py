"""Plain Python classes in compiled code: the attributes in a structref, the methods as written."""

import inspect
import operator
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from numba import types
from numba.experimental import structref
from numba.extending import overload, overload_method


def jit_options(checked: bool) -> dict[str, Any]:
    """Code that is `checked` raises where Python would: at a bad index, or on dividing by zero.

    Other code has no path that raises. Once it is inlined, numba can drop its reference counting,
    which would take longer than the updates themselves.
    """
    division = "python" if checked else "numpy"
    return {"forceinline": True, "boundscheck": checked, "error_model": division}


def compile_as(function: Any, implementation: Callable[..., Any], checked: bool) -> None:
    """Let compiled code call `function`, and run `implementation` for it."""
    overload(function, strict=False, jit_options=jit_options(checked))(lambda *_: implementation)


@cache
def constructor(cls: type, fields: tuple[str, ...], checked: bool) -> Callable[..., Any]:
    """A function that makes an instance from the values of `fields`, in compiled code alone."""
    name = "_".join([*cls.__module__.split("."), cls.__name__, *["checked"] * checked])
    kind = structref.register(type(name, (types.StructRef,), {"preprocess_fields": _unliteral}))
    for method_name, method in inspect.getmembers(cls, inspect.isfunction):
        _add_method(kind, method_name, method, checked)

    def construct(*values: Any) -> Any:
        raise TypeError(f"only compiled code can make a {name}")

    structref.define_constructor(construct, kind, fields)
    return construct


def _unliteral(kind: Any, fields: Any) -> Any:
    return tuple((name, types.unliteral(field)) for name, field in fields)


def _add_method(kind: type, name: str, method: Callable[..., Any], checked: bool) -> None:
    @wraps(method)
    def choose(instance: Any, *arguments: Any) -> Any:
        return method if isinstance(instance, kind) else None

    options = {"strict": False, "jit_options": jit_options(checked)}
    if name in ("__getitem__", "__setitem__"):
        overload(getattr(operator, name), **options)(choose)
    elif not name.startswith("__"):
        overload_method(kind, name, **options)(choose)
