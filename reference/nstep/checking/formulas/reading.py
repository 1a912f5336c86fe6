"""Reading the formulas of an implementation that has failed."""

import math
import textwrap
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress
from random import Random

import numpy as np

from nstep.cases.batch import CONVENTIONS
from nstep.cases.format import Case
from nstep.cases.problem import numbers_in
from nstep.checking.formulas.confirming import confirmed_formula
from nstep.checking.formulas.formula import WIDTH, Formula
from nstep.checking.formulas.measuring import FINEST, Ask, Experiment, Unsupported, Weights
from nstep.checking.formulas.models import probes
from nstep.checking.formulas.naming import Array
from nstep.checking.formulas.probe import RATIOS, Constants, Place, Unreadable
from nstep.checking.formulas.summary import summary
from nstep.checking.results import Result
from nstep.errors import InputError

MOST_FORMULAS = 3
MOST_CASES = 3
"""The most failed cases whose settings are probed, for one algorithm."""


@dataclass
class Reading:
    """What one algorithm of an implementation computes where it is wrong."""

    algorithm: str
    summary: str
    """Where it is right, as in "right except at a time limit". It may be empty."""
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
        reader = _Reader(ask)
        reader.read([result.case for result in failed])
        obstacle = reader.obstacle or _unseen(failed[0], reader.answered)
        readings.append(Reading(algorithm, summary(own, reader.wrong), reader.formulas, obstacle))
    return readings


@dataclass
class _Reader:
    """Collects formulas, each of which shows something that no plainer one has."""

    ask: Ask
    random: Random = field(default_factory=lambda: Random(0))
    formulas: list[Formula] = field(default_factory=list)
    shown: list[tuple[set[str], set[str]]] = field(default_factory=list)
    """For each formula: the tags of its situation, and the ways in which it is wrong."""
    wrong: list[Case] = field(default_factory=list)
    """An example of each probe that had a wrong answer."""
    obstacle: str = ""
    answered: bool = False

    def read(self, failed: list[Case]) -> None:
        """Probe around the first failed case, and then around those that no formula speaks of."""
        tried: list[list[str]] = []
        for case in failed:
            if len(tried) == MOST_CASES or (self.obstacle and not self.formulas):
                return
            if case.tags not in tried and not self._ways(case.tags):
                tried.append(case.tags)
                try:
                    self._probe(case)
                except Unreadable as obstacle:
                    self.obstacle = str(obstacle)
                    return

    def _probe(self, case: Case) -> None:
        for probe in probes(self.ask, case):
            if not (probe.situation.last_resort and self._ways(case.tags)):
                with suppress(Unsupported, InputError):
                    self._run(Experiment(probe, self.ask, self.random))

    def _ways(self, tags: list[str]) -> set[str]:
        """The ways of being wrong that were shown with no more than these tags."""
        return {way for needed, ways in self.shown if needed <= set(tags) for way in ways}

    def _run(self, experiment: Experiment) -> None:
        settings = [Constants(self.random, turn) for turn in range(len(RATIOS))]
        answers = experiment.answers(settings)
        self.answered = True
        worst = int(answers.wrong.sum(axis=1).argmax())
        settings.insert(0, settings.pop(worst))
        wrong = list(compress(answers.places, answers.wrong[worst]))
        self.wrong += [experiment.example] if wrong else []
        errors: list[Array] = []
        for place, weights in self._simplest_first(experiment, settings[0], wrong):
            ways = _ways_wrong(place, weights)
            if not (ways <= self._ways(experiment.example.tags) or _follows_from(errors, weights)):
                if len(self.formulas) == MOST_FORMULAS:
                    return
                is_first = not self._ways(experiment.example.tags)
                if not (formula := confirmed_formula(experiment, place, settings, is_first)):
                    if is_first:
                        raise Unreadable(
                            self.obstacle or "is linear on some inputs, but not on all"
                        )
                    continue
                self.formulas.append(formula)
                # A clip hides some terms at some settings.
                for measured in (experiment.weights(setting)[place] for setting in settings):
                    ways |= _ways_wrong(place, measured) if isinstance(measured, Weights) else ways
            errors.append(weights.error)
            self.shown.append((set(experiment.example.tags), ways))

    def _simplest_first(
        self, experiment: Experiment, setting: Constants, places: list[Place]
    ) -> list[tuple[Place, Weights]]:
        linear = []
        for place in places:
            if isinstance(weights := experiment.weights(setting)[place], Weights):
                linear.append((place, weights))
            else:
                self.obstacle = self.obstacle or weights
        return sorted(linear, key=lambda item: _terms(item[1]))


def _follows_from(errors: list[Array], weights: Weights) -> bool:
    """Whether a number is wrong only because a recursion has handed other errors back to it."""
    if not errors:
        return False
    known = np.transpose(errors)
    rest = weights.error - known @ np.linalg.lstsq(known, weights.error, rcond=FINEST)[0]
    return bool(abs(rest).max() <= 10 * weights.tolerance)


def _terms(weights: Weights) -> int:
    return sum(abs(w) > weights.tolerance for side in weights[:2] for w in side.values())


def _ways_wrong(place: Place, weights: Weights) -> set[str]:
    """Whether rewards or values are missing, extra, or weighted wrongly."""
    ways = set()
    for name, right in weights.right.items():
        yours, tolerance = weights.yours[name], weights.tolerance
        if abs(yours - right) > tolerance:
            kind = "reward" if name.startswith("R") else "value" if name else place.name[:3]
            ways.add(f"{kind} {abs(yours) > tolerance} {abs(right) > tolerance}")
    return ways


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
