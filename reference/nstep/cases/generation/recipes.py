"""Making up short recorded episodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nstep.cases.generation.dice import Dice
from nstep.cases.generation.scenario import (
    Data,
)
from nstep.spec import Algorithm

SIGMAS = (0.0, 0.2, 0.25, 0.5, 0.75, 0.9, 1.0)


@dataclass(frozen=True)
class Recipe:
    """How to make up an input. The last state is the terminal one."""

    n: int = 3
    gamma: float = 0.9
    alpha: float = 0.4
    lengths: Sequence[int] = (6,)
    truncated: Sequence[int] = ()
    """Which of the episodes are cut off."""
    states: int = 4
    """Not counting the terminal one."""
    actions: int = 3
    value: Callable[[Dice], float] = Dice.decimal
    reward: Callable[[Dice], float] = Dice.decimal
    terminal_entry: bool = False
    target: Data | None = None
    """None makes up a table."""
    zeros: bool = False
    """Whether each row of that table rules out an action."""
    behaviour: Sequence[float] | None = (0.25, 0.3, 0.4, 0.5, 0.625, 0.8)
    """The values that b may take. None makes it equal to π."""
    sigmas: Sequence[float] = SIGMAS
    schedule: Sequence[Data] = ()
    """The settings of each episode."""

    def __call__(self, algorithm: Algorithm, dice: Dice) -> Data:
        rows = [[self.value(dice) for _ in range(self.actions)] for _ in range(self.states + 1)]
        if not self.terminal_entry:
            rows[-1] = [type(rows[-1][0])(0)] * self.actions
        table = [dice.distribution(self.actions, self.zeros) for _ in rows]
        episodes = [self._episode(dice, number, table) for number in range(len(self.lengths))]
        for episode, settings in zip(episodes, self.schedule, strict=False):
            episode.update(settings)
        return {
            "n": self.n,
            "gamma": self.gamma,
            "alpha": self.alpha,
            "values": [row[0] for row in rows] if algorithm.state_values else rows,
            "target": self.target or {"table": table},
            "episodes": episodes,
        }

    def _episode(self, dice: Dice, number: int, pi: list[list[float]]) -> Data:
        T, terminated = self.lengths[number], number not in self.truncated
        states = [dice.below(self.states) for _ in range(T + (not terminated))]
        actions = [dice.below(self.actions) for _ in states]
        on_policy = [pi[s][a] for s, a in zip(states, actions, strict=True)]
        return {
            "states": states + [self.states] * terminated,
            "actions": actions,
            "rewards": [self.reward(dice) for _ in range(T)],
            "terminated": terminated,
            "behaviour": [dice.choice(self.behaviour or [p]) for p in on_policy],
            "sigmas": [dice.choice(self.sigmas) for _ in states],
        }
