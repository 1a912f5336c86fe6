"""A probe: requests of one shape, filled with random numbers that have names."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from nstep.cases.format import Case
from nstep.cases.tabular import Output
from nstep.checking.formulas.situations import Situation

FREE = 0.6180339887
"""A setting that has this value in a probe's model may take any value."""
RATIOS = ((1.2, 1.6), (0.4, 0.6), (2.2, 3.0), (0.7, 0.9))
"""Each ratio takes these ranges in turn, so that it falls on both sides of a clip."""
ACTIONS = 3


class Unreadable(Exception):
    """Why an implementation's answers give no formula. The text completes "Your code …"."""


class Place(NamedTuple):
    """One number of an output."""

    name: str
    first: str = ""
    """The reward of its own step, which a formula has first."""
    own: str = ""
    """The estimate for the same state, which a formula has last."""


@dataclass(eq=False)
class Constants:
    """One setting of all that the weights are made of. Each is drawn when it is first needed."""

    random: Random
    turn: int | None = None
    """Without it, each ratio's range is drawn on its own."""
    values: dict[str, float] = field(default_factory=dict)
    fixed: dict[str, float] = field(default_factory=dict)
    """Those that are the same in every setting."""
    _policies: dict[str, tuple[float, float]] = field(default_factory=dict)

    def setting(self, symbol: str, model: float = FREE) -> float:
        """A number such as λ, which keeps the model's value unless that is `FREE`."""
        if symbol not in self.values:
            value = round(self.random.uniform(0.55, 0.95), 3)
            if model != FREE:
                value = self.fixed[symbol] = model
            self.values |= {symbol: value, f"(1 − {symbol})": 1 - value}
        return self.values[symbol]

    def policies(
        self, time: str, t: int, pi: float | None = None, b: float | None = None
    ) -> tuple[float, float]:
        """π and b of the action at a time. One that is given is the same at every time."""
        if time not in self._policies:
            pi_time, b_time = (time if given is None else "" for given in (pi, b))
            b = self.random.uniform(0.2, 0.3) if b is None else b
            if pi is None:
                turn = self.random.randrange(len(RATIOS)) if self.turn is None else self.turn + t
                pi = min(0.95, b * self.random.uniform(*RATIOS[turn % len(RATIOS)]))
            self._policies[time], rho = (pi, b), f"ρ{pi_time or b_time}"
            self.values |= {f"π(A{pi_time}|S{pi_time})": pi, f"b(A{b_time}|S{b_time})": b}
            self.values |= {rho: pi / b, f"min(1, {rho})": min(1, pi / b)}
        return self._policies[time]


@dataclass
class Quantities:
    """The rewards and values of one request, by name. Each is drawn when it is first needed."""

    random: Random
    size: float = 2
    values: dict[str, float] = field(default_factory=dict)
    _rows: dict[str, list[float]] = field(default_factory=dict)

    def __call__(self, name: str) -> float:
        return self.values.setdefault(name, self.random.uniform(-self.size, self.size))

    def row(self, time: str, taken: int, greedy: bool) -> list[float]:
        """Q(S, ·) at a time. The action taken is the best one if `greedy`, and else it is not."""
        if time not in self._rows:
            row = [self.random.uniform(-self.size, self.size) for _ in range(ACTIONS)]
            while (row[taken] == max(row)) != greedy:
                self.random.shuffle(row)
            self._rows[time] = row
            self.values[f"Q(S{time}, A{time})"] = row[taken]
        return self._rows[time]

    def summarise(self, time: str, policies: Mapping[str, Sequence[float]]) -> None:
        """Name the row's mean under each policy, its maximum and its plain mean."""
        row = self._rows[time]
        for name, policy in policies.items():
            self.values[name] = sum(p * value for p, value in zip(policy, row, strict=True))
        self.values[f"max_a Q(S{time}, a)"] = max(row)
        self.values[f"mean_a Q(S{time}, a)"] = sum(row) / len(row)


@dataclass(frozen=True)
class Probe(ABC):
    """A situation, with the settings of a failed case that has been made as plain as it can be."""

    model: Case
    situation: Situation

    @property
    def depends_on_greedy(self) -> bool:
        """Whether the weights may depend on which action is the greedy one."""
        policies = [self.model.input.get(role) for role in ("target", "behaviour")]
        has_epsilon = any(isinstance(p, dict) and p.get("epsilon") is not None for p in policies)
        return has_epsilon or "next_actions" in self.model.input

    @abstractmethod
    def input(self, constants: Constants, quantities: Quantities) -> dict[str, Any]:
        """The input of one request."""

    @abstractmethod
    def numbers(self, given: dict[str, Any], output: Output) -> dict[Place, float]:
        """The numbers of an output, with NaN for one that is absent."""


def number_at(data: Any, *path: str | int) -> float:
    """A number inside what an implementation answered, or NaN."""
    try:
        for part in path:
            data = data[part]
        return float(data)
    except (LookupError, TypeError, ValueError, OverflowError):
        return math.nan
