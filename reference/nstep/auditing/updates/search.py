"""What the code is: the simplest settings, and then faults, that give the watched updates."""

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import ge

import numpy as np

from nstep.auditing.settings import Settings
from nstep.auditing.suspects import known_faults
from nstep.auditing.updates.comparison import Comparison
from nstep.auditing.updates.fitting import errors_at, fit, fit_schedules, solve
from nstep.auditing.updates.formula import estimates
from nstep.auditing.updates.history import Episode, History
from nstep.auditing.updates.hypotheses import (
    LIKELY_N,
    Hypothesis,
    free_numbers,
    hints_of,
    hypotheses,
    timings_of,
    widened,
    with_one_over_n,
)
from nstep.auditing.updates.review import Review, alternatives, in_order, looks, review
from nstep.faults.fitting import Trial, fitting
from nstep.faults.suspects import Suspect
from nstep.spec import Algorithm

SAMPLE = 24
SAMPLE_STEPS = 500
GUESSING = 30_000
"""The most effort for the algorithms whose b must be guessed, in updates."""
LOADING = 50
"""The effort of loading a faulty copy of the specification, in updates."""


def latest(history: History) -> list[Episode]:
    """Enough of the episodes to read formulas from."""
    before = np.cumsum([0, *(episode.T for episode in reversed(history.learning))])
    recent = history.learning[::-1][: np.searchsorted(before, 8 * SAMPLE_STEPS)]
    return sorted({*recent, *some_episodes(history)}, key=lambda episode: episode.first)


def right_fit(
    history: History,
    candidates: Sequence[Hypothesis],
    episodes: Sequence[Episode],
    plain: bool = False,
) -> Review | None:
    """The first of the hypotheses that gives every update. If `plain`, no number may vary."""
    counting = [] if plain else filter(None, map(with_one_over_n, candidates))
    for settings, _ in (*(h for h in candidates if h.free), *counting):  # The hints may be right.
        if (found := fit(history, settings, (), episodes[::-1])) and found.confirmed():
            return found
    if plain:
        return next(filter(None, (fit(history, *h, episodes[::-1]) for h in candidates)), None)
    fits = (
        fit_schedules(history, *hypothesis, episodes) for hypothesis in widened(history, candidates)
    )
    return next((x for x in fits if x and not _starts_from_0(x, episodes)), None)


def _starts_from_0(found: Review, episodes: Sequence[Episode]) -> bool:
    """Starts that vary are no excuse if they leave most unjudged, or most of those fit 0."""
    is_known_to_vary = found.history.sightings.is_whole and found.history.starts
    if is_known_to_vary or not math.isnan(found.settings.numbers.get("start", 0.0)):
        return False
    zero = in_order(
        found.history, found.settings.with_numbers({"start": 0.0}), episodes, found.blind
    )
    return zero.right - found.right >= found.blind / 2 or found.blind > 2 * found.right


def guessed_fit(history: History, nearest: Settings) -> Review | None:
    """The same for the algorithms whose b or σ must be guessed, with the nearest n."""
    stated, inner = history.stated, fit(history, nearest, (), _middles(history))
    if inner and inner.telling > SAMPLE:
        return None
    timings = [(nearest.n, nearest.delay), timings_of(history, stated)[0]]
    guessed = [] if stated.id else hypotheses(history, stated, guessing=True)
    kept = [h for h in guessed if (h.settings.n, h.settings.delay) in timings]
    if history.layout.lag is None and not stated.n and "n" in hints_of(history):
        kept += hypotheses(history, stated, every_n=True)[: len(LIKELY_N)]
    with history.limited(GUESSING):
        return right_fit(history, kept, history.learning)


def _middles(history: History) -> list[Episode]:
    """The episodes without their last looks."""
    return [replace(e, seen=min(e.seen, e.T - 1)) for e in history.learning]


