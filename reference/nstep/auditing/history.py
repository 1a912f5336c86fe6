"""What happened in a run, in flat arrays, and the settings that it is replayed with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Flags = NDArray[np.bool_]

# How an episode ended. The last two are ways to read one that ended with no flag.
TERMINATED, TRUNCATED, ABANDONED, ABANDONED_EARLY = range(4)

# In place of an A_T that is unknown: the action of the highest or of the lowest value.
BEST, WORST = -1, -2


@dataclass(frozen=True)
class Steps:
    """S_t, A_t, R_{t+1}, b(A_t|S_t) and σ_t of every step of a run. NaN stands for "not given"."""

    states: Indices
    actions: Indices
    rewards: Floats
    behaviour: Floats
    sigmas: Floats


@dataclass(frozen=True)
class Episodes:
    """One item an episode in each array. NaN stands for "not given"."""

    first: NDArray[np.int64]
    stop: NDArray[np.int64]
    """The episode is the steps from `first` up to `stop`."""
    endings: Indices
    last_states: Indices
    last_actions: Indices
    last_behaviour: Floats
    last_sigmas: Floats
    alphas: Floats
    epsilons: Floats
    behaviour_epsilons: Floats

    def __len__(self) -> int:
        return len(self.first)


def each_array(holder: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of `Steps` or `Episodes` with `change` applied to every array."""
    return type(holder)(*map(change, vars(holder).values()))


@dataclass(frozen=True)
class History:
    """All that a replay takes, but for the algorithm and its n."""

    steps: Steps
    episodes: Episodes
    start: Floats
    actions: int
    gamma: float
    target: Floats | None
    """A fixed π. Without, π is ε-greedy by `episodes.epsilons`."""
    behaviour: Floats | None
    """A fixed b, for steps that give none. Without, b is ε-greedy."""
    target_splits_ties: bool = False
    behaviour_splits_ties: bool = False
    assumed: tuple[str, ...] = ()
    """What this reading takes for granted where the record is silent."""

    @property
    def lengths(self) -> NDArray[np.int64]:
        """T of each episode."""
        return self.episodes.stop - self.episodes.first

    @property
    def size(self) -> int:
        """The number of steps."""
        return int(self.episodes.stop[-1] - self.episodes.first[0])

    @property
    def has_target(self) -> bool:
        """Whether π is known."""
        return self.target is not None or not np.isnan(self.episodes.epsilons).any()

    @property
    def has_behaviour(self) -> bool:
        """Whether b is known."""
        return self.behaviour is not None or not np.isnan(self.episodes.behaviour_epsilons).any()

    @property
    def has_sigma(self) -> bool:
        """Whether σ is known."""
        return not np.isnan(self.steps.sigmas[0])

    def with_episodes(self, **arrays: Any) -> Self:
        """The same with some arrays of the episodes replaced."""
        return replace(self, episodes=replace(self.episodes, **arrays))

    def assuming(self, assumption: str, **changes: Any) -> Self:
        """The same with one more assumption."""
        return replace(self, assumed=(*self.assumed, assumption), **changes)

    def episode_of(self, step: int) -> int:
        """The position of the episode that holds a step."""
        return int(np.searchsorted(self.episodes.stop, step, side="right"))

    def start_of_last(self, share: float) -> int:
        """The step where the last `share` of the run begins."""
        return int(self.episodes.stop[-1]) - max(1, int(self.size * min(share, 1)))

    def since(self, step: int, start: Floats) -> Self:
        """The run from a step on, as if it had begun there with the table `start`."""
        kept = slice(self.episode_of(step), None)
        episodes = each_array(self.episodes, lambda array: array[kept].copy())
        episodes.first[0] = step
        return replace(self, episodes=episodes, start=start)

    def until(self, step: int) -> Self:
        """The run up to a step. An episode that this cuts is abandoned there."""
        kept = slice(self.episode_of(step - 1) + 1)
        episodes = each_array(self.episodes, lambda array: array[kept].copy())
        if step < episodes.stop[-1]:
            episodes.stop[-1], episodes.endings[-1] = step, ABANDONED
            episodes.last_states[-1] = self.steps.states[step]
            episodes.last_actions[-1] = self.steps.actions[step]
            episodes.last_behaviour[-1] = self.steps.behaviour[step]
            episodes.last_sigmas[-1] = self.steps.sigmas[step]
        return replace(self, episodes=episodes)
