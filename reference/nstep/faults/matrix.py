"""Which golden cases expose which faults. `nstep golden matrix FILE` computes it."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import combinations
from typing import Any

from nstep.cases.batch import CONVENTIONS
from nstep.cases.comparison import compare
from nstep.cases.format import Case
from nstep.cases.problem import algorithms_of, numbers_in
from nstep.cases.tabular import Output
from nstep.faults.catalogue import FAULTS
from nstep.faults.suspects import Suspect, of_fault

EXPOSED, HIDDEN, CRASHES = "x", ".", "!"


@cache
def stored_matrix() -> dict[str, Any]:
    """The matrix that ships with the package.

    `matrix["faults"][fault][algorithm]` has `marks`, one for each golden case of the algorithm in
    order (`x` exposes the fault, `.` doesn't, `!` makes it crash), and the id of the `smallest`
    case that exposes it. `matrix["twins"]` lists the pairs of faults that no case tells apart.
    """
    matrix: dict[str, Any] = json.loads(files("nstep.faults").joinpath("matrix.json").read_bytes())
    return matrix


def compute_matrix(cases: list[Case]) -> dict[str, Any]:
    """Run every fault on every case of every algorithm that can have it."""
    rows: dict[str, dict[str, Any]] = {fault: {} for fault in FAULTS}
    twins = []
    for algorithm in (*algorithms_of("updates"), *algorithms_of("batch")):
        own = [case for case in cases if case.algorithm == algorithm]
        outputs = {
            fault.id: list(faulty_outputs(of_fault(fault, algorithm), own))
            for fault in FAULTS.values()
            if algorithm in fault.algorithms
        }
        for fault, answers in outputs.items():
            marks = "".join(map(_mark, own, answers))
            exposing = [case for case, mark in zip(own, marks, strict=True) if mark == EXPOSED]
            smallest = min(exposing, key=size).id if exposing else None
            rows[fault][algorithm] = {"smallest": smallest, "marks": marks}
        twins += [
            [algorithm, first, second]
            for first, second in combinations(outputs, 2)
            if all(map(_alike, own, outputs[first], outputs[second]))
        ]
    return {"faults": rows, "twins": twins}


def faulty_outputs(suspect: Suspect, cases: Iterable[Case]) -> Iterator[Output | None]:
    """The answer to each case, or None where the fault crashes. No fault shows on a convention."""
    for case in cases:
        try:
            shows = suspect.shows_at(case.level) and CONVENTIONS.isdisjoint(case.tags)
            yield suspect.output(case.level, case.input) if shows else case.expected
        except ArithmeticError:
            yield None


def size(case: Case) -> tuple[bool, int]:
    """Orders cases by how easy they are to follow: those on paper, then by their numbers."""
    return case.exact is None, sum(1 for _ in numbers_in(case.input))


def _mark(case: Case, output: Output | None) -> str:
    if output is None:
        return CRASHES
    return HIDDEN if _alike(case, case.expected, output) else EXPOSED


def _alike(case: Case, first: Output | None, second: Output | None) -> bool:
    """Judged without `updates`, which an implementation need not give."""
    if first is None or second is None or first == second:
        return first == second
    return not compare(case.input, first, second | {"updates": None}).differences
