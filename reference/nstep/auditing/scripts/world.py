"""Calling a learner on a small world that hides little."""

import inspect
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from nstep.auditing.watching.frames import USUAL_NAMES
from nstep.errors import InputError

STATES, ACTIONS = 24, 3
TIME_LIMIT = 9
EPISODES = 300
SETTINGS = {"n": 3, "alpha": 0.25, "gamma": 0.9, "epsilon": 0.3, "sigma": 0.6}
"""What a learner is given, unless others are stated."""
NAMES = USUAL_NAMES | {
    "env": "env environment world mdp",
    "episodes": "episodes n_episodes num_episodes max_episodes nb_episodes n_ep num_ep n_eps",
    "states": "n_states num_states ns",
    "actions": "n_actions num_actions na",
    "target": "target target_policy pi policy",
    "behaviour": "b mu behaviour behavior behaviour_policy behavior_policy",
    "Q": "q q_table q_values",
    "V": "v v_table values",
    "seed": "seed",
    "rng": "rng",
}
ROLES = {name: role for role, names in NAMES.items() for name in names.split()}


class Discrete:
    """As much of Gym's space as learners use."""

    def __init__(self, n: int) -> None:
        self.n = n

    def sample(self) -> int:
        """One at random."""
        return random.randrange(self.n)


class RevealingWorld:
    """Random rewards, no state twice in an episode, and episodes of each length and ending."""

    observation_space, action_space = Discrete(STATES), Discrete(ACTIONS)
    nS = n_states = num_states = STATES
    nA = n_actions = num_actions = ACTIONS

    def __init__(self, old_gym: bool) -> None:
        self._old_gym, self._random = old_gym, random.Random(0)
        self._path: list[int] = []
        self.unwrapped = self

    def reset(self, **options: Any) -> Any:
        self._path = self._random.sample(range(STATES - 1), TIME_LIMIT + 1)
        return self._path[-1] if self._old_gym else (self._path[-1], {})

    def step(self, action: int) -> Any:
        """Old Gym code mostly can't tell a time limit from a terminal state, so it meets none."""
        del self._path[-1]
        truncated, terminated = len(self._path) == 1, self._random.random() < 0.15
        self._path = self._path or self._random.sample(range(STATES - 1), TIME_LIMIT)
        terminated |= truncated and self._old_gym
        state, reward = STATES - 1 if terminated else self._path[-1], self._random.gauss(0, 1)
        flags = (terminated,) if self._old_gym else (terminated, truncated and not terminated)
        return state, reward, *flags, {}

    def close(self) -> None:
        """Nothing is open."""


class Policy(np.ndarray[Any, Any]):
    """Rows of probabilities, for code that indexes its policy and for code that calls it."""

    def __call__(self, state: int, *action: int) -> Any:
        return np.asarray(self)[state, *action]


def call_of(
    learner: Callable[..., Any], claim: dict[str, Any]
) -> tuple[Callable[[Any], Any], dict[str, Any]]:
    """A call of the learner on an environment, and the claim with what that call gives it."""
    rng = np.random.default_rng(0)
    policies = {
        k: rng.dirichlet([4] * ACTIONS, STATES).view(Policy) for k in ("target", "behaviour")
    }
    sizes = {"episodes": EPISODES, "states": STATES, "actions": ACTIONS, "seed": 0, "rng": rng}
    settings = {
        name: default if claim[name] is None else claim[name] for name, default in SETTINGS.items()
    }
    values = sizes | policies | {k: x if k == "n" else _number(k, x) for k, x in settings.items()}
    parameters = inspect.signature(learner).parameters.values()
    roles = {
        p.name: ROLES.get(p.name.lower())
        for p in parameters
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    if roles and "env" not in roles.values():
        roles[next(iter(roles))] = "env"
    for p in parameters:
        if p.default is not p.empty and roles.get(p.name) in (None, "Q", "V", "rng", *policies):
            del roles[p.name]
    if unknown := [name for name, role in roles.items() if role is None]:
        raise InputError(
            f"can't tell what to pass for `{unknown[0]}`. Give it a default, or audit a script"
        )

    def call(env: Any) -> Any:
        tables = {"Q": rng.normal(size=(STATES, ACTIONS)), "V": rng.normal(size=STATES)}
        for table in tables.values():
            table[-1] = 0
        return learner(
            **{name: (values | tables | {"env": env})[role] for name, role in roles.items() if role}
        )

    given = {
        role: values[role]
        for role in roles.values()
        if role in ("n", "alpha", "gamma", "sigma", *policies)
    }
    return call, claim | given


def _number(name: str, given: Any) -> float:
    try:
        return float(given)
    except ValueError:
        raise InputError(f"{name}: a function is given one number, got {given!r}") from None
