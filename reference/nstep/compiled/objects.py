"""Plain Python classes in compiled code: the attributes in a structref, the methods as written."""

import inspect
import operator
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from numba import types
from numba.experimental import structref
from numba.extending import overload, overload_method

from nstep.compiled.rewriting import rewritten

INDEXING = ("__getitem__", "__setitem__")


def compile_as(function: Any, implementation: Callable[..., Any], checked: bool) -> None:
    """Let compiled code call `function`, and run `implementation` for it."""
    overload(function, **_options(checked))(lambda *_: rewritten(implementation))


@cache
def constructor(cls: type, fields: tuple[str, ...], checked: bool) -> Callable[..., Any]:
    """A function that makes an instance from the values of `fields`, in compiled code alone."""
    name = "_".join([*cls.__module__.split("."), cls.__name__, *["checked"] * checked])
    kind = structref.register(type(name, (types.StructRef,), {"preprocess_fields": _unliteral}))
    for method_name, method in inspect.getmembers(cls, inspect.isfunction):
        choose = _choosing(method, lambda instance: isinstance(instance, kind))
        if method_name in INDEXING:
            overload(getattr(operator, method_name), **_options(checked))(choose)
        elif not method_name.startswith("__"):
            overload_method(kind, method_name, **_options(checked))(choose)

    def construct(*values: Any) -> Any:
        raise TypeError(f"only compiled code can make a {name}")

    structref.define_constructor(construct, kind, fields)
    return construct


def compile_indexing(cls: type) -> None:
    """Let compiled code index a named tuple by its own methods. It needs no allocation."""
    for name in vars(cls).keys() & INDEXING:
        choose = _choosing(vars(cls)[name], lambda x: getattr(x, "instance_class", None) is cls)
        overload(getattr(operator, name), **_options(checked=False))(choose)


def _choosing(method: Callable[..., Any], is_own: Callable[[Any], bool]) -> Callable[..., Any]:
    @wraps(method)
    def choose(instance: Any, *arguments: Any) -> Any:
        return rewritten(method) if is_own(instance) else None

    return choose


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
