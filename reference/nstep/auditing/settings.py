"""The settings that a run is said to have had, checked and applied to its record."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from nstep.auditing.history import Episodes, Floats, History, Steps
from nstep.auditing.tables import Entries, Layout, show_state
from nstep.errors import InputError
from nstep.schedules import Schedule, per_episode
from nstep.spec import ALGORITHMS, Algorithm

UNIFORM = "uniform"
SUM_TOLERANCE = 0.011
"""How far from 1 the probabilities of a state may add up: 0.33 three times is allowed."""


@dataclass(frozen=True)
class Settings:
    """What `audit` takes beside a run and its table. A policy is `UNIFORM` or its entries."""

    algorithm: Algorithm
    n: int
    gamma: float
    alpha: Schedule | None = None
    epsilon: Schedule | None = None
    ties: str | None = None
    target: Entries | str | None = None
    behaviour: Entries | str | None = None
    behaviour_epsilon: Schedule | None = None
    sigma: Schedule | None = None
    start: Entries | None = None
    unlisted_start: float | None = 0.0
    """The starting value of the entries that `start` lacks, or None if it varies."""

    def __post_init__(self) -> None:
        if not isinstance(self.n, Integral) or not 1 <= self.n < 2**60:
            raise InputError(f"n: must be a whole number from 1 to 2^60, got {self.n!r}")
        object.__setattr__(self, "n", int(self.n))
        if self.ties not in (None, "first", "split"):
            raise InputError(f'ties: must be "first" or "split", got {self.ties!r}')
        for fixed, greedy in (("target", "epsilon"), ("behaviour", "behaviour_epsilon")):
            if getattr(self, fixed) is not None and getattr(self, greedy) is not None:
                raise InputError(f"{fixed}: give either it or {greedy}, not both")


def algorithm_called(name: str) -> Algorithm:
    """The algorithm with this id."""
    if name not in ALGORITHMS:
        raise InputError(f"algorithm: must be one of {', '.join(ALGORITHMS)}; got {name!r}")
    return ALGORITHMS[name]


def history_of(steps: Steps, episodes: Episodes, settings: Settings, layout: Layout) -> History:
    """Fill in what the record lacks from the settings, and refuse if something is still lacking."""
    by_action = not settings.algorithm.state_values
    unlisted = np.nan if settings.unlisted_start is None else settings.unlisted_start
    start = layout.array("start", settings.start or {}, by_action, unlisted)
    history = History(
        steps,
        episodes,
        start,
        len(layout.actions),
        float(_unit("gamma", [settings.gamma])[0]),
        _policy("target", settings.target, layout),
        _policy("behaviour", settings.behaviour, layout),
        settings.ties == "split",
        settings.ties == "split",
    )
    greedy = ("epsilon", "behaviour_epsilon") if by_action else ()
    schedules = {f"{name}s": _filled(name, history, settings) for name in ("alpha", *greedy)}
    history = _with_sigma(history.with_episodes(**schedules), settings.sigma)
    history = _with_logged_behaviour(history)
    _check_needs(history, settings.algorithm)
    _check_policies(history, layout)
    return history


def _unit(name: str, values: Any) -> Floats:
    """The values, which must be from 0 to 1."""
    try:
        numbers = np.array([float(value) for value in values])
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: must be a number from 0 to 1 ({error})") from None
    wrong = numbers[~((numbers >= 0) & (numbers <= 1))]
    if wrong.size:
        raise InputError(f"{name}: must be from 0 to 1, got {wrong[0]:g}")
    return numbers


def _filled(name: str, history: History, settings: Settings) -> Floats:
    """One value an episode: its own if it has one, else that of the schedule."""
    own: Floats = getattr(history.episodes, f"{name}s")
    schedule = getattr(settings, name)
    if schedule is None:
        return own
    return np.where(np.isnan(own), _unit(name, per_episode(name, schedule, len(own))), own)


def _with_sigma(history: History, schedule: Schedule | None) -> History:
    """An episode's item of the schedule is one σ, or σ_0 … σ_{T−1} and perhaps σ_T."""
    if schedule is None or history.has_sigma:
        return history
    sigmas, last = np.empty(history.size), np.full(len(history.episodes), np.nan)
    items = per_episode("sigma", schedule, len(last))
    for i, (first, T, item) in enumerate(
        zip(history.episodes.first, history.lengths, items, strict=True)
    ):
        values = _unit("sigma", item) if np.ndim(item) else _unit("sigma", [item]).repeat(T + 1)
        if len(values) not in (T, T + 1):
            raise InputError(f"sigma: episode {i + 1} has {T} steps, but {len(values)} values")
        sigmas[first : first + T] = values[:T]
        last[i] = values[T] if len(values) > T else np.nan
    steps = replace(history.steps, sigmas=sigmas)
    return replace(history, steps=steps).with_episodes(last_sigmas=last)


