"""The settings of a run, checked and spelt out for each episode."""

from dataclasses import dataclass
from types import ModuleType
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

import nstep.spec
from nstep.errors import InputError
from nstep.settings import (
    FixedPolicy,
    Floats,
    Greedy,
    Schedule,
    algorithm_called,
    filled,
    fixed_policy,
    unit_schedule,
)
from nstep.spec import Algorithm
from nstep.validation import Count, Index, Ties, Unit, checked

ON_POLICY = ("td", "sarsa", "expected-sarsa", "q-sigma-mixed")
DEFAULT_EPSILON = 0.1
DEFAULT_SIGMA = 0.5

RunLength = Annotated[int, Field(ge=1, le=10**7)]
"""The episodes of a run, or the steps of an episode."""


@dataclass(frozen=True)
class Plan:
    """Everything about a run but its world."""

    algorithm: Algorithm
    n: int
    gamma: float
    step_cap: int
    seed: int
    alphas: Floats
    sigmas: Floats
    behaviour: Greedy | Floats
    target: Greedy | Floats | None
    initial: Floats
    spec: ModuleType = nstep.spec
    """Experiments put a patched copy here. Its indices aren't checked."""

    @property
    def episodes(self) -> int:
        """How many episodes the run has."""
        return len(self.alphas)


def make_plan(
    shape: tuple[int, int],
    algorithm: str,
    *,
    n: int,
    episodes: int,
    alpha: Schedule,
    gamma: float = 1,
    epsilon: Schedule | None = None,
    behaviour: FixedPolicy | None = None,
    target_epsilon: Schedule | None = None,
    target: FixedPolicy | None = None,
    sigma: Schedule | None = None,
    ties: str | None = None,
    initial: ArrayLike = 0,
    step_cap: int = 10**6,
    seed: int = 0,
) -> Plan:
    """Check the settings, which `train` describes, for a world of (states, actions)."""
    chosen, episodes = algorithm_called(algorithm), checked("episodes", RunLength, episodes)
    if sigma is not None and not chosen.needs_sigma:
        raise InputError(f"sigma: {algorithm} has no σ")
    policies = _Policies(chosen, shape, episodes, checked("ties", Ties | None, ties))
    b = policies.behaviour(epsilon, behaviour)
    return Plan(
        chosen,
        checked("n", Count, n),
        float(checked("gamma", Unit, gamma)),
        checked("step_cap", RunLength, step_cap),
        checked("seed", Index, seed),
        unit_schedule("alpha", alpha, episodes),
        unit_schedule("sigma", DEFAULT_SIGMA if sigma is None else sigma, episodes),
        b,
        policies.target(target_epsilon, target, b),
        filled("initial", initial, shape[:1] if chosen.state_values else shape),
    )


@dataclass
class _Policies:
    algorithm: Algorithm
    shape: tuple[int, int]
    episodes: int
    ties: str | None

    def behaviour(self, epsilon: Schedule | None, fixed: FixedPolicy | None) -> Greedy | Floats:
        if epsilon is None and fixed is None:
            if self.algorithm.state_values:
                fixed = "uniform"
            else:
                epsilon = DEFAULT_EPSILON
        # On a table of zeros, an agent that gave ties to the first action would hardly move.
        return self._either("epsilon", epsilon, "behaviour", fixed, split=self.ties != "first")

    def target(
        self, epsilon: Schedule | None, fixed: FixedPolicy | None, b: Greedy | Floats
    ) -> Greedy | Floats | None:
        split, unset = self.ties == "split", epsilon is None and fixed is None
        if not self.algorithm.needs_target:
            if not unset:
                raise InputError(f"target: {self.algorithm.id} learns about its own behaviour")
            return None
        if unset and (self.algorithm.id in ON_POLICY or self.algorithm.state_values):
            return b._replace(split_ties=split) if isinstance(b, Greedy) else b
        pi = self._either("target_epsilon", 0 if unset else epsilon, "target", fixed, split)
        if self.algorithm.needs_behaviour and not _covers(b, pi):
            raise InputError(
                f"behaviour: never takes some action that the target may, so the ratios of "
                f"{self.algorithm.id} would be biased. Let it explore, or use tree-backup"
            )
        return pi

    def _either(
        self, name: str, epsilon: Any, fixed_name: str, fixed: FixedPolicy | None, split: bool
    ) -> Greedy | Floats:
        if fixed is not None and epsilon is not None:
            raise InputError(f"{name}: give either this or {fixed_name}, not both")
        if fixed is not None:
            return fixed_policy(fixed_name, fixed, self.shape)
        if self.algorithm.state_values:
            raise InputError(
                f"{name}: {self.algorithm.id} learns state values, which have no ε-greedy policy"
            )
        return Greedy(unit_schedule(name, epsilon, self.episodes), split)


def _covers(b: Greedy | Floats, pi: Greedy | Floats) -> bool:
    """Whether b gives a chance to every action that π may take."""
    if not isinstance(b, Greedy):
        return bool(np.all(b > 0) if isinstance(pi, Greedy) else np.all((b > 0) | (pi == 0)))
    exploring = np.greater(b.epsilon, 0)
    return bool(exploring.any() or (isinstance(pi, Greedy) and not np.any(pi.epsilon)))
