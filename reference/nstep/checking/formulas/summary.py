"""Where an implementation is right, in words: "right except at a time limit"."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from nstep.cases.format import Case
from nstep.checking.results import Result

LONG = 100
"""The steps of a long row or episode."""

_PLACES = {
    "truncation": "at a time limit",
    "both-flags": "at a terminal state on the time limit",
    "terminal-entry": "with a value stored for a terminal state",
    "wrap-around": "in a ring that has wrapped around",
    "parallel": "with parallel environments",
    "open-end": "at the end of the data",
    "short-stream": "with fewer than n steps",
    "integer-rewards": "with whole numbers as rewards",
    "per-step-gamma": "with a γ for each step",
    "per-step-lambda": "with a λ for each step",
    "horizon": "with a horizon n",
    "ties": "with actions of equal value",
    "trace-threshold": "with a c_max other than 1",
    "leak": "with a leak",
    "left-padding": "with padding on the left",
    "masked-gap": "with masked steps inside an episode",
    "autoreset": "with a masked step between episodes",
    "masked-reward": "with a reward stored at a masked step",
    "schedule": "with an α or ε for each episode",
    "stored-ratio": "when the policy changes inside a window",
}


def setting_of(tags: Sequence[str]) -> str:
    """The words for the most telling of some tags, or "" if there is none."""
    return next((words for tag, words in _PLACES.items() if tag in tags), "")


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
    yield from (_PLACES.get(tag, f"in the cases tagged {tag}") for tag in case.tags)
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
