"""Where an implementation is right, in words: "right except at time limits"."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from nstep.cases.format import Case
from nstep.checking.coverage import FEATURES, listed
from nstep.checking.results import Result

LONG = 100
"""The steps of a long row or episode."""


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
    given = case.input
    yield from (setting_of([tag]) for tag in case.tags)
    for name, symbol in (("gamma", "γ"), ("lam", "λ"), ("n", "n")):
        if given.get(name) in (0, 1):
            yield f"when {symbol} = {given[name]:g}"
    if case.level == "batch":
        rows = zip(given["terminated"], given["truncated"], strict=True)
        lengths = [len(given["rewards"][0])]
        several = any(any(terminated[:-1] + truncated[:-1]) for terminated, truncated in rows)
    else:
        episodes = case.expected.get("episodes", given["episodes"])
        lengths, several = [len(episode["rewards"]) for episode in episodes], len(episodes) > 1
        if any(len(set(episode["states"])) < len(episode["states"]) for episode in episodes):
            yield "when an episode visits a state twice"
        if min(lengths) < given["n"]:
            yield "in an episode shorter than n"
        if any("epsilon" in (given.get(role) or {}) for role in ("target", "behaviour")):
            yield "with an ε-greedy policy"
    if several:
        yield "where more steps follow the end of an episode"
    if max(lengths) >= LONG:
        yield f"with {LONG} steps or more"
