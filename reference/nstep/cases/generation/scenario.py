"""A kind of golden case, and the search for a seed that makes a sound one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias
from zlib import crc32

from nstep.cases.format import Case, Draft, Level
from nstep.cases.generation.dice import Dice
from nstep.cases.making import make_case
from nstep.spec import Algorithm

MOST_SEEDS = 1000

CUT = ("truncation",)
STORED = ("stored-ratio",)

Data: TypeAlias = dict[str, Any]
Condition: TypeAlias = Callable[[Algorithm], bool]


def always(algorithm: Algorithm) -> bool:
    """Every algorithm."""
    return True


def has_target(algorithm: Algorithm) -> bool:
    """Those with a target policy."""
    return algorithm.needs_target


def has_ratio(algorithm: Algorithm) -> bool:
    """Those that use ρ."""
    return algorithm.needs_behaviour


def has_sigma(algorithm: Algorithm) -> bool:
    """The two Q(σ)."""
    return algorithm.needs_sigma


def has_q(algorithm: Algorithm) -> bool:
    """Those that learn action values."""
    return not algorithm.state_values


def has_greedy_target(algorithm: Algorithm) -> bool:
    """Those whose target can be ε-greedy."""
    return has_q(algorithm) and has_target(algorithm)


def has_greedy_ratio(algorithm: Algorithm) -> bool:
    """Those whose ρ can change as they learn."""
    return has_greedy_target(algorithm) and has_ratio(algorithm)


@dataclass(frozen=True)
class Scenario:
    """What a case probes, for every algorithm that it applies to."""

    name: str
    description: str
    make_input: Callable[[Algorithm, Dice], Data | None]
    """Gives every field that any algorithm might need, or None to ask for another seed."""
    applies: Condition = always
    tags: tuple[str, ...] = ()
    """The tags that the case must have."""
    may_have: tuple[str, ...] = ()
    """The only others that it may have."""
    levels: tuple[Level, ...] = ("returns", "updates")
    on_paper: bool = False

    def case(self, level: Level, algorithm: Algorithm) -> Case:
        """The case of the first seed that has the right tags and no near-tie."""
        first_seed = crc32(self.name.encode()) % 1000 * 1000
        for seed in range(first_seed, first_seed + MOST_SEEDS):
            if (data := self.make_input(algorithm, Dice(seed))) is None:
                continue
            provenance = None if self.on_paper else seed
            given = needed_by(algorithm, data)
            case = make_case(
                Draft(
                    self.name,
                    level,
                    algorithm.id,
                    self.description,
                    given,
                    self.on_paper,
                    provenance,
                )
            )
            if case and set(self.tags) <= set(case.tags) <= {*self.tags, *self.may_have}:
                return case
        raise LookupError(f"no seed makes a sound case of {level}/{algorithm.id}/{self.name}")


def needed_by(algorithm: Algorithm, data: Data) -> Data:
    """The input without what the algorithm has no use for."""
    used = {
        "target": algorithm.needs_target,
        "epsilon": algorithm.needs_target,
        "behaviour": algorithm.needs_behaviour,
        "sigmas": algorithm.needs_sigma,
    }
    episodes = [{k: v for k, v in e.items() if used.get(k, True)} for e in data["episodes"]]
    return {k: v for k, v in data.items() if k != "target" or used[k]} | {"episodes": episodes}
