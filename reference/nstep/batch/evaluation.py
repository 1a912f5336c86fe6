"""From a public function's arguments to its results."""

from typing import Any

import numpy as np

from nstep.batch import scan
from nstep.batch.arguments import DIVISOR, UNIT, WEIGHT, Reader, as_axis, as_horizon
from nstep.batch.coefficients import Recursion, Step
from nstep.batch.libraries import Array

_NO_CLIPPING = (1.0, 1.0, 1.0, 0.0)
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
    clipping: tuple[Any, ...] = _NO_CLIPPING,
) -> tuple[Array, ...]:
    """The results. `floats` are the first of `R`, `V_next`, `V`, `pi` and `b`."""
    reader = Reader(floats[0], mask, *floats[1:], terminated, truncated, gamma, lam, sigma)
    floats = tuple(reader.floats(recursion.names, floats))
    flags = reader.flags("terminated", terminated), reader.flags("truncated", truncated)
    named = ("gamma", gamma), ("lam", lam), ("sigma", sigma)
    settings = (reader.parameter(name, given, floats[0].dtype) for name, given in named)
    step = Step(*flags, *floats, *_ABSENT[len(floats)], *settings, *clipping)
    axis = as_axis(time_axis, reader.shape)
    if n is not None and (n := as_horizon(n)) >= reader.shape[axis]:
        n = None
    return _on_arrays(recursion, step, reader, n, axis)


def _on_arrays(
    recursion: Recursion, step: Step, reader: Reader, n: int | None, axis: int
) -> tuple[Array, ...]:
    names = (*recursion.names[3:], "gamma", "lam", "sigma")
    ranges = WEIGHT if recursion.densities else UNIT, DIVISOR, UNIT, UNIT, UNIT
    for name, given, allowed in zip(names, step[5:10], ranges, strict=True):
        if getattr(given, "ndim", 0):
            reader.require(name, given, allowed)
    if 0 in reader.shape:
        return tuple(reader.xp.zeros_like(step.R) for _ in range(len(recursion.results) or 1))
    mask = reader.mask
    with np.errstate(all="ignore"):  # Both sides of a `where` are computed, and one may be junk.
        if reader.in_numpy and step.R.strides[0] < step.R.strides[-1]:  # As `x.T` is.
            *fields, mask = (getattr(x, "T", x) for x in (*step, mask))
            results = scan.solve(recursion, Step(*fields), mask, n, step.R.ndim - 1 - axis)
            return tuple(x.T for x in results)
        return scan.solve(recursion, step, mask, n, axis)
