"""Whether a correct program could have ended so far from a replay, and why.

Each innocent cause is simulated in several more replays. How far these spread shows how much
that cause can account for in this run.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from nstep.auditing import trials
from nstep.auditing.fits import Bench, Fit, apart
from nstep.auditing.history import Floats

ROUNDING_MARGIN = 10
GUESSING_MARGIN = 3
"""A difference counts as explained up to this many times the simulated spread."""
STEADY = 0.01
"""Ties hardly move an entry if they move it by less than this share of what the run does."""
FEW_ENTRIES = 2
STRAY_FLOAT32 = 1e-6
"""What a float32 α, γ or reward can do to a float64 table, relative to its scale."""
NEGLIGIBLE = 3e-4
"""Rounding to float32 or in print may move a passing table by this much of its scale."""
NEGLIGIBLE_IN_FLOAT64 = 1e-9


class Cause(Enum):
    """What, other than a fault, can account for a difference."""

    ROUNDING = auto()
    """Too little to matter."""
    STRAY_FLOAT32 = auto()
    NEAR_TIES = auto()
    """Or anything else that magnifies rounding."""
    ROUNDED_LOG = auto()
    LAST_ACTIONS = auto()
    RANDOM_TIES = auto()


def innocent_cause(bench: Bench, fit: Fit) -> Cause | None:
    """The first cause that, with those before it, accounts for the difference."""
    untouched = ~fit.subject.updated & (fit.values == fit.history.start)
    misprint = trials.start_rounding(fit).get("start", np.zeros(1)).max()
    moved = fit.offsets > fit.tolerance + misprint
    if not np.isfinite(fit.offsets).all() or (moved & untouched).any():
        return None
    arithmetic = _spread(bench, fit, trials.noisy(fit))
    printing = _spread(bench, fit, trials.reprinted(fit))
    if not _pervades(fit, printing):
        printing[:] = 0
    coarse = fit.subject.single_precision or printing.any()
    limit = (NEGLIGIBLE if coarse else NEGLIGIBLE_IN_FLOAT64) * fit.scale
    for rounding in (printing, arithmetic + printing):  # Near-ties may be there, yet not flip.
        negligible = (np.maximum(rounding, fit.excess) <= limit).all()
        if negligible and _covers(fit, fit.excess, ROUNDING_MARGIN * rounding):
            return Cause.ROUNDING
    excess, allowance = fit.excess - STRAY_FLOAT32 * fit.scale, np.zeros_like(fit.values)
    for cause, spread in (
        (Cause.STRAY_FLOAT32, 0),
        (Cause.NEAR_TIES, ROUNDING_MARGIN * arithmetic),
        (Cause.ROUNDED_LOG, GUESSING_MARGIN * printing),
        (Cause.LAST_ACTIONS, GUESSING_MARGIN * _spread(bench, fit, trials.guessed_otherwise(fit))),
    ):
        allowance = allowance + spread
        if _covers(fit, excess, allowance):
            return cause
    ties = _spread(bench, fit, trials.ties_broken(fit))
    allowed = allowance + GUESSING_MARGIN * ties
    if _covers(fit, excess, allowed) and _right_apart_from(fit, ties, excess - allowance):
        return Cause.RANDOM_TIES
    return None


def is_slight(fit: Fit) -> bool:
    """Whether the difference is small enough that `Cause.ROUNDING` may be found for it."""
    return bool((fit.excess <= NEGLIGIBLE * fit.scale).all())


def differ_beyond_near_ties(bench: Bench, one: Fit, other: Fit) -> bool:
    """Whether two programs still differ once the same small errors break the near-ties of both."""
    errors = 1e-9 * trials.rounding_errors(0)
    first, second = (bench.replayer.replay(f.program, one.history, errors)[0] for f in (one, other))
    return not replace(one, values=first).agrees(second)


def _covers(fit: Fit, excess: Floats, allowance: Floats) -> bool:
    """Compare by rank, not by entry: another run of chance moves other entries by as much."""
    # An entry that starts huge moves by more, which excuses no other.
    sizes = np.maximum(np.abs(fit.history.start), fit.scale.min() or 1)
    excess, allowed = (np.sort((x / sizes).ravel())[::-1] for x in (excess, allowance))
    return bool((excess <= allowed[np.arange(len(excess)) // 4]).all())


def _right_apart_from(fit: Fit, ties: Floats, unexplained: Floats) -> bool:
    """Whether most entries that ties hardly move are right. By rank, ties excuse gross faults."""
    steady = ties < STEADY * apart(fit.values, fit.history.start)
    wrong = unexplained > ROUNDING_MARGIN * ties
    return int((wrong & steady).sum()) <= max(FEW_ENTRIES, int(steady.sum()) / 2)


def _pervades(fit: Fit, spread: Floats) -> bool:
    """Whether the table is off wherever a cause would move it, as it is if the cause is real."""
    moved = spread > fit.tolerance
    shares = (fit.offsets + fit.tolerance)[moved] / spread[moved]
    return not moved.any() or float(np.median(shares)) > 0.01


def _spread(bench: Bench, fit: Fit, replays: Iterator[trials.Trial]) -> Floats:
    spread = np.zeros_like(fit.values)
    for history, errors in replays:
        bench.progress("Measuring what rounding and unknowns can account for")
        values, _ = bench.replayer.replay(fit.program, history, errors)
        spread = np.maximum(spread, apart(values, fit.values))
    return spread
