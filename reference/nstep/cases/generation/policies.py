"""Short made-up episodes, each on one edge of the policies, their ratios and σ."""

from dataclasses import replace
from typing import Any

from nstep.cases.generation.dice import Dice
from nstep.cases.generation.recipes import Recipe
from nstep.cases.generation.scenario import (
    CUT,
    STORED,
    Data,
    Scenario,
    has_greedy_ratio,
    has_greedy_target,
    has_ratio,
    has_sigma,
    has_target,
)
from nstep.spec import Algorithm


def _rare_action(algorithm: Algorithm, dice: Dice) -> Data:
    data = Recipe(n=2, alpha=0.0001, lengths=(4,), sigmas=(0.5, 1.0))(algorithm, dice)
    data["episodes"][0]["behaviour"][1] = 0.00001
    return data


def _hugely_negative(dice: Dice) -> float:
    return -1e8 * (30 + dice.below(400))


def _often_equal(dice: Dice) -> float:
    return dice.choice((-1.0, 2.0, 2.0))


def _greedy(epsilon: float, ties: str | None = None, **changes: Any) -> Recipe:
    target = {"epsilon": epsilon} | ({"ties": ties} if ties else {})
    return replace(Recipe(target=target, lengths=(6, 5), actions=2), **changes)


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

SCENARIOS = (*POLICIES, *WITHOUT_STORED_RATIOS)
