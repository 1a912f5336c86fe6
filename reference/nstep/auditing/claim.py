"""What the user says that a run is."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from nstep.auditing.run import Run
from nstep.auditing.settings import ONE_OVER_N, SCHEDULED, Settings
from nstep.auditing.tables import KeyOf, as_key, entries_of
from nstep.errors import InputError
from nstep.settings import (
    Schedule,
    algorithm_called,
    fixed_policy,
    per_episode,
    unit_numbers,
    unit_schedule,
)
from nstep.spec import Algorithm
from nstep.validation import Count, Ties, Unit, checked, require_distribution
from nstep.worlds.episodes import Episodes

Q_LEARNING = "q-learning"


@dataclass(frozen=True)
class Claim:
    """What the user says of a run, as they give it. `nstep.audit` describes each field."""

    algorithm: str | None = None
    n: int | None = None
    alpha: Schedule | None = None
    gamma: float | None = None
    epsilon: Schedule | None = None
    ties: str | None = None
    target: Any = None
    behaviour: Any = None
    behaviour_epsilon: Schedule | None = None
    sigma: Schedule | None = None

    def __post_init__(self) -> None:
        for policy, epsilon in ("target", "epsilon"), ("behaviour", "behaviour_epsilon"):
            if getattr(self, policy) is not None and getattr(self, epsilon) is not None:
                raise InputError(f"{policy}: give a fixed policy or `{epsilon}`, not both")
        if self.algorithm == Q_LEARNING and self.target is not None:
            raise InputError("target: that of q-learning is greedy")
        if self.algorithm not in (None, Q_LEARNING):
            algorithm_called(str(self.algorithm))
        for name, kind in ("n", Count), ("gamma", Unit), ("ties", Ties):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, checked(name, kind, getattr(self, name)))

    @property
    def named(self) -> Algorithm | None:
        """The algorithm, if one is named."""
        name = "expected-sarsa" if self.algorithm == Q_LEARNING else self.algorithm
        return None if name is None else algorithm_called(name)

    def settings(self, run: Run, key_of: KeyOf | None = None, first: int = 0) -> Settings:
        """The claim, checked against the run and joined with what its log says.

        A schedule that is no list counts from the episode `first`, in which the table began.
        """
        schedules = {name: getattr(self, name) for name in SCHEDULED}
        numbers: dict[str, Any] = {} if self.gamma is None else {"gamma": float(self.gamma)}
        if isinstance(self.alpha, str) and self.alpha.replace(" ", "").upper() == "1/N":
            numbers |= ONE_OVER_N
            del schedules["alpha"]
        episodes = _episodes(run, schedules)
        for name, schedule in schedules.items():
            values = run.per_episode.get(name, np.full(len(run.stop), np.nan))
            if schedule is not None:
                skipped = 0 if isinstance(schedule, list | tuple | np.ndarray) else first
                given = unit_schedule(name, schedule, len(values) - skipped)
                values = np.where(np.isnan(values), np.pad(given, (skipped, 0), "edge"), values)
            if not np.isnan(values).any():
                numbers[name] = values if np.ptp(values) else float(values[0])
        if self.algorithm == Q_LEARNING:  # Its ε is that of the policy that it follows.
            if "epsilon" in numbers and self.behaviour is None:
                numbers.setdefault("behaviour_epsilon", numbers["epsilon"])
            numbers["epsilon"] = 0.0
        target, behaviour = (
            _rows(k, getattr(self, k), run, key_of) for k in ("target", "behaviour")
        )
        id_ = self.named.id if self.named else None
        return Settings(id_, self.n, numbers, self.ties, target, behaviour, episodes)

    def listed_actions(self) -> range:
        """The actions that a policy given as an array or as lists has columns for."""
        policies = (p for p in (self.target, self.behaviour) if isinstance(p, list | np.ndarray))
        return range(
            max((key[-1] + 1 for p in policies for key in entries_of("policy", p)), default=0)
        )


def _episodes(run: Run, schedules: dict[str, Any]) -> Episodes:
    """The run's episodes. A σ with one item an action moves from the `schedules` into them."""
    unknown = np.full(len(run.reward), np.nan)

    def slots(steps: Any, last: Any) -> Any:
        return np.insert(steps, run.stop, last)

    behaviour, sigmas = (
        slots(run.per_step.get(name, unknown), run.per_episode.get(f"next_{name}", np.nan))
        for name in ("behaviour", "sigma")
    )
    starts = np.append(0, run.stop + np.arange(1, len(run.stop) + 1))
    if schedules["sigma"] is not None:
        items = per_episode("sigma", schedules["sigma"], len(run.stop))
        if any(isinstance(item, Sized) for item in items):
            schedules["sigma"] = None
            for item, first, stop in zip(items, starts, starts[1:], strict=False):
                listed = item if isinstance(item, Sized) else [item] * (stop - first)
                values = unit_numbers("sigma", listed, "action")[: stop - first]
                if len(values) < stop - first - 1:
                    raise InputError(
                        f"sigma: has {len(values)} items for {stop - first - 1} actions"
                    )
                sigmas[first : first + len(values)] = values
    states, actions = slots(run.state, run.last_state), slots(run.action, run.last_action)
    return Episodes(
        starts, run.terminated, states, actions, slots(run.reward, 0), behaviour, sigmas
    )


def _rows(name: str, policy: Any, run: Run, key_of: KeyOf | None) -> Any:
    """A fixed policy as `[state][action]`. A state in which nothing is chosen needs no row."""
    shape = len(run.states), len(run.actions)
    if policy is None:
        return None
    entries = {} if isinstance(policy, str) else entries_of(name, policy)
    if all(len(key) == 1 for key in entries):
        row = [entries.get(as_key(a), entries.get((i,), 0)) for i, a in enumerate(run.actions)]
        return fixed_policy(name, row if entries else policy, shape)

    def probability(state: Any, action: Any) -> float:
        s, a = as_key(state), as_key(action)
        keys = (s + a,) if key_of is None else (key_of(state, action), s + a)
        return next((entries[key] for key in keys if key in entries), 0.0)

    rows = np.array([[probability(s, a) for a in run.actions] for s in run.states])
    chooses = np.isin(
        np.arange(shape[0]), [*np.unique(run.state), *run.last_state[~run.terminated]]
    )
    rows[~chooses & ~np.isclose(rows.sum(axis=1), 1)] = 1 / shape[1]
    for state in np.flatnonzero(chooses).tolist():
        require_distribution(f"{name}[{run.states[state]!r}]", rows[state].tolist())
    return rows
