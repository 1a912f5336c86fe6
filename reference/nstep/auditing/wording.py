"""The paragraphs of a report. In each list the first is its summary."""

from collections import defaultdict
from collections.abc import Iterator
from textwrap import fill, indent

import numpy as np

from nstep.auditing.diagnosis import Diagnosis
from nstep.auditing.doubts import Cause
from nstep.auditing.exposure import Survivors, remedies
from nstep.auditing.fits import Bench, Fit
from nstep.auditing.history import Floats
from nstep.auditing.replayer import updates
from nstep.auditing.report import WIDTH
from nstep.faults.fault import Symptom

LONGEST_TRACE = 50_000
SAMPLING_LAST_ACTION = ("sarsa", "off-policy-sarsa", "q-sigma-mixed")

DIVERGED = (
    "The run diverged: the reference's table overflows, so there is nothing to compare.",
    "Lower α or n, or audit a shorter run. Check too that b gave every action taken a chance.",
)
NOTHING_LEARNT = (
    "The run changes no entry of the table, so it shows nothing about your code.",
    "Audit a run that sees a reward, or that starts from a random table.",
)
TOO_COARSE = (
    "The table agrees with the reference, but has too few digits to show much.",
    "Give it in full precision: 17 significant digits.",
)
CAUSES: dict[Cause | None, tuple[str, str]] = {
    Cause.STRAY_FLOAT32: (
        "The table differs by more than float64 rounding, but only as much as a float32 α, γ or "
        "reward would make it.",
        "To settle it, keep those in float64 too.",
    ),
    Cause.NEAR_TIES: (
        "The table differs, but this run magnifies rounding enough to account for that, as when "
        "rounding decides a near-tie for the greedy action.",
        "To settle it, audit a short float64 run from a random starting table, given as `start`.",
    ),
    Cause.ROUNDED_LOG: (
        "The table differs, but the rounding of the log's numbers, or of the starting table's, can "
        "account for that.",
        "To settle it, print them in full precision: 17 significant digits.",
    ),
    Cause.LAST_ACTIONS: (
        "The table differs, but the actions that cut-off episodes chose last, and never took, can "
        "account for that.",
        "To settle it, audit a shorter run or one with no time limit. Or record those actions: "
        "call `env.next_action(action)` after each choice, or log `next_action`, with "
        "`next_behaviour` and `next_sigma` where they apply.",
    ),
    Cause.RANDOM_TIES: (
        "The table differs, but another way of breaking ties for the greedy action, such as at "
        "random, can account for that.",
        "To settle it, audit a run from a random starting table, given as `start`. If your ties go "
        "to the first action, or are split, say so with `ties`.",
    ),
}
BUT_FOR = {
    Cause.STRAY_FLOAT32: "float32 rounding",
    Cause.NEAR_TIES: "near-ties that rounding decides",
    Cause.ROUNDED_LOG: "the rounding of the files",
    Cause.LAST_ACTIONS: "the unknown last actions of cut-off episodes",
    Cause.RANDOM_TIES: "the way that ties are broken",
}


def passed(reference: Fit) -> Iterator[str]:
    """What matched, and on which assumptions."""
    yield f"Your table is that of {_claim(reference)}."
    agreement = f"No entry is off by more than {reference.offsets.max():.2g}."
    yield " ".join([f"Replayed {_size(reference)}.", agreement, *_assumptions(reference)])


def weakness(reference: Fit, survivors: Survivors) -> Iterator[str]:
    """The faults that aren't ruled out, by symptom, and what would expose more of them."""
    if not survivors.suspects:
        return
    groups = defaultdict(list)
    for suspect in survivors.suspects:
        groups[suspect.fault.symptom if suspect.fault else Symptom.WINDOW].append(suspect.id)
    whole = survivors.steps == reference.history.size
    stretch = "This run" if whole else f"The end of this run ({survivors.steps:,} steps were tried)"
    yield f"{stretch} can't rule out these known faults:"
    yield "\n".join(
        fill(
            f"  {symptom.value}: {', '.join(ids)}",
            WIDTH,
            subsequent_indent="    ",
            break_on_hyphens=False,
        )
        for symptom, ids in groups.items()
    )
    if advice := remedies(reference.history, reference.program.n, survivors):
        yield f"To expose more, audit a short run with {'; '.join(advice)}."


