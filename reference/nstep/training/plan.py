"""The settings of a run, checked and spelt out for each episode."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field

from nstep.cases.fields import parse, require_distribution
from nstep.compiled.episodes import Floats
from nstep.compiled.policies import Greedy
from nstep.errors import InputError
from nstep.faults.patching import Edit
from nstep.schedules import Schedule
from nstep.spec import ALGORITHMS, Algorithm
from nstep.training.schedules import unit_schedule

ON_POLICY = ("td", "sarsa", "expected-sarsa", "q-sigma-mixed")
DEFAULT_EPSILON = 0.1
DEFAULT_SIGMA = 0.5

EpisodeCount = Annotated[int, Field(ge=1, le=10**7)]
StepCap = Annotated[int, Field(ge=1, le=10**7)]
Steps = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0)]
Unit = Annotated[float, Field(ge=0, le=1)]

FixedPolicy: TypeAlias = str | ArrayLike
"""`"uniform"`, one row of probabilities for every state, or `[state][action]`."""


class _Numbers(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    n: Steps
    episodes: EpisodeCount
    gamma: Unit
    step_cap: StepCap
    seed: Seed
    ties: Literal["first", "split"] | None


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
    edits: tuple[Edit, ...] = ()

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
    if algorithm not in ALGORITHMS:
        raise InputError(f"algorithm: {algorithm!r:.40} is none of {', '.join(ALGORITHMS)}")
    chosen = ALGORITHMS[algorithm]
    given = {"n": n, "episodes": episodes, "gamma": gamma, "step_cap": step_cap, "seed": seed}
    numbers = parse(_Numbers, given | {"ties": ties})
    if sigma is not None and not chosen.needs_sigma:
        raise InputError(f"sigma: {algorithm} has no σ")
    policies = _Policies(chosen, shape, numbers.episodes, ties)
    b = policies.behaviour(epsilon, behaviour)
    return Plan(
        chosen,
        numbers.n,
        numbers.gamma,
        numbers.step_cap,
        numbers.seed,
        unit_schedule("alpha", alpha, numbers.episodes),
        unit_schedule("sigma", DEFAULT_SIGMA if sigma is None else sigma, numbers.episodes),
        b,
        policies.target(target_epsilon, target, b),
        _filled("initial", initial, shape[:1] if chosen.state_values else shape),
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
            return _fixed_policy(fixed_name, fixed, self.shape)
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


def _fixed_policy(name: str, policy: FixedPolicy, shape: tuple[int, int]) -> Floats:
    if isinstance(policy, str):
        policy = [1 / shape[1]] * shape[1] if policy == "uniform" else policy.split(",")
    rows = _filled(name, policy, shape)
    if rows.min() < 0:
        raise InputError(f"{name}: has a negative probability")
    worst = int(np.abs(rows.sum(axis=1) - 1).argmax())
    require_distribution(f"{name}[{worst}]", rows[worst].tolist())
    return rows


def _filled(name: str, given: ArrayLike, shape: tuple[int, ...]) -> Floats:
    try:
        array = np.array(np.broadcast_to(np.asarray(given, np.float64), shape), order="C")
    except (TypeError, ValueError):
        size = f"{shape[0]} states" + (f" of {shape[1]} actions" if len(shape) > 1 else "")
        raise InputError(f"{name}: needs numbers that fit {size}, got {given!r:.40}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name}: needs finite numbers")
    return array
