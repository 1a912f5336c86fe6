"""Signs that a table differs because the audit wasn't told the whole of the run."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from nstep.auditing.fits import Bench, Fit

Excuse: TypeAlias = tuple[str, str] | None
"""What seems to have happened, and what to do about it."""

HALF_PRECISION = 0.05
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)
MOST_IDLE_EPISODES = 1000


def diverged(reference: Fit) -> bool:
    """Whether the reference overflowed, or came so near that a float32 table may have."""
    largest = np.abs(reference.values).max()
    overflowed = not np.isfinite(reference.subject.table).all()
    return not np.isfinite(largest) or (overflowed and largest > LARGEST_FLOAT32 / 1e6)


def overruled_epsilon(bench: Bench, reference: Fit) -> Excuse:
    """Whether the table is right for the ε that was given, where the log has another."""
    epsilon, history = bench.subject.settings.epsilon, reference.history
    if not (bench.subject.record.printed and isinstance(epsilon, float)):
        return None
    epsilons = np.full(len(history.episodes), epsilon)
    if (epsilons == history.episodes.epsilons).all():
        return None
    if not bench.fit(reference.program, history.with_episodes(epsilons=epsilons)).matches:
        return None
    return (
        f"The table is right for ε = {epsilon:g}, but not for the ε in the log.",
        "The column `epsilon` is the target policy's. If yours is the behaviour's, rename it.",
    )


def excuse(bench: Bench, reference: Fit) -> Excuse:
    """The likely omission, if there is a sign of one."""
    if not np.isfinite(bench.subject.table[bench.subject.updated]).all():
        return None
    signs = (_missing_entries, _other_start, _half_precision, _idle_episodes, _missing_rows)
    return next(filter(None, (sign(bench, reference) for sign in signs)), None)


def _missing_entries(bench: Bench, reference: Fit) -> Excuse:
    if not bench.subject.missing[reference.wrong].all():
        return None
    entry = bench.subject.layout.show(tuple(np.argwhere(reference.wrong)[0]))
    return (
        f"The table lacks {entry}, which the run updates. All that it holds is right.",
        "Give the whole table. If this is the whole, your code never made those updates.",
    )


def _other_start(bench: Bench, reference: Fit) -> Excuse:
    subject, advice = bench.subject, "Give the starting table as `start`."
    if subject.settings.start is not None:
        return None
    untouched = ~subject.updated & ~subject.missing & ~subject.terminal
    changed = np.count_nonzero(reference.wrong & untouched)
    if changed > max(1, np.count_nonzero(untouched) / 2):
        return f"{changed} entries that the run never updates have changed from the start.", advice

    def raised(by: float) -> Fit:
        start = reference.history.start + by * ~subject.terminal
        return bench.fit(reference.program, replace(reference.history, start=start))

    with np.errstate(all="ignore"):  # With a fixed π the final table is linear in the start.
        effect = raised(1).values - reference.values
        shift = float(np.vdot(effect, subject.table - reference.values) / np.vdot(effect, effect))
        if raised(shift).matches:
            value = (subject.settings.unlisted_start or 0) + shift
            return f"The table is right if it started at {value:.4g}.", advice
    return None


def _half_precision(bench: Bench, reference: Fit) -> Excuse:
    table = bench.subject.table
    with np.errstate(over="ignore"):
        is_half = bench.subject.precision.digits > 8 and (table.astype(np.float16) == table).all()
    if not is_half or (reference.offsets > HALF_PRECISION * reference.scale).any():
        return None
    return "The table is in float16, whose rounding can account for the difference.", "Use float64."


def _idle_episodes(bench: Bench, reference: Fit) -> Excuse:
    if not (learnt := _episodes_learnt_from(bench, reference)):
        return None
    return (
        f"The table is right for the first {learnt} of the {len(reference.history.episodes)} "
        "episodes, and has learnt nothing from the rest.",
        "If those only evaluate the policy, leave them out of the record, or give them α = 0.",
    )


def _missing_rows(bench: Bench, reference: Fit) -> Excuse:
    if not bench.subject.record.gaps:
        return None
    return (
        f"The table differs, but the log may be incomplete: {bench.subject.record.gaps[0]}.",
        "Log every step, number the episodes in a row, and mark the last row of each as "
        "`terminated` or `truncated`.",
    )


def _episodes_learnt_from(bench: Bench, reference: Fit) -> int:
    """After how many episodes the reference has the audited table, or 0 if it never has."""
    history, program = reference.history, reference.program
    stops = history.episodes.stop.tolist()
    skipped = max(0, len(stops) - 1 - MOST_IDLE_EPISODES)
    rest = history
    for count, stop in enumerate(stops[skipped:-1], skipped + 1):
        fit = bench.fit(program, rest.until(stop))
        if fit.matches and not fit.agrees(history.start):
            return count
        rest = rest.since(stop, fit.values)
    return 0
