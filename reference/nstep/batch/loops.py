"""Four ways to solve a tile of `nstep.batch.tiles`, in plain loops that numba compiles.

LLVM turns an inner loop into vector instructions if its neighbouring items don't depend on each
other. Which way achieves that depends on how far apart a stream's steps lie.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

import nstep.compiled.batch
from nstep.batch import arguments, coefficients, scan, tiles
from nstep.batch.coefficients import Recursion, Step, apply, skipped_unless
from nstep.batch.libraries import where
from nstep.batch.scan import Limits, compose
from nstep.batch.tiles import BACKWARD, FORWARD, Layout, Place, Plan, Tile, each, padded, solve
from nstep.compiled.batch import compiled, constant, inlined, kernel, select_as

select_as(where)
for _function in vars(coefficients).values():
    if inspect.isfunction(_function) and _function.__module__ == coefficients.__name__:
        inlined(_function)
for _function in compose, arguments.is_unit, arguments.is_weight, arguments.is_divisor:
    inlined(_function)


def build(recursion: Recursion, way: str, stride: int, spacing: int, examples: Any) -> Any:
    """The kernel `run(operands, first, second, *layout)`, for arguments like the examples."""
    solve_tile, carried = globals()[way], recursion.carried
    first_result, second_result = (*recursion.results, None, None)[:2]
    allows_pi = recursion.pi_range.holds
    known_spacing, known_stride = constant(spacing), constant(stride)
    bits = 8 * examples[1].itemsize
    least, greatest = np.array(scan.LIMITS[bits], examples[1].dtype)

    def run(
        operands: Any, first: Any, second: Any, n: int, width: int, period: int, row: int
    ) -> bool:
        plan = Plan(
            solve_tile, carried, first_result, second_result, allows_pi,
            known_spacing, known_stride, (least, greatest),
        )  # fmt: skip
        return solve(plan, Layout(n, width, period, row), operands, first, second)

    sources = arguments, coefficients, scan, tiles, nstep.compiled.batch
    names = [f.__name__ for f in (carried, *recursion.results, allows_pi)]
    return kernel(run, examples, bits, *sources, names, way, stride, spacing)


@compiled
def line_by_line(plan: Plan, tile: Tile, buffers: Any) -> bool:
    """For many streams side by side: each row is a step, and X has one item a stream."""
    return each(_advance_in_place, BACKWARD, plan, tile, tile.size, buffers[0])


@compiled
def directly(plan: Plan, tile: Tile, buffers: Any) -> bool:
    """In one pass: best if the streams side by side, `plan.stride()` of them, fill a vector."""
    _carry(plan, tile, buffers[0], buffers[0])
    return each(_advance, BACKWARD, plan, tile, tile.size, buffers[0])


@compiled
def in_strides(plan: Plan, tile: Tile, buffers: Any) -> bool:
    """For steps that lie closer: compose their maps until each spans `plan.stride()` items."""
    X, A, C, next_A, next_C, _ = buffers
    valid = each(_store_map, FORWARD, plan, tile, tile.size, (A, C))
    span, size = tile.layout.width, tile.size + tile.layout.width
    _carry(plan, tile, X, A)  # It joins this tile as one more step, whose map is constant.
    for k in range(tile.size, size):
        C[k] = 0
    while span < plan.stride():
        _double(A, C, next_A, next_C, span, size, plan.limits)
        A, C, next_A, next_C, span = next_A, next_C, A, C, 2 * span
    _recur(A, C, X, plan.stride, size)
    each(_finish, FORWARD, plan, tile, tile.size, X)
    return valid


@compiled
def in_windows(plan: Plan, tile: Tile, buffers: Any) -> bool:
    """For windows of n steps, as `nstep.batch.scan` does it: in log₂ n rounds."""
    X, A, C, next_A, next_C, next_X = buffers
    valid = each(_store_map_and_end, FORWARD, plan, tile, tile.reach, (A, C, X))
    count, span = tile.layout.n - (1 if plan.first is None else 2), tile.layout.width
    while count:
        if count % 2:
            _extend(A, C, X, next_X, span, tile.reach)
            X, next_X = next_X, X
        count //= 2
        if count:
            _double(A, C, next_A, next_C, span, tile.reach, plan.limits)
            A, C, next_A, next_C, span = next_A, next_C, A, C, 2 * span
    each(_finish, FORWARD, plan, tile, tile.size, X)
    return valid


@inlined
def _advance_in_place(plan: Plan, tile: Tile, place: Place, step: Step, X: Any) -> None:
    X[place.column] = _flushed(_solve_step(plan, tile, place, step, X[place.column]), plan.limits)


@inlined
def _advance(plan: Plan, tile: Tile, place: Place, step: Step, X: Any) -> None:
    X[place.k] = _solve_step(plan, tile, place, step, X[place.k + plan.stride()])


@inlined
def _solve_step(plan: Plan, tile: Tile, place: Place, step: Step, following: float) -> Any:
    a, c = skipped_unless(place.live, plan.carried(step))
    now = apply(a, c, following)
    _write(tile.results[0], plan.first, place, step, now, following)
    _write(tile.results[1], plan.second, place, step, now, following)
    return now


@inlined
def _store_map(plan: Plan, tile: Tile, place: Place, step: Step, buffers: Any) -> None:
    buffers[0][place.k], buffers[1][place.k] = skipped_unless(place.live, plan.carried(step))


@inlined
def _store_map_and_end(plan: Plan, tile: Tile, place: Place, step: Step, buffers: Any) -> None:
    """Also store the X of a window that ends with this step."""
    _store_map(plan, tile, place, step, buffers)
    buffers[2][place.k] = plan.carried(Step(step.terminated, True, *step[2:]))[0]


@inlined
def _finish(plan: Plan, tile: Tile, place: Place, step: Step, X: Any) -> None:
    now, following = X[place.k], X[place.k + tile.layout.width]
    _write(tile.results[0], plan.first, place, step, now, following)
    _write(tile.results[1], plan.second, place, step, now, following)


@inlined
def _write(array: Any, result: Any, place: Place, step: Step, now: Any, following: Any) -> None:
    if array is not None:
        if result is not None:
            a, c = result(step)
            now = apply(a, c, following)
        items, pitch = array
        items[place.row * pitch + place.column] = where(place.live, now, 0)


@compiled
def _carry(plan: Plan, tile: Tile, X: Any, target: Any) -> None:
    """Put the first step's X of the tile that was solved before behind this tile's last step."""
    for k in range(tile.layout.width):
        target[tile.size + k] = _flushed(X[k], plan.limits)


@inlined
def _flushed(x: float, limits: Limits) -> Any:
    """A subnormal x is slow on many CPUs, and would never reach 0 under a c near 1."""
    return where(abs(x) < limits[0], 0, x)


@compiled
def _double(A: Any, C: Any, next_A: Any, next_C: Any, span: int, size: int, limits: Limits) -> None:
    for k in range(padded(size)):
        next_A[k], next_C[k] = compose((A[k], C[k]), (A[k + span], C[k + span]), limits)


@compiled
def _extend(A: Any, C: Any, X: Any, next_X: Any, span: int, size: int) -> None:
    for k in range(padded(size)):
        next_X[k] = apply(A[k], C[k], X[k + span])


@compiled
def _recur(A: Any, C: Any, X: Any, stride: Callable[[], int], size: int) -> None:
    size = padded(size)
    for done in range(size):
        k = size - 1 - done
        X[k] = apply(A[k], C[k], X[k + stride()])
