"""What wrong answers might be the right answers to: a known fault, another algorithm, another n."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from nstep.cases.making import as_json
from nstep.cases.problem import Problem, algorithms_of
from nstep.cases.tabular import Output, Run
from nstep.faults.catalogue import FAULTS
from nstep.faults.diffs import changed_lines
from nstep.faults.edits import Edit, EditError, edited_definitions, edits_for
from nstep.faults.fault import Fault
from nstep.faults.patching import patched_spec
from nstep.faults.places import LOOPS, after
from nstep.spec import ALGORITHMS

_BACKSTOP = after("tau = $time", "if t > T + n:\n    break", LOOPS)
"""Two faults that each change when a loop stops may together never stop it."""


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
    faults: tuple[Fault, ...] = ()
    pair: tuple["Suspect", ...] = ()
    """The two suspects that this one is made of, if it is."""

    @property
    def parts(self) -> tuple["Suspect", ...]:
        """The two of a pair, or else this one alone."""
        return self.pair or (self,)

    @property
    def fault(self) -> Fault | None:
        """The first of its faults."""
        return self.faults[0] if self.faults else None

    @property
    def spec(self) -> ModuleType:
        """The specification, with the faults in it."""
        return patched_spec(_edits(self.faults, self.algorithm))

    def diff(self) -> list[str]:
        """The faults as a change to the code that the algorithm runs."""
        return changed_lines(_edits(self.faults, self.algorithm), ALGORITHMS.get(self.algorithm))

    def shows_at(self, level: str) -> bool:
        """Whether it can make a difference at a level."""
        return bool(self._faults_at(level)) or not all(part.faults for part in self.parts)

    def _faults_at(self, level: str) -> list[Fault]:
        return [fault for fault in self.faults if not fault.levels or level in fault.levels]

    def output(self, level: str, given: dict[str, Any], number: Any = float) -> Output:
        """What an implementation with this trouble answers.

        Raises:
            InputError: The input lacks something that the other algorithm needs.
            ArithmeticError: The fault divides by zero or overflows on this input.
        """
        faults, changed = self._faults_at(level), given
        if self.n_offset and given.get("n"):
            changed = given | {"n": max(1, given["n"] + self.n_offset)}
        for fault in faults:
            changed = fault.change_input(changed) if fault.change_input else changed
        spec = patched_spec(
            _edits([f for f in faults if not f.when or f.when(given)], self.algorithm)
        )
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
    return Suspect(fault.id, algorithm, headline, explanation, fault.fix, algorithm, 0, (fault,))


def both(first: Suspect, second: Suspect) -> Suspect | None:
    """The suspicion of two troubles at once, or None if one leaves no room for the other."""
    others = {first.algorithm, second.algorithm} - {first.claims}
    if len(others) > 1 or (first.n_offset and second.n_offset):
        return None
    algorithm = others.pop() if others else first.claims
    for faults in (first.faults + second.faults, second.faults + first.faults):
        with suppress(EditError):
            edited_definitions(_edits(faults, algorithm))
            return Suspect(
                f"{first.id}+{second.id}",
                first.claims,
                f"{first.headline} {second.headline}",
                f"{first.explanation} {second.explanation}",
                f"{first.fix} {second.fix}",
                algorithm,
                first.n_offset + second.n_offset,
                faults,
                (first, second),
            )
    return None


def _edits(faults: Sequence[Fault], algorithm: str) -> tuple[Edit, ...]:
    edits = tuple(edit for fault in faults for edit in fault.edits)
    needs_backstop = len(faults) > 1 and algorithm in ALGORITHMS
    return edits_for((*edits, _BACKSTOP) if needs_backstop else edits, algorithm)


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
        f"Your {algorithm} computes {other}.",
        "That is another algorithm, with another return.",
        f"Check it as {other}, or change its return to that of {algorithm}.",
        other,
    )


def _other_n(algorithm: str, word: str, offset: int) -> Suspect:
    n = "n+1" if offset > 0 else "n−1"
    return Suspect(
        f"n-{word}-one",
        algorithm,
        f"Your {algorithm} looks {n} steps ahead, not n.",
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
