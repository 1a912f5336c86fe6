"""Short made-up episodes, each on one edge of a window, an episode or the numbers."""

from nstep.cases.generation.dice import Dice
from nstep.cases.generation.recipes import Recipe
from nstep.cases.generation.scenario import (
    CUT,
    Data,
    Scenario,
    has_q,
)
from nstep.spec import Algorithm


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

SCENARIOS = (*WINDOWS, *ENDS, *NUMBERS)
