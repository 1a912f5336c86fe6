"""Which suspects give the audited table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from nstep.auditing.doubts import Cause, differ_beyond_near_ties, innocent_cause
from nstep.auditing.fits import Bench, Fit
from nstep.auditing.last_actions import search, seconds_a_round
from nstep.auditing.lineup import lineup
from nstep.auditing.readings import fitted
from nstep.auditing.screening import likeliest, may_fit_too
from nstep.faults.suspects import Suspect

SEARCHING = 1.0
"""The effort of a round of search for last actions, for all suspects, in seconds."""
FINALISTS = 3
"""How many suspects are given a search for last actions, however long that takes."""
MUCH_CLOSER = 10
"""A suspect that doesn't quite match is named only if it is this many times as close."""


class Finding(NamedTuple):
    """A suspect and its fit."""

    suspect: Suspect
    fit: Fit


@dataclass(frozen=True)
class Diagnosis:
    """The suspects that fit."""

    findings: list[Finding]
    but_for: Cause | None = None
    """What accounts for the rest of the difference, if they don't match outright."""
    screened_out: int = 0
    """How many suspects were judged by the ends of the run alone."""

    @property
    def ids(self) -> list[str]:
        """Those of the suspects that fit."""
        return [finding.suspect.id for finding in self.findings]


def diagnose(bench: Bench, reference: Fit, doubt: Callable[[], Cause | None]) -> Diagnosis:
    """Look for suspects that match, or else for one that is much closer than the reference.

    `doubt` gives the innocent cause that the reference's own difference may have.
    """
    candidates = lineup(bench.subject)
    tried: list[Finding] = []
    matched: list[Fit] = []
    for candidate in likeliest(bench, reference, candidates, lambda: bool(matched)):
        if not matched or may_fit_too(bench, matched[0], candidate):
            bench.progress(f"Trying suspect {len(tried) + 1}, {candidate.suspect.id}")
            fit = fitted(bench, candidate.program, candidate.readings)[0]
            tried.append(Finding(candidate.suspect, fit))
            if fit.matches:
                matched.append(fit)
    findings, but_for = _fitting(bench, tried, reference, doubt)
    findings = [found for found in findings if _is_distinct(bench, found, reference) or not doubt()]
    return Diagnosis(findings, but_for, len(candidates) - len(tried))


def _fitting(
    bench: Bench, tried: list[Finding], reference: Fit, doubt: Callable[[], Cause | None]
) -> tuple[list[Finding], Cause | None]:
    """Those that fit best: exactly, to the table's precision, or but for something innocent."""
    exact = [found for found in tried if found.fit.exact]
    if exact or reference.matches:
        return exact, None
    if not any(found.fit.matches for found in tried):
        tried = _with_last_actions(bench, tried)
    if matching := [found for found in tried if found.fit.matches]:
        return matching, None
    nearest = min((found.fit for found in tried), key=_total_offset)
    closer = MUCH_CLOSER ** (2 if doubt() else 1)
    if _total_offset(nearest) * closer < _total_offset(reference) and (
        cause := innocent_cause(bench, nearest)
    ):
        alike = [found for found in tried if nearest.agrees(found.fit.values)]
        return alike, None if cause is Cause.ROUNDING else cause
    return [], None


def _total_offset(fit: Fit) -> float:
    """Unlike the distance, this isn't ruled by the few entries that a flipped tie moves."""
    return sum(fit.offsets[fit.wrong].tolist(), 0.0)


def _with_last_actions(bench: Bench, tried: list[Finding]) -> list[Finding]:
    """Search for each A_T on behalf of the nearest suspects, as many as is quick."""
    found, seconds = dict(enumerate(tried)), 0.0
    nearest_first = sorted(found, key=lambda i: tried[i].fit.distance)
    for rank, i in enumerate(nearest_first):
        suspect, fit = tried[i]
        seconds += seconds_a_round(fit)
        if rank >= FINALISTS and seconds > SEARCHING:
            break
        found[i] = Finding(suspect, search(bench, fit))
    return list(found.values())


def _is_distinct(bench: Bench, found: Finding, reference: Fit) -> bool:
    """A suspect that merely rounds as the audited code does explains nothing."""
    changes_input = found.suspect.fault and found.suspect.fault.change_input
    return bool(changes_input) or differ_beyond_near_ties(bench, found.fit, reference)
