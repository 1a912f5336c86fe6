"""A recorded episode, played again."""

from collections.abc import Sequence
from typing import Any

from nstep.spec.interfaces import Number
from nstep.spec.returns import Experience
from nstep.spec.storage import INFINITY


class Replay:
    """Both the `World` and the `Behaviour` of one recorded episode.

    `rewards[0]` is R_1. `behaviour` and `sigmas` are as long as `actions`.
    """

    def __init__(
        self,
        states: Sequence[int],
        actions: Sequence[int],
        rewards: Sequence[Number],
        terminated: bool,
        behaviour: Sequence[Number] | None = None,
        sigmas: Sequence[Number] | None = None,
    ) -> None:
        self.states = states
        self.actions = actions
        self.rewards = rewards
        self.terminated = terminated
        self.behaviour = [1] * len(actions) if behaviour is None else behaviour
        self.sigmas = [1] * len(actions) if sigmas is None else sigmas
        self.t = 0

    def start(self) -> int:
        self.t = 0
        return self.states[0]

    def step(self, action: int) -> tuple[Number, int, bool, bool]:
        self.t += 1
        last = self.t == len(self.rewards)
        terminal, truncated = last and self.terminated, last and not self.terminated
        return self.rewards[self.t - 1], self.states[self.t], terminal, truncated

    def choose(self, state: int) -> int:
        return self.actions[self.t]

    def probability(self) -> Number:
        return self.behaviour[self.t]

    def sigma(self) -> Number:
        return self.sigmas[self.t]

    def experience(self) -> Experience:
        """The whole episode, as the returns take it."""
        terminal_time = len(self.rewards) if self.terminated else INFINITY
        R: list[Any] = [None, *self.rewards]
        return Experience(self.states, self.actions, R, self.behaviour, self.sigmas, terminal_time)
