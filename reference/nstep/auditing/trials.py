"""Variations of a run that a correct program might have made, one kind for each innocent cause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from nstep.auditing.fits import Fit
from nstep.auditing.history import BEST, TERMINATED, WORST, Floats, History
from nstep.auditing.precision import precision_of, shortest
from nstep.auditing.replayer import NO_ERRORS

Trial: TypeAlias = tuple[History, Floats]
"""A history, and the relative errors to add to its updates."""

PAIRS = 6
NUDGE = 1e-9
"""Enough to break a tie for good, relative to the table's scale, and too little to matter."""


def rounding_errors(seed: int) -> Floats:
    """They lean one way, as rounding does when updates become too small to count."""
    return np.random.default_rng(seed).uniform(-0.75, 1.25, 4099)


def noisy(fit: Fit) -> Iterator[Trial]:
    """Errors in opposite pairs, so that a tie goes each way in one of the two."""
    unit = np.finfo(np.float32).eps if fit.subject.single_precision else 8 * np.finfo(float).eps
    for seed in range(PAIRS):
        errors = float(unit) * rounding_errors(seed)
        yield from ((fit.history, errors), (fit.history, -errors))


def reprinted(fit: Fit) -> Iterator[Trial]:
    """Other numbers that the log would have printed alike."""
    record, history = fit.subject.record, fit.history
    if not record.printed:
        return
    steps = _roundings(record.steps, "rewards", "behaviour", "sigmas")
    episodes = _roundings(record.episodes, "alphas", "epsilons", "last_behaviour", "last_sigmas")
    if len(history.episodes) != len(record.episodes):  # A fault has joined them.
        episodes = {}
    start = start_rounding(fit)
    for trial in range(1, PAIRS + 1) if steps or episodes or start else ():
        moved = replace(_moved(history, start, trial), steps=_moved(history.steps, steps, trial))
        yield replace(moved, episodes=_moved(history.episodes, episodes, trial)), NO_ERRORS


def start_rounding(fit: Fit) -> dict[str, Floats]:
    """How far each entry of `start` may be off, if it came from a file and looks rounded."""
    from_file = fit.subject.record.printed and fit.subject.settings.start
    return _roundings(fit.history, "start") if from_file else {}


def _roundings(logged: Any, *columns: str) -> dict[str, Floats]:
    """How far each number may be off, in the columns that look rounded. 0.25 and 0.925 don't."""
    roundings = {}
    for column in columns:
        numbers = getattr(logged, column)
        precision = precision_of(shortest(numbers))
        if precision.decimals < 2 or not 2 <= precision.digits <= 12:
            continue
        if (np.rint(numbers * 10.0**precision.decimals) % 5 > 0).any():
            roundings[column] = np.where(np.abs(numbers) > 0, precision.rounding(numbers), 0)
    return roundings


def _moved(holder: Any, roundings: dict[str, Floats], trial: int) -> Any:
    """Equal numbers move alike: the sine of a large multiple is as good as random."""
    columns = ((name, getattr(holder, name), size) for name, size in roundings.items())
    return replace(
        holder, **{name: x + size * np.sin(1e6 * trial * x) for name, x, size in columns}
    )


def ties_broken(fit: Fit) -> Iterator[Trial]:
    """Both rules for ties, and orders in which each action leads in turn, if none was stated."""
    subject, start = fit.subject, fit.history.start
    if subject.settings.ties or not subject.has_greedy_policy:
        return
    visited = start[subject.updated.any(axis=1)]
    if np.diff(np.sort(visited), axis=1).all():
        return
    for split in (False, True):
        yield replace(fit.history, target_splits_ties=split, behaviour_splits_ties=split), NO_ERRORS
    states, actions = start.shape
    offsets = np.random.default_rng(0).integers(actions, size=(states, 1))
    for shift in [0 * offsets] + [offsets + turn for turn in range(min(actions, PAIRS))]:
        nudges = NUDGE * fit.scale * ((np.arange(actions) + shift) % actions)
        yield from ((replace(fit.history, start=start + x), NO_ERRORS) for x in (nudges, -nudges))


def guessed_otherwise(fit: Fit) -> Iterator[Trial]:
    """Other values of A_T, b(A_T|S_T) and σ_T, wherever the record lacks them."""
    history, given, random = fit.history, fit.subject.history, np.random.default_rng(0)
    episodes, count = history.episodes, len(history.episodes)
    if count != len(given.episodes):
        return
    cut = episodes.endings != TERMINATED
    logged = fit.subject.record.steps.behaviour
    no_behaviour = cut & np.isnan(episodes.last_behaviour) & ~np.isnan(logged[0])
    no_sigma = cut & np.isnan(given.episodes.last_sigmas) & given.has_sigma
    if not (fit.guessed | no_behaviour | no_sigma).any():
        return
    choices = [
        BEST,
        WORST,
        *range(history.actions),
        *random.integers(history.actions, size=(PAIRS, count)),
    ]
    for choice in choices:
        steps = random.integers(history.size, size=count)
        changed = history.with_episodes(
            last_actions=np.where(fit.guessed, choice, episodes.last_actions).astype(np.int32),
            last_behaviour=np.where(no_behaviour, logged[steps], episodes.last_behaviour),
            last_sigmas=np.where(no_sigma, history.steps.sigmas[steps], episodes.last_sigmas),
        )
        yield changed, NO_ERRORS
