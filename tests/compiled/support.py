"""Golden cases and random episodes in the form that compiled code takes."""

import math
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest

from nstep import execution
from nstep.cases.golden import golden_cases
from nstep.settings import Greedy
from nstep.spec import ALGORITHMS
from nstep.worlds.episodes import Episodes

STATES, ACTIONS = 5, 3

all_cases = cache(golden_cases)

each_compiled_algorithm = pytest.mark.parametrize(
    "algorithm",
    [
        pytest.param(name, marks=() if name == "expected-sarsa" else pytest.mark.slow)
        for name in ALGORITHMS
    ],
)
"""Compiling takes seconds, so the default run has one algorithm."""


def cases_of(level, algorithm):
    cases = [case for case in all_cases() if (case.level, case.algorithm) == (level, algorithm)]
    assert cases
    return cases


def interpreted():
    """Run in Python every loop that might be compiled."""
    return patch.object(execution, "COMPILING_SECONDS", math.inf)


def compiled():
    """Compile every loop, however short."""
    return patch.object(execution, "COMPILING_SECONDS", -1)


def flatten(recorded):
    """The `episodes` of a case."""
    sizes = [len(episode["states"]) for episode in recorded]

    def column(name):
        lists = [episode.get(name) or [] for episode in recorded]
        return np.concatenate([x + [0] * (k - len(x)) for x, k in zip(lists, sizes, strict=True)])

    columns = map(column, ("states", "actions", "rewards", "behaviour", "sigmas"))
    return Episodes(np.cumsum([0, *sizes]), [e["terminated"] for e in recorded], *columns)


def policy_of(given):
    policy = given.get("target")
    if policy is None or "table" in policy:
        return policy and policy["table"]
    epsilons = [episode.get("epsilon", policy["epsilon"]) for episode in given["episodes"]]
    return Greedy(epsilons, policy.get("ties") == "split")


def alphas_of(given):
    return [episode.get("alpha", given.get("alpha")) for episode in given["episodes"]]


def random_episodes(seed=0, count=12):
    rng = np.random.default_rng(seed)
    starts = np.cumsum([0, *rng.integers(2, 15, count)])
    slots = starts[-1]
    return Episodes(
        starts,
        rng.random(count) < 0.5,
        rng.integers(STATES, size=slots),
        rng.integers(ACTIONS, size=slots),
        rng.normal(size=slots),
        rng.uniform(0.3, 0.9, slots),
        rng.random(slots),
    )


def random_table(algorithm):
    shape = (STATES,) if ALGORITHMS[algorithm].state_values else (STATES, ACTIONS)
    return np.random.default_rng(1).normal(size=shape)


def some_target(algorithm):
    if ALGORITHMS[algorithm].state_values:
        return np.random.default_rng(2).dirichlet([1] * ACTIONS, STATES)
    return Greedy(0.3)
