"""Finding the numbers that a run was made with, such as α and γ."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from nstep.auditing.run import Floats
from nstep.auditing.settings import SCHEDULED, Settings
from nstep.auditing.updates.choices import Choices
from nstep.auditing.updates.comparison import Comparison
from nstep.auditing.updates.history import Episode, History
from nstep.auditing.updates.review import Review, alternatives, review, tie_rules
from nstep.auditing.updates.shadow import Shadow

GUESSES = {"alpha": 0.3, "gamma": 0.93, "epsilon": 0.15, "behaviour_epsilon": 0.35, "sigma": 0.45}
UNBOUNDED = ("start", "decay", "power")
NUDGE = 1e-4
ROUNDS = 6
WAYS_TRIED = 4
CHOICES_TRIED = 12
"""For each look of a sample whose choices are open."""


def fit(
    history: History, settings: Settings, free: Collection[str], episodes: Sequence[Episode]
) -> Review | None:
    """Constant values for the `free` numbers. Each look that comes out wrong joins the sample."""
    sample: list[Comparison] = []
    trial = settings
    for _ in range(ROUNDS if history.effort < history.most_effort else 0):
        if (found := review(history, trial, episodes, len(free) + 2 if free else 1)).holds:
            return found
        if not free:
            break
        sample += (
            found.wrong or sorted(found.undecided, key=lambda c: c.choice_count)[: len(free) + 1]
        )
        trial, misfit = solve(history, settings, free, sample)
        if misfit > 1:
            break
    return None


def fit_schedules(
    history: History, settings: Settings, free: Collection[str], episodes: Sequence[Episode]
) -> Review | None:
    """The same, where α, ε or σ may also vary by episode, with every choice searched at length."""
    # The latest episodes have the fewest ties, but the first tell most about a decay.
    telling_first = list(episodes[:: 1 if "decay" in free else -1])
    if history.layout.lag is None:  # A look is a whole episode, so short ones are quick.
        telling_first.sort(key=lambda e: abs(e.T - (settings.n or 1) - 2))
    if (constant := fit(history, settings, free, telling_first)) and constant.confirmed():
        return constant
    varying = [
        k for k in SCHEDULED if k in free and not (k == "alpha" and "decay" in settings.numbers)
    ]
    richest = max(telling_first, key=lambda episode: episode.learns)
    if not varying or not (anchor := fit(history, settings, free, [richest])):
        return None
    groups = [[name] for name in varying] + [varying] * (len(varying) > 1)
    fits = (_by_episode(history, anchor.settings, names, episodes) for names in groups)
    return next(filter(None, fits), None)


def _by_episode(
    history: History, settings: Settings, names: list[str], episodes: Sequence[Episode]
) -> Review | None:
    """An episode with few updates fits any value, so the values must fall or be confirmed."""
    schedules = {name: np.full(len(history.run.stop), settings.numbers[name]) for name in names}
    confirmations = []
    for episode in episodes:
        if not (found := fit(history, settings, names, [episode])):
            return None
        if found.settings is not settings:
            confirmations.append(found.telling > len(names))
        settings = found.settings
        for name in names:
            schedules[name][episode.number :] = settings.numbers[name]
    falls = all(
        (np.diff(values[episodes[0].number :]) < 1e-4).all() for values in schedules.values()
    )
    if 2 * sum(confirmations) <= len(confirmations) and not (falls and len(confirmations) > 3):
        return None
    return (
        whole := fit(history, settings.with_numbers(schedules), (), episodes)
    ) and whole.confirmed()


def solve(
    history: History, settings: Settings, free: Collection[str], sample: list[Comparison]
) -> tuple[Settings, float]:
    """The numbers that come nearest to a sample of looks, and the largest error in tolerances."""
    if any(set(c.wrong) - {u.entry for u in c.updates} for c in sample if c.leaving is None):
        return settings, np.inf  # No number makes the reference update another entry.
    best = settings, np.inf
    for way in _ways(history, settings, sample, len(free)):
        found = _gauss_newton(history, settings, free, way)
        if len(way) < len(sample) or found[1] > 1:
            better = [_best_choices(history, found[0], look) for look in sample]
            if any(look.is_open for look in sample):
                found = _gauss_newton(history, found[0], free, better)
        if (best := min(best, found, key=lambda pair: pair[1]))[1] <= 1:
            break
    return best


def _ways(
    history: History, settings: Settings, sample: list[Comparison], count: int
) -> Iterator[list[Comparison]]:
    """The sample under each fixed rule for ties, and then its simplest looks with other choices."""
    yield sample
    if settings.suspect or not any(look.is_open for look in sample):
        return
    for rule in tie_rules(settings, max(sample, key=lambda look: look.is_open))[1:3]:
        yield [replace(look, choices=Choices(rule)) for look in sample]
    simplest = sorted(sample, key=lambda look: (look.is_open, look.choice_count))[:count]
    tries = ([*filter(None, islice(alternatives(history, settings, c), 6))] for c in simplest)
    yield from map(list, islice(product(*tries), WAYS_TRIED))


def _gauss_newton(
    history: History, settings: Settings, free: Collection[str], sample: list[Comparison]
) -> tuple[Settings, float]:
    def at(x: Floats) -> Settings:
        return settings.with_numbers(dict(zip(free, x.tolist(), strict=True)))

    def errors(x: Floats) -> Floats:
        return errors_at(history, at(x), sample)

    x = np.array([settings.numbers[name] for name in free])
    now, size = errors(x), np.inf
    progress = 0.7 if settings.suspect else 0.95  # The least that a step must achieve.
    weights = 1 / np.maximum(now[1], 1e-300)
    while 1e-2 < (norm := np.linalg.norm(now[0] * weights)) < progress * size:
        slopes = np.array([errors(x + NUDGE * unit)[0] - now[0] for unit in np.eye(len(x))]) / NUDGE
        slopes = np.nan_to_num(slopes * weights, posinf=0, neginf=0)
        step = np.linalg.lstsq(slopes.T, -now[0] * weights, rcond=1e-7)[0]
        if (stuck := (_bounded(x + step, free) == x) & (step != 0)).any():  # At a bound.
            step = np.linalg.lstsq(slopes.T * ~stuck, -now[0] * weights, rcond=1e-7)[0]
        for share in (1, 0.4, 0.1):
            after = errors(moved := _bounded(x + share * step, free))
            if np.linalg.norm(after[0] * weights) < norm:
                x, now = moved, after
                break
        size = float(norm)
    for digits in (2, 4) if _misfit(now) <= 1 else ():
        if _misfit(errors(short := np.round(x, digits))) <= 1:
            return at(short + 0.0), 0.0
    return at(x), _misfit(now)


def _bounded(x: Floats, free: Collection[str]) -> Floats:
    return np.where(np.isin(list(free), UNBOUNDED), x, np.clip(x, 0, 1))


def _misfit(errors: Floats) -> float:
    ratios = np.abs(errors[0]) / np.maximum(errors[1], 1e-300)
    return float(np.nan_to_num(ratios, nan=np.inf, posinf=np.inf).max(initial=0))


def _best_choices(history: History, settings: Settings, look: Comparison) -> Comparison:
    """The look with the best of the first few ways to make its choices."""
    tries = filter(
        None, islice(alternatives(history, settings, look), CHOICES_TRIED * look.is_open)
    )
    return min(tries, key=lambda c: sum(abs(e) for e, _ in c.errors.values()), default=look)


def errors_at(history: History, settings: Settings, sample: list[Comparison]) -> Floats:
    """The error and the tolerance of each entry of the sample."""
    rows = []
    for look in sample:
        again = Shadow(history, settings, look.episode, look.choices.again()).repeat(look) or look
        rows += [again.errors.get(entry, (0.0, 1.0)) for entry in look.errors]
    return np.array(rows).reshape(-1, 2).T
