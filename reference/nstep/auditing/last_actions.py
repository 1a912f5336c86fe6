"""Finding A_T, the action that a cut-off episode bootstraps from but never takes.

The first guess is the greedy action. Another choice leaves a trace in the final table, and the
traces of different episodes nearly add up. So least squares can tell which ones the table holds.
"""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from nstep.auditing.fits import Bench, Fit
from nstep.auditing.history import Floats
from nstep.auditing.replayer import COMPILED_SPEEDUP

MOST_COMBINATIONS = 100
MOST_ROUNDS = 6
MOST_SECONDS = 10
LEAST_PROGRESS = 0.9
"""A round must bring the distance below this share of what it was."""
LARGEST_MATRIX = 20_000_000
LARGEST_TRACE = 1e100


def search_each(bench: Bench, fits: list[Fit]) -> list[Fit]:
    """Search on each distinct reading until one matches. Gives them with the nearest first."""
    found = []
    for i, fit in enumerate(fits):
        if not any(fit.agrees(earlier.values) for earlier in fits[:i]):
            found.append(search(bench, fit))
            if found[-1].matches:
                return found[-1:]
    return sorted(found, key=_distance)


def search(bench: Bench, fit: Fit) -> Fit:
    """The nearest fit found. Its `guessed` is cleared if no other choice could be right."""
    episodes, actions = np.flatnonzero(fit.guessed), fit.history.actions
    if fit.matches or not episodes.size or not np.isfinite(fit.distance):
        return fit
    settled = np.zeros_like(fit.guessed)
    if all(fit.agrees(_choosing(bench, fit, episodes, a).values) for a in range(actions)):
        return replace(fit, guessed=settled)
    if actions ** len(episodes) <= MOST_COMBINATIONS:
        choices = product(range(actions), repeat=len(episodes))
        fits = (_choosing(bench, fit, episodes, choice) for choice in choices)
        best = min(fits, key=_distance)
        return best if best.matches else replace(best, guessed=settled)
    seconds, traced = seconds_a_round(fit), np.count_nonzero(bench.subject.updated)
    if len(episodes) * actions * traced > LARGEST_MATRIX:
        return fit
    bench.replayer.expect(fit.program, seconds)
    for _ in range(int(min(MOST_ROUNDS, MOST_SECONDS * COMPILED_SPEEDUP / seconds))):
        bench.progress(f"Looking for the last actions of {len(episodes)} cut-off episodes")
        previous, fit = fit, _improved(bench, fit, episodes)
        if fit.matches or fit.distance > LEAST_PROGRESS * previous.distance:
            break
    return fit


def seconds_a_round(fit: Fit) -> float:
    """Roughly how long the interpreter takes to try every single change."""
    changes = int(fit.guessed.sum()) * (fit.history.actions - 1)
    return changes * fit.program.seconds(fit.history)


def _distance(fit: Fit) -> float:
    return fit.distance


def _choosing(bench: Bench, fit: Fit, episodes: Any, actions: Any) -> Fit:
    chosen = fit.history.episodes.last_actions.copy()
    chosen[episodes] = actions
    changed = bench.fit(fit.program, fit.history.with_episodes(last_actions=chosen))
    return replace(changed, guessed=fit.guessed)


def _improved(bench: Bench, fit: Fit, episodes: Any) -> Fit:
    """The best of: no change, one change, and the changes whose traces explain the difference."""
    updated, actions, best = bench.subject.updated, fit.history.actions, fit
    options = (fit.history.episodes.last_actions[episodes, None] + np.arange(actions)) % actions
    traces = np.zeros((*options.shape, np.count_nonzero(updated)))  # Option 0 changes nothing.
    for i, option in product(range(len(episodes)), range(1, actions)):
        changed = _choosing(bench, fit, episodes[i], options[i, option])
        traces[i, option] = (changed.values - fit.values)[updated]
        best = min(best, changed, key=_distance)
    if not np.abs(traces).max() < LARGEST_TRACE:
        return best
    picked = _explaining((bench.subject.table - fit.values)[updated], traces)
    together = _choosing(bench, fit, episodes, options[np.arange(len(episodes)), picked])
    return min(best, together, key=_distance)


def _explaining(difference: Floats, traces: Floats) -> Any:
    """For each episode, the option whose trace is nearest to its part of the difference."""
    columns = traces.reshape(-1, len(difference)).T
    weights = np.linalg.lstsq(columns, difference, rcond=1e-9)[0].reshape(traces.shape[:2])
    parts = np.einsum("io,ioe->ie", weights, traces)
    return np.linalg.norm(traces - parts[:, None], axis=2).argmin(axis=1)
