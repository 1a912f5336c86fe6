"""What a run leaves open, such as A_T or a tie for the greedy action, and the search over it."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

Option = TypeVar("Option")

TIE = 1e-9
"""Values this close, relatively, may count as tied."""


class TieRule(NamedTuple):
    """How ε-greedy policies treat ties: "first", "last", "split", or "drawn" in any way.

    π draws once for each state of an update, or if it is "redrawn" whenever it is read.
    """

    target: str
    behaviour: str


class Choices:
    """One way to make the open choices: by a script, and past its end by the first option."""

    def __init__(self, rule: TieRule, script: Sequence[int] = (), likely: Any = None) -> None:
        """`likely` has the stored choices that suited an earlier look. They come first."""
        self.rule, self._script, self._likely = rule, script, likely or {}
        self.made: list[tuple[int, int]] = []
        """Each choice, and how many options it had."""
        self.stored: dict[tuple[int, str], object] = {}

    def pick(self, options: Sequence[Option], stored_as: tuple[int, str] | None = None) -> Option:
        """The option that the script calls for. One that is stored counts for several updates."""
        if len(options) == 1:
            return options[0]
        if stored_as in self._likely:
            options = sorted(options, key=lambda option: option != self._likely[stored_as])
        place = len(self.made)
        choice = min(self._script[place], len(options) - 1) if place < len(self._script) else 0
        self.made.append((choice, len(options)))
        if stored_as:
            self.stored[stored_as] = options[choice]
        return options[choice]

    def commit(self, since: int) -> None:
        """The choices from this place on have given the right value, so need no others."""
        self.made[since:] = [(choice, choice + 1) for choice, _ in self.made[since:]]

    def again(self) -> "Choices":
        """The same way, to make once more."""
        return Choices(self.rule, self._script)

    def following(self) -> "Choices | None":
        """The next way to try, depth first."""
        for place in reversed(range(len(self.made))):
            if self.made[place][0] + 1 < self.made[place][1]:
                script = [choice for choice, _ in self.made[: place + 1]]
                return Choices(self.rule, [*script[:-1], script[-1] + 1], self._likely)
        return None


class _Row(dict[tuple[int, int], float]):
    """One state's values, as a table."""

    shape: tuple[int, int]


def greedy_candidates(values: dict[int, float], taken: Collection[int], rule: str) -> list[Any]:
    """The tied actions that the rule allows and that differ in effect. None stands for a split."""
    best = max(values, key=values.__getitem__)
    tied = [a for a, x in values.items() if values[best] - x <= TIE * abs(x)]
    if len(tied) < 2 or rule in ("first", "last", "split"):
        return [{"last": max([best, *tied]), "split": None}.get(rule, best)]
    others = [a for a in tied if a not in taken]
    return list(dict.fromkeys([best, *(a for a in tied if a in taken), *others[: best in taken]]))


@lru_cache(4096)
def epsilon_greedy(
    spec: ModuleType,
    items: tuple[tuple[int, float], ...],
    epsilon: float,
    greedy: int | None,
    width: int,
) -> list[Any]:
    """The specification's policy over some actions and values. With no `greedy`, ties are split."""
    values = dict(items)
    if math.isnan(sum(values.values())):
        return [math.nan] * width
    row = _Row({(0, place): value for place, value in enumerate(values.values())})
    row.shape = 1, len(values)
    if greedy is not None and greedy != max(values, key=values.__getitem__):
        row[0, list(values).index(greedy)] = math.nextafter(max(values.values()), math.inf)
    shares = spec.policies.EpsilonGreedy(row, epsilon, greedy is None)[0]
    if len(values) == width:
        return list(shares)
    by_action = dict(zip(values, shares, strict=True))
    return [by_action.get(action, 0.0) for action in range(width)]
