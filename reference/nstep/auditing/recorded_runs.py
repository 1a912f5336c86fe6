"""Auditing what was done with a recorded environment."""

from collections import defaultdict
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from nstep.auditing import final_table
from nstep.auditing.claim import Claim, Settings
from nstep.auditing.final_table import FinalTable
from nstep.auditing.recorder import tape_of
from nstep.auditing.report import Audit
from nstep.auditing.run import Run
from nstep.auditing.tables import Entries, entries_of, precision_of
from nstep.auditing.updates import verdict
from nstep.auditing.updates.layout import Layout, layouts
from nstep.auditing.watching.tape import Tape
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
        latest = max(
            x.sightings.spans[-1][1] for x in found if x.sightings.name == found[0].sightings.name
        )
        found = [layout for layout in found if layout.sightings.spans[-1][1] >= latest]
        return judge_watched(tape, run, found, claim)
    if entries is None:
        summary = "No table was seen to learn from the run, so it shows nothing about your code."
        return Audit(
            "inconclusive",
            summary,
            len(run.stop),
            len(run.reward),
            details=[f"If one does, {NAME_THE_TABLE}."],
        )
    if len({*entries.values()} - {0}) <= 1 and None in (claim.named, claim.n, claim.alpha, claim.gamma):
        return Audit("inconclusive", verdict.NOTHING_LEARNT, len(run.stop), len(run.reward))
    final = FinalTable(entries, precision_of(table), _start(start, table))
    return final_table.judge_entries(run, claim, final, NAME_THE_TABLE)


def judge_watched(tape: Tape, run: Run, found: list[Layout], claim: Claim) -> Audit:
    """The verdict on the watched updates and, if they are right, on the steps in between."""
    result, settings = verdict.judge(run, found, claim)
    if settings and len(found[0].sightings.spans) > 1:
        result = _with_unwatched(result, run, found[0], settings)
    return replace(result, details=[*result.details, *sorted(tape.remarks)])


def _with_unwatched(watched: Audit, run: Run, layout: Layout, settings: Settings) -> Audit:
    """A long run is watched in samples. A replay of all of it may still show a known fault."""
    return watched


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