def _policy(name: str, policy: Entries | str | None, layout: Layout) -> Floats | None:
    shape = len(layout.states), len(layout.actions)
    if policy is None:
        return None
    if isinstance(policy, str):
        if policy != UNIFORM:
            raise InputError(f'{name}: must be "{UNIFORM}" or a table, got {policy!r}')
        return np.full(shape, 1 / shape[1])
    _unit(name, policy.values())
    if all(len(key) == 1 for key in policy):  # One row serves every state.
        policy = {(*state, *key): p for state in layout.states for key, p in policy.items()}
    return layout.array(name, policy, True, 0)


def _with_logged_behaviour(history: History) -> History:
    """Infer b from the logged probabilities, for an A_T that has none, and for diagnosis.

    It is a fixed policy if each action always had one probability in its state, else ε-greedy.
    """
    steps, actions = history.steps, history.actions
    if history.has_behaviour or np.isnan(steps.behaviour[0]):
        return history
    seen = np.zeros((len(history.start), actions))
    seen[steps.states, steps.actions] = steps.behaviour
    if history.start.ndim == 1 or (seen[steps.states, steps.actions] == steps.behaviour).all():
        unseen = np.maximum((seen == 0).sum(axis=1, keepdims=True), 1)
        rest = (1 - seen.sum(axis=1, keepdims=True)) / unseen
        rows = np.where(seen > 0, seen, np.where(rest > 0, rest, 1 / actions))
        return replace(history, behaviour=rows)
    last = steps.behaviour[history.episodes.stop - 1]
    shares = np.where(last * actions <= 1, last, (1 - last) / max(actions - 1, 1))
    return history.with_episodes(behaviour_epsilons=shares * actions)


def _check_needs(history: History, algorithm: Algorithm) -> None:
    fixed_only = algorithm.state_values
    lacking = {
        "alpha: the step size is needed": np.isnan(history.episodes.alphas).any(),
        f"{algorithm.id} needs its target policy: give `target`"
        + ("" if fixed_only else ", or `epsilon` if it is ε-greedy (0 if greedy)"): (
            algorithm.needs_target and not history.has_target
        ),
        f"{algorithm.id} needs the probabilities of the actions that were taken: give `behaviour`"
        + ("" if fixed_only else ", or `behaviour_epsilon` if that policy is ε-greedy"): (
            algorithm.needs_behaviour and not history.has_behaviour
        ),
        f"{algorithm.id} needs `sigma`": algorithm.needs_sigma and not history.has_sigma,
    }
    for message, is_lacking in lacking.items():
        if is_lacking:
            raise InputError(message)


def _check_policies(history: History, layout: Layout) -> None:
    """Each visited state needs a distribution, and each action taken a chance."""
    steps, states = history.steps, list(layout.states)
    given = {"target": history.target}
    if np.isnan(steps.behaviour[0]):
        given["behaviour"] = history.behaviour
    for name, rows in given.items():
        if rows is None:
            continue
        totals = rows.sum(axis=1)
        for state in steps.states[(np.abs(totals - 1) > SUM_TOLERANCE)[steps.states]][:1]:
            where = f"in state {show_state(states[state])}"
            raise InputError(f"{name}: {where} the probabilities add up to {totals[state]:g}")
        if name == "behaviour":
            for step in np.flatnonzero(rows[steps.states, steps.actions] == 0)[:1]:
                action = list(layout.actions)[steps.actions[step]]
                where = f"in state {show_state(states[steps.states[step]])}"
                raise InputError(
                    f"behaviour: action {action!r} was taken {where}, but has probability 0"
                )
