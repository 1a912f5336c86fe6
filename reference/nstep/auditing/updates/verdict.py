"""The verdict on a run whose updates were seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nstep.auditing.claim import Claim, Settings
from nstep.auditing.report import Audit, counted
from nstep.auditing.run import Run
from nstep.auditing.suspects import described, known_faults, weakness
from nstep.auditing.updates import search
from nstep.auditing.updates.evidence import impossible_action, result
from nstep.auditing.updates.failure import known_failure, named_failure, unnamed_failure
from nstep.auditing.updates.fitting import fit
from nstep.auditing.updates.history import Episode, History
from nstep.auditing.updates.layout import Layout
from nstep.auditing.updates.review import Review, review
from nstep.errors import InputError
from nstep.faults.suspects import Suspect, suspects

TABLES_TRIED = 3
NOTHING_LEARNT = "The run changes too few entries of the table to show anything about your code."


def judge(run: Run, layouts: Sequence[Layout], claim: Claim) -> tuple[Audit, Settings | None]:
    """Judge the likeliest table, or another if that one is right. A pass gives its settings too."""
    histories = [_history(run, layout, claim) for layout in _of_its_kind(layouts, claim)]
    if not (histories := [history for history in histories if history.learning]):
        return Audit("inconclusive", NOTHING_LEARNT, len(run.stop), len(run.reward)), None
    with np.errstate(all="ignore"):
        for history in histories:
            if not (candidates := search.hypotheses(history, history.stated)):
                raise InputError(f"target: {claim.algorithm} needs its target policy")
            if found := search.right_fit(history, candidates, history.learning):
                break
        else:
            history = histories[0]
            near = search.nearest(history, search.hypotheses(history, history.stated))
            if (failure := known_failure(history, near)) is not None:
                return failure, None
            if not (found := search.guessed_fit(history, near[0].settings)):
                return unnamed_failure(history, near), None
        audit = _all_fit(history, found)
    return audit, found.settings if audit else None


def _of_its_kind(layouts: Sequence[Layout], claim: Claim) -> Sequence[Layout]:
    if claim.named:
        kept = [layout for layout in layouts if layout.by_action != claim.named.state_values]
        if not kept:
            kind = "state alone" if claim.named.state_values else "state and action"
            raise InputError(f"table: must be indexed by {kind} for {claim.algorithm}")
        layouts = kept
    names = [layout.sightings.name for layout in layouts]
    return [x for i, x in enumerate(layouts) if names[i] not in names[:i]][:TABLES_TRIED]


def _history(run: Run, layout: Layout, claim: Claim) -> History:
    run = run.with_actions(layout.actions(run) if layout.by_action else claim.listed_actions())
    first = int(np.searchsorted(run.first, layout.sightings.spans[0][0]))
    return History(
        run, layout, claim.settings(run, layout.key_of if layout.by_action else None, first)
    )


def _all_fit(history: History, found: Review) -> Audit:
    """Whatever had to be assumed for the fit must not be the work of a known fault."""
    settings, free = found.settings, search.free_numbers(history, found.settings)
    if action := impossible_action(history, history.stated):
        return result(history, "fail", action, ["The updates themselves are right."], settings)
    idle = [e for e in history.episodes if not e.learns and review(history, settings, [e]).wrong]
    survivors = _survivors(history, settings)
    varies = any(np.ndim(settings.numbers[name]) for name in free)
    if varies or found.blind or found.undecided:
        simpler = search.faults(history, search.Hypothesis(settings, free), varying=False)
        if exact := [
            f
            for f in simpler
            if f.right > found.right or (varies and f.right == found.right)
        ]:
            return named_failure(history, exact)
    trials = (replace(settings, suspect=suspect) for suspect in survivors if idle and suspect.fault)
    if exact := list(filter(None, (fit(history, t, (), idle + history.learning) for t in trials))):
        return named_failure(history, exact)
    if doubt := next(_doubts(history, found, free, survivors), None):
        audit = result(history, "inconclusive", doubt[0], doubt[1:], settings)
    else:
        audit = _passed(history, found, free, idle, survivors)
    return replace(audit, not_ruled_out=[suspect.id for suspect in survivors])


def _survivors(history: History, settings: Settings) -> list[Suspect]:
    """The faults, and the next n, that give a sample of the episodes too."""
    episodes, n = search.some_episodes(history), settings.n or 1
    other_n = [s for s in suspects(settings.algorithm.id) if s.n_offset and n + s.n_offset]
    return [
        suspect
        for suspect in (*other_n, *known_faults(settings))
        if fit(history, replace(settings, n=n + suspect.n_offset, suspect=suspect), (), episodes)
    ]


def _doubts(
    history: History, found: Review, free: Sequence[str], survivors: Sequence[Suspect]
) -> Iterator[list[str]]:
    """Each reason not to pass, with what would settle it."""
    if found.telling <= len(free):
        yield [NOTHING_LEARNT, "Audit a longer run, or one that starts from a random table."]
    if found.blind > 2 * found.right:
        yield [
            "Most updates read a value that is unknown or has overflowed. The others are right.",
            "Give `start`, or log `old_value`. If the run diverged, lower α or n.",
        ]
    if hidden := [s.id for s in survivors if _hides_behind_last_action(history, found.settings, s)]:
        yield [
            "Whether the updates at a time limit are right depends on the action that your code "
            "chose last and never took.",
            f"With one such action they are right. With another, your code has the bug {hidden[0]}.",
            "To settle it, call `env.next_action(action)` after each choice, log `next_action`, or "
            "audit a longer run.",
        ]


def _hides_behind_last_action(history: History, settings: Settings, suspect: Suspect) -> bool:
    """Whether, for some A_T, the fault gives the updates and the right code doesn't."""
    faulty = replace(settings, suspect=suspect)
    unknown = [e for e in history.learning if not e.terminated and e.A[-1] < 0 and e.seen == e.T]
    if not (unknown and suspect.fault and suspect.fault.edits and history.by_action):
        return False
    guesses = (
        replace(e, A=[*e.A[:-1], a]) for e in unknown[-3:] for a in history.available[e.S[-1]]
    )
    return (
        suspect.fault.symptom.name == "TRUNCATION"
        and any(
            fit(history, faulty, (), [e]) and not fit(history, settings, (), [e]) for e in guesses
        )
        and bool(fit(history, faulty, (), unknown))
    )


