"""Getting the raw numbers back from results that were shifted and scaled to mean 0 and std 1.

A few steps with known rewards and values of 0 are put before each row. They change no later
return, and their own results follow y_t = scale · R_{t+1} + c · y_{t+1} + (1 − c) · shift, whatever
c the code uses. That gives the scale and the shift, so wrong results can be read as well.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from nstep.cases.comparison import FLOAT32_TOLERANCE
from nstep.checking.binding.binding import Binding
from nstep.checking.binding.steps import Row, Step

KNOWN_REWARDS = (3, -2, 1, -3, 2, 2, -1, 0)


def is_whitened(rows: Any) -> bool:
    """Whether the mean is 0 or the standard deviation 1, over all rows or in each."""
    return bool(rows.any()) and any(
        np.allclose(statistic, 0, atol=1e-4)
        for axis in (None, 1)
        for statistic in (rows.mean(axis), rows.std(axis) - 1, rows.std(axis, ddof=1) - 1)
    )


def with_known_steps(rows: list[Row], binding: Binding) -> list[Row]:
    """The rows, each after the known steps."""
    size = math.ceil(
        max(1, *(abs(x) for row in rows for s in row for x in (s.reward, s.value))) / 2
    )
    ends = binding.has_flags and binding.autoreset == "same-step"
    known = [Step(rows[0][0].gamma, reward=size * R, terminated=ends) for R in KNOWN_REWARDS]
    return [[*known[:-1], replace(known[-1], next_value=row[0].value), *row] for row in rows]


def unwhitened(y: Any, row: Row, right: Any) -> Any:
    """The raw results of one row. `right` is NaN where no result is expected."""
    count, judged = len(KNOWN_REWARDS) - 1, ~np.isnan(right)
    if not judged.any() or not np.isfinite([*y[: count + 1], *y[judged]]).all():
        return y
    terms = np.stack([[s.reward for s in row[:count]], y[1 : count + 1], np.ones(count)], axis=1)
    scale, c, constant = fit = np.linalg.lstsq(terms[:-1], y[: count - 1], rcond=None)[0]
    rounding = FLOAT32_TOLERANCE * abs(y[:count]).max() / 10
    if abs(terms[:-1] @ fit - y[: count - 1]).max() > rounding or scale <= 0:
        # They follow no such recursion, as in n-step returns: see if any scale and shift will do.
        terms = np.stack([right[judged], np.ones(judged.sum())], axis=1)
        scale, shift = np.linalg.lstsq(terms, y[judged], rcond=None)[0]
        return (y - shift) / (abs(scale) or 1)
    # Near c = 1 the known steps say little of the shift. Then the last result is taken to be right.
    shift = (y - scale * right)[judged][-1]
    if abs(constant - (1 - c) * shift) > rounding and c != 1:
        shift = constant / (1 - c)
    return (y - shift) / scale
