"""A wrapper that remembers what any code did with a Gymnasium environment."""

from array import array
from collections.abc import Hashable
from dataclasses import dataclass
from operator import index
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from nstep.auditing.history import ABANDONED, TERMINATED, TRUNCATED
from nstep.auditing.tables import Key, as_key
from nstep.errors import InputError


@dataclass
class Episode:
    """An episode so far. `state` and `action` are its latest, the action if it was announced."""

    first: int
    state: int
    ending: int = ABANDONED
    action: int | None = None


class Tape:
    """The steps of a run. States are numbered as they are first seen."""

    def __init__(self) -> None:
        self.numbers: dict[Key, int] = {}
        self.states, self.actions, self.rewards = array("i"), array("i"), array("d")
        self.episodes: list[Episode] = []
        self.single_precision = False
        self.flaw = ""
        """Why the run can't be audited. It is kept for the audit, so that training goes on."""

    def begin(self, state: Any) -> None:
        """Note a reset. One that no step followed doesn't count as an episode."""
        if self.episodes and self.episodes[-1].first == len(self.states):
            self.episodes.pop()
        self.episodes.append(Episode(len(self.states), self._number(state)))

    def add(self, action: int, reward: Any, state: Any, terminated: bool, truncated: bool) -> None:
        """Note a step."""
        if not self.episodes or self.episodes[-1].ending != ABANDONED:
            when = f"after episode {len(self.episodes)} had ended" if self.episodes else "first"
            self.flaw = self.flaw or f"`step` was called {when}, without a `reset`"
            return
        episode = self.episodes[-1]
        self.states.append(episode.state)
        self.actions.append(action)
        self.rewards.append(float(reward))
        self.single_precision |= isinstance(reward, np.float32)
        episode.state, episode.action = self._number(state), None
        if terminated or truncated:
            episode.ending = TERMINATED if terminated else TRUNCATED

    def _number(self, state: Hashable) -> int:
        return self.numbers.setdefault(as_key(state), len(self.numbers))


class RecordedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """An environment that keeps its steps on a `tape`. Get one from `record`."""

    def __init__(self, env: gymnasium.Env[Any, Any], old_gym: bool) -> None:
        super().__init__(env)
        self.tape = Tape()
        self._old_gym = old_gym

    def __getattr__(self, name: str) -> Any:
        # Code that reads its environment's own attributes must run on the wrapper too.
        if name.startswith("_") or name == "env":
            raise AttributeError(name)
        return self.env.get_wrapper_attr(name)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        state, info = self.env.reset(seed=seed, options=options)
        self.tape.begin(state)
        return state if self._old_gym else (state, info)

    def step(self, action: Any) -> Any:
        outcome = state, reward, terminated, truncated, info = self.env.step(action)
        self.tape.add(int(action), reward, state, terminated, truncated)
        if not self._old_gym:
            return outcome
        if truncated:
            info = {**info, "TimeLimit.truncated": not terminated}
        return state, reward, terminated or truncated, info

    def next_action(self, action: Any) -> None:
        """Say which action was chosen in the latest state. It matters if it is never taken."""
        if not self.action_space.contains(index(action)):
            raise InputError(f"next_action: {action} is not in {self.action_space}")
        if self.tape.episodes:
            self.tape.episodes[-1].action = index(action)


def record(env: gymnasium.Env[Any, Any], *, old_gym: bool = False) -> RecordedEnv:
    """Wrap a discrete environment, so that `audit` can replay whatever is done with it.

    With `old_gym`, `reset` gives the state alone and `step` gives `state, reward, done, info`.
    """
    if not isinstance(env, gymnasium.Env):
        raise InputError(f"env: must be one gymnasium.Env, got {type(env).__name__}")
    if not isinstance(getattr(env, "action_space", None), spaces.Discrete):
        raise InputError(f"env: needs Discrete actions, has {getattr(env, 'action_space', None)}")
    if _is_continuous(getattr(env, "observation_space", None)):
        raise InputError(
            f"env: needs discrete states, has {env.observation_space}. If your code bins them, "
            "do so in a gymnasium.ObservationWrapper and record that"
        )
    return RecordedEnv(env, old_gym)


def _is_continuous(space: Any) -> bool:
    if isinstance(space, spaces.Tuple):
        return any(map(_is_continuous, space.spaces))
    if isinstance(space, spaces.Box):
        return np.issubdtype(space.dtype, np.floating)
    return isinstance(space, spaces.Dict)
