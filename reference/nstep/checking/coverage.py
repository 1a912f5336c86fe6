"""What a check has tested, and what it hasn't, in words."""

from collections.abc import Collection, Iterable

from nstep.cases.batch import CONVENTIONS
from nstep.cases.format import Case

FEATURES = {
    "truncation": "time limits",
    "both-flags": "terminal states on the time limit",
    "open-end": "unfinished episodes",
    "terminal-entry": "values stored for terminal states",
    "parallel": "parallel environments",
    "wrap-around": "a ring that wraps around",
    "short-stream": "rows shorter than n",
    "integer-rewards": "rewards of an integer type",
    "per-step-gamma": "a γ for each step",
    "per-step-lambda": "a λ for each step",
    "horizon": "a horizon n",
    "ties": "tied actions",
    "schedule": "an α or ε for each episode",
    "stored-ratio": "policies that change inside a window",
    "trace-threshold": "a c_max other than 1",
    "leak": "a leak",
    "left-padding": "padding on the left",
    "masked-gap": "masked steps inside an episode",
    "autoreset": "masked steps between episodes",
    "masked-reward": "rewards at masked steps",
}
"""The words for what the cases with each tag have."""

SETTINGS = frozenset({"per-step-gamma", "per-step-lambda", "horizon", "trace-threshold", "leak"})
"""The tags of further settings. A function with no argument for one has nothing left untested."""

MOST_NAMED = 4


def untested_tags(compared: Collection[Case], available: Iterable[Case]) -> list[str]:
    """The tags that some cases of a tested algorithm have, and none of its compared ones."""
    kinds = {(case.level, case.algorithm) for case in compared}
    tested = {(case.algorithm, tag) for case in compared for tag in case.tags}
    offered = {
        (c.algorithm, t) for c in available if (c.level, c.algorithm) in kinds for t in c.tags
    }
    missing = {tag for _, tag in offered - tested} - CONVENTIONS
    missing -= {"both-flags"} if "truncation" in missing else set()
    return [tag for tag in dict.fromkeys([*FEATURES, *sorted(missing)]) if tag in missing]


def tested_algorithms(compared: Collection[Case]) -> str:
    """The algorithms and levels of the cases, as in "td at the level updates"."""
    algorithms = list(dict.fromkeys(case.algorithm for case in compared))
    levels = list(dict.fromkeys(case.level for case in compared))
    names = listed(algorithms) if len(algorithms) <= MOST_NAMED else f"{len(algorithms)} algorithms"
    if levels == ["batch"]:
        return names
    return f"{names} at the level{'s' * (len(levels) > 1)} {listed(levels)}"


def listed(names: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last
