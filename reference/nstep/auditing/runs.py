"""Auditing what was done with a recorded environment."""

import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from nstep.auditing.history import BEST, Episodes, Steps
from nstep.auditing.progress import Progress
from nstep.auditing.recorder import RecordedEnv
from nstep.auditing.report import Audit
from nstep.auditing.settings import Settings, algorithm_called
from nstep.auditing.subject import Record, subject_of
from nstep.auditing.tables import Entries, entries_of
from nstep.auditing.verdict import judge
from nstep.errors import InputError
from nstep.schedules import Schedule


def audit(
    env: gymnasium.Env[Any, Any],
    table: Any,
    *,
    algorithm: str,
    n: int,
    alpha: Schedule,
    gamma: float,
    epsilon: Schedule | None = None,
    ties: str | None = None,
    target: Any = None,
    behaviour: Any = None,
    behaviour_epsilon: Schedule | None = None,
    sigma: Schedule | None = None,
    start: Any = None,
) -> Audit:
    """Replay what happened in `env` through the specification, and compare with `table`.

    A schedule is a number, a list with one item an episode, or a function of the episode's
    number, counted from 1. A policy is "uniform", one row of probabilities, or a table of them.

    Args:
        env: What `record` gave, or a wrapper around that.
        table: The V or Q that the run ended with: arrays, lists and dicts in any nesting.
        algorithm: Its id, such as "tree-backup".
        n: The number of steps.
        alpha: The step size, as a schedule.
        gamma: The discount.
        epsilon: The ε of an ε-greedy target policy, as a schedule. 0 is the greedy policy.
        ties: "first" or "split", for ε-greedy policies. By default either is accepted.
        target: A fixed target policy.
        behaviour: A fixed behaviour policy.
        behaviour_epsilon: The ε of an ε-greedy behaviour policy, as a schedule.
        sigma: σ, as a schedule. An episode's item may be a list, with one σ an action.
        start: The starting table, or one number for every entry. By default it is 0, or what a
            `defaultdict` gives.
    """
    record = _record_of(env, any(isinstance(x, np.float32) for x in (alpha, gamma, epsilon)))
    listed_start, unlisted_start = _start(start, table)
    settings = Settings(
        algorithm_called(algorithm),
        n,
        gamma,
        alpha,
        epsilon,
        ties,
        _policy("target", target),
        _policy("behaviour", behaviour),
        behaviour_epsilon,
        sigma,
        listed_start,
        unlisted_start,
    )
    subject = subject_of(record, settings, entries_of("table", table))
    if not isinstance(table, Mapping):
        for entry in np.argwhere(subject.missing & subject.updated)[:1]:
            raise InputError(f"table: is too small to hold {subject.layout.show(tuple(entry))}")
    return judge(subject, Progress(sys.stderr))


def _record_of(env: Any, single_precision: bool) -> Record:
    while isinstance(env, gymnasium.Wrapper) and not isinstance(env, RecordedEnv):
        env = env.env
    if not isinstance(env, RecordedEnv):
        raise InputError("env: wasn't recorded. Train on what `nstep.record(env)` gives")
    tape, space = env.tape, env.action_space
    assert isinstance(space, gymnasium.spaces.Discrete)
    if tape.flaw or not tape.states:
        raise InputError(f"env: {tape.flaw or 'no step was taken in it'}")
    lowest, actions = int(space.start), np.array(tape.actions, np.int32)
    for action in actions[(actions < lowest) | (actions >= lowest + space.n)][:1]:
        raise InputError(f"env: it was given the action {action}, which is not in {space}")
    unknown = np.full(len(actions), np.nan)
    steps = Steps(
        np.array(tape.states, np.int32), actions - lowest, np.array(tape.rewards), unknown, unknown
    )
    played = [episode for episode in tape.episodes if episode.first < len(actions)]
    first = np.array([episode.first for episode in played], np.int64)
    ends = [(e.ending, e.state, BEST if e.action is None else e.action - lowest) for e in played]
    endings, last_states, last_actions = np.array(ends, np.int32).T.copy()
    stop, not_given = np.append(first[1:], len(actions)), np.full((5, len(played)), np.nan)
    return Record(
        list(tape.numbers),
        range(lowest, lowest + int(space.n)),
        steps,
        Episodes(first, stop, endings, last_states, last_actions, *not_given),
        range(1, len(played) + 1),
        single_precision=single_precision or tape.single_precision,
    )


def _policy(name: str, policy: Any) -> Entries | str | None:
    return policy if policy is None or isinstance(policy, str) else entries_of(name, policy)


def _start(start: Any, table: Any) -> tuple[Entries | None, float | None]:
    """The starting entries that are listed, and the value of all the others."""
    if start is table and start is not None:
        raise InputError("start: is the table itself. Copy it before training")
    if isinstance(start, int | float | np.number):
        return {}, float(start)
    if start is None:
        return None, _default_of(table)
    return entries_of("start", start), _default_of(start) or _default_of(table)


def _default_of(table: Any) -> float | None:
    """The number that a `defaultdict` fills new entries with, or None if it varies. Else 0."""
    if not isinstance(table, defaultdict) or table.default_factory is None:
        return 0.0
    made = [table.default_factory(), table.default_factory()]
    values: set[float | None] = set(entries_of("table", made).values())
    values = values or {_default_of(made[0])}
    return values.pop() if len(values) == 1 else None
