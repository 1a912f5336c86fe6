"""A run as it was logged or recorded: its steps in flat arrays, and its updates if it has them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Flags = NDArray[np.bool_]

NO_ACTION = -1


class Updates(NamedTuple):
    """The updates that a log carries, in their order. Each array has one item an update."""

    step: NDArray[np.int64]
    """The step of the run, counted from 0, that was the latest when the update was made."""
    state: Indices
    action: Indices
    """0 for state values."""
    old: Floats
    """NaN where it isn't given."""
    new: Floats


@dataclass(frozen=True)
class Run:
    """The steps of a run. States and actions are positions in `states` and `actions`."""

    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    # One item a step:
    state: Indices
    action: Indices
    reward: Floats
    # One item an episode:
    names: Sequence[Hashable]
    stop: NDArray[np.int64]
    """The number of steps up to the episode's end."""
    last_state: Indices
    last_action: Indices
    """A_T, or `NO_ACTION`."""
    terminated: Flags
    truncated: Flags

    per_step: dict[str, Floats] = field(default_factory=dict)
    """`behaviour` and `sigma`, if given."""
    per_episode: dict[str, Floats] = field(default_factory=dict)
    """`alpha`, `epsilon`, `next_behaviour` and `next_sigma`, if given. NaN stands for a gap."""
    updates: Updates | None = None
    gaps: Sequence[str] = ()
    """Signs that steps are missing."""
    other_rewards: Sequence[Floats] = ()
    """Those that the code may have learnt from instead."""
    rounding: float = 0.0
    """The most that printing can have changed a reward or a logged value."""

    @property
    def first(self) -> NDArray[np.int64]:
        """The step with which each episode begins."""
        return np.append(0, self.stop[:-1])

    def with_actions(self, known: Iterable[Hashable]) -> Self:
        """The same with these actions too. They are in order of number, or else as `known`."""
        actions: list[Any] = list(dict.fromkeys([*known, *self.actions]))
        if all(isinstance(action, int) for action in actions):
            actions.sort()
        place = np.array([*map(actions.index, self.actions), NO_ACTION], np.int32)
        return replace(
            self, actions=actions, action=place[self.action], last_action=place[self.last_action]
        )