def _passed(
    history: History, found: Review, free: Sequence[str], idle: list[Episode], survivors: list[Suspect]
) -> Audit:
    settings, seen = found.settings, found
    untold = [name for name in free if _is_untold(history, settings, name)]
    untold += ["n"] * (
        not history.stated.n
        and (settings.n or 1) >= max(e.T for e in history.learning)
        and settings.delay > 0
    )
    unchanged = review(
        history, settings, [e for e in history.episodes if not (e.learns or e in idle)]
    )
    count = seen.right + unchanged.right
    summary = f"{described(settings, untold)}: all {count:,} watched updates are right."
    watched = sum(episode.seen for episode in history.episodes)
    notes = [
        f"Watched {history.sightings.name} for {counted(watched, 'step')} in {counted(len(history.episodes), 'episode')}."
    ]
    if idle:
        notes.append(f"{counted(len(idle), 'episode')} changed nothing, as in an evaluation.")
    if undecided := sum(len(look.updates) for look in seen.undecided):
        notes.append(f"{counted(undecided, 'more update')} depend on too many ties to be judged.")
    if seen.blind:
        notes.append(
            f"{counted(seen.blind, 'update')} read a value that is unknown or not finite."
        )
    details = [
        " ".join([*notes, *sorted(seen.leavings)]),
        *weakness(survivors, history.run, settings),
    ]
    audit = result(history, "pass", summary, details, settings, untold)
    return replace(audit, largest_difference=seen.largest_error)


def _is_untold(history: History, settings: Settings, name: str) -> bool:
    """Whether another value would have given the same updates."""
    other = settings.with_numbers({name: abs(settings.numbers[name] - 0.25)})
    return bool(fit(history, other, (), history.learning[::-1]))
