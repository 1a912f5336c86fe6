"""Short made-up episodes, each on one edge of the definitions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nstep.cases.generation.dice import Dice
from nstep.cases.generation.scenario import (
    Data,
    Scenario,
    has_greedy_ratio,
    has_greedy_target,
    has_q,
    has_ratio,
    has_sigma,
    has_target,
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


def _long_window(algorithm: Algorithm, dice: Dice) -> Data:
    """Both policies nearly always take action 0, so no product over the window vanishes."""
    recipe = Recipe(130, 63 / 64, 0.5, (136,), states=90, actions=2, behaviour=(31 / 32, 1.0))
    data = recipe(algorithm, dice)
    data["target"] = {"table": [[63 / 64, 1 / 64]] * len(data["values"])}
    data["episodes"][0]["actions"] = [0] * 136
    return data


def _long_episode(algorithm: Algorithm, dice: Dice) -> Data:
    """Binary fractions throughout, which keep the exact numbers short."""
    recipe = Recipe(
        2, 0.5, 0.5, (1030,), states=9, actions=2, reward=_whole, behaviour=(0.5,), sigmas=(0, 1)
    )
    return recipe(algorithm, dice) | {"target": {"table": [[0.75, 0.25]] * 10}}


def _rare_action(algorithm: Algorithm, dice: Dice) -> Data:
    data = Recipe(n=2, alpha=0.0001, lengths=(4,), sigmas=(0.5, 1.0))(algorithm, dice)
    data["episodes"][0]["behaviour"][1] = 0.00001
    return data


def _terminal_first(algorithm: Algorithm, dice: Dice) -> Data:
    """The same with the states numbered backward."""
    data = Recipe(lengths=(5, 4), terminal_entry=True)(algorithm, dice)
    data["values"].reverse()
    data["target"]["table"].reverse()
    for episode in data["episodes"]:
        episode["states"] = [len(data["values"]) - 1 - s for s in episode["states"]]
    return data


def _whole(dice: Dice) -> int:
    return dice.choice((-7, -5, -3, -1, 1, 2, 3, 5))


def _hugely_negative(dice: Dice) -> float:
    return -1e8 * (30 + dice.below(400))


def _often_equal(dice: Dice) -> float:
    return dice.choice((-1.0, 2.0, 2.0))


def _greedy(epsilon: float, ties: str | None = None, **changes: Any) -> Recipe:
    target = {"epsilon": epsilon} | ({"ties": ties} if ties else {})
    return replace(Recipe(target=target, lengths=(6, 5), actions=2), **changes)


CUT = ("truncation",)
STORED = ("stored-ratio",)

WINDOWS = (
    Scenario("n1", "n = 1: the one-step method.", Recipe(n=1)),
    Scenario("n2", "n = 2: the shortest window with an inside.", Recipe(n=2)),
    Scenario("n3", "n = 3, in an episode twice as long.", Recipe()),
    Scenario("n5", "n = 5: a ring of n + 1 slots wraps twice.", Recipe(n=5, lengths=(14,))),
    Scenario(
        "n-below-T", "n = T − 1: only the first update bootstraps.", Recipe(n=4, lengths=(5,))
    ),
    Scenario(
        "n-equals-T",
        "n = T: the first window ends at the terminal state.",
        Recipe(n=4, lengths=(4,)),
    ),
    Scenario(
        "n-above-T", "n = T + 1: every update comes after the end.", Recipe(n=5, lengths=(4,))
    ),
    Scenario("n-far-above-T", "n = 1000 in short episodes.", Recipe(n=1000, lengths=(4, 3))),
    Scenario(
        "n-large",
        "n = 130, with γ near 1 and likely actions, so that the window's far end still counts.",
        _long_window,
    ),
    Scenario("T-large", "An episode of over a thousand steps.", _long_episode, levels=("updates",)),
    Scenario("T1", "An episode of one step.", Recipe(lengths=(1,))),
    Scenario(
        "several-episodes",
        "Episodes longer and shorter than n: nothing crosses an end.",
        Recipe(lengths=(5, 1, 2, 7, 3)),
    ),
    Scenario(
        "revisits",
        "Two states, so a window holds entries that it also updates.",
        Recipe(n=4, states=2, actions=2, lengths=(9,)),
    ),
    Scenario(
        "one-state",
        "One state: every update reads the one before it.",
        Recipe(n=2, states=1, actions=2),
    ),
    Scenario(
        "one-action",
        "One action: every policy is certain.",
        Recipe(actions=1, behaviour=None),
        has_q,
    ),
    Scenario(
        "many-actions",
        "More actions than states.",
        Recipe(states=2, actions=6, lengths=(8,)),
        has_q,
    ),
)

ENDS = (
    Scenario(
        "truncated",
        "A cut-off episode: shortened windows bootstrap from S_T.",
        Recipe(truncated=(0,)),
        tags=CUT,
    ),
    Scenario(
        "truncated-n1",
        "A cut-off episode at n = 1.",
        Recipe(n=1, lengths=(3,), truncated=(0,)),
        tags=CUT,
    ),
    Scenario(
        "truncated-T1", "Cut off after one step.", Recipe(lengths=(1,), truncated=(0,)), tags=CUT
    ),
    Scenario(
        "truncated-n-above-T",
        "Cut off before any window is full.",
        Recipe(n=6, lengths=(3,), truncated=(0,)),
        tags=CUT,
    ),
    Scenario(
        "mixed-ends",
        "Cut-off and terminated episodes in turn.",
        Recipe(lengths=(4, 5, 2, 3), truncated=(0, 2)),
        tags=CUT,
    ),
    Scenario(
        "terminal-entry",
        "The terminal state's entry isn't 0.",
        Recipe(n=2, lengths=(4, 1), terminal_entry=True),
        tags=("terminal-entry",),
    ),
    Scenario(
        "terminal-state-0",
        "The terminal state is state 0, and its entry isn't 0.",
        _terminal_first,
        tags=("terminal-entry",),
    ),
)

NUMBERS = (
    Scenario("gamma-0", "γ = 0: only the first reward counts.", Recipe(gamma=0.0)),
    Scenario("gamma-1", "γ = 1: no discount.", Recipe(gamma=1.0)),
    Scenario(
        "gamma-tiny",
        "γ = 0.0001 for 90 steps: γᵗ underflows, so it can't be divided by.",
        Recipe(
            n=2,
            gamma=0.0001,
            alpha=0.1,
            lengths=(90,),
            actions=2,
            behaviour=(0.5,),
            sigmas=(0.0, 0.5, 1.0),
        ),
    ),
    Scenario(
        "alpha-1",
        "α = 1: an unweighted update replaces the entry.",
        Recipe(alpha=1.0),
        levels=("updates",),
    ),
    Scenario(
        "zero-start",
        "A table of zeros, over two episodes.",
        Recipe(value=lambda dice: 0.0, lengths=(5, 6)),
    ),
    Scenario(
        "sparse-rewards",
        "Most rewards are 0, and still every update is made.",
        Recipe(reward=lambda dice: dice.choice((0.0, 0.0, 0.0, 1.0)), lengths=(9,)),
    ),
    Scenario(
        "large-rewards",
        "Rewards in the thousands: nothing is clipped.",
        Recipe(reward=lambda dice: 1000.0 * _whole(dice)),
    ),
    Scenario(
        "integer-rewards",
        "The rewards are written as integers; the returns aren't whole.",
        Recipe(gamma=0.5, reward=_whole),
    ),
    Scenario(
        "integer-values",
        "The table is written as integers; the updates aren't whole.",
        Recipe(gamma=0.5, value=_whole),
    ),
    Scenario(
        "alpha-schedule",
        "Three episodes have their own α, one of them 0. The others use the case's.",
        Recipe(
            lengths=(4, 3, 3, 4, 3), schedule=({"alpha": 1.0}, {}, {"alpha": 0.0}, {"alpha": 0.25})
        ),
        tags=("schedule",),
        levels=("updates",),
    ),
)

POLICIES = (
    Scenario("on-policy", "b = π: every ρ is 1.", Recipe(behaviour=None), has_ratio),
    Scenario(
        "ratio-0",
        "π rules out some of the actions that were taken.",
        Recipe(zeros=True, lengths=(10, 8)),
        has_target,
    ),
    Scenario(
        "ratio-large",
        "b is as low as 0.01, and no ρ is clipped.",
        Recipe(n=2, alpha=0.01, behaviour=(0.01, 0.02, 0.5, 0.8)),
        has_ratio,
    ),
    Scenario(
        "ratio-small",
        "b is near 1, so products of ρ are small but not 0.",
        Recipe(n=5, actions=4, behaviour=(0.9, 1.0), lengths=(8,)),
        has_ratio,
    ),
    Scenario("ratio-huge", "One action had b = 0.00001: b has no floor.", _rare_action, has_ratio),
    Scenario("sigma-0", "σ = 0: tree backup.", Recipe(sigmas=(0.0,)), has_sigma),
    Scenario("sigma-1", "σ = 1: every step is sampled.", Recipe(sigmas=(1.0,)), has_sigma),
    Scenario(
        "sigma-constant",
        "σ = 0.3 throughout: steps are mixed, not whole returns.",
        Recipe(n=4, sigmas=(0.3,)),
        has_sigma,
    ),
    Scenario(
        "sigma-0-or-1",
        "Each step is either sampled or expected.",
        Recipe(sigmas=(0.0, 1.0), lengths=(9,)),
        has_sigma,
    ),
    Scenario(
        "epsilon-greedy",
        "The target is ε-greedy on the table.",
        _greedy(0.3, actions=3),
        has_greedy_target,
    ),
    Scenario(
        "epsilon-greedy-many-actions",
        "The target is ε-greedy over more actions than there are states.",
        _greedy(0.3, states=2, actions=6),
        has_greedy_target,
    ),
    Scenario("greedy", "The target is greedy: ε = 0.", _greedy(0.0), has_greedy_target),
    Scenario(
        "epsilon-1", "ε = 1: the target is uniform.", _greedy(1.0, actions=3), has_greedy_target
    ),
    Scenario(
        "greedy-of-negatives",
        "Every value is negative, so a search for the best can't start from 0.",
        _greedy(0.2, actions=3, value=lambda dice: -abs(dice.decimal()), reward=lambda dice: -1.0),
        has_greedy_target,
    ),
    Scenario(
        "greedy-of-large-negatives",
        "Every value is below minus a billion, so that search can't start from a constant.",
        _greedy(0.2, actions=3, value=_hugely_negative, reward=_hugely_negative),
        has_greedy_target,
    ),
    Scenario(
        "tiny-values",
        "Values near 10⁻¹² are not tied, however close: the best of them is greedy.",
        _greedy(0.2, "split", actions=3, value=lambda dice: dice.below(900) / 10**14),
        has_greedy_target,
        may_have=STORED,
    ),
    Scenario(
        "close-values",
        "Values a few thousandths apart are not tied.",
        _greedy(0.2, "split", actions=3, lengths=(5,), value=lambda dice: 1 + dice.below(8) / 512),
        has_greedy_target,
        may_have=STORED,
    ),
    Scenario(
        "ties-default",
        "With no rule given, ties go to the lowest action.",
        _greedy(0.2, actions=3, value=_often_equal),
        has_greedy_target,
        ("ties",),
        STORED,
    ),
    Scenario(
        "ties-first",
        "Ties go to the lowest action.",
        _greedy(0.0, "first", value=_often_equal, lengths=(8, 6)),
        has_greedy_target,
        ("ties",),
        STORED,
    ),
    Scenario(
        "ties-split",
        "Tied actions share the 1 − ε.",
        _greedy(0.2, "split", actions=4, value=_often_equal),
        has_greedy_target,
        ("ties",),
        STORED,
    ),
    Scenario(
        "epsilon-schedule",
        "Three episodes have their own ε, one of them 0. The others use the case's.",
        _greedy(
            0.2,
            lengths=(4, 3, 4, 4, 3),
            schedule=({"epsilon": 1.0}, {}, {"epsilon": 0.0}, {"epsilon": 0.5}),
        ),
        has_greedy_target,
        ("schedule",),
        STORED,
    ),
    Scenario(
        "epsilon-schedule-ties-split",
        "An episode's own ε leaves the rule for ties as it is.",
        _greedy(
            0.2, "split", actions=3, value=_often_equal, lengths=(8,), schedule=({"epsilon": 0.5},)
        ),
        has_greedy_target,
        ("ties", "schedule"),
        STORED,
    ),
    Scenario(
        "greedy-action-changes",
        "Updates change the greedy action of states that are still in the window.",
        _greedy(0.4, states=2, alpha=0.8, lengths=(12, 9), truncated=(1,), behaviour=(0.5, 0.8)),
        has_greedy_target,
        CUT,
        STORED,
        levels=("updates",),
    ),
    Scenario(
        "stored-ratio",
        "π changes between a choice and its update. Only q-sigma keeps the ρ of the choice.",
        _greedy(0.4, states=2, alpha=0.8, lengths=(10,), behaviour=(0.5, 0.8), sigmas=(0.5, 1.0)),
        has_greedy_ratio,
        STORED,
        levels=("updates",),
    ),
)

WITHOUT_STORED_RATIOS = (
    Scenario(
        "only-ties",
        "Tied actions share the 1 − ε, and π doesn't change inside a window.",
        _greedy(0.2, "split", actions=4, value=_often_equal, lengths=(5,)),
        has_greedy_ratio,
        ("ties",),
        levels=("updates",),
    ),
    Scenario(
        "only-schedule",
        "Two episodes have their own ε, one of them 0, and π doesn't change inside a window.",
        _greedy(0.2, lengths=(4, 4), schedule=({"epsilon": 1.0}, {"epsilon": 0.0})),
        has_greedy_ratio,
        ("schedule",),
        levels=("updates",),
    ),
)

SCENARIOS = (*WINDOWS, *ENDS, *NUMBERS, *POLICIES, *WITHOUT_STORED_RATIOS)
