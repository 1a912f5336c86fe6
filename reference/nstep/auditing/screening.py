"""Ranking the suspects of a long run by its two ends, so that few need a full replay."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from nstep.auditing.exposure import is_exposed
from nstep.auditing.fits import Bench, Fit
from nstep.auditing.history import Flags, Floats, History
from nstep.auditing.lineup import Candidate
from nstep.auditing.replayer import Program

# Effort, in seconds of interpreting as `Program.seconds` estimates them.
UNRANKED = 2.0
"""Up to this for all suspects together, they are simply tried."""
TRYING = 15.0
FIRST_RANKING, SECOND_RANKING = 0.5, 2.0
GLANCE = 0.01

FAVOURITES = 3
SHORTLIST = 16
"""So many are tried, however long that takes."""


def likeliest(
    bench: Bench, reference: Fit, candidates: list[Candidate], is_solved: Callable[[], bool]
) -> Iterator[Candidate]:
    """As many suspects as there is time for. If no favourite fits, the rest are ranked again."""
    if _seconds(candidates) <= UNRANKED:
        yield from candidates
        return
    # Another n needs no compiling, and is hard to tell by the end of a run.
    yield from (candidate for candidate in candidates if candidate.suspect.n_offset)
    candidates = [candidate for candidate in candidates if not candidate.suspect.n_offset]
    wanted = max(SHORTLIST, int(len(candidates) * TRYING / _seconds(candidates)))
    ranked = _ranked(bench, reference, candidates, FIRST_RANKING)
    yield from ranked[:FAVOURITES]
    others = ranked[FAVOURITES : 2 * wanted]
    if wanted < len(ranked) and not is_solved():
        others = _ranked(bench, reference, others, SECOND_RANKING)
    yield from others[: wanted - FAVOURITES]


def may_fit_too(bench: Bench, fit: Fit, candidate: Candidate) -> bool:
    """Whether a candidate does over the end of the run what a program that matches does."""
    first = fit.history.start_of_last(GLANCE / candidate.seconds())
    if candidate.seconds() <= 5 * GLANCE:
        return True
    base = bench.fit(fit.program, fit.history.since(first, fit.values))
    return not is_exposed(bench, base, candidate)


def _seconds(candidates: list[Candidate]) -> float:
    return sum(candidate.seconds() for candidate in candidates)


def _ranked(
    bench: Bench, reference: Fit, candidates: list[Candidate], seconds: float
) -> list[Candidate]:
    """By the best of several ranks, since no one measure suits every table."""
    bench.progress(f"Ranking {len(candidates)} suspects")
    subject = bench.subject
    first = subject.history.start_of_last(seconds / _seconds(candidates))
    drifts = _drifts(bench, reference, candidates, first)
    rankings = [np.argsort(measure, kind="stable").tolist() for measure in drifts.T]
    stop = subject.history.size - first
    finished = subject.last_steps < stop - subject.program.n - 1
    if (finished & (subject.last_steps >= 0)).any():
        errors = [_early_error(bench, candidate, stop, finished) for candidate in candidates]
        rankings.insert(0, sorted(rankings[0], key=errors.__getitem__))
    return [candidates[i] for i in dict.fromkeys(chain.from_iterable(zip(*rankings, strict=True)))]


def _drifts(bench: Bench, reference: Fit, candidates: list[Candidate], first: int) -> Floats:
    """Three measures of how each candidate moves the audited table over the end of the run.

    The program that made a table moves it as the reference moves its own, or hardly at all, or
    up as much as down.
    """
    subject, drifts = bench.subject, []
    usual = _move(bench, reference.program, reference.history.since(first, reference.values))
    visits = np.bincount(subject.entries[first:], minlength=subject.table.size)
    for candidate in candidates:
        ends = (history.since(first, subject.table) for history in candidate.readings)
        moves = np.array([_move(bench, candidate.program, end) for end in ends])
        with np.errstate(all="ignore"):
            sizes = np.abs(moves) @ visits
            measures = [np.abs(moves - usual) @ visits, sizes, np.abs(moves @ visits) / sizes]
        drifts.append(np.fmin.reduce(measures, axis=1))
    return np.array(drifts)


def _move(bench: Bench, program: Program, history: History) -> Floats:
    with np.errstate(invalid="ignore"):
        return (bench.fit(program, history).values - history.start).ravel()


def _early_error(bench: Bench, candidate: Candidate, stop: int, finished: Flags) -> float:
    """How wrong a candidate gets the entries that only the start of the run updates."""
    fits = (bench.fit(candidate.program, history.until(stop)) for history in candidate.readings)
    return min(float((fit.offsets * fit.wrong).ravel()[finished].sum()) for fit in fits)