def nearest(history: History, candidates: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Where none gives every update: each with the numbers that give the most, the best first."""
    found = history.layout.lag is not None and right_fit(history, candidates, _middles(history))
    if found and found.telling > SAMPLE / 4:
        return [
            Hypothesis(
                found.settings,
                tuple(
                    k for k in free_numbers(history, found.settings) if k not in ("decay", "power")
                ),
            )
        ]
    timings = timings_of(history, history.stated)
    hinted = [timing for timing in timings if timing[0] == np.max(hints_of(history).get("n", 0))]
    timings = hinted or timings[: 1 if history.layout.lag is not None else 4]
    likely = [h for h in candidates if (h.settings.n, h.settings.delay) in timings] or list(
        candidates
    )
    likely = [h for h in likely if _uses_all_stated(history.stated, h.settings.algorithm)] or likely
    likely = [
        h for h in likely if "epsilon" in h.free or not _is_guessed_greedy(history, h.settings)
    ]
    likely = likely or list(candidates)
    likely += [*filter(None, map(with_one_over_n, likely))]
    scored = [_nearest(history, hypothesis) for hypothesis in likely]
    scored.sort(key=lambda pair: pair[0])
    return [hypothesis for score, hypothesis in scored[:6] if score <= scored[0][0] + 0.15]


def _is_guessed_greedy(history: History, settings: Settings) -> bool:
    return "epsilon" in free_numbers(history, settings) and not np.any(settings.numbers["epsilon"])


def _uses_all_stated(stated: Settings, algorithm: Algorithm) -> bool:
    gives = stated.target is not None, stated.behaviour is not None, stated.has_sigma
    needs = algorithm.needs_target, algorithm.needs_behaviour, algorithm.needs_sigma
    return all(map(ge, needs, gives))


def _nearest(history: History, hypothesis: Hypothesis) -> tuple[float, Hypothesis]:
    """Of the hints, the formula's numbers and those of a few looks, the nearest to a sample."""
    settings, free = hypothesis
    every = looks(history, settings, some_episodes(history))
    sample = _spread(sorted((c for c in every if c.observed), key=lambda c: c.is_open))
    hints, trials = hints_of(history), [settings]
    if unhinted := [name for name in free if name not in hints]:
        quickest = sorted(sample, key=lambda look: len(look.updates))[: 3 * len(unhinted) + 3]
        ends = [look for look in sample if look.look == look.episode.T]
        parts = (part[: len(unhinted) + 1] for part in (quickest[::-3], ends) if part)
        if {"alpha", "gamma"} & {*unhinted}:
            guessed = estimates(history, settings, every)
            trials[:0] = [
                settings.with_numbers({k: e[k] for k in e if k in unhinted}) for e in guessed
            ]
        trials += [solve(history, trials[0], unhinted, part)[0] for part in parts]

    def share_right(trial: Settings) -> float:
        """A fit can be exact in a few entries by force."""
        errors, tolerances = np.abs(errors_at(history, trial, sample))
        forced = 0 if trial is settings else len(unhinted)
        return max(int(np.sum(errors <= tolerances)) - forced, 0) / max(len(errors), 1)

    shares = list(map(share_right, trials))
    best = shares.index(max(shares))
    return -round(shares[best], 1), Hypothesis(trials[best], free)


def _spread(found: list[Comparison]) -> list[Comparison]:
    return found[:: len(found) // SAMPLE + 1]


def some_episodes(history: History) -> list[Episode]:
    """A sample of those that learn, with each way to end, short ones and late ones."""
    kinds: dict[tuple[bool, bool], list[Episode]] = {}
    for episode in reversed(history.learning):
        kinds.setdefault((episode.terminated, episode.truncated), []).append(episode)
    chosen = {min(history.learning, key=lambda e: e.T), history.learning[0]}
    for episodes in kinds.values():
        before = np.cumsum([0, *(episode.T for episode in episodes)])
        chosen.update(episodes[: np.searchsorted(before, SAMPLE_STEPS / len(kinds))])
    return sorted(chosen, key=lambda episode: episode.first)


def faults(history: History, hypothesis: Hypothesis, varying: bool = True) -> list[Review]:
    """The known faults that give every update, or else the same numbers without a fault."""
    settings, free = hypothesis
    settings = settings.with_numbers({k: float(np.ravel(settings.numbers[k])[-1]) for k in free})
    search = fit_schedules if varying else fit
    trials = (replace(settings, suspect=suspect) for suspect in known_faults(settings))
    fits = (search(history, trial, free, history.learning) for trial in trials)
    found = [faulty for faulty in fits if faulty and faulty.telling > len(free)]
    for faulty in found:  # A fault that changes nothing may have led to the right numbers.
        right = review(history, replace(faulty.settings, suspect=None), history.learning)
        if not right.wrong and right.confirmed():
            return [right]
    return found


def pairs(history: History, settings: Settings) -> list[Review]:
    """The pairs of known faults that give every update."""
    every = [c for c in looks(history, settings, some_episodes(history)) if c.observed or c.wrong]
    ends = [look for look in every if look.look == look.episode.T]
    sample = list({id(c): c for c in (*_spread(every), *_spread(ends))}.values())
    sample.sort(key=lambda look: (len(look.updates), look.is_open))

    tried: set[str] = set()

    def trial(suspect: Suspect, look: Comparison) -> Trial:
        history.effort += LOADING * (suspect.id not in tried)
        tried.add(suspect.id)
        if history.effort > history.most_effort:
            raise TimeoutError
        faulty = replace(settings, suspect=suspect)
        own = next(alternatives(history, faulty, look))
        if own is None:
            return Trial(False, True)
        differs = [u[1:] for u in own.updates] != [u[1:] for u in look.updates]
        if own.wrong and own.is_open:
            return Trial(None, True)
        return Trial(not own.wrong, differs)

    editing = [s for s in known_faults(settings) if s.fault and s.fault.edits]
    try:
        likely = fitting(editing, sample, trial)[:SAMPLE]
    except TimeoutError:
        return []
    fits = (fit(history, replace(settings, suspect=s), (), history.learning) for s in likely)
    return [found for found in fits if found and found.confirmed()]
