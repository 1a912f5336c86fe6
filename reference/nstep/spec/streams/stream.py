"""A stream of steps, and the part of it that a return may look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..interfaces import Action, Number, Time, Value

Numbers: TypeAlias = Sequence[Number]
"""One number a step."""
Flags: TypeAlias = Sequence[bool]
"""One flag a step."""
Actions: TypeAlias = Sequence[Action]
"""One action a step, numbered from 0."""
Rows: TypeAlias = Sequence[Numbers]
"""One row of Q a step, with a number for each action."""


@dataclass(frozen=True)
class Stream:
    """Consecutive steps of one environment, over any number of episodes.

    Index t is the step from S_t to S_{t+1}. After an episode's end, index t + 1 starts from the
    state after the reset, which is not S_{t+1}.

    Attributes:
        rewards: R_{t+1}.
        terminated: whether S_{t+1} is terminal.
        truncated: whether the episode was cut off at S_{t+1}, as by a time limit.
        gamma: γ_{t+1}, the discount of all that follows R_{t+1}.
    """

    rewards: Numbers
    terminated: Flags
    truncated: Flags
    gamma: Numbers

    def __len__(self) -> int:
        return len(self.rewards)

    def ends_episode(self, t: Time) -> bool:
        """Whether step t is the last of its episode, for either reason."""
        return self.terminated[t] or self.truncated[t]

    def reaches_terminal(self, t: Time) -> bool:
        """Whether S_{t+1} is terminal. It is so even if the time limit fell on the same step."""
        return self.terminated[t]


def horizon(stream: Stream, t: Time, n: int | None) -> Time:
    """h: the first of t + n, the episode's end and the stream's end. `n=None` sets no limit.

    The return from t is made of the steps t … h − 1, its window, and bootstraps from S_h.
    """
    limit = len(stream) if n is None else min(t + n, len(stream))
    h = t + 1
    while h < limit and not stream.ends_episode(h - 1):
        h += 1
    return h


def windows(stream: Stream, n: int | None) -> list[tuple[Time, Time]]:
    """(t, h) for every step of the stream."""
    return [(t, horizon(stream, t, n)) for t in range(len(stream))]


def next_value(stream: Stream, next_values: Numbers, t: Time) -> Value:
    """V(S_{t+1}). A terminal state is worth 0, and what is stored for it is never read."""
    return 0 if stream.reaches_terminal(t) else next_values[t]


def one_step_return(stream: Stream, next_values: Numbers, t: Time) -> Value:
    """G_{t:t+1} = R_{t+1} + γ V(S_{t+1})."""
    return stream.rewards[t] + stream.gamma[t] * next_value(stream, next_values, t)


def td_error(stream: Stream, values: Numbers, next_values: Numbers, t: Time) -> Number:
    """δ_t = R_{t+1} + γ V(S_{t+1}) − V(S_t)."""
    return one_step_return(stream, next_values, t) - values[t]


def ratios(target: Numbers, behaviour: Numbers) -> list[Number]:
    """ρ_t = π(A_t|S_t) / b(A_t|S_t)."""
    return [pi / b for pi, b in zip(target, behaviour, strict=True)]


def buffer_streams(rows: int, capacity: int, write_pointer: int) -> list[list[tuple[int, int]]]:
    """The (row, slot) of each step of each stream in a buffer, oldest step first.

    Each row is one environment's ring, and a stream of its own. The slot at the write pointer is
    the next to be overwritten, so it is the oldest: time runs on over the array's edge, and stops
    just before the pointer.
    """
    slots = [(write_pointer + t) % capacity for t in range(capacity)]
    return [[(row, slot) for slot in slots] for row in range(rows)]
