"""What wrong answers might be the right answers to: a known fault, another algorithm, another n."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import nstep.spec
from nstep.cases.making import as_json
from nstep.cases.problem import Problem, algorithms_of
from nstep.cases.tabular import Output, Run
from nstep.faults.catalogue import FAULTS
from nstep.faults.fault import Fault
from nstep.faults.patching import changed_lines
from nstep.spec import ALGORITHMS


@dataclass(frozen=True)
class Suspect:
    """One explanation of an implementation's answers for the algorithm that it `claims` to be."""

    id: str
    claims: str
    headline: str
    explanation: str
    fix: str
    algorithm: str
    """What to run to get those answers, from `spec`, with n + `n_offset` (and at least 1)."""
    n_offset: int = 0
    fault: Fault | None = None

    @property
    def spec(self) -> ModuleType:
        """The specification, with the fault in it if there is one."""
        return self.fault.spec if self.fault else nstep.spec

    def diff(self) -> list[str]:
        """The fault as a change to the code that the algorithm runs."""
        if not self.fault:
            return []
        if self.algorithm not in ALGORITHMS:
            return changed_lines(self.fault.edits)
        return changed_lines(self.fault.edits, ALGORITHMS[self.algorithm])

    def shows_at(self, level: str) -> bool:
        """Whether it can make a difference at a level."""
        return not (self.fault and self.fault.levels) or level in self.fault.levels

    def output(self, level: str, given: dict[str, Any], number: Any = float) -> Output:
        """What an implementation with this trouble answers.

        Raises:
            InputError: The input lacks something that the other algorithm needs.
            ArithmeticError: The fault divides by zero or overflows on this input.
        """
        fault, changed = self.fault, given
        if self.n_offset and given.get("n"):
            changed = given | {"n": max(1, given["n"] + self.n_offset)}
        if fault and fault.change_input:
            changed = fault.change_input(given)
        spec = nstep.spec if fault and fault.when and not fault.when(given) else self.spec
        problem = Problem.parse(level, self.algorithm, changed)
        if level == "batch":
            return as_json(problem.solve(number, spec))
        output = as_json(Run(level, self.algorithm, problem.given, number, spec).loop_output())
        if level == "returns" and ALGORITHMS[self.claims].weighted:
            output.setdefault("ratios", [[1] * len(episode) for episode in output["returns"]])
        elif level == "returns":
            output.pop("ratios", None)
        if len(changed["episodes"]) < len(given["episodes"]):
            _split_like(given, output)
        return output


def suspects(algorithm: str) -> list[Suspect]:
    """Every explanation to try for an algorithm: the simplest ones first, then its known faults."""
    others = [_other_algorithm(algorithm, other) for other in _lookalikes(algorithm)]
    offsets = [_other_n(algorithm, "plus", +1), _other_n(algorithm, "minus", -1)]
    faults = [
        of_fault(fault, algorithm) for fault in FAULTS.values() if algorithm in fault.algorithms
    ]
    return [*others, *offsets, *faults]


def of_fault(fault: Fault, algorithm: str) -> Suspect:
    """The suspicion that an algorithm has a known fault."""
    headline = f"Your {algorithm} {fault.summary}."
    explanation = fault.explanation + (f" It stood so in {fault.origin}." if fault.origin else "")
    return Suspect(fault.id, algorithm, headline, explanation, fault.fix, algorithm, fault=fault)


def _lookalikes(algorithm: str) -> list[str]:
    """The other algorithms with the same kind of table, or for `batch` all the others."""
    if algorithm not in ALGORITHMS:
        return [other for other in algorithms_of("batch") if other != algorithm]
    kind = ALGORITHMS[algorithm].state_values
    return [a.id for a in ALGORITHMS.values() if a.state_values == kind and a.id != algorithm]


def _other_algorithm(algorithm: str, other: str) -> Suspect:
    return Suspect(
        f"is-{other}",
        algorithm,
        f"Your {algorithm} is correct, but it is {other}.",
        f"Its answers are those of {other} on the same input.",
        f"Check it as {other}, or change its return to that of {algorithm}.",
        other,
    )


def _other_n(algorithm: str, word: str, offset: int) -> Suspect:
    n = "n+1" if offset > 0 else "n−1"
    return Suspect(
        f"n-{word}-one",
        algorithm,
        f"Your {algorithm} is correct for {n}.",
        f"Each of its returns holds {n} rewards, and bootstraps {n} steps ahead.",
        "Sum n rewards, R_{τ+1} … R_{τ+n}, and bootstrap from time τ+n.",
        algorithm,
        offset,
    )


def _split_like(given: dict[str, Any], output: Output) -> None:
    """Cut the lists of episodes that a fault has run together back into the given ones."""
    for field in output.keys() - {"values"}:
        numbers = (number for episode in output[field] for number in episode)
        output[field] = [[next(numbers) for _ in e["rewards"]] for e in given["episodes"]]
