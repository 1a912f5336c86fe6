"""From a public function's arguments to its results, on whole arrays or in a compiled kernel.

On a short row this file costs more than the kernel, so arguments that are fit already pass with the
fewest possible tests, and only the others go through a `Reader`.
"""

from math import prod
from typing import Any

import numpy as np
from array_api_compat import device
from numpy import ndarray

from nstep.batch import kernels, scan
from nstep.batch.arguments import DIVISOR, LAST, UNIT, Reader, as_axis, as_horizon
from nstep.batch.coefficients import Recursion, Step
from nstep.batch.libraries import Array, is_in_main_memory, namespace, viewed_by_numpy

FLOAT32, FLOAT64, BOOL = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.bool_)
DEFAULT_CLIPPING = (1.0, 1.0, 1.0, 0.0)
_ABSENT = [(1.0,) * (5 - given) for given in range(6)]


def evaluate(
    recursion: Recursion,
    floats: tuple[Any, ...],
    terminated: Any,
    truncated: Any,
    mask: Any,
    time_axis: Any,
    n: Any,
    gamma: Any,
    lam: Any = 1.0,
    sigma: Any = 1.0,
    clipping: tuple[Any, ...] = DEFAULT_CLIPPING,
) -> tuple[Array, ...]:
    """The results. `floats` are the first of `R`, `V_next`, `V`, `pi` and `b`."""
    signature = (
        mask is None
        and type(gamma) is type(lam) is type(sigma) is float
        and (0.0 <= gamma <= 1.0 and 0.0 <= lam <= 1.0 and 0.0 <= sigma <= 1.0)
        and _signature(recursion, floats, terminated, truncated, time_axis, n)
    )
    if not signature:
        reader = Reader(floats[0], mask, *floats[1:], terminated, truncated, gamma, lam, sigma)
        floats, mask = tuple(reader.floats(recursion.names, floats)), reader.mask
        terminated = reader.flags("terminated", terminated)
        truncated = reader.flags("truncated", truncated)
        named = ("gamma", gamma), ("lam", lam), ("sigma", sigma)
        gamma, lam, sigma = (reader.parameter(name, x, floats[0].dtype) for name, x in named)
    operands = (
        terminated, truncated, *floats, *_ABSENT[len(floats)], gamma, lam, sigma, *clipping, mask
    )  # fmt: skip
    run = signature and kernels.ledger.prepared.get(signature)
    return (run and run(operands)) or _solve(recursion, operands, time_axis, n, signature)


def _signature(
    recursion: Recursion, floats: Any, terminated: Any, truncated: Any, axis: Any, n: Any
) -> Any:
    """What tells this call's layout from others. None unless a `Reader` would change nothing."""
    rewards = floats[0]
    if not (type(rewards) is type(terminated) is type(truncated) is ndarray):
        return None
    dtype, shape, strides = rewards.dtype, rewards.shape, rewards.strides
    odd = None  # Most often the floats' strides are all alike, and then they needn't be listed.
    for array in floats[1:]:
        if type(array) is not ndarray or array.dtype is not dtype or array.shape != shape:
            return None
        if array.strides != strides:
            odd = tuple([x.strides for x in floats if type(x) is ndarray])
    if not (
        (dtype is FLOAT32 or dtype is FLOAT64)
        and terminated.dtype is truncated.dtype is BOOL
        and terminated.shape == truncated.shape == shape != ()
        and (n is None or type(n) is int)
        and (axis is LAST or type(axis) is int)
    ):
        return None
    single, stated = dtype is FLOAT32, None if axis is LAST else axis
    return recursion, single, shape, strides, odd, terminated.strides, truncated.strides, n, stated


def _solve(
    recursion: Recursion, operands: tuple[Any, ...], time_axis: Any, n: Any, signature: Any
) -> tuple[Array, ...]:
    """Solve in a kernel if one pays, and keep it for this signature. Or else on whole arrays."""
    terminated, truncated, rewards, *rest, mask = operands
    shape = tuple(rewards.shape)
    axis = as_axis(time_axis, shape)
    if n is not None and (n := as_horizon(n)) >= shape[axis]:
        n = None
    if mask is not None and shape[axis]:
        operands = terminated, truncated | scan.newest_step(mask, axis), rewards, *rest, mask
    kind = recursion, rewards.dtype, shape[axis + 1 :], n is None, mask is None
    suits = is_in_main_memory(rewards) and (mask is None or n is None)
    if suits and kernels.pays(kind, prod(shape)) and (views := viewed_by_numpy(operands)):
        run = kernels.prepare(recursion, views, n, axis)
        if signature:
            kernels.remember(signature, run)
        if results := run(views):
            return tuple(namespace(rewards).asarray(x, device=device(rewards)) for x in results)
    return _on_arrays(recursion, operands, n, axis)


def _on_arrays(
    recursion: Recursion, operands: tuple[Any, ...], n: int | None, axis: int
) -> tuple[Array, ...]:
    """Check the ranges, which also names an item that a kernel has refused, and solve."""
    step, mask = Step(*operands[:-1]), operands[-1]
    names = (*recursion.names[3:], "gamma", "lam", "sigma")
    ranges = recursion.pi_range, DIVISOR, UNIT, UNIT, UNIT
    for name, given, allowed in zip(names, step[5:10], ranges, strict=True):
        if getattr(given, "ndim", 0):
            allowed.require(name, given, mask)
    rewards = step.R
    if 0 in rewards.shape:
        return tuple(namespace(rewards).zeros_like(rewards) for _ in recursion.results or [0])
    if type(rewards) is not ndarray:
        return scan.solve(recursion, step, mask, n, axis)
    with np.errstate(all="ignore"):  # Both sides of a `where` are computed, and one may be junk.
        if kernels.is_turned(rewards):
            *fields, mask = kernels.turned(operands)
            axis = rewards.ndim - 1 - axis
            return kernels.turned(scan.solve(recursion, Step(*fields), mask, n, axis))
        return scan.solve(recursion, step, mask, n, axis)
