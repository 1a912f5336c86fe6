"""A finite Markov decision process, as data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from nstep.errors import InputError
from nstep.spec.interfaces import Number
from nstep.validation import require_distribution, require_indices, require_length


class Outcome(NamedTuple):
    """One thing that can follow an action."""

    probability: Number
    next_state: int
    reward: Number


@dataclass(frozen=True)
class MDP:
    """States and actions count from 0, and every state has the same actions."""

    start: Sequence[Number]
    """The probability of each state being S_0."""
    transitions: Sequence[Sequence[Sequence[Outcome]]]
    """`transitions[state][action]` lists the outcomes. Those of a terminal state are unused."""
    terminal: frozenset[int]

    @property
    def states(self) -> int:
        """The number of states, terminal ones included."""
        return len(self.transitions)

    @property
    def actions(self) -> int:
        """The number of actions."""
        return len(self.transitions[0])

    def uniform_policy(self) -> list[list[Fraction]]:
        """The policy that picks every action alike."""
        return [[Fraction(1, self.actions)] * self.actions for _ in range(self.states)]

    def check(self, prefix: str = "") -> None:
        """Raise an `InputError` that names the first wrong field, with `prefix` before it."""
        if not self.states or not self.actions:
            raise InputError(f"{prefix}transitions: needs at least one state and one action")
        require_length(f"{prefix}start", self.start, self.states, "one for each state")
        require_distribution(f"{prefix}start", self.start)
        require_indices(f"{prefix}terminal", list(self.terminal), self.states, "states")
        for state, row in enumerate(self.transitions):
            if state not in self.terminal:
                self._check_row(f"{prefix}transitions[{state}]", row)
            elif self.start[state] > 0:
                raise InputError(
                    f"{prefix}start[{state}]: an episode can't start in a terminal state"
                )

    def _check_row(self, name: str, row: Sequence[Sequence[Outcome]]) -> None:
        require_length(name, row, self.actions, "one for each action")
        for action, outcomes in enumerate(row):
            field = f"{name}[{action}]"
            require_distribution(field, [probability for probability, _, _ in outcomes])
            require_indices(field, [state for _, state, _ in outcomes], self.states, "states")
            if not all(-math.inf < reward < math.inf for _, _, reward in outcomes):
                raise InputError(f"{field}: needs finite rewards")
