"""Fixed-seed experience in real worlds: as recorded episodes, and as draws for `agent`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nstep.arithmetic import convert
from nstep.cases.generation.dice import Dice
from nstep.cases.generation.edges import CUT, SIGMAS, STORED
from nstep.cases.generation.scenario import (
    Data,
    Scenario,
    has_greedy_ratio,
    has_greedy_target,
    has_q,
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


def _walk(dice: Dice) -> Setting:
    return random_walk(), [[0.5, 0.5]] * 21, [[0.45, 0.55]] * 21


def _cliff(dice: Dice) -> Setting:
    """Policies that lean along the safe path, so that episodes end."""
    leaning = [2 if s % 12 == 11 else 0 if s >= 36 else 1 for s in range(48)]

    def rows(chosen: float, other: float) -> Rows:
        return [[chosen if a == action else other for a in range(4)] for action in leaning]

    return cliff_walking(), rows(0.625, 0.125), rows(0.8125, 0.0625)


def _random_mdp(states: int, actions: int, zeros: bool = False) -> Callable[[Dice], Setting]:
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

    setting: Callable[[Dice], Setting] = _random_mdp(3, 2)  # noqa: RUF009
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


def _agent(name: str, description: str, play: Play, *more: Any) -> Scenario:
    return Scenario(name, description, play, *more, levels=("agent",))  # type: ignore[misc]


PLAIN: Data = {"gamma": 1.0, "zero_start": True, "sigmas": (0.5,)}
WALK = Play(_walk, n=4, alpha=0.1, episodes=3, step_cap=120, least_steps=100, **PLAIN)
CLIFF = Play(_cliff, n=4, alpha=0.5, episodes=3, step_cap=80, **PLAIN)
SMALL_MDP = Play(_random_mdp(4, 3), episodes=5, step_cap=20, least_steps=40)
ONE_OVER_EPISODE = ({"epsilon": 1.0}, {"epsilon": 0.5}, {"epsilon": 0.3333}, {"epsilon": 0.25})
LEARNING = Play(_random_mdp(2, 2), n=2, alpha=0.7, episodes=4, step_cap=20, least_steps=30)
"""Few entries and a large step, so that greedy actions keep changing."""
TIED = Play(_random_mdp(4, 3), zero_start=True, least_steps=14)
SPLIT = {"epsilon": 0.3, "ties": "split"}

RECORDED = (
    Scenario("walk-plain", "The 19-state random walk: γ = 1, a zero start, n = 4.", WALK.recorded),
    Scenario(
        "walk-plain-n32",
        "The same walk at n = 32.",
        replace(WALK, n=32, episodes=2).recorded,
        levels=("updates",),
    ),
    Scenario("cliff-plain", "Cliff walking: γ = 1, a zero start, a fixed target.", CLIFF.recorded),
    Scenario(
        "cliff-plain-epsilon-greedy",
        "Cliff walking: γ = 1, a zero start, n = 2, an ε-greedy target.",
        replace(CLIFF, n=2, target={"epsilon": 0.25}).recorded,
        has_greedy_target,
        ("ties",),
        STORED,
        levels=("updates",),
    ),
    Scenario(
        "cliff-schedule",
        "Cliff walking from a random table, with ε = 1/episode to four decimals and a time limit.",
        Play(
            _cliff, episodes=4, step_cap=25, target={"epsilon": 0.1}, schedule=ONE_OVER_EPISODE
        ).recorded,
        has_greedy_target,
        ("schedule", *CUT),
        STORED,
        levels=("updates",),
    ),
    Scenario("random-mdp", "Five episodes in a small random MDP.", SMALL_MDP.recorded),
    Scenario(
        "random-mdp-time-limit",
        "Another random MDP, with a time limit and a terminal entry that isn't 0.",
        replace(
            SMALL_MDP, n=4, gamma=0.95, step_cap=9, least_steps=30, terminal_entry=True
        ).recorded,
        tags=(*CUT, "terminal-entry"),
    ),
)

AGENT = (
    _agent("n1", "n = 1 in a small random MDP.", Play(n=1)),
    _agent("n3", "n = 3 in a small random MDP.", Play()),
    _agent("n-above-T", "n is longer than any episode.", Play(n=20, least_steps=6, step_cap=6)),
    _agent("gamma-0", "γ = 0, with α = 1.", Play(gamma=0.0, alpha=1.0)),
    _agent(
        "impossible-choices",
        "Actions and outcomes of probability 0 are never picked.",
        Play(_random_mdp(2, 3, zeros=True)),
    ),
    Scenario(
        "truncated",
        "Some episodes run out of draws.",
        Play(episodes=3, step_cap=5),
        tags=CUT,
        levels=("agent",),
    ),
    Scenario(
        "terminal-entry",
        "The terminal state's entry isn't 0.",
        Play(terminal_entry=True),
        tags=("terminal-entry",),
        levels=("agent",),
    ),
    Scenario(
        "alpha-schedule",
        "The first episode has its own α.",
        Play(schedule=({"alpha": 0.75},)),
        tags=("schedule",),
        levels=("agent",),
    ),
    _agent(
        "walk-plain",
        "The 19-state random walk: γ = 1, a zero start, n = 4.",
        replace(WALK, episodes=2, least_steps=60),
    ),
    _agent(
        "cliff-plain",
        "Cliff walking: γ = 1, a zero start, fixed policies.",
        replace(CLIFF, episodes=2),
    ),
    _agent(
        "epsilon-greedy",
        "Both policies are ε-greedy: it matters which updates come before each choice.",
        replace(LEARNING, behaviour={"epsilon": 0.5}, target={"epsilon": 0.2}),
        has_q,
        (),
        STORED,
    ),
    _agent(
        "epsilon-greedy-n1",
        "The same at n = 1: A_{t+1} is chosen before the update of S_t.",
        replace(
            LEARNING,
            n=1,
            episodes=6,
            least_steps=50,
            behaviour={"epsilon": 0.4},
            target={"epsilon": 0.4},
        ),
        has_q,
        (),
        STORED,
    ),
    _agent(
        "epsilon-greedy-truncated",
        "An ε-greedy behaviour chooses A_T before the last n updates.",
        replace(LEARNING, n=3, episodes=8, step_cap=5, behaviour={"epsilon": 0.4}),
        has_q,
        CUT,
        STORED,
    ),
    _agent(
        "greedy-target",
        "A fixed behaviour, and a greedy target.",
        replace(LEARNING, alpha=0.25, target={"epsilon": 0.0}),
        has_greedy_target,
        (),
        STORED,
    ),
    _agent(
        "ties-first",
        "From a zero start, ties go to the lowest action.",
        Play(
            _random_mdp(3, 3), zero_start=True, behaviour={"epsilon": 0.3}, target={"epsilon": 0.1}
        ),
        has_q,
        ("ties",),
        STORED,
    ),
    _agent(
        "ties-split",
        "From a zero start, tied actions share the 1 − ε.",
        Play(
            _random_mdp(3, 3),
            zero_start=True,
            behaviour={"epsilon": 0.3, "ties": "split"},
            target={"epsilon": 0.1, "ties": "split"},
        ),
        has_q,
        ("ties",),
        STORED,
    ),
    _agent(
        "epsilon-schedule",
        "Some episodes have their own ε, and one of those is 0.",
        replace(
            LEARNING,
            behaviour={"epsilon": 0.5},
            target={"epsilon": 0.2},
            schedule=(
                {"behaviour_epsilon": 1.0, "epsilon": 0.6},
                {},
                {"behaviour_epsilon": 0.0, "epsilon": 0.0},
            ),
        ),
        has_q,
        ("schedule",),
        STORED,
    ),
    _agent(
        "epsilon-schedule-of-one-policy",
        "An episode's ε for one policy leaves the other's as it is.",
        replace(
            LEARNING,
            behaviour={"epsilon": 0.1},
            target={"epsilon": 0.2},
            schedule=({"epsilon": 1.0}, {"behaviour_epsilon": 1.0}) * 2,
        ),
        has_greedy_target,
        ("schedule",),
        STORED,
    ),
    _agent(
        "epsilon-schedule-ties-split",
        "An episode's own ε leaves the rule for ties as it is.",
        replace(
            TIED,
            behaviour=SPLIT,
            target=SPLIT,
            schedule=({"behaviour_epsilon": 0.1, "epsilon": 0.5},) * 2,
        ),
        has_q,
        ("ties", "schedule"),
        STORED,
    ),
    _agent(
        "ties-split-by-behaviour",
        "Each policy has its own rule: only the behaviour splits ties.",
        replace(TIED, behaviour=SPLIT, target={"epsilon": 0.1}),
        has_greedy_target,
        ("ties",),
        STORED,
    ),
    _agent(
        "ties-split-by-target",
        "Each policy has its own rule: only the target splits ties.",
        replace(TIED, behaviour={"epsilon": 0.3}, target=SPLIT),
        has_greedy_target,
        ("ties",),
        STORED,
    ),
    _agent(
        "cliff-epsilon-greedy",
        "Cliff walking as tutorials run it: γ = 1, a zero start, ε-greedy, here with a time limit.",
        replace(
            CLIFF, episodes=2, step_cap=50, behaviour={"epsilon": 0.25}, target={"epsilon": 0.25}
        ),
        has_q,
        ("ties", *CUT),
        STORED,
    ),
    _agent(
        "only-ties",
        "Tied actions share the 1 − ε, and neither policy changes inside a window.",
        replace(TIED, n=2, least_steps=8, behaviour=SPLIT, target=SPLIT),
        has_greedy_ratio,
        ("ties",),
    ),
    _agent(
        "only-schedule",
        "Each episode has its own ε, one of them 0, and neither policy changes inside a window.",
        Play(
            behaviour={"epsilon": 0.5},
            target={"epsilon": 0.2},
            schedule=(
                {"behaviour_epsilon": 1.0, "epsilon": 0.6},
                {"behaviour_epsilon": 0.0, "epsilon": 0.0},
            ),
        ),
        has_greedy_ratio,
        ("schedule",),
    ),
)

SCENARIOS = (*RECORDED, *AGENT)
