"""A Gymnasium environment with finitely many observations and actions, as a `World`."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from nstep.errors import InputError
from nstep.worlds.builtin import WORLDS

MOST_ENTRIES = 10**7
"""The largest table, in states × actions."""


def make(name: str, options: dict[str, Any] | None = None) -> gymnasium.Env[Any, Any]:
    """`gymnasium.make`, with its complaints as an `InputError`."""
    try:
        return gymnasium.make(name, **(options or {}))
    except gymnasium.error.UnregisteredEnv as error:
        raise InputError(
            f"world: {name!r:.60} is neither built in ({', '.join(WORLDS)}) nor known to "
            f"Gymnasium: {error}"
        ) from error
    except (gymnasium.error.Error, ImportError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"world: Gymnasium can't make {name!r}: {error}") from error


class Numbering:
    """Numbers the elements of a finite space from 0. The last part of an element counts fastest."""

    def __init__(self, space: Any, role: str) -> None:
        self.space, self.role = space, role
        self.parts: dict[Any, Numbering] = {}
        if isinstance(space, spaces.Discrete):
            self.size, self.first = int(space.n), int(space.start)
        else:
            self.parts = {key: Numbering(part, role) for key, part in _parts(space, role).items()}
            self.size = math.prod(part.size for part in self.parts.values())

    def number(self, element: Any) -> int:
        """The number of an element."""
        if not self.parts:
            number = int(element) - self.first
            if not 0 <= number < self.size or number + self.first != element:
                raise InputError(f"world: the {self.role} {element} is outside {self.space}")
            return number
        number = 0
        for key, part in self.parts.items():
            number = number * part.size + part.number(element[key])
        return number

    def element(self, number: int) -> Any:
        """The element that has this number."""
        if not self.parts:
            return self.first + number
        pieces = {}
        for key, part in reversed(self.parts.items()):
            number, digit = divmod(number, part.size)
            pieces[key] = part.element(digit)
        if isinstance(self.space, spaces.Dict):
            return pieces
        in_order = tuple(reversed(pieces.values()))
        if isinstance(self.space, spaces.Tuple):
            return in_order
        return np.array(in_order, self.space.dtype)


def _parts(space: Any, role: str) -> dict[Any, Any]:
    """The spaces that make up a composite one, by the index of each in an element."""
    if isinstance(space, spaces.Dict):
        return dict(space.spaces)
    if isinstance(space, spaces.MultiBinary):
        space = spaces.MultiDiscrete(np.full(space.shape, 2))
    if isinstance(space, spaces.MultiDiscrete):
        return {index: space[index] for index in range(len(space.nvec))}
    if isinstance(space, spaces.Tuple):
        return dict(enumerate(space.spaces))
    continuous = isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating)
    kind = "continuous " * continuous + type(space).__name__
    raise InputError(
        f"world: its {role} space is a {kind}, but a table needs a discrete one: "
        "Discrete, MultiDiscrete, MultiBinary, or a Tuple or Dict of those"
    )


class GymWorld:
    """The first reset takes the `seed`. An episode that reaches `step_cap` is truncated."""

    def __init__(self, env: object) -> None:
        if not isinstance(env, gymnasium.Env):
            kind = type(env).__name__
            raise InputError(f"world: needs a name, an MDP or one environment, got a {kind}")
        self.env = env
        self.observations = Numbering(env.observation_space, "observation")
        self.choices = Numbering(env.action_space, "action")
        self.states, self.actions = self.observations.size, self.choices.size
        if self.states * self.actions > MOST_ENTRIES:
            raise InputError(f"world: its table would have more than {MOST_ENTRIES:,} entries")
        self.seed: int | None = None
        self.step_cap: int | None = None
        self.t = 0

    def start(self) -> int:
        observation, _ = self.env.reset(seed=self.seed)
        self.seed, self.t = None, 0
        return self.observations.number(observation)

    def step(self, action: int) -> tuple[float, int, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(self.choices.element(action))
        if not math.isfinite(reward):
            raise InputError(f"world: gave the reward {reward}")
        self.t += 1
        state = self.observations.number(observation)
        return float(reward), state, bool(terminated), bool(truncated) or self.t == self.step_cap
