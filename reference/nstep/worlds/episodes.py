"""Many recorded episodes in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nstep.errors import InputError
from nstep.settings import Floats

Integers = NDArray[np.int64]


@dataclass
class Episodes:
    """Episode i has the T + 1 slots from `starts[i]` up to `starts[i + 1]` in each long array.

    Slot t holds S_t, A_t, R_{t+1}, b(A_t|S_t) and σ_t. Of slot T the reward is never read, and
    after a terminal state nothing but the state is.
    """

    starts: Integers
    terminated: NDArray[np.bool_]
    states: Integers
    actions: Integers
    rewards: Floats
    behaviour: Floats
    sigmas: Floats

    def __post_init__(self) -> None:
        kinds = (np.int64, np.bool_, np.int64, np.int64, np.float64, np.float64, np.float64)
        for field, kind in zip(fields(self), kinds, strict=True):
            setattr(self, field.name, np.ascontiguousarray(getattr(self, field.name), kind))
        slots = (self.states, self.actions, self.rewards, self.behaviour, self.sigmas)
        if self.starts.shape != (len(self) + 1,) or self.starts[0] != 0:
            raise InputError("starts: needs 0 and then the end of each episode")
        if any(array.shape != (self.starts[-1],) for array in slots):
            raise InputError(f"episodes: each long array needs {self.starts[-1]} slots")
        if (self.lengths < 1).any():
            raise InputError("episodes: each needs at least one step")

    def __len__(self) -> int:
        return len(self.terminated)

    @property
    def lengths(self) -> Integers:
        """T of each episode."""
        return np.diff(self.starts) - 1

    def part(self, first: int, stop: int) -> Self:
        """The episodes from `first` up to `stop`, sharing their memory with these."""
        starts = self.starts[first : stop + 1]
        slots = (getattr(self, field.name)[starts[0] : starts[-1]] for field in fields(self)[2:])
        return type(self)(starts - starts[0], self.terminated[first:stop], *slots)

    def check_fit(self, shape: tuple[int, ...]) -> None:
        """Refuse states or actions that a table or a policy of this shape has no entry for."""
        for name, size in zip(("states", "actions"), shape, strict=False):
            if getattr(self, name).view(np.uint64).max(initial=0) >= size:
                raise InputError(f"{name}: must be from 0 to {size - 1}")

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The episodes of all the parts, in order."""
        starts = np.cumsum(np.concatenate([[0], *(part.lengths + 1 for part in parts)]))
        rest: list[Any] = [
            np.concatenate([getattr(part, field.name) for part in parts])
            for field in fields(cls)[1:]
        ]
        return cls(starts, *rest)
