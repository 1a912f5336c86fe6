"""Finding the known trouble that gives exactly an implementation's answers."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nstep.cases.comparison import compare
from nstep.cases.format import Case
from nstep.cases.tabular import Output
from nstep.checking.results import Result
from nstep.errors import InputError
from nstep.faults.suspects import Suspect, suspects


@dataclass(frozen=True)
class Diagnosis:
    """What explains the wrong answers of one algorithm."""

    algorithm: str
    fits: list[Suspect]
    """Each of these reproduces every answer, right and wrong, at `levels`."""
    levels: list[str]
    """The levels with a wrong answer. One with none may well run other code."""
    answers: int
    """How many answers were given at those levels."""
    fits_untagged: list[Suspect] = field(default_factory=list)
    """If nothing fits: what would, on the cases that need nothing beyond the book."""


def diagnose(results: list[Result]) -> list[Diagnosis]:
    """One diagnosis for each algorithm that has a failed case."""
    diagnoses = []
    for algorithm in dict.fromkeys(r.case.algorithm for r in results if r.status == "failed"):
        own = [r for r in results if r.case.algorithm == algorithm and r.reply.kind == "output"]
        answers = _at_failing_levels(own)
        fits = _fitting(algorithm, answers)
        untagged = [] if fits else _at_failing_levels([r for r in own if not r.case.tags])
        levels = list(dict.fromkeys(r.case.level for r in answers))
        diagnoses.append(
            Diagnosis(algorithm, fits, [*levels], len(answers), _fitting(algorithm, untagged))
        )
    return diagnoses


def _at_failing_levels(results: list[Result]) -> list[Result]:
    failing = {r.case.level for r in results if r.status == "failed"}
    return [r for r in results if r.case.level in failing]


def _fitting(algorithm: str, answers: list[Result]) -> list[Suspect]:
    if not answers:
        return []
    failed_first = sorted(answers, key=lambda r: r.status != "failed")
    return [suspect for suspect in suspects(algorithm) if _fits(suspect, failed_first)]


def _fits(suspect: Suspect, answers: list[Result]) -> bool:
    explains_a_failure = False
    for result in answers:
        case = result.case
        if not suspect.shows_at(case.level):
            return False
        try:
            predicted = suspect.output(case.level, case.input)
        except InputError:
            return False
        except ArithmeticError:
            if result.status == "passed":
                return False
            continue  # Where Python raises, other languages answer with infinity or NaN.
        if _agree(case, predicted, result.reply.content):
            if result.status == "failed" and _agree(case, predicted, case.expected):
                return False  # It is wrong in a way that the suspect isn't.
            explains_a_failure |= result.status == "failed"
        elif not _is_fragile(suspect, case, predicted):
            return False
    return explains_a_failure


def _agree(case: Case, predicted: Output, actual: Any) -> bool:
    """The episodes are left out: the table vouches for them, and a fault may log them its way."""
    learnt = {name: data for name, data in predicted.items() if name != "episodes"}
    return not compare(case.input, learnt, actual).differences


def _is_fragile(suspect: Suspect, case: Case, predicted: Output) -> bool:
    """Whether rounding decides the faulty answer. Cases are free of that only for right code."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        try:
            return not _agree(case, predicted, suspect.output(case.level, case.input, np.float32))
        except (ArithmeticError, ValueError):
            return True
