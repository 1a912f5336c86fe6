"""Finding the known bug, or pair of bugs, that gives exactly an implementation's answers."""

import textwrap
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nstep.cases.batch import CONVENTIONS
from nstep.cases.comparison import compare
from nstep.cases.format import Case
from nstep.cases.tabular import Output
from nstep.checking.coverage import listed
from nstep.checking.results import Result
from nstep.faults.catalogue import FAULTS
from nstep.faults.fault import Symptom
from nstep.faults.fitting import Trial, fitting
from nstep.faults.suspects import Suspect, suspects

WIDTH = 100


@dataclass(frozen=True)
class Diagnosis:
    """What explains the wrong answers of one algorithm."""

    algorithm: str
    explanations: list[Suspect]
    """Each of these, a bug or a pair, gives every answer at `levels`, right and wrong."""
    levels: list[str]
    """The levels with a wrong answer. One with none may well run other code."""
    answers: int
    """How many answers were given at those levels."""
    untagged_only: bool = False
    """Whether the explanations give only the answers to the cases that have no tag."""

    @property
    def fits(self) -> list[Suspect]:
        """Each bug of the explanations, once."""
        parts = [part for explanation in self.explanations for part in explanation.parts]
        return [next(p for p in parts if p.id == id) for id in dict.fromkeys(p.id for p in parts)]


def diagnose(results: list[Result]) -> list[Diagnosis]:
    """One diagnosis for each algorithm that has a failed case."""
    compared = [
        result
        for result in results
        if result.status in ("passed", "failed") and CONVENTIONS.isdisjoint(result.case.tags)
    ]
    failing = dict.fromkeys((r.case.algorithm, r.case.level) for r in compared if r.differences)
    diagnoses = []
    for algorithm in dict.fromkeys(algorithm for algorithm, _ in failing):
        levels: list[str] = [level for name, level in failing if name == algorithm]
        answers = [r for r in compared if r.case.algorithm == algorithm and r.case.level in levels]
        answers.sort(key=lambda result: len(str(result.case.input)))
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            diagnoses.append(_diagnosis(algorithm, levels, answers))
    return diagnoses


def _diagnosis(algorithm: str, levels: list[str], answers: list[Result]) -> Diagnosis:
    """A bug is named by its formula in the untagged cases, even if more is wrong in others."""
    known = in_both_styles(algorithm)
    if all({"truncation", "open-end"}.isdisjoint(result.case.tags) for result in answers):
        known = [s for s in known if not s.faults or s.faults[-1].symptom is not Symptom.TRUNCATION]
    explanations = fitting(known, answers, _trial)
    untagged = [result for result in answers if not result.case.tags]
    if explanations or not any(result.differences for result in untagged):
        return Diagnosis(algorithm, explanations, levels, len(answers))
    return Diagnosis(algorithm, fitting(known, untagged, _trial), levels, len(untagged), True)


def paragraphs(diagnoses: list[Diagnosis]) -> list[str]:
    """One paragraph for each bug that was recognised, however many algorithms have it."""
    found: dict[str, list[tuple[Suspect, Diagnosis]]] = {}
    for diagnosis in diagnoses:
        for fit in diagnosis.fits:
            found.setdefault(fit.id, []).append((fit, diagnosis))
    return [
        _paragraph(*first, [diagnosis.algorithm for _, diagnosis in others])
        for first, *others in found.values()
    ]


def in_both_styles(algorithm: str) -> list[Suspect]:
    """A bug at an episode's end gives other numbers in code that reads `values[t + 1]`."""
    known, style = suspects(algorithm), FAULTS["batch-bootstrap-after-reset"]
    return known + [
        replace(suspect, faults=(style, fault))  # The style would overwrite the fault's values.
        for suspect in known
        for fault in suspect.faults
        if algorithm in style.algorithms
        and fault is not style
        and fault.symptom in (Symptom.EPISODE_END, Symptom.TRUNCATION)
    ]


def _trial(suspect: Suspect, result: Result) -> Trial:
    case, failed = result.case, result.status == "failed"
    if not suspect.shows_at(case.level):
        return Trial(not failed, False)
    try:
        predicted = _predicted(suspect, case)
    except ArithmeticError:  # Where Python raises, other languages answer with infinity or NaN.
        return Trial(None if failed else False, True)
    except (ValueError, LookupError, NameError, TypeError):  # It can't run on this input.
        return Trial(False, True)
    if _agree(case, predicted, case.expected):
        if failed and predicted.get("episodes") != case.expected.get("episodes"):
            # Another action can leave the same table.
            return Trial(not compare(case.input, predicted, result.reply.content).differences, True)
        return Trial(not failed, False)
    if _agree(case, predicted, result.reply.content):
        return Trial(True if failed else None, True)
    return Trial(None if _is_fragile(suspect, case, predicted) else False, True)


def _predicted(suspect: Suspect, case: Case, number: Any = float) -> Output:
    output = suspect.output(case.level, case.input, number)
    return {name: output[name] for name in case.expected}


def _agree(case: Case, predicted: Output, actual: Any) -> bool:
    """Whether the numbers that were learnt or computed are the same.

    The episodes are left out: the table vouches for them, and a fault may log them its way. So are
    GAE's `returns`, which code with wrong advantages may well have right.
    """
    learnt = {name: data for name, data in predicted.items() if name != "episodes"}
    if isinstance(actual, dict):
        actual = {name: actual.get(name) for name in learnt}
    return not compare(case.input, learnt, actual).differences


def _is_fragile(suspect: Suspect, case: Case, predicted: Output) -> bool:
    """Whether rounding decides the faulty answer. Cases are free of that only for right code."""
    try:
        return not _agree(case, predicted, _predicted(suspect, case, np.float32))
    except (ArithmeticError, ValueError):
        return True


def _paragraph(fit: Suspect, diagnosis: Diagnosis, other_algorithms: list[str]) -> str:
    sentences = [fit.explanation, f"Fix: {fit.fix}", _evidence(fit, diagnosis)]
    if other_algorithms:
        sentences.append(f"The same goes for your {listed(other_algorithms)}.")
    lines = [f"{fit.headline} [{fit.id}]"]
    for sentence in sentences:
        lines += [
            f"  {line}" for line in textwrap.wrap(sentence, WIDTH - 2, break_on_hyphens=False)
        ]
    diff = fit.diff()
    # A batch fault that changes several functions changes those of other algorithms too.
    if diff and (diagnosis.levels != ["batch"] or sum(line[:2] == "@@" for line in diff) == 1):
        lines += ["  The bug, as a change to the reference:", *(f"    {line}" for line in diff)]
    return "\n".join(lines)


def _evidence(fit: Suspect, diagnosis: Diagnosis) -> str:
    named = list(dict.fromkeys(tuple(p.id for p in e.parts) for e in diagnosis.explanations))
    own = next(ids for ids in named if fit.id in ids)
    bugs = listed(["this bug", *(id for id in own if id != fit.id)])
    kind = "basic case" if diagnosis.untagged_only else "case"
    cases = f"the one {kind}" if diagnosis.answers == 1 else f"all {diagnosis.answers} {kind}s"
    text = f"With {bugs} put in, the reference gives the same answers as your code on {cases}."
    if diagnosis.untagged_only:
        text += " Some other cases still differ, so check again after the fix."
    rivals = [" with ".join(ids) for ids in named if ids != own]
    return text + (f" These cases can't tell it from {listed(rivals)}." if rivals else "")
