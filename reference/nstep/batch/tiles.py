"""The compiled kernel's way through the arrays. `nstep.batch.loops` does the work on each tile.

The arrays are read as one flat sequence, in which a stream's next step is `width` items on. That
sequence is cut into tiles that fit the fastest cache. c is 0 at a stream's last step, so streams
need no other care, and what lies behind a buffer's end is never used.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nstep.batch.arguments import is_divisor, is_unit
from nstep.batch.coefficients import Coefficients, Step
from nstep.batch.libraries import Array
from nstep.batch.scan import Limits
from nstep.compiled.batch import compiled, constant, inlined, item, located, pointer

TILE_ITEMS = 1024
CACHE_LINE = 64
VECTOR_ITEMS = 16
FORWARD, BACKWARD = constant(1), constant(-1)


class Plan(NamedTuple):
    """What a kernel is compiled for. Numbers are given as functions, so that LLVM knows them.

    Attributes:
        first: with `second`, the `Recursion.results`. One that is absent is None.
        spacing: the items from one column of an operand to the next.
        stride: the items from an X to the X that a recursion computes it from.
    """

    solve_tile: Callable[..., bool]
    carried: Coefficients
    first: Coefficients | None
    second: Coefficients | None
    allows_pi: Callable[[float], bool]
    spacing: Callable[[], int]
    stride: Callable[[], int]
    limits: Limits


class Layout(NamedTuple):
    """How the flat sequence is arranged.

    Attributes:
        n: the most steps in a window, or 0 for no limit.
        period: the items from one stream's first step to the next one's.
        row: the items in a row of the arrays, or all of them if the rows lie end to end.
    """

    n: int
    width: int
    period: int
    row: int


class Tile(NamedTuple):
    """`size` items from `start` on. Their windows reach over `reach` items.

    Attributes:
        operands: the fields of `Step`, with `truncated` for `ends`, and then the mask.
        newest: whether each item is its stream's last step.
    """

    start: int
    size: int
    reach: int
    layout: Layout
    operands: Any
    results: Any
    newest: Any


class Place(NamedTuple):
    """Where a step is in its tile and in the arrays, and whether the mask keeps it."""

    k: int
    row: int
    column: int
    live: bool


@compiled
def solve(plan: Plan, layout: Layout, given: Any, first: Array, second: Array) -> bool:
    """Write the results, and say whether the operands were in range. They may have more steps."""
    overlap = max(layout.n - 1, 0) * layout.width
    most = min(max(TILE_ITEMS // layout.width, 4 * layout.n, 1) * layout.width, first.size)
    memory, buffers, newest = _scratch(most + 2 * overlap + layout.width + 2 * plan.stride(), first)
    operands, results = _all_located(given), (located(first), located(second))
    # Go forward, as prefetching likes, except where a tile needs the X of the one behind it.
    block = most if layout.n else max(most // layout.period, 1) * layout.period
    valid = True
    for begin in range(0, first.size, block):
        end = min(begin + block, first.size)
        for start in range(end - 1 - (end - 1 - begin) % most, begin - 1, -most):
            size = min(most, end - start)
            reach = min(size + overlap, given[0].size - start)
            tile = Tile(start, size, reach, layout, operands, results, newest)
            _mark_newest(tile)
            valid &= plan.solve_tile(plan, tile, buffers)
    return valid and memory.size > 0  # numba frees the memory after its last use, which is this.


@inlined
def padded(size: int) -> int:
    """A whole number of vectors. A loop over buffers runs that far, and needs no scalar end."""
    return (size + VECTOR_ITEMS - 1) // VECTOR_ITEMS * VECTOR_ITEMS


@compiled
def _scratch(items: int, like: Array) -> Any:
    """New memory, and in it six buffers of floats and one of flags, each on a cache line."""
    size = ((items + VECTOR_ITEMS) * like.itemsize // CACHE_LINE + 1) * CACHE_LINE
    memory = np.empty(7 * size + CACHE_LINE, np.uint8)
    start = (np.intp(memory.ctypes.data) // CACHE_LINE + 1) * CACHE_LINE
    floats = (
        pointer(start, like), pointer(start + size, like), pointer(start + 2 * size, like),
        pointer(start + 3 * size, like), pointer(start + 4 * size, like),
        pointer(start + 5 * size, like),
    )  # fmt: skip
    return memory, floats, pointer(start + 6 * size, memory)


@inlined
def _all_located(given: Any) -> Any:
    return (
        located(given[0]), located(given[1]), located(given[2]), located(given[3]),
        located(given[4]), located(given[5]), located(given[6]), located(given[7]),
        located(given[8]), located(given[9]), *given[10:14], located(given[14]),
    )  # fmt: skip


@compiled
def _mark_newest(tile: Tile) -> None:
    period = tile.layout.period
    for k in range(tile.reach):
        tile.newest[k] = 0
    for end in range(period - tile.start % period, tile.reach + 1, period):
        tile.newest[end - 1] = 1  # Most often that is all, and a loop would call `memset`.
        for k in range(end - tile.layout.width, end - 1):
            tile.newest[k] = 1


@compiled
def each(visit: Any, direction: Any, plan: Plan, tile: Tile, size: int, buffers: Any) -> bool:
    """Call `visit` on the tile's first `size` items, `FORWARD` or `BACKWARD`. Are all in range?"""
    low, high = tile.start // tile.layout.row, (tile.start + size - 1) // tile.layout.row + 1
    valid = True
    for done in range(high - low):
        row = low + done if direction() > 0 else high - 1 - done
        valid &= _along_row(visit, direction, plan, tile, row, size, buffers)
    return valid


@compiled
def _along_row(
    visit: Any, direction: Any, plan: Plan, tile: Tile, row: int, size: int, buffers: Any
) -> bool:
    origin = row * tile.layout.row - tile.start
    low, high, valid = max(origin, 0), min(origin + tile.layout.row, size), True
    for done in range(high - low):
        k = low + done if direction() > 0 else high - 1 - done
        offset = (k - origin) * plan.spacing()
        step = _read(tile.operands, row, offset, tile.newest[k])
        live = item(tile.operands[14], row, offset) != 0
        visit(plan, tile, Place(k, row, k - origin, live), step, buffers)
        valid &= _in_range(plan, step) | (not live)
    return valid


@inlined
def _read(given: Any, i: int, j: int, newest: int) -> Step:
    terminated = item(given[0], i, j) != 0
    return Step(
        terminated, terminated | (item(given[1], i, j) != 0) | (newest != 0),
        item(given[2], i, j), item(given[3], i, j), item(given[4], i, j), item(given[5], i, j),
        item(given[6], i, j), item(given[7], i, j), item(given[8], i, j), item(given[9], i, j),
        *given[10:14],
    )  # fmt: skip


@inlined
def _in_range(plan: Plan, step: Step) -> bool:
    settings = is_unit(step.gamma) & is_unit(step.lam) & is_unit(step.sigma)
    return bool(settings & plan.allows_pi(step.pi) & is_divisor(step.b))
