"""Fixed-seed experience in real worlds: as recorded episodes, and as draws for `agent`."""

from dataclasses import replace
from typing import Any

from nstep.cases.generation.plays import Play, cliff_setting, random_mdp_setting, walk_setting
from nstep.cases.generation.scenario import (
    CUT,
    STORED,
    Data,
    Scenario,
    has_greedy_ratio,
    has_greedy_target,
    has_q,
)


def _agent(name: str, description: str, play: Play, *more: Any) -> Scenario:
    return Scenario(name, description, play, *more, levels=("agent",))  # type: ignore[misc]


PLAIN: Data = {"gamma": 1.0, "zero_start": True, "sigmas": (0.5,)}
WALK = Play(walk_setting, n=4, alpha=0.1, episodes=3, step_cap=120, least_steps=100, **PLAIN)
CLIFF = Play(cliff_setting, n=4, alpha=0.5, episodes=3, step_cap=80, **PLAIN)
SMALL_MDP = Play(random_mdp_setting(4, 3), episodes=5, step_cap=20, least_steps=40)
ONE_OVER_EPISODE = ({"epsilon": 1.0}, {"epsilon": 0.5}, {"epsilon": 0.3333}, {"epsilon": 0.25})
LEARNING = Play(random_mdp_setting(2, 2), n=2, alpha=0.7, episodes=4, step_cap=20, least_steps=30)
"""Few entries and a large step, so that greedy actions keep changing."""
TIED = Play(random_mdp_setting(4, 3), zero_start=True, least_steps=14)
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
            cliff_setting,
            episodes=4,
            step_cap=25,
            target={"epsilon": 0.1},
            schedule=ONE_OVER_EPISODE,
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
        Play(random_mdp_setting(2, 3, zeros=True)),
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
            random_mdp_setting(3, 3),
            zero_start=True,
            behaviour={"epsilon": 0.3},
            target={"epsilon": 0.1},
        ),
        has_q,
        ("ties",),
        STORED,
    ),
    _agent(
        "ties-split",
        "From a zero start, tied actions share the 1 − ε.",
        Play(
            random_mdp_setting(3, 3),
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
