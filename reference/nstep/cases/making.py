"""From an input to a case: its exact answer, its tags, and proof that rounding can't change it."""

import warnings
from fractions import Fraction
from typing import Any

import numpy as np

from nstep.arithmetic import exact
from nstep.cases.comparison import FLOAT32_TOLERANCE, FLOAT64_TOLERANCE, compare
from nstep.cases.format import Case, Draft
from nstep.cases.problem import Problem
from nstep.cases.survey import survey
from nstep.cases.tabular import Output

MARGIN = 10
"""The reference's own rounding must stay this many times inside each tolerance."""


def make_case(draft: Draft) -> Case | None:
    """The case of a draft, or None if correct floating-point code might fail it."""
    problem = Problem.parse(draft.level, draft.algorithm, draft.input)
    found = survey(problem)
    if found.near_tie:
        return None
    answer = problem.solve(exact)
    _require_exact(answer)
    expected = as_json(answer)
    for number, tolerance in ((float, FLOAT64_TOLERANCE), (np.float32, FLOAT32_TOLERANCE)):
        if compare(
            draft.input, expected, _rounded(problem, number), tolerance / MARGIN
        ).differences:
            return None
    shown = [name for name in answer if draft.on_paper and name != "episodes"]
    return Case(
        id=draft.id,
        level=draft.level,
        algorithm=draft.algorithm,
        description=draft.description,
        tags=found.tags,
        seed=draft.seed,
        input=draft.input,
        expected=expected,
        exact={name: _as_text(answer[name]) for name in shown} or None,
    )


def as_json(output: Output) -> Output:
    """An output in plain Python: each computed number becomes the nearest double."""
    return {name: _as_doubles(data) for name, data in output.items()}


def _as_doubles(data: Any) -> Any:
    if isinstance(data, dict):
        return as_json(data)
    if isinstance(data, list):
        return [_as_doubles(item) for item in data]
    return data if isinstance(data, int | None) else float(data)


def _rounded(problem: Problem, number: type) -> Output:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return as_json(problem.solve(number))


def _require_exact(data: Any) -> None:
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            _require_exact(part)
    elif not isinstance(data, Fraction | int | None):
        raise TypeError(f"a {type(data).__name__} got into exact arithmetic")


def _as_text(data: Any) -> Any:
    return [_as_text(item) for item in data] if isinstance(data, list) else str(data)
