"""Measuring the weights of an implementation and of the reference, on the same requests.

With the flags and the policies held fixed, a return is linear in the rewards and the values. So
least squares on a few more requests than there are quantities gives each quantity's weight.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from nstep.cases.batch.judging import judged_output
from nstep.cases.comparison import FLOAT32_TOLERANCE
from nstep.cases.format import Case
from nstep.cases.problem import Problem
from nstep.cases.survey import survey
from nstep.cases.tabular import Output
from nstep.checking.formulas.naming import Array
from nstep.checking.formulas.probe import Constants, Place, Probe, Quantities, Unreadable
from nstep.checking.replies import Reply

Ask: TypeAlias = Callable[[list[dict[str, Any]]], list[Reply]]
"""Sends requests to the implementation, and gives its replies."""

SPARE_REQUESTS = 5
FINEST = 1e-6
"""Weights that are closer than this count as equal."""


class Unsupported(Exception):
    """The implementation gave no output for a probe."""


@dataclass(frozen=True)
class Answers:
    """The numbers of some requests. Each array has a row for each request."""

    values: list[dict[str, float]]
    """The quantities and the constants of each request."""
    quantities: list[str]
    places: list[Place]
    yours: Array
    right: Array

    @property
    def rounding(self) -> Array:
        """The error that float32 explains, for each request."""
        sizes = [max(abs(values[name]) for name in self.quantities) for values in self.values]
        scale = np.maximum(sizes, abs(self.right).max(axis=1))
        return np.reshape(FLOAT32_TOLERANCE * np.maximum(scale, 1), (-1, 1))

    @property
    def wrong(self) -> Array:
        """Which numbers are wrong."""
        return ~(abs(self.yours - self.right) <= self.rounding)


class Weights(NamedTuple):
    """The weight of each quantity in one number. That of "" is what is added to the sum."""

    yours: dict[str, float]
    right: dict[str, float]
    tolerance: float

    @property
    def terms(self) -> int:
        """How many terms the two formulas have."""
        return sum(abs(w) > self.tolerance for w in (*self.yours.values(), *self.right.values()))

    @property
    def error(self) -> Array:
        """What each weight has too much."""
        return np.array([self.yours[name] - right for name, right in self.right.items()])


@dataclass
class Experiment:
    """A probe, and the means to run it."""

    probe: Probe
    ask: Ask
    random: Random
    _places: list[Place] = field(default_factory=list)
    """The numbers that are judged: not those of a masked step, or of one that is held back."""
    _measured: dict[Constants, dict[Place, Weights | str]] = field(default_factory=dict)

    @cached_property
    def example(self) -> Case:
        """One of its requests. All have the same tags."""
        given = self.probe.input(Constants(self.random), Quantities(self.random))
        return with_input(self.probe.model, given)

    def answers(self, settings: Sequence[Constants], size: float = 2) -> Answers:
        """Send one request at each setting, with fresh rewards and values up to `size`."""
        drawn = [Quantities(self.random, size) for _ in settings]
        inputs = list(map(self.probe.input, settings, drawn))
        request = self.example.request()
        replies = answered(self.ask, [request | {"input": given} for given in inputs])
        yours, right = zip(*map(self._numbers, inputs, replies), strict=True)
        places = self._places = self._places or [p for p, x in right[0].items() if not np.isnan(x)]
        arrays = (np.array([[n.get(p, np.nan) for p in places] for n in s]) for s in (yours, right))
        values = [c.values | q.values for c, q in zip(settings, drawn, strict=True)]
        return Answers(values, list(drawn[0].values), places, *arrays)

    def weights(self, setting: Constants) -> dict[Place, Weights | str]:
        """The weights in each number at one setting, or else why it has none."""
        if setting not in self._measured:
            self._measured[setting] = self._measure(setting)
        return self._measured[setting]

    def _measure(self, setting: Constants) -> dict[Place, Weights | str]:
        drawn = Quantities(self.random)
        self.probe.input(setting, drawn)
        quantities = list(drawn.values)
        answers = self.answers([setting] * (len(quantities) + 1 + SPARE_REQUESTS))
        x = np.array([[*(values[name] for name in quantities), 1] for values in answers.values])
        # A quantity that earlier ones determine, as max_a Q is by a greedy action's Q, is left out.
        is_new = abs(np.diag(np.linalg.qr(x, mode="r"))) > FINEST
        x, names = x[:, is_new], list(compress([*quantities, ""], is_new))
        inverse = np.linalg.pinv(x)
        found: dict[Place, Weights | str] = {}
        for k, place in enumerate(answers.places):
            y = np.stack([answers.yours[:, k], answers.right[:, k]], axis=1)
            if not np.isfinite(y).all():
                found[place] = f"gives no finite number for {place.name}"
            elif (misfit := abs(x @ (weights := inverse @ y) - y).max()) > answers.rounding.max():
                found[place] = _not_linear(place, y[:, 0])
            else:
                yours, right = (dict(zip(names, w, strict=True)) for w in weights.T.tolist())
                error = 10 * misfit * np.linalg.norm(inverse, axis=1).max()
                found[place] = Weights(yours, right, max(FINEST, error))
        return found

    def _numbers(
        self, given: dict[str, Any], reply: Reply
    ) -> tuple[dict[Place, float], dict[Place, float]]:
        if reply.kind != "output" or not isinstance(reply.content, dict):
            raise Unsupported
        right = _solved(self.probe.model, given)[1]
        if self.probe.model.level == "batch":
            right, _ = judged_output(given, right, reply.content)
        return self.probe.numbers(given, reply.content), self.probe.numbers(given, right)


def answered(ask: Ask, requests: list[dict[str, Any]]) -> list[Reply]:
    """The replies. A crash or a hang ends the probing, which would only repeat it."""
    replies = ask(requests)
    if any(reply.lost for reply in replies):
        raise Unreadable("crashed or hung on a small input")
    return replies


def with_input(case: Case, given: dict[str, Any]) -> Case:
    """A case like this one, with another input."""
    problem, expected = _solved(case, given)
    changes = {"id": "probe", "input": given, "expected": expected, "tags": survey(problem).tags}
    return case.model_copy(update=changes)


def _solved(case: Case, given: dict[str, Any]) -> tuple[Problem, Output]:
    """Only the outputs of `case` are kept, since a function may give only some."""
    problem = Problem.parse(case.level, case.algorithm, given)
    return problem, {name: data for name, data in problem.solve().items() if name in case.expected}


def _not_linear(place: Place, numbers: Array) -> str:
    if (numbers == numbers.round()).all():
        return f"gives only whole numbers for {place.name}, as an array of integers would"
    return (
        f"isn't linear: {place.name} isn't a weighted sum of the rewards and values. Look for a"
        " clip, a maximum, a normalisation, or something that is kept from one call to the next"
    )
