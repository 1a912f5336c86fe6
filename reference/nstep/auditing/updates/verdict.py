"""The verdict on a run whose updates were seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from nstep.auditing import suspects
from nstep.auditing.claim import Claim
from nstep.auditing.report import Audit, counted
from nstep.auditing.run import Run
from nstep.auditing.settings import Settings
from nstep.auditing.updates import search
from nstep.auditing.updates.evidence import impossible_action
from nstep.auditing.updates.failure import EFFORT, known_failure, named_failure, unnamed_failure
from nstep.auditing.updates.fitting import fit
from nstep.auditing.updates.history import Episode, History
from nstep.auditing.updates.hypotheses import Hypothesis, free_numbers, hints_of, hypotheses
from nstep.auditing.updates.layout import Layout
from nstep.auditing.updates.review import Review, review
from nstep.errors import InputError
from nstep.worlds.playback import FINISHED

TABLES_TRIED = 3
UNDECIDED = 0.02
"""The share of updates whose ties a pass may leave unsearched."""
NOTHING_LEARNT = "The run changes too few entries of the table to show anything about your code."


def judge(run: Run, layouts: Sequence[Layout], claim: Claim) -> tuple[Audit, Review | None]:
    """Judge the likeliest table, or another if that one is right. A pass comes with its review."""
    histories = [_history(run, layout, claim) for layout in _of_its_kind(layouts, claim)]
    if not (histories := [history for history in histories if history.learning]):
        return Audit.of(run, "inconclusive", NOTHING_LEARNT), None
    history = histories[0]
    if not (candidates := hypotheses(history, history.stated)):
        raise InputError(f"target: {claim.algorithm} needs its target policy")
    with np.errstate(all="ignore"):
        shaped = (
            _history(replace(run, reward=r), history.layout, claim) for r in run.other_rewards
        )
        tried = chain(histories, shaped)
        fits = (search.right_fit(h, hypotheses(h, h.stated), h.learning) for h in tried)
        if not (found := next(filter(None, fits), None)):
            near = search.nearest(history, candidates)
            if isinstance(known := known_failure(history, near), Audit):
                return known, None
            if not (found := known or search.guessed_fit(history, near[0].settings)):
                return unnamed_failure(history, near), None
        audit = _all_fit(found.history, found)
    return audit, found if audit else None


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
    run, settings = history.run, found.settings
    if action := impossible_action(history, history.stated):
        audit = Audit.of(run, "fail", action, "The updates themselves are right.")
        return replace(audit, **settings.as_found())
    free = free_numbers(history, settings)
    idle = [e for e in history.episodes if not e.learns and review(history, settings, [e]).wrong]
    sample = search.some_episodes(history)
    tried = (trial for _, trial in suspects.tried_for(settings) if trial.id == settings.id)
    survivors = [trial for trial in tried if fit(history, trial, (), sample)]
    if simpler := _simpler_faults(history, found, free) or _skipping(found, survivors, idle):
        return named_failure(history, simpler)
    hidden = [trial.suspect for trial in survivors if trial.suspect]
    untold = [name for name in free if _is_untold(history, settings, name)]
    untold += ["n"] * (
        "n-plus-one" in suspects.ids(hidden) and not history.stated.n and settings.delay > 1
    )
    fitted = found.telling if {"n", "gamma"} <= {*untold} else len(free) - len(untold)
    if doubt := _doubt(history, found, fitted, survivors):
        audit = Audit.of(run, "inconclusive", *doubt)
    else:
        silent = review(
            history, settings, [e for e in history.episodes if not (e.learns or e in idle)]
        )
        count = found.right + silent.right
        summary = f"{settings.described(untold)}: all {count:,} watched updates are right."
        notes = " ".join([*_notes(history, found, idle), *suspects.weakness(hidden, run, settings)])
        audit = replace(
            Audit.of(run, "pass", summary, notes), largest_difference=found.largest_error
        )
    return replace(audit, not_ruled_out=suspects.ids(hidden), **settings.as_found(untold))


def _simpler_faults(history: History, found: Review, free: tuple[str, ...]) -> list[Review]:
    """Those that need no schedule, or that leave fewer updates unjudged."""
    varies = any(np.ndim(found.settings.numbers[name]) for name in free)
    if not (varies or found.blind):
        return []
    starts = (
        {"start": 0.0}
        if "start" in found.settings.numbers and not history.sightings.is_whole
        else {}
    )
    plain = Hypothesis(found.settings.with_numbers(starts), (*{*free, *starts},))
    with history.limited(EFFORT):
        fits = search.faults(history, plain, varying=False)
    return [
        other for other in fits if other.settings.suspect and other.right + varies > found.right
    ]


def _skipping(right: Review, survivors: list[Settings], idle: list[Episode]) -> list[Review]:
    """The faults that account for the episodes that seem to be evaluations."""
    episodes = idle + right.history.learning
    fits = (fit(right.history, trial, (), episodes) for trial in survivors if idle)
    return [x for x in fits if x and not x.undecided and x.telling >= right.telling]


def _doubt(
    history: History, found: Review, fitted: int, survivors: list[Settings]
) -> Sequence[str]:
    """A reason not to pass, with what would settle it."""
    if found.telling <= fitted:
        return NOTHING_LEARNT, "Audit a longer run, or one that starts from a random table."
    if sum(len(look.updates) for look in found.undecided) > UNDECIDED * found.right:
        summary = "Too many updates depend on how ties were broken. The others are right."
        return summary, "To settle it, start from a random table, or give `ties`."
    if found.blind > 2 * found.right:
        summary = "Most updates read a value that is unknown or has overflowed."
        return summary, "Give `start`, or log `old_value`. If the run diverged, lower α or n."
    for trial in (x for x in survivors if x.suspect and x.suspect.id == suspects.CUT_AS_TERMINAL):
        cut = trial.id in suspects.SAMPLE_LAST_ACTION and fit(history, trial, (), history.learning)
        ended = [e for e in history.learning if cut and (e.truncated or cut.leavings == {FINISHED})]
        unknown = (e for e in ended if e.A[-1] < 0 and e.seen == e.T and not e.terminated)
        if any(any(history.row(e.S[-1], e.first + e.T - 1, 0).values()) for e in unknown):
            return suspects.DEPENDS_ON_LAST_ACTION
    return ()


def _notes(history: History, found: Review, idle: list[Episode]) -> Iterator[str]:
    steps = counted(sum(episode.seen for episode in history.episodes), "step")
    episodes = counted(len(history.episodes), "episode")
    yield f"Watched {history.sightings.name} for {steps} in {episodes}."
    if any(history.run.reward is rewards for rewards in history.run.other_rewards):
        yield "The updates were judged on the rewards as your code changes or stores them."
    gamma, named = found.settings.numbers["gamma"], hints_of(history).get("gamma")
    if named is not None and not np.isclose(named, gamma).any():
        yield f"Your code has a variable for γ that holds {np.max(named):g}, but doesn't use it."
    if idle := [e for e in idle if e is not history.episodes[-1] or e.terminated or e.truncated]:
        yield f"{counted(len(idle), 'episode')} changed nothing, as in an evaluation."
    if unjudged := found.blind + sum(len(look.updates) for look in found.undecided):
        yield f"Ties or unknown values left {counted(unjudged, 'more update')} unjudged."
    yield from (suspects.LEAVINGS[leaving] for leaving in sorted(found.leavings))


def _is_untold(history: History, settings: Settings, name: str) -> bool:
    """Whether another value would have given the same updates."""
    other = settings.with_numbers({name: settings.numbers[name] / 2 + 0.123})
    return bool(fit(history, other, (), history.learning[::-1]))
