"""The storage of a box: a window of n + 1 steps, however long the episode."""

from typing import Generic, TypeVar

from .interfaces import Number, Time

INFINITY = 2**62
"""The end of an episode that hasn't ended: an integer that no time step reaches."""

Item = TypeVar("Item")


class Ring(Generic[Item]):
    """The latest `size` items of a sequence, indexed by time, as in `S[t + 1]`."""

    def __init__(self, size: int) -> None:
        self.slots: list[Item] = [0] * size  # type: ignore[list-item]

    def __getitem__(self, t: Time) -> Item:
        return self.slots[t % len(self.slots)]

    def __setitem__(self, t: Time, item: Item) -> None:
        self.slots[t % len(self.slots)] = item


# Python needs only one kind of ring. There are two so that a compiler knows what each holds.
def index_ring(size: int) -> Ring[int]:
    """A ring of states or of actions."""
    return Ring(size)


def number_ring(size: int) -> Ring[Number]:
    """A ring of rewards, probabilities or other numbers."""
    return Ring(size)


def powers(gamma: Number, n: int) -> Ring[Number]:
    """γ⁰, γ¹, … γⁿ."""
    power = number_ring(n + 1)
    power[0] = 1
    for k in range(n):
        power[k + 1] = power[k] * gamma
    return power
