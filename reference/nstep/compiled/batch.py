"""What `nstep.batch.loops` needs from numba: its functions compiled, and pointers into arrays.

The loops take pointers because numba counts the references to an array whenever one is passed on,
which costs more than a tile's work, and because its test for a negative index keeps LLVM from
using vector instructions.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from numba import config, from_dtype, types
from numba.extending import intrinsic, overload, register_jitable

from nstep.compiled.caching import cached_jit

Function = TypeVar("Function", bound=Callable[..., Any])

THREADS: int = config.NUMBA_NUM_THREADS
"""The cores that this process may use, unless `NUMBA_NUM_THREADS` says otherwise."""

# a + c·x may be one instruction; nothing else of fast-math is allowed.
_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy"}
_INLINED = _OPTIONS | {"forceinline": True}


def compiled(function: Function) -> Function:
    """Let a kernel call this plain function."""
    register_jitable(**_OPTIONS)(function)
    return function


def inlined(function: Function) -> Function:
    """The same, for a function that an inner loop calls."""
    register_jitable(**_INLINED)(function)
    return function


@cache
def constant(number: int) -> Callable[[], int]:
    """A function that gives the number. A loop that is handed it is compiled for that number."""

    def value() -> int:
        return number

    value.__qualname__ = f"constant_{number}".replace("-", "minus_")  # It names the loop's code.
    return inlined(value)


def select_as(where: Callable[..., Any]) -> None:
    """Compile `where` as a choice between two numbers, in the type of the one that is a float."""

    @overload(where, jit_options=_INLINED)
    def choose(condition, chosen, otherwise):  # type: ignore[no-untyped-def]
        same = chosen if isinstance(chosen, types.Float) else otherwise
        return lambda condition, chosen, otherwise: same(chosen) if condition else same(otherwise)


@intrinsic
def pointer(typing: Any, address: Any, like: Any) -> Any:
    """An address as a pointer to items like those of the array `like`. Booleans are bytes."""
    result = types.CPointer(types.uint8 if like.dtype == types.boolean else like.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(result))

    return result(types.intp, like), emit


def located(operand: Any) -> Any:
    """An array as a pointer, and the items from one row to the next. The rest stay as they are."""
    raise NotImplementedError("only compiled code calls this")


@overload(located, jit_options=_INLINED)
def _located(operand):  # type: ignore[no-untyped-def]
    if not isinstance(operand, types.Array):
        return lambda operand: operand
    return lambda operand: (
        pointer(operand.ctypes.data, operand),
        operand.strides[0] // operand.itemsize,
    )


def item(operand: Any, row: int, offset: int) -> Any:
    """One item of what `located` gave. A number stands for every item, and None for True."""
    raise NotImplementedError("only compiled code calls this")


@overload(item, jit_options=_INLINED)
def _item(operand, row, offset):  # type: ignore[no-untyped-def]
    if operand == types.none:
        return lambda operand, row, offset: True
    if isinstance(operand, types.Float):
        return lambda operand, row, offset: operand
    return lambda operand, row, offset: operand[0][row * operand[1] + offset]


def kernel(
    function: Callable[..., bool], examples: tuple[Any, ...], bits: int, *key: object
) -> Any:
    """`function`, compiled for arguments like these, and kept on disk. It releases the GIL.

    Every float becomes one of `bits` bits. The arrays in a tuple are only read. Each array has two
    axes, with any strides.
    """

    def kind(example: Any, readonly: bool = False) -> Any:
        if isinstance(example, tuple):
            return types.Tuple([kind(part, readonly=True) for part in example])
        if hasattr(example, "dtype"):
            return types.Array(from_dtype(example.dtype), 2, "A", readonly=readonly)
        real = getattr(types, f"float{bits}")
        return {float: real, int: types.intp, type(None): types.none}[type(example)]

    signature = tuple(map(kind, examples))
    return cached_jit(function, *key, signature_or_function=[signature], nogil=True, **_OPTIONS)
