"""Reading the formulas of an implementation that has failed."""

import math
import textwrap
import time
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from nstep.cases.batch import CONVENTIONS
from nstep.cases.format import Case
from nstep.cases.problem import numbers_in
from nstep.checking.formulas.choosing import Findings
from nstep.checking.formulas.formula import WIDTH, Formula
from nstep.checking.formulas.measuring import Ask, Experiment, Unsupported
from nstep.checking.formulas.models import probes
from nstep.checking.formulas.probe import Unreadable
from nstep.checking.formulas.summary import summary
from nstep.checking.replies import Reply
from nstep.checking.results import Result
from nstep.errors import InputError

MOST_CASES = 3
"""The most failed cases whose settings are probed, for one algorithm."""
PATIENCE = 3
"""Once it has waited this many seconds for answers, and has a formula, the search stops.

A `jax.lax.scan` outside `jit` is compiled anew for each request.
"""


@dataclass
class Reading:
    """What one algorithm of an implementation computes where it is wrong."""

    algorithm: str
    summary: str
    """Where it is right, as in "right except at time limits". It may be empty."""
    formulas: list[Formula]
    obstacle: str
    """If there is no formula: why. It completes "Your code …"."""

    def lines(self) -> list[str]:
        """The reading as text."""
        heading = f"Your {self.algorithm} is {self.summary or 'wrong'}."
        if not self.formulas:
            heading += f" There is no formula to show, as your code {self.obstacle}."
        lines = textwrap.wrap(heading, WIDTH, break_on_hyphens=False)
        return lines + [line for formula in self.formulas for line in ("", *formula.lines())]


def read_formulas(ask: Ask, results: list[Result]) -> list[Reading]:
    """One reading for each algorithm that has a failed case."""
    results = [result for result in results if CONVENTIONS.isdisjoint(result.case.tags)]
    readings = []
    for algorithm in dict.fromkeys(r.case.algorithm for r in results if r.status == "failed"):
        own = [result for result in results if result.case.algorithm == algorithm]
        failed = sorted((r for r in own if r.status == "failed"), key=lambda r: _rank(r.case))
        found = Findings()
        try:
            _probe(ask, [result.case for result in failed], found)
        except Unreadable as obstacle:
            found.obstacle = str(obstacle)
        reason = found.obstacle or _unseen(failed[0], found.answered)
        readings.append(Reading(algorithm, summary(own, found.wrong), found.formulas, reason))
    return readings


def _probe(ask: Ask, failed: list[Case], found: Findings) -> None:
    """Probe around the first failed case, and then around those that no formula speaks of."""
    random = Random(0)
    tried: list[list[str]] = []
    waits = []

    def timed(requests: list[dict[str, Any]]) -> list[Reply]:
        start = time.perf_counter()
        replies = ask(requests)
        waits.append(time.perf_counter() - start)
        return replies

    for case in failed:
        if len(tried) == MOST_CASES or (found.obstacle and not found.formulas):
            return
        if case.tags in tried or found.explain(case.tags):
            continue
        tried.append(case.tags)
        for probe in probes(timed, case):
            if found.formulas and sum(waits) > PATIENCE:
                return
            if not (probe.situation.last_resort and found.explain(case.tags)):
                with suppress(Unsupported, InputError):
                    found.add(Experiment(probe, timed, random))


def _rank(case: Case) -> tuple[int, int, int]:
    """The level `updates` shows the most, and `agent` adds choices that can hide a formula."""
    return (case.level == "agent") - (case.level == "updates"), len(case.tags), len(str(case.input))


def _unseen(result: Result, answered: bool) -> str:
    """Why no probe showed a difference."""
    if not answered:
        return "answers none of the small inputs from which a formula is read"
    text = (
        f"is right on the small inputs from which a formula is read. It fails in {result.case.id}"
    )
    numbers = numbers_in(result.reply.content)
    if any(isinstance(x, float) and not math.isfinite(x) for x in numbers):
        return (
            f"{text}, with NaN or infinity. Look for a division by zero, or by a power of γ or λ"
            " that underflows to zero in a long row"
        )
    return text
