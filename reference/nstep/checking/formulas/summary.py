"""Where an implementation is right, in words: "right except at time limits"."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from nstep.cases.format import Case
from nstep.checking.coverage import FEATURES, listed
from nstep.checking.results import Result

LONG = 100
"""The steps of a long row or episode."""

_LONG = f"with {LONG} steps or more"
_SEVERAL = "where another episode follows"


def setting_of(tags: Sequence[str]) -> str:
    """The words for some tags, as in "with parallel environments". "" if there are none."""
    words = [FEATURES.get(tag, f"the tag {tag}") for tag in tags]
    return f"{'at' if tags[0] == 'truncation' else 'with'} {listed(words)}" if tags else ""


def summary(results: Sequence[Result], wrong_probes: Sequence[Case]) -> str:
    """The few traits that every wrong case has one of, or "" if the failures have no pattern."""
    right = [set(_traits(result.case)) for result in results if result.status == "passed"]
    wrong = [set(_traits(result.case)) for result in results if result.is_wrong]
    wrong += [set(_traits(case)) for case in wrong_probes]

    def count(cases: list[set[str]], traits: Sequence[str]) -> int:
        return sum(not case.isdisjoint(traits) for case in cases)

    telling = [t for t in sorted(set().union(*wrong)) if count(wrong, [t]) >= count(right, [t])]
    covers = [
        traits
        for size in (1, 2)
        for traits in combinations(telling, size)
        if count(wrong, traits) == len(wrong) and count(right, traits) < len(right)
    ]
    best = min(covers, key=lambda traits: (count(right, traits) + 1) * len(traits), default=None)
    return "right except " + " and ".join(best) if best else ""


def _traits(case: Case) -> Iterator[str]:
    yield from (setting_of([tag]) for tag in case.tags)
    for name, symbol in (("gamma", "γ"), ("lam", "λ"), ("n", "n")):
        if case.input.get(name) in (0, 1):
            yield f"when {symbol} = {case.input[name]:g}"
    traits = _batch_traits(case.input) if case.level == "batch" else _tabular_traits(case)
    yield from (words for words, holds in traits.items() if holds)


def _batch_traits(given: dict[str, Any]) -> dict[str, bool]:
    ends = np.logical_or(given["terminated"], given["truncated"])
    mask = np.array(given.get("mask", np.ones_like(ends)))
    return {
        _SEVERAL: any(row[kept][:-1].any() for row, kept in zip(ends, mask, strict=True)),
        _LONG: ends.shape[1] >= LONG,
        "with padding": not mask[:, -1].all(),
    }


def _tabular_traits(case: Case) -> dict[str, bool]:
    given = case.input
    states = [episode["states"] for episode in case.expected.get("episodes", given["episodes"])]
    policies = [given.get(role) or {} for role in ("target", "behaviour")]
    return {
        _SEVERAL: len(states) > 1,
        _LONG: max(map(len, states)) > LONG,
        "in an episode shorter than n": min(map(len, states)) <= given["n"],
        "when an episode visits a state twice": any(len(set(S)) < len(S) for S in states),
        "with an ε-greedy policy": any("epsilon" in policy for policy in policies),
    }
