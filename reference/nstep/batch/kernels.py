"""When a call on the CPU goes to a compiled kernel, and to which.

Loading numba and a kernel takes longer than a thousand small calls without them. So a kind of call
is compiled only once it has cost about that much. The cost is counted, not timed, and by each
thread for itself. So a program takes the same path, and gets the same bits, on every run.
"""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy import empty, ndarray

from nstep.batch import shares
from nstep.batch.coefficients import Recursion
from nstep.batch.libraries import Array

PATIENCE = 1 << 24
"""How many items are computed on whole arrays before a kernel takes over."""
ITEMS_A_CALL = 1 << 14
"""What a call on whole arrays costs before it has computed anything."""
WIDE = 256
"""From so many streams side by side, a step of all of them is worth a loop of its own."""
MOST_REMEMBERED = 256

Run: TypeAlias = Callable[[tuple[Any, ...]], Any]
"""Takes the fields of `Step` and then the mask, as NumPy arrays and floats. Gives the results, or
None if an operand is out of range."""


class _Ledger(threading.local):
    def __init__(self) -> None:
        self.spent: defaultdict[Any, int] = defaultdict(int)
        self.prepared: dict[Any, Run] = {}


ledger = _Ledger()
_kernels: dict[Any, Any] = {}


def pays(kind: Any, size: int) -> bool:
    """Count one more call of this kind, and say whether a kernel is to compute it."""
    ledger.spent[kind] += size + ITEMS_A_CALL
    return ledger.spent[kind] > PATIENCE and size > 0 and _can_compile()


def remember(signature: Any, run: Run) -> None:
    """Keep what `prepare` gave, for the next call with the same shapes, strides and settings."""
    if len(ledger.prepared) >= MOST_REMEMBERED:
        ledger.prepared.clear()
    ledger.prepared[signature] = run


def prepare(recursion: Recursion, operands: tuple[Any, ...], n: int | None, axis: int) -> Run:
    """The function that solves these operands, and any with the same shapes and strides."""
    rewards = operands[2]
    if is_turned(rewards):
        inner = prepare(recursion, turned(operands), n, rewards.ndim - 1 - axis)
        return lambda operands: (results := inner(turned(operands))) and turned(results)
    shape = rewards.shape
    outer, steps, width = prod(shape[:axis]), shape[axis], prod(shape[axis + 1 :])
    rows = (outer * steps, width) if width >= WIDE else (outer, steps * width)
    if n == 1:  # Each step is a stream of its own.
        n, steps = None, 1
    if len(shape) == 2 and width < WIDE and rewards.size < shares.LEAST_ITEMS and _even(operands):
        rows = shape  # These are read as one row, whatever their shape.
    seen = _reshaped(operands, rows)
    copied = _spacing(seen) is None
    solve = _on_rows(recursion, _reshaped(seen, rows, copied), n or 0, steps, width)
    if rows == shape and not copied:
        return solve
    return lambda operands: (
        (results := solve(_reshaped(operands, rows, copied))) and _reshaped(results, shape)
    )


def is_turned(array: Array) -> bool:
    """Whether the first axis is the nearest in memory, as in `x.T`."""
    return bool(array.strides[0] < array.strides[-1] and not array.flags.c_contiguous)


def turned(operands: tuple[Any, ...]) -> tuple[Any, ...]:
    """Each array with its axes in the opposite order."""
    return tuple([x.T if type(x) is ndarray else x for x in operands])


def _on_rows(recursion: Recursion, operands: Any, n: int, steps: int, width: int) -> Run:
    """`prepare`, for arrays with two axes whose columns are evenly spaced."""
    shape, dtype, two = operands[2].shape, operands[2].dtype, len(recursion.results) == 2
    spacing = _spacing(operands)
    assert spacing is not None
    # Columns with gaps are slow to read, and the other ways read them again for the results.
    way, stride = _way(n, width, one_pass=spacing != 1 and bool(recursion.results))
    key = recursion, way, stride, spacing, dtype, tuple(map(type, operands))
    if key not in _kernels:
        from nstep.batch.loops import build

        result = empty((0, 0), dtype)
        _kernels[key] = build(*key[:4], (operands, result, result if two else None, 0, 0, 0, 0))
    kernel, period = _kernels[key], steps * width
    row = prod(shape) if width < WIDE and _even(operands) else shape[1]
    if width < WIDE and prod(shape) >= shares.LEAST_ITEMS:  # Sharing out columns is no quicker.
        kernel = partial(shares.run, kernel)

    def one_result(operands: tuple[Any, ...]) -> Any:
        first = empty(shape, dtype)
        return (first,) if kernel(operands, first, None, n, width, period, row) else None

    def two_results(operands: tuple[Any, ...]) -> Any:
        first, second = empty(shape, dtype), empty(shape, dtype)
        return (first, second) if kernel(operands, first, second, n, width, period, row) else None

    return two_results if two else one_result


def _way(n: int, width: int, one_pass: bool) -> tuple[str, int]:
    """The function of `loops` for streams that lie `width` side by side, and its stride."""
    if n:
        return "in_windows", 0
    if width >= WIDE:
        return "line_by_line", 0
    if one_pass or width % 4 == 0:
        return "directly", width
    stride = width
    while stride % 16 and stride < WIDE // 2:
        stride *= 2
    return "in_strides", stride


def _even(operands: tuple[Any, ...]) -> bool:
    return all(x.flags.c_contiguous for x in operands if type(x) is ndarray)


def _spacing(operands: tuple[Any, ...]) -> int | None:
    """The items from one column to the next, if that is the same whole number in every array."""
    if _even(operands):
        return 1
    spacing: int = operands[0].strides[1]
    arrays = (x for x in operands if type(x) is ndarray)
    fits = (x.strides[1] == spacing * x.itemsize and not x.strides[0] % x.itemsize for x in arrays)
    return spacing if all(fits) else None


def _reshaped(given: tuple[Any, ...], shape: Any, copied: bool = False) -> tuple[Any, ...]:
    if copied:
        given = tuple([np.ascontiguousarray(x) if type(x) is ndarray else x for x in given])
    return tuple([x.reshape(shape) if type(x) is ndarray else x for x in given])


@cache
def _can_compile() -> bool:
    from nstep.execution import can_compile

    return can_compile()
