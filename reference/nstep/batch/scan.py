"""Solving a recursion with operations on whole arrays, in any library and on any device.

A window's result is the composition of its steps' maps x ↦ a + c·x. Only + and × are used, because
a difference of running sums would cancel. c is 0 at a stream's last step, so whatever `roll` brings
round from the stream's start is never read.
"""

from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any

from array_api_compat import device, is_jax_array

from nstep.batch.coefficients import Map, Recursion, Step, apply, skipped_unless
from nstep.batch.libraries import Array, namespace, where

Limits = tuple[float, float]
LIMITS: dict[int, Limits] = {32: (1e-30, 1e38), 64: (1e-290, 1e308)}
"""For each width of float, the least and the greatest product of weights that is kept as it is."""

FEW_ITEMS = 1 << 13
"""Up to here, the number of operations costs more than their size."""


def compose(first: Map, then: Map, limits: Limits) -> Map:
    """One map for two that follow each other in time.

    A subnormal c would be slow, and an infinite one would make NaN of a return of 0.
    """
    a, c = first
    both = c * then[1]
    least, greatest = limits
    return apply(a, c, then[0]), where(both > least, where(both < greatest, both, greatest), 0)


def solve(
    recursion: Recursion, step: Step, mask: Array, n: int | None, axis: int
) -> tuple[Array, ...]:
    """The results at every step, and 0 at masked ones. `step.ends` holds the `newest_step`."""
    function = _jitted() if is_jax_array(step.R) else _solve
    return function(recursion, step, mask, n, axis)


def newest_step(mask: Array, axis: int) -> Array:
    """Where each stream's last step that counts is."""
    xp, times = namespace(mask), positions(mask, axis)
    return times == xp.max(xp.where(mask, times, 0), axis=axis, keepdims=True)


def positions(like: Array, axis: int) -> Array:
    """0, 1, 2 … along the axis, in a shape that broadcasts against `like`."""
    xp = namespace(like)
    times = xp.arange(like.shape[axis], dtype=xp.int32, device=device(like))
    return xp.reshape(times, tuple(-1 if k == axis else 1 for k in range(like.ndim)))


@cache
def _jitted() -> Callable[..., tuple[Array, ...]]:
    """Outside `jit`, JAX would compile each operation on its own."""
    import jax

    return jax.jit(_solve, static_argnames=("recursion", "n", "axis"))


def _solve(
    recursion: Recursion, step: Step, mask: Array, n: int | None, axis: int
) -> tuple[Array, ...]:
    if mask is not None and n is not None:
        return _closed_up(recursion, step, mask, n, axis)
    xp, rewards = namespace(step.R), step.R
    one = xp.ones((1,) * rewards.ndim, dtype=rewards.dtype, device=device(rewards))
    last = positions(rewards, axis) >= (0 if n == 1 else rewards.shape[axis] - 1)
    ends = step.terminated | step.ends | last
    step = step._replace(ends=ends, gamma=one * step.gamma)  # `where` needs its type and device.
    X = _carried(recursion, step, mask, n, axis)
    results = [X]
    if recursion.results:
        following = xp.roll(X, -1, axis=axis)
        results = [apply(*result(step), following) for result in recursion.results]
    return tuple(x if mask is None else where(mask, x, 0) for x in results)


def _carried(recursion: Recursion, step: Step, mask: Array, n: int | None, axis: int) -> Array:
    """X_t. Where the results follow from X_{t+1}, that has a window of one step less."""

    def maps(step: Step, mask: Array) -> Map:
        given = recursion.carried(step)
        return given if mask is None else skipped_unless(mask, given)

    if n is not None:
        last = recursion.carried(step._replace(ends=namespace(step.R).ones_like(step.ends)))[0]
        return _repeated(maps(step, mask), n - (2 if recursion.results else 1), last, axis)
    if is_jax_array(step.R):
        return _step_by_step(maps, step, mask, axis)
    return _to_the_end(maps(step, mask), axis)


