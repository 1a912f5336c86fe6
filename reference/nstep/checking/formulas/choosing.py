"""Which wrong numbers are worth a formula.

One bug spoils many numbers. Another formula is shown only if it is wrong in a new way, or in a
situation that has nothing to do with those shown so far.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from nstep.cases.format import Case
from nstep.checking.formulas.confirming import confirmed_formula
from nstep.checking.formulas.formula import Formula
from nstep.checking.formulas.measuring import FINEST, Experiment, Weights
from nstep.checking.formulas.probe import RATIOS, Constants, Place, Unreadable

MOST_FORMULAS = 3


class _Way(NamedTuple):
    """A way to be wrong: a kind of term is missing, extra, or weighted wrongly."""

    kind: str
    in_yours: bool
    in_right: bool


@dataclass
class Findings:
    """What the probes of one algorithm have shown."""

    formulas: list[Formula] = field(default_factory=list)
    answered: bool = False
    """Whether any probe was answered."""
    wrong: list[Case] = field(default_factory=list)
    """An example of each probe that had a wrong answer."""
    obstacle: str = ""
    """Why the first wrong number that has no weights has none."""
    _shown: list[tuple[set[str], set[_Way]]] = field(default_factory=list)

    def explain(self, tags: list[str]) -> bool:
        """Whether a formula has been shown that needs no more than these tags."""
        return bool(self._ways_shown(tags))

    def add(self, experiment: Experiment) -> None:
        """Run a probe, and keep each formula that tells something new."""
        settings = [Constants(experiment.random, turn) for turn in range(len(RATIOS))]
        answers = experiment.answers(settings)
        worst = int(answers.wrong.sum(axis=1).argmax())
        settings.insert(0, settings.pop(worst))
        places = list(compress(answers.places, answers.wrong[worst]))
        self.answered = True
        self.wrong += [experiment.example] if places else []
        tags = experiment.example.tags
        earlier: list[Weights] = []
        for place, weights in self._simplest_first(experiment, settings[0], places):
            ways = _ways(place, [weights])
            if not (ways <= self._ways_shown(tags) or _follows_from(earlier, weights)):
                if not self._show(experiment, place, settings):
                    continue
                # A clip hides some terms at some settings.
                ways = _ways(place, (experiment.weights(setting)[place] for setting in settings))
            earlier.append(weights)
            self._shown.append((set(tags), ways))

    def _show(self, experiment: Experiment, place: Place, settings: list[Constants]) -> bool:
        if len(self.formulas) == MOST_FORMULAS:
            return False
        is_first = not self.explain(experiment.example.tags)
        if formula := confirmed_formula(experiment, place, settings, numbers=is_first):
            self.formulas.append(formula)
        elif is_first:
            raise Unreadable(self.obstacle or "is linear on some inputs, but not on all")
        return formula is not None

    def _ways_shown(self, tags: list[str]) -> set[_Way]:
        return {way for needed, ways in self._shown if needed <= set(tags) for way in ways}

    def _simplest_first(
        self, experiment: Experiment, setting: Constants, places: list[Place]
    ) -> list[tuple[Place, Weights]]:
        linear = []
        for place in places:
            if isinstance(weights := experiment.weights(setting)[place], Weights):
                linear.append((place, weights))
            else:
                self.obstacle = self.obstacle or weights
        return sorted(linear, key=lambda item: item[1].terms)


def _ways(place: Place, measured: Iterable[Weights | str]) -> set[_Way]:
    return {
        _Way(_kind(place, name), abs(yours[name]) > tolerance, abs(right[name]) > tolerance)
        for yours, right, tolerance in (w for w in measured if isinstance(w, Weights))
        for name in right
        if abs(yours[name] - right[name]) > tolerance
    }


def _kind(place: Place, quantity: str) -> str:
    """An output that holds no quantity, such as `ratios`, is a kind of its own."""
    if not quantity:
        return place.name.partition("[")[0]
    return "reward" if quantity.startswith("R") else "value"


def _follows_from(earlier: list[Weights], weights: Weights) -> bool:
    """Whether a number is wrong only because a recursion has handed other errors back to it."""
    if not earlier:
        return False
    errors = np.transpose([other.error for other in earlier])
    rest = weights.error - errors @ np.linalg.lstsq(errors, weights.error, rcond=FINEST)[0]
    return bool(abs(rest).max() <= 10 * weights.tolerance)
