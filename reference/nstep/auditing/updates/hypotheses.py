"""The ways to complete what is stated about a run, from the simplest on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from nstep.auditing.settings import ONE_OVER_N, SCHEDULED, Settings
from nstep.auditing.updates.fitting import GUESSES
from nstep.auditing.updates.history import History
from nstep.spec import ALGORITHMS, Algorithm

AFTER_THE_EPISODE = 2**40
"""The delay of code that makes all its updates once the episode has ended."""
LIKELY_N = (3, 4, 2, 1, 5, 8, 6, 10, 16, 7, 9, 12, 15, 20, 32, 50, 64, 100)


class Hypothesis(NamedTuple):
    """Settings, some of whose numbers are only guesses."""

    settings: Settings
    free: tuple[str, ...]


def hypotheses(
    history: History, stated: Settings, guessing: bool = False, every_n: bool = False
) -> list[Hypothesis]:
    """Each way to complete what is stated, the simplest first.

    If no algorithm is stated, those that need an unknown b or σ come only with `guessing`.
    """
    algorithms = [
        a
        for a in ALGORITHMS.values()
        if a.state_values != history.by_action
        and guessing
        == (a.needs_behaviour > stated.has_behaviour or a.needs_sigma > stated.has_sigma)
    ]
    algorithms.sort(key=lambda a: (a.needs_sigma, a.needs_behaviour, a.needs_target))
    hints = hints_of(history)
    found = []
    for algorithm in [stated.algorithm] if stated.id else algorithms:
        for settings, (n, delay) in product(
            _policies(history, stated, algorithm), timings_of(history, stated, every_n)
        ):
            needed = {"alpha", "gamma"} - stated.numbers.keys()
            needed |= {name for name, x in settings.numbers.items() if x is math.nan}
            guesses = {
                k: float(np.ravel(hints.get(k, x))[0]) for k, x in GUESSES.items() if k in needed
            }
            if history.hides_starts and history.sightings.is_whole and history.starts:
                settings = settings.with_numbers(
                    {"start": math.nan}
                )  # A dict that fills at random.
            elif history.hides_starts:
                guesses["start"] = 0.0
            settings = replace(settings.with_numbers(guesses), id=algorithm.id, n=n, delay=delay)
            if schedules := {
                k: hints[k] for k in SCHEDULED if k in guesses and np.ndim(hints.get(k, 0))
            }:
                free = tuple(name for name in guesses if name not in schedules)
                found.append(Hypothesis(settings.with_numbers(schedules), free))
            found.append(Hypothesis(settings, tuple(guesses)))
    return found


def hints_of(history: History) -> dict[str, Any]:
    """The values of the variables that are named like settings, by episode if they vary."""
    seen, hints = history.sightings.hints, {}
    for name in {name for found in seen.values() for name in found}:
        clocks, values = np.array(
            [(c, found[name]) for c, found in seen.items() if name in found]
        ).T
        hints[name] = np.interp(history.run.first, clocks, values) if np.ptp(values) else values[0]
    return hints | {"behaviour_epsilon": hints["epsilon"]} if "epsilon" in hints else hints


def free_numbers(history: History, settings: Settings) -> tuple[str, ...]:
    """The names of those that were found, and not stated."""
    found = (k for k, x in settings.numbers.items() if not np.isnan(x).any())
    return tuple(name for name in found if name not in history.stated.numbers)


def _policies(history: History, stated: Settings, algorithm: Algorithm) -> Iterator[Settings]:
    """Where unknown, π is greedy or ε-greedy, b uniform or ε-greedy, and σ constant or drawn."""
    if algorithm.needs_target and not stated.has_target:
        if algorithm.state_values:
            return
        for epsilon in (0.0, math.nan):
            yield from _policies(history, stated.with_numbers({"epsilon": epsilon}), algorithm)
        return
    behaviours = [stated]
    if algorithm.needs_behaviour and not stated.has_behaviour:
        shape = len(history.run.states), len(history.run.actions)
        behaviours = [replace(stated, behaviour=np.full(shape, 1 / shape[1]))]
        behaviours += [stated.with_numbers({"behaviour_epsilon": math.nan})] * (
            not algorithm.state_values
        )
    for settings in behaviours:
        if algorithm.needs_sigma and not stated.has_sigma:
            yield settings.with_numbers({"sigma": math.nan})
        yield settings


def timings_of(history: History, stated: Settings, every_n: bool = False) -> list[tuple[int, int]]:
    """n and the delay. The lag of the updates is their sum less 1, unless they are misplaced."""
    lag, hint = history.layout.lag, hints_of(history).get("n")
    said = [stated.n] if stated.n else [] if hint is None else [int(np.max(hint))]
    if lag is None:
        longest = max(episode.T for episode in history.learning)
        ns = [*(n for n in LIKELY_N if n < longest), longest]
        return [(n, AFTER_THE_EPISODE) for n in (said if stated.n or not every_n else []) or ns]
    firsts = (t for e in history.learning for t in range(1, e.T) if e.first + t in history.changes)
    earliest = min(firsts, default=0)
    timings = [(earliest, 0)] * (lag <= 0 and earliest > 1)
    timings += [(max(lag, 0) + 1, 0), *[(lag, 1)] * (lag > 0)]
    if stated.n:
        timings = [(stated.n, max(lag + 1 - stated.n, 0))]
    return list(dict.fromkeys([*timings, *((n, 0) for n in said)]))  # Few changes may mislead.


def widened(history: History, candidates: Sequence[Hypothesis]) -> Iterator[Hypothesis]:
    """The hypotheses, and then the same with a step size like 1/N, or with starts that vary."""
    yield from candidates
    yield from filter(None, map(with_one_over_n, candidates))
    for settings, free in candidates[:4]:
        counting = settings.with_numbers(ONE_OVER_N if "alpha" in free else {})
        if "decay" in counting.numbers:
            others = tuple(name for name in free if name != "alpha")
            yield Hypothesis(replace(counting, counts_idle=True), others)
            yield Hypothesis(replace(counting, counts_visits=True), others)
        if "alpha" in free:
            yield Hypothesis(counting.with_numbers({"decay": 0.2}), ("decay", *free))
            yield Hypothesis(counting, ("power", *free))
    for settings, free in candidates:
        reads_rows = history.by_action and settings.algorithm.needs_target  # Mostly unseen entries.
        if "start" in free and not (history.sightings.is_whole and reads_rows):
            varying = Hypothesis(settings.with_numbers({"start": math.nan}), free[:-1])
            yield from filter(None, [varying, with_one_over_n(varying)])


def with_one_over_n(hypothesis: Hypothesis) -> Hypothesis | None:
    """The same with the step size 1/N, if that is unknown."""
    settings, free = hypothesis
    others = tuple(name for name in free if name != "alpha")
    return Hypothesis(settings.with_numbers(ONE_OVER_N), others) if "alpha" in free else None