def _closed_up(
    recursion: Recursion, step: Step, mask: Array, n: int, axis: int
) -> tuple[Array, ...]:
    """A masked step takes no place in a window of n, so move the masked steps behind the rest."""
    xp = namespace(mask)
    order = xp.argsort(xp.astype(~mask, xp.int8), axis=axis, stable=True)
    moved = (xp.take_along_axis(x, order, axis=axis) if getattr(x, "ndim", 0) else x for x in step)
    results = _solve(recursion, Step(*moved), None, n, axis)
    back = xp.argsort(order, axis=axis)
    return tuple(where(mask, xp.take_along_axis(x, back, axis=axis), 0) for x in results)


def _repeated(maps: Map, count: int, X: Array, axis: int) -> Array:
    """At each t, the maps of `count` steps applied to X_{t+count}, in log₂ `count` rounds."""
    xp, span = namespace(X), 1
    while count >= span:
        if count & span:
            X = apply(*maps, xp.roll(X, -span, axis=axis))
        if count >= 2 * span:
            maps = _doubled(maps, span, axis)
        span *= 2
    return X


def _to_the_end(maps: Map, axis: int) -> Array:
    """X_t for windows that run to their episode's end."""
    shape, span = maps[0].shape, 1
    if prod(shape) > FEW_ITEMS and shape[axis] > 1:
        return _in_pairs(maps, axis)
    while span < shape[axis]:
        maps, span = _doubled(maps, span, axis), 2 * span
    return maps[0]


def _doubled(maps: Map, span: int, axis: int) -> Map:
    xp, (a, c) = namespace(maps[0]), maps
    return compose(maps, (xp.roll(a, -span, axis=axis), xp.roll(c, -span, axis=axis)), _limits(a))


def _in_pairs(maps: Map, axis: int) -> Array:
    """Join each two steps, solve that problem of half the size, and fill in between."""
    xp, shape = namespace(maps[0]), maps[0].shape

    def along(x: Array, *bounds: int | None) -> Array:
        return x[(*[slice(None)] * axis, slice(*bounds), ...)]

    if shape[axis] % 2:  # The oldest step has no partner.
        X = _to_the_end((along(maps[0], 1, None), along(maps[1], 1, None)), axis)
        oldest = apply(along(maps[0], 1), along(maps[1], 1), along(X, 1))
        return xp.concat([oldest, X], axis=axis)
    even, odd = ((along(maps[0], k, None, 2), along(maps[1], k, None, 2)) for k in (0, 1))
    X_even = _to_the_end(compose(even, odd, _limits(maps[0])), axis)
    X_odd = apply(*odd, xp.roll(X_even, -1, axis=axis))
    return xp.reshape(xp.stack([X_even, X_odd], axis=axis + 1), shape)


def _step_by_step(maps: Callable[[Step, Array], Map], step: Step, mask: Array, axis: int) -> Array:
    """JAX compiles a loop over time, and that is quicker than composing."""
    import jax

    xp, fields = namespace(step.R), (*step, mask, *maps(step, mask))
    varies = (getattr(x, "shape", ()) == step.R.shape for x in fields)
    columns = [xp.moveaxis(x, axis, 0) if v else None for x, v in zip(fields, varies, strict=True)]

    def back(X: Array, items: list[Array]) -> tuple[Array, Array]:
        *now, live, a, c = (x if i is None else i for x, i in zip(fields, items, strict=True))
        if not step.pi.ndim:  # With no ratio in it, c costs less to work out again than to store.
            c = xp.reshape(maps(Step(*now), live)[1], X.shape)
        X = apply(a, c, X)
        return X, X

    after_the_end = xp.zeros_like(xp.take(step.R, 0, axis=axis))
    X = jax.lax.scan(back, after_the_end, columns, reverse=True)[1]
    return xp.moveaxis(X, 0, axis)


def _limits(like: Any) -> Limits:
    return LIMITS[64 if like.dtype == namespace(like).float64 else 32]