def named(reference: Fit, diagnosis: Diagnosis) -> Iterator[str]:
    """Each suspect that fits, with its fix."""
    for number, (suspect, _) in enumerate(diagnosis.findings):
        yield f"{'This fits as well. ' if number else ''}{suspect.headline} [{suspect.id}]"
        yield suspect.explanation
        yield f"Fix: {suspect.fix}"
        if lines := suspect.diff():
            yield indent("\n".join(lines), "    ", lambda line: True)
    fit = diagnosis.findings[0].fit
    but_for = f", but for {BUT_FOR[diagnosis.but_for]}" if diagnosis.but_for else ""
    evidence = f"That gives your table on {_size(reference)}{but_for}."
    yield " ".join([evidence, *fit.history.assumed, difference(reference)])


def unexplained(bench: Bench, reference: Fit, diagnosis: Diagnosis) -> Iterator[str]:
    """A failure that no suspect fits."""
    none = "none of the likeliest faults" if diagnosis.screened_out else "no known fault"
    yield f"Your table is not that of {_claim(reference)}, and {none} fits."
    yield f"Replayed {_size(reference)}. {difference(reference)}"
    yield _first_wrong(bench, reference)
    start, settings = reference.history.start, bench.subject.settings
    stated = f"a start of {start.flat[0]:g}" if np.ptp(start) == 0 else "the starting table"
    if settings.algorithm.needs_target:
        stated += f", the target policy over {reference.history.actions} actions"
    yield f"Check that the run had these settings and {stated}."
    if not reference.history.has_target:
        yield "Give the policy, as `epsilon` or `target`, to have the other algorithms tried too."
    if diagnosis.screened_out:
        yield (
            f"The run is long, so {diagnosis.screened_out} suspects were judged by its start and "
            "end alone. In a short run all are tried in full."
        )


def difference(reference: Fit) -> str:
    """How many entries are off, and the worst."""
    subject, offsets = reference.subject, reference.offsets
    worst = np.unravel_index(offsets.argmax(), offsets.shape)
    count = np.count_nonzero(reference.wrong if reference.wrong.any() else offsets)
    example = f"{subject.layout.show(worst)} is {subject.table[worst]:.10g}"
    example += f", not {reference.values[worst]:.10g}."
    if count == 1:
        return f"1 entry differs from the reference: {example}"
    return f"{count:,} entries differ from the reference. The worst: {example}"


def _first_wrong(bench: Bench, reference: Fit) -> str:
    """Only the final table is known, so this is the wrong entry that was finished first."""
    subject, history = bench.subject, reference.history
    position = np.where(reference.wrong.ravel(), subject.last_steps, history.size).argmin()
    entry, step = np.unravel_index(position, subject.table.shape), int(subject.last_steps[position])
    name, yours = subject.layout.show(entry), f"Yours is {subject.table[entry]:.10g}."
    if step < 0:
        return (
            f"{name} is never updated, so it should still be {history.start[entry]:.10g}. {yours}"
        )
    episode = history.episode_of(step)
    first, stop = int(history.episodes.first[episode]), int(history.episodes.stop[episode])
    place = f"τ = {step - first} of episode {subject.record.episode_names[episode]}"
    text = f"The first wrong update is at or before {place}, the last of {name}."
    stop = min(stop, step + reference.program.n + 1)
    if stop - first <= LONGEST_TRACE:
        before = (
            bench.fit(reference.program, history.until(first)).values if first else history.start
        )
        for update in updates(reference.program, history.until(stop).since(first, before)):
            if update.tau == step - first:
                text += f" There G = {update.G:.10g} moves it from {update.before:.10g}."
    return f"{text} It should end at {reference.values[entry]:.10g}. {yours}"


def _claim(fit: Fit) -> str:
    history, algorithm = fit.history, fit.subject.settings.algorithm
    settings = [
        f"n = {fit.program.n}",
        _setting("α", history.episodes.alphas),
        f"γ = {history.gamma:g}",
    ]
    if algorithm.needs_target and history.target is None:
        settings.append(_setting("ε", history.episodes.epsilons))
    return f"{algorithm.id} with {', '.join(settings)}"


def _setting(symbol: str, values: Floats) -> str:
    return f"{symbol} = {values[0]:g}" + (f" … {values[-1]:g}" if np.ptp(values) else "")


def _size(fit: Fit) -> str:
    counts = {"episode": len(fit.history.episodes), "step": fit.history.size}
    return " and ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())


def _assumptions(fit: Fit) -> Iterator[str]:
    yield from fit.history.assumed
    if fit.guessed.any() and fit.subject.settings.algorithm.id in SAMPLING_LAST_ACTION:
        yield "The last action of a cut-off episode is unknown, so one that fits is assumed."
