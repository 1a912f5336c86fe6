"""Auditing what was done with a recorded environment."""

from collections import defaultdict
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from nstep.auditing import final_table, suspects
from nstep.auditing.claim import Claim
from nstep.auditing.recorder import tape_of
from nstep.auditing.replaying import FinalTable, Replayer
from nstep.auditing.report import Audit
from nstep.auditing.tables import Entries, entries_of, precision_of
from nstep.auditing.updates import verdict
from nstep.auditing.updates.layout import layouts
from nstep.auditing.updates.review import Review
from nstep.auditing.watching.tracker import Tracker
from nstep.errors import InputError
from nstep.settings import Schedule

NAME_THE_TABLE = "name the table to watch, as in `nstep.record(env, table=Q)`"


def audit(
    env: Any,
    table: Any = None,
    *,
    algorithm: str | None = None,
    n: int | None = None,
    alpha: Schedule | None = None,
    gamma: float | None = None,
    epsilon: Schedule | None = None,
    ties: str | None = None,
    target: Any = None,
    behaviour: Any = None,
    behaviour_epsilon: Schedule | None = None,
    sigma: Schedule | None = None,
    start: Any = None,
) -> Audit:
    """Judge each update that was watched while `env` was in use.

    What isn't given is found, but for a fixed policy. What is given is held against the code.
    A schedule is a number, a list with one item an episode, or a function of the episode's
    number, counted from 1. A policy is "uniform", one row of probabilities, or a table of them.

    Args:
        env: What `record` gave, or a wrapper around that.
        table: The V or Q that the run ended with: arrays, lists and dicts in any nesting. If it
            couldn't be watched, the run is replayed and compared with it.
        algorithm: Its id, such as "tree-backup", or "q-learning".
        n: The number of steps.
        alpha: The step size, as a schedule, or "1/N".
        gamma: The discount.
        epsilon: The ε of an ε-greedy target policy, as a schedule. 0 is the greedy policy.
        ties: "first" or "split", for ε-greedy policies. By default any rule is accepted.
        target: A fixed target policy.
        behaviour: A fixed behaviour policy.
        behaviour_epsilon: The ε of an ε-greedy behaviour policy, as a schedule.
        sigma: σ, as a schedule. An episode's item may be a list, with one σ an action.
        start: The starting table, or one number for every entry. Only a replay needs it.
    """
    claim = Claim(
        algorithm, n, alpha, gamma, epsilon, ties, target, behaviour, behaviour_epsilon, sigma
    )
    if start is table and start is not None:
        raise InputError("start: is the table itself. Copy it before training")
    tape = tape_of(env)
    run, trackers = tape.run(), tape.watcher.trackers
    entries = None if table is None else entries_of("table", table)
    if entries is not None:
        trackers = [t for t in trackers if t.table is table or _holds(t, entries)]
    if found := layouts(run, [tracker.result() for tracker in trackers]):
        ends = [x.sightings.spans[-1][1] for x in found]
        latest = max(
            end for end, x in zip(ends, found, strict=True) if x.is_named == found[0].is_named
        )
        result, right = verdict.judge(
            run, [x for end, x in zip(ends, found, strict=True) if end >= latest], claim
        )
        result = _with_unwatched(result, right) if right else result
        return replace(result, details=[*result.details, *sorted(tape.remarks)])
    if (
        entries is None
        or claim.settings(run.with_actions(claim.listed_actions())).lacks()
        or str(alpha) == "1/N"
    ):
        summary = "nstep found no table of values that changed during the run."
        advice = f"If there is one, {NAME_THE_TABLE}. Or give it with every setting, for a replay."
        return Audit.of(run, "inconclusive", summary, advice)
    final = FinalTable(entries, precision_of(table), _start(start, table))
    return final_table.judge(run, claim, final, NAME_THE_TABLE)


def _with_unwatched(watched: Audit, right: Review) -> Audit:
    """A long run is watched in samples. A replay of it all may show a bug that they couldn't."""
    history, settings, seen = right.history, right.settings, right.history.sightings
    if len(seen.spans) == 1 or seen.spans[0][0] or settings.lacks() or "decay" in settings.numbers:
        return watched
    entries = {k: x for part in (seen.start, *seen.changes.values()) for k, x in part.items()}
    start = {history.keys[entry]: value for entry, value in history.starts.items()}
    with np.errstate(all="ignore"):
        replayer = Replayer(
            history.run, settings, FinalTable(entries, seen.precision, start), history.layout.key_of
        )
        if replayer.fitting(settings):
            return replace(
                watched,
                details=[*watched.details, "A replay of the whole run gives your table too."],
            )
        if not (found := final_table.diagnosis(replayer, watched.not_ruled_out)):
            return replace(watched, details=[*watched.details, "The other steps weren't judged."])
    evidence = (
        "The watched updates are right, but this bug gives the table that the run ended with."
    )
    failure = Audit.of(
        history.run, "fail", suspects.headline(found), evidence, *suspects.named(found)
    )
    return replace(failure, diagnoses=suspects.ids(found), **settings.as_found())


def _holds(tracker: Tracker, entries: Entries) -> bool:
    """Whether the entries are a copy of those that the tracker ended with."""
    known = tracker.entries
    shared = known.keys() & entries.keys()
    changed = {key for keys in tracker.sightings.changes.values() for key in keys if known[key]}
    return changed <= shared and np.array_equal(
        [known[k] for k in shared], [entries[k] for k in shared], equal_nan=True
    )


def _start(start: Any, table: Any) -> Entries | float | None:
    """A `defaultdict` tells its own start, unless it fills itself at random."""
    if start is None and isinstance(table, defaultdict) and table.default_factory:
        values = set(entries_of("table", [table.default_factory() for _ in range(2)]).values())
        return values.pop() if len(values) == 1 else None
    if start is None or isinstance(start, Real):
        return None if start is None else float(start)
    return entries_of("start", start)
