"""Playing seeded episodes in real worlds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nstep.arithmetic import convert
from nstep.cases.generation.dice import Dice
from nstep.cases.generation.recipes import SIGMAS
from nstep.cases.generation.scenario import (
    Data,
)
from nstep.cases.problem import Problem
from nstep.spec import Algorithm
from nstep.worlds.builtin import cliff_walking, random_walk
from nstep.worlds.mdp import MDP, Outcome

MOST_STEPS = 300
"""Exact numbers grow with every update."""

Rows = list[list[float]]
Setting = tuple[MDP, Rows, Rows]
"""A world, with a fixed behaviour and a fixed target for it."""


def walk_setting(dice: Dice) -> Setting:
    return random_walk(), [[0.5, 0.5]] * 21, [[0.45, 0.55]] * 21


def cliff_setting(dice: Dice) -> Setting:
    """Policies that lean along the safe path, so that episodes end."""
    leaning = [2 if s % 12 == 11 else 0 if s >= 36 else 1 for s in range(48)]

    def rows(chosen: float, other: float) -> Rows:
        return [[chosen if a == action else other for a in range(4)] for action in leaning]

    return cliff_walking(), rows(0.625, 0.125), rows(0.8125, 0.0625)


def random_mdp_setting(states: int, actions: int, zeros: bool = False) -> Callable[[Dice], Setting]:
    def make(dice: Dice) -> Setting:
        def outcomes() -> list[Outcome]:
            stay, other, end = dice.choice(((0.5, 0.4, 0.1), (0.3, 0.55, 0.15), (0.75, 0.25, 0.0)))
            chances = ((stay, dice.below(states)), (end, states), (other, dice.below(states)))
            return [Outcome(p, state, dice.decimal()) for p, state in chances]

        transitions = [[outcomes() for _ in range(actions)] for _ in range(states)]
        transitions.append([[Outcome(1, states, 0)]] * actions)
        mdp = MDP([*dice.distribution(states), 0], transitions, frozenset({states}))
        behaviour = [dice.distribution(actions, zeros) for _ in transitions]
        return mdp, behaviour, [dice.distribution(actions) for _ in transitions]

    return make


@dataclass(frozen=True)
class Play:
    """How to play some episodes. Calling it gives the input of the level `agent`."""

    setting: Callable[[Dice], Setting] = random_mdp_setting(3, 2)  # noqa: RUF009
    n: int = 3
    gamma: float = 0.9
    alpha: float = 0.25
    episodes: int = 2
    step_cap: int = 12
    zero_start: bool = False
    terminal_entry: bool = False
    target: Data | None = None
    behaviour: Data | None = None
    sigmas: Sequence[float] = SIGMAS
    schedule: Sequence[Data] = ()
    least_steps: int = 10

    def __call__(self, algorithm: Algorithm, dice: Dice) -> Data | None:
        data = self._input(algorithm, dice)
        played = _played(algorithm, data)
        for episode, result in zip(data["episodes"], played, strict=True):
            kept = len(result["rewards"]) + 2  # Spare draws, which must go unused.
            episode["transition_draws"] = episode["transition_draws"][:kept]
            for name in ("action_draws", "sigmas"):
                episode[name] = episode[name][: kept + 1]
        return data if self._is_long_enough(played) else None

    def recorded(self, algorithm: Algorithm, dice: Dice) -> Data | None:
        """The input of the recorded levels, with what the fixed behaviour did."""
        data = self._input(algorithm, dice)
        b, played = data["behaviour"]["table"], _played(algorithm, data)
        for episode, drawn in zip(played, data["episodes"], strict=True):
            pairs = zip(episode["states"], episode["actions"], strict=False)
            episode["behaviour"] = [b[s][a] for s, a in pairs]
            episode["sigmas"] = drawn["sigmas"][: len(episode["actions"])]
            episode |= {name: drawn[name] for name in ("alpha", "epsilon") if name in drawn}
        del data["mdp"], data["behaviour"]
        return data | {"episodes": played} if self._is_long_enough(played) else None

    def _is_long_enough(self, played: list[Data]) -> bool:
        return self.least_steps <= sum(len(episode["rewards"]) for episode in played) <= MOST_STEPS

    def _input(self, algorithm: Algorithm, dice: Dice) -> Data:
        mdp, behaviour, target = self.setting(dice)
        rows = [[self._value(dice, s in mdp.terminal) for _ in row] for s, row in enumerate(target)]
        episodes = [self._draws(dice) for _ in range(self.episodes)]
        for episode, settings in zip(episodes, self.schedule, strict=False):
            episode |= {
                k: v for k, v in settings.items() if k != "epsilon" or algorithm.needs_target
            }
        return {
            "n": self.n,
            "gamma": self.gamma,
            "alpha": self.alpha,
            "values": [row[0] for row in rows] if algorithm.state_values else rows,
            "target": self.target or {"table": target},
            "mdp": _as_input(mdp),
            "behaviour": self.behaviour or {"table": behaviour},
            "episodes": episodes,
        }

    def _value(self, dice: Dice, terminal: bool) -> float:
        return 0.0 if self.zero_start or (terminal and not self.terminal_entry) else dice.decimal()

    def _draws(self, dice: Dice) -> Data:
        return {
            "start_draw": dice.draw(),
            "action_draws": [dice.draw() for _ in range(self.step_cap + 1)],
            "transition_draws": [dice.draw() for _ in range(self.step_cap)],
            "sigmas": [dice.choice(self.sigmas) for _ in range(self.step_cap + 1)],
        }


def _played(algorithm: Algorithm, data: Data) -> list[Data]:
    episodes: list[Data] = Problem.parse("agent", algorithm.id, data).solve()["episodes"]
    return episodes


def _as_input(mdp: MDP) -> Data:
    def outcome(o: Outcome) -> Data:
        probability, reward = convert([o.probability, o.reward], float)
        return {"probability": probability, "next_state": o.next_state, "reward": reward}

    return {
        "start": convert([*mdp.start], float),
        "transitions": [[list(map(outcome, row)) for row in state] for state in mdp.transitions],
        "terminal": sorted(mdp.terminal),
    }
