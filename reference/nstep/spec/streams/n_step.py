"""The n-step return (7.1) over a stream, and what a replay buffer stores for it."""

from typing import NamedTuple

from ..interfaces import Number, Time, Value
from .stream import Numbers, Stream, next_value, windows


class Transition(NamedTuple):
    """A window of steps as one step: G = reward_sum + discount × next_values[bootstrap_index].

    Attributes:
        reward_sum: R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h.
        bootstrap_index: h − 1, the step whose next state is S_h.
        discount: γ^{h−t}, or 0 if S_h is terminal.
    """

    reward_sum: Number
    bootstrap_index: Time
    discount: Number


def n_step_transition(stream: Stream, t: Time, h: Time) -> Transition:
    """The steps t … h−1 as one transition, from S_t to S_h."""
    reward_sum: Number = 0
    discount: Number = 1
    for k in range(t, h):
        # Here the discount is γ^{k−t}, so the first reward counts in full.
        reward_sum = reward_sum + discount * stream.rewards[k]
        discount = discount * stream.gamma[k]
    if stream.reaches_terminal(h - 1):
        discount = 0  # Nothing follows a terminal state. A time limit keeps its discount.
    return Transition(reward_sum, h - 1, discount)


def n_step_transitions(stream: Stream, n: int | None) -> list[Transition]:
    """The transition from S_t to S_h, for t = 0 … T−1. Near an end it spans fewer than n steps."""
    return [n_step_transition(stream, t, h) for t, h in windows(stream, n)]


def n_step_returns(stream: Stream, next_values: Numbers, n: int | None) -> list[Value]:
    """The n-step return (7.1), for t = 0 … T−1.

        G_{t:h} = R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h + γ^{h−t} V(S_h)

    `next_values` holds V(S_1) … V(S_T). With Q(S_{t+1}, A_{t+1}) in place of V(S_{t+1}) this is
    Sarsa's return (7.4), with V̄(S_{t+1}) Expected Sarsa's (7.7), and with max_a Q(S_{t+1}, a)
    that of n-step DQN.
    """
    return [
        reward_sum + discount * next_value(stream, next_values, index)
        for reward_sum, index, discount in n_step_transitions(stream, n)
    ]


def discounted_returns(stream: Stream, next_values: Numbers) -> list[Value]:
    """The discounted sum of every reward up to the episode's end, for t = 0 … T−1.

        G_t = R_{t+1} + γ G_{t+1}

    `next_values` holds V(S_1) … V(S_T). One of them stands in for G_{t+1} only where the rest of
    the episode is missing: at a time limit, and at the stream's end.
    """
    return n_step_returns(stream, next_values, None)
