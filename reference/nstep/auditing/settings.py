"""The settings that a run is replayed with."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any, Self

import numpy as np

import nstep.spec
from nstep.faults.suspects import Suspect
from nstep.settings import Floats
from nstep.spec import ALGORITHMS, Algorithm
from nstep.worlds.episodes import Episodes

SCHEDULED = ("alpha", "epsilon", "behaviour_epsilon", "sigma")
SYMBOLS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "behaviour_epsilon": "b's ε", "sigma": "σ"}
ONE_OVER_N = {"alpha": 1.0, "decay": 1.0, "power": 1.0}
"""The N-th update of an entry has the step size α / (1 + decay (N − 1))^power."""


@dataclass(frozen=True)
class Settings:
    """All that decides a run's updates. What is None, or not among the `numbers`, is unknown."""

    id: str | None
    n: int | None
    numbers: Mapping[str, float | Floats]
    """Each is constant, or has one item an episode."""
    ties: str | None
    target: Any
    """The rows of a fixed π."""
    behaviour: Any
    episodes: Episodes = field(repr=False)
    """The steps, with b and σ where they are given one by one, and else NaN."""
    suspect: Suspect | None = None
    delay: int = 0
    """How many steps later than in the book's box each update is made."""
    counts_visits: bool = False
    """Whether N goes up when an entry is visited, and not when it is updated."""
    counts_idle: bool = False
    """Whether N goes up even in an episode that seems to be an evaluation."""

    @property
    def algorithm(self) -> Algorithm:
        """The algorithm, which must be known."""
        return ALGORITHMS[str(self.id)]

    @property
    def spec(self) -> ModuleType:
        """The specification, with the suspect's faults in it."""
        return self.suspect.spec if self.suspect else nstep.spec

    @property
    def has_target(self) -> bool:
        """Whether π is known."""
        return self.target is not None or "epsilon" in self.numbers

    @property
    def has_behaviour_policy(self) -> bool:
        """Whether b is known for every action."""
        return self.behaviour is not None or "behaviour_epsilon" in self.numbers

    @property
    def has_behaviour(self) -> bool:
        """Whether b is known for the actions that were taken."""
        return self.has_behaviour_policy or not np.isnan(self.episodes.behaviour[0])

    @property
    def has_sigma(self) -> bool:
        """Whether σ is known."""
        return "sigma" in self.numbers or not np.isnan(self.episodes.sigmas[0])

    def lacks(self) -> list[str]:
        """The arguments that the algorithm needs, and that are unknown."""
        known = {"`algorithm`": self.id, "`n`": self.n}
        known |= {f"`{name}`": name in self.numbers for name in ("alpha", "gamma")}
        if self.id:
            known["`target` or `epsilon`"] = self.has_target >= self.algorithm.needs_target
            known["`behaviour`"] = self.has_behaviour >= self.algorithm.needs_behaviour
            known["`sigma`"] = self.has_sigma >= self.algorithm.needs_sigma
        return [name for name, is_known in known.items() if not is_known]

    def in_episode(self, number: int) -> dict[str, float]:
        """The `numbers` of one episode."""
        return {k: x if isinstance(x, float) else float(x[number]) for k, x in self.numbers.items()}

    def with_numbers(self, numbers: Mapping[str, float | Floats]) -> Self:
        """The same with some numbers added or replaced."""
        return replace(self, numbers={**self.numbers, **numbers})

    def described(self, untold: Collection[str] = ()) -> str:
        """As in "n-step Sarsa, n = 4, α = 0.25, γ = 0.95"."""
        a = self.algorithm
        is_q_learning = a.id == "expected-sarsa" and not np.any(self.numbers.get("epsilon", 1))
        needs = {"behaviour_epsilon": a.needs_behaviour, "sigma": a.needs_sigma}
        needs["epsilon"] = a.needs_target and not is_q_learning
        names = [k for k in SYMBOLS if k in self.numbers and k not in untold and needs.get(k, True)]
        parts = ["n-step Q-learning" if is_q_learning else a.name]
        parts += [f"n = {self.n}"] * ("n" not in untold)
        return ", ".join([*parts, *(f"{SYMBOLS[name]} = {self.shown(name)}" for name in names)])

    def shown(self, name: str) -> str:
        """A number, the ends of a schedule, or a step size that falls with the visits N."""
        value: Any = self.numbers[name]
        if name == "alpha" and (decay := float(self.numbers.get("decay", 0))):
            power, offset = float(self.numbers["power"]), round(1 / decay - 1, 3)
            count = f"(N + {offset:g})" if offset else "N"
            return f"{value / abs(decay) ** power:.3g}/{count}" + f"^{power:.3g}" * (
                round(power, 3) != 1
            )
        return f"{value[0]:.4g} … {value[-1]:.4g}" if np.ndim(value) else f"{value:.4g}"

    def as_found(self, untold: Collection[str] = ()) -> dict[str, Any]:
        """The fields of an `Audit` that say what the code is."""
        varies = np.ndim(self.numbers["alpha"]) or "decay" in self.numbers
        found: dict[str, Any] = {"algorithm": self.id, "n": self.n}
        found |= {
            k: float(f"{self.numbers[k]:.6g}") for k in ("gamma", "alpha")[: 1 if varies else 2]
        }
        return {name: value for name, value in found.items() if name not in untold}
