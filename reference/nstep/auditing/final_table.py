"""The verdict on a run of which only the final table is known."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from nstep.auditing import suspects
from nstep.auditing.claim import Claim
from nstep.auditing.replaying import FinalTable, Reading, Replayer
from nstep.auditing.report import Audit, counted
from nstep.auditing.run import Floats, Run
from nstep.auditing.settings import Settings
from nstep.auditing.tables import actions_in, by_action, by_state, entry_name
from nstep.errors import InputError
from nstep.faults.suspects import Suspect
from nstep.worlds.playback import FINISHED

END_OF_RUN = 2000
"""In steps. In a longer run, suspects are first tried on about this many at its end."""
LIKELIEST = 2
LEAST_LEARNING = 25
"""In tolerances."""


def judge(run: Run, claim: Claim, table: FinalTable, remedy: str) -> Audit:
    """Replay the run and compare. `remedy` says how its updates could have been seen."""
    has_actions = bool(claim.named and not claim.named.state_values)
    run = run.with_actions(
        actions_in(table.entries, run) if has_actions else claim.listed_actions()
    )
    stated, key_of = claim.settings(run), by_action if has_actions else by_state
    if missing := stated.lacks():
        raise InputError(
            f"only the final table is known, so give {', '.join(missing)}. Or {remedy}"
        )
    if "decay" in stated.numbers:
        raise InputError(f"alpha: to audit a step size of 1/N, {remedy}")
    with np.errstate(all="ignore"):
        replayer = Replayer(run, stated, table, key_of)
        if any(table.entries.values()) and not replayer.is_listed[replayer.visited].any():
            first = key_of(run.states[run.state[0]], run.actions[run.action[0]])
            raise InputError(
                f"table: names its states or actions differently from the run. It has an entry "
                f"{list(next(iter(table.entries)))}, where {stated.id} updates {list(first)}"
            )
        found = replayer.fitting(stated)
        right = found[1] if found else replayer.replay(stated, next(replayer.readings(stated)))
        audit = _agrees(replayer, found[0]) if found else _differs(replayer, right, remedy)
        largest = np.abs(right - replayer.final)[replayer.visited].max()
    return replace(audit, largest_difference=float(largest) if np.isfinite(largest) else None)


def _agrees(replayer: Replayer, reading: Reading) -> Audit:
    run, stated = replayer.run, replayer.stated
    first = _end_of_run(run, END_OF_RUN // 4) if _end_of_run(run) else 0
    right = replayer.replay(stated, reading, first)
    survivors = [
        suspect
        for suspect, settings in suspects.tried_for(stated)
        if settings.id == stated.id
        and replayer.offsets(replayer.replay(settings, reading, first), right).max() <= 2
    ]
    could_bootstrap = replayer.final[run.last_state[replayer.lacks_last_action]].any()
    if replayer.offsets(replayer.start).max() <= LEAST_LEARNING:
        summary = "The table changes too little to judge at the precision that it was saved with."
        audit = Audit.of(
            run, "inconclusive", summary, "Audit a run that learns, in full precision."
        )
    elif (
        could_bootstrap
        and reading.leaving == FINISHED
        and suspects.CUT_AS_TERMINAL in suspects.ids(survivors)
    ):
        audit = Audit.of(run, "inconclusive", *suspects.DEPENDS_ON_LAST_ACTION)
    else:
        notes = [f"Replayed {_size(run)}."]
        notes += [suspects.LEAVINGS[reading.leaving]] * (not (run.terminated | run.truncated).all())
        summary = f"Your table is that of {stated.described()}."
        audit = Audit.of(
            run, "pass", summary, " ".join([*notes, *suspects.weakness(survivors, run, stated)])
        )
    return replace(audit, not_ruled_out=suspects.ids(survivors), **stated.as_found())


def _differs(replayer: Replayer, right: Floats, remedy: str) -> Audit:
    run, stated = replayer.run, replayer.stated
    if not np.isfinite(right[replayer.visited]).all():
        return Audit.of(run, "inconclusive", "The reference's table overflows.", "Lower α or n.")
    evidence = f"Replayed {_size(run)}. {_difference(replayer, right)}"
    if found := diagnosis(replayer):
        audit = Audit.of(run, "fail", suspects.headline(found), *suspects.named(found), evidence)
        return replace(audit, diagnoses=suspects.ids(found))
    differs, advice = f"Your table is not that of {stated.described()}", f"To see where, {remedy}."
    if unknown := list(_unknowns(replayer, right)):
        summary = f"{differs}, but missing information may explain that."
        return Audit.of(run, "inconclusive", summary, *unknown, evidence, advice)
    check = "Check these settings, and that any episodes of evaluation have an `alpha` of 0."
    return Audit.of(run, "fail", f"{differs}, and no known bug fits.", evidence, check, advice)


def diagnosis(replayer: Replayer, only: Collection[str] | None = None) -> list[Suspect]:
    """The suspects that give the table. In a long run, they must first come near it at the end."""
    tried = [x for x in suspects.tried_for(replayer.stated) if only is None or x[0].id in only]
    if len(replayer.run.reward) > 2 * END_OF_RUN and (first := _end_of_run(replayer.run)):

        def distance(settings: Settings) -> float:
            table = replayer.replay(settings, next(replayer.readings(settings)), first)
            return float(np.log1p(replayer.offsets(table)).sum())

        own, distances = distance(replayer.stated), [distance(settings) for _, settings in tried]
        nearest = [
            i for i in np.argsort(distances, kind="stable")[:LIKELIEST] if distances[i] < own
        ]
        tried = [x for i, x in enumerate(tried) if i in nearest or x[0].n_offset > 0]
    return [suspect for suspect, settings in tried if replayer.fitting(settings)]


def _unknowns(replayer: Replayer, right: Floats) -> Iterator[str]:
    stated = replayer.stated
    agrees = (replayer.offsets(right) <= 1)[replayer.visited]
    if not replayer.knows_start and agrees.mean() < 0.5:
        yield "The starting table is unknown, and was taken to be 0. Give `start`."
    if replayer.lacks_last_action.any():
        yield f"The last action at a time limit is unknown. {suspects.TELL_LAST_ACTION}"
    weighs_actions = stated.algorithm.needs_target and stated.id != "expected-sarsa"
    if (
        weighs_actions
        and "epsilon" in stated.numbers
        and not stated.ties
        and not np.ptp(replayer.start[replayer.visited])
    ):
        yield "How ties for the greedy action were broken is unknown. Give `ties`."
    if (replayer.visited & ~replayer.is_listed).any():
        yield "The table lacks entries that the run updates."
    yield from (f"Steps may be missing: {gap}." for gap in replayer.run.gaps)


def _end_of_run(run: Run, steps: int = END_OF_RUN) -> int:
    """The episode with which it begins."""
    return int(np.searchsorted(run.stop, len(run.reward) - steps))


def _size(run: Run) -> str:
    return f"{counted(len(run.stop), 'episode')} and {counted(len(run.reward), 'step')}"


def _difference(replayer: Replayer, right: Floats) -> str:
    run, offsets = replayer.run, replayer.offsets(right)
    worst = state, action = divmod(int(offsets.argmax()), offsets.shape[1])
    name = entry_name(run.states[state], *[run.actions[action]] * replayer.by_action)
    example = f"{name} is {replayer.final[worst]:.10g}, not {right[worst]:.10g}."
    if (count := np.count_nonzero(offsets > 1)) == 1:
        return f"1 entry differs from the reference: {example}"
    return f"{count:,} entries differ from the reference. The worst: {example}"
