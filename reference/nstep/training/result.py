"""What a run came to, and whether its values mean anything."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nstep.settings import Floats
from nstep.training.plan import Plan
from nstep.worlds.episodes import Episodes, Integers

DIVERGENCE_MARGIN = 100
"""A value has diverged when it is this many times larger than any return could be. Ratios can
make one overshoot by less than that, and come back."""


class DivergenceError(ArithmeticError):
    """The values grew far beyond what the rewards can add up to."""


class RewardsSeen(NamedTuple):
    """The size of the largest reward, and the sums by sign of those that ended no episode."""

    largest: float
    gains: float
    losses: float


@dataclass(frozen=True)
class Result:
    """The table that a run ended with, and one item for each of its episodes."""

    table: Floats
    """`[state]` for the four td algorithms, else `[state, action]`."""
    returns: Floats
    """The sum of each episode's rewards, undiscounted."""
    lengths: Integers
    """Each episode's number of steps."""
    terminated: NDArray[np.bool_]
    """False where an episode was truncated."""
    log: Episodes | None = field(repr=False)
    """Every step, if the run was asked to keep them."""
    plan: Plan = field(repr=False)
    rewards_seen: RewardsSeen = field(repr=False)

    @property
    def value_range(self) -> tuple[float, float]:
        """Bounds on what the run's rewards and its starting table can add up to in one value."""
        largest, gains, losses = self.rewards_seen
        windows = min(self.plan.n, int(self.lengths.max(initial=0)))  # That each reward is in.
        discounted = largest / (1 - self.plan.gamma) if self.plan.gamma < 1 else math.inf
        once = float(np.abs(self.plan.initial).max()) + largest  # A return has one last reward.
        return -once - min(windows * losses, discounted), once + min(windows * gains, discounted)

    def strays(self, margin: float = 1) -> Floats:
        """The values that are not finite, or outside `margin` times `value_range`."""
        low, high = self.value_range
        return self.table[outside(self.table, margin * low, margin * high)]

    @property
    def diverged(self) -> bool:
        """Whether some value is far outside `value_range`."""
        return self.strays(DIVERGENCE_MARGIN).size > 0


def outside(values: Floats, low: float, high: float) -> NDArray[np.bool_]:
    """Which values are not finite numbers from `low` to `high`."""
    return ~(np.isfinite(values) & (values >= low) & (values <= high))
