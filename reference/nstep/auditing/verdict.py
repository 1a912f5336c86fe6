"""From a subject to a verdict.

A pass needs the reference's table, up to rounding. A failure needs a suspect that fits, or a
difference that nothing innocent can account for. Anything else is inconclusive.
"""

from functools import cache
from typing import Any

import numpy as np

from nstep.auditing import wording
from nstep.auditing.diagnosis import Diagnosis, diagnose
from nstep.auditing.doubts import Cause, innocent_cause, is_slight
from nstep.auditing.excuses import diverged, excuse, overruled_epsilon
from nstep.auditing.exposure import not_ruled_out
from nstep.auditing.fits import Bench, Fit, apart
from nstep.auditing.last_actions import search_each
from nstep.auditing.progress import Progress
from nstep.auditing.readings import fitted, readings
from nstep.auditing.report import Audit, Verdict
from nstep.auditing.subject import Subject

COARSEST_PRINTING = 0.01
"""A pass needs the table to be printed to this share of the largest change that the run made."""
FEW_STEPS = 30
"""After so few, a table that looks rounded may be the exact result of a fault."""
LONG_RUN = 2_000_000


def judge(subject: Subject, progress: Progress) -> Audit:
    """Audit a subject."""
    bench, program, steps = Bench(subject, progress), subject.program, subject.history.size
    progress(f"Replaying {steps:,} steps", slow=steps > LONG_RUN)
    fits = search_each(bench, fitted(bench, program, readings(subject, program)))
    reference = fits[0]
    if reference.matches:
        return _after_match(bench, reference)
    if conflict := overruled_epsilon(bench, reference):
        return _result("inconclusive", reference, *conflict)
    cause_for = cache(lambda i: innocent_cause(bench, fits[i]))

    def doubt() -> Cause | None:
        """With A_T unknown, the nearest reading may not be the true one."""
        plausible = (i for i, fit in enumerate(fits) if i == 0 or fit.guessed.any())
        return next(filter(None, map(cause_for, plausible)), None)

    for i, fit in enumerate(fits):
        if is_slight(fit) and cause_for(i) is Cause.ROUNDING:
            return _passed(bench, fit)
    diagnosis = diagnose(bench, reference, doubt)
    if subject.settings.ties is None and "ties-to-last" in diagnosis.ids:  # The book allows it.
        return _result("inconclusive", reference, *wording.CAUSES[Cause.RANDOM_TIES])
    if diagnosis.findings:
        return _named(reference, diagnosis)
    if diverged(reference):
        return _result("inconclusive", reference, *wording.DIVERGED)
    if reason := excuse(bench, reference) or wording.CAUSES.get(doubt()):
        return _result("inconclusive", reference, *reason, wording.difference(reference))
    return _result("fail", reference, *wording.unexplained(bench, reference, diagnosis))


def _after_match(bench: Bench, reference: Fit) -> Audit:
    """A match is a pass, unless it shows too little."""
    change = apart(reference.values, reference.history.start)
    if not change.any():
        return _with_survivors("inconclusive", bench, reference, *wording.NOTHING_LEARNT)
    if reference.exact:
        return _passed(bench, reference)
    coarse = reference.tolerance.flat[change.argmax()] > COARSEST_PRINTING * change.max()
    if coarse or reference.history.size <= FEW_STEPS:
        diagnosis = diagnose(bench, reference, lambda: Cause.ROUNDING)
        if diagnosis.findings:
            return _named(reference, diagnosis)
    if coarse:
        return _with_survivors("inconclusive", bench, reference, *wording.TOO_COARSE)
    return _passed(bench, reference)


def _passed(bench: Bench, reference: Fit) -> Audit:
    return _with_survivors("pass", bench, reference, *wording.passed(reference))


def _with_survivors(verdict: Verdict, bench: Bench, reference: Fit, *paragraphs: str) -> Audit:
    bench.progress("Finding the faults that this run can't rule out")
    survivors = not_ruled_out(bench, reference)
    ids = [suspect.id for suspect in survivors.suspects]
    return _result(
        verdict, reference, *paragraphs, *wording.weakness(reference, survivors), not_ruled_out=ids
    )


def _named(reference: Fit, diagnosis: Diagnosis) -> Audit:
    return _result("fail", reference, *wording.named(reference, diagnosis), diagnoses=diagnosis.ids)


def _result(verdict: Verdict, reference: Fit, summary: str, *details: str, **ids: Any) -> Audit:
    history, largest = reference.history, float(reference.offsets.max())
    size = len(history.episodes), history.size
    return Audit(
        verdict,
        summary,
        *size,
        largest if np.isfinite(largest) else None,
        details=list(details),
        **ids,
    )
