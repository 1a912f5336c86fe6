"""When an output counts as the expected one.

A number's error is its distance from the expected number, over the case's scale: the largest
magnitude among its rewards, values and expected numbers, and at least 1. Rounding in a sum is
relative to the largest term, not to the result, so a tolerance relative to each number would
accuse correct code wherever terms cancel.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nstep.cases.batch.judging import judged_output
from nstep.cases.problem import numbers_in

FLOAT64_TOLERANCE = 1e-11
FLOAT32_TOLERANCE = 1e-5

OPTIONAL_FIELDS = ("updates",)
"""An output may leave these out."""
UNSCALED_FIELDS = ("ratios", "discounts", "bootstrap_indices", "episodes")
"""These hold no sums, so each number is its own scale (or 1, if that is more)."""

Path = tuple[str | int, ...]


class Difference(NamedTuple):
    """One place where an output is wrong."""

    path: Path
    expected: Any
    actual: Any
    flaw: str = ""
    """What is amiss, if it is more than a wrong number."""


@dataclass
class Comparison:
    """How an output stands to the expected one."""

    tolerance: float
    differences: list[Difference] = field(default_factory=list)
    """The first one of each innermost list."""
    error: float = 0
    """The largest error of a number that was within the tolerance."""
    ignored: list[str] = field(default_factory=list)
    """The fields of the output that can't be judged."""
    held_back: bool = False
    """Whether a buffer answered "not sampled" for a step whose window is incomplete."""

    def walk(self, path: Path, expected: Any, actual: Any, scale: float) -> None:
        """Compare the data at `path`."""
        if isinstance(expected, dict):
            self._walk_object(path, expected, actual, scale)
        elif isinstance(expected, list):
            self._walk_list(path, expected, actual, scale)
        elif not self._agree(expected, actual, scale):
            self.differences.append(Difference(path, expected, actual, _flaw(expected, actual)))

    def _walk_object(self, path: Path, expected: dict[str, Any], actual: Any, scale: float) -> None:
        if not isinstance(actual, dict):
            flaw = f"should be an object with {', '.join(expected)}"
            self.differences.append(Difference(path, expected, actual, flaw))
            return
        for name, part in expected.items():
            if actual.get(name) is not None:
                self.walk(
                    (*path, name), part, actual[name], 0 if name in UNSCALED_FIELDS else scale
                )
            elif name not in OPTIONAL_FIELDS:
                self.differences.append(Difference((*path, name), part, None, "is missing"))

    def _walk_list(self, path: Path, expected: list[Any], actual: Any, scale: float) -> None:
        if not isinstance(actual, list):
            self.differences.append(Difference(path, expected, actual, "should be a list"))
            return
        for index, (right, given) in enumerate(zip(expected, actual, strict=False)):
            if isinstance(right, dict | list):
                self.walk((*path, index), right, given, scale)
            elif not self._agree(right, given, scale):
                self.differences.append(
                    Difference((*path, index), right, given, _flaw(right, given))
                )
                return
        if len(actual) != len(expected):
            flaw = f"has length {len(actual)}, not {len(expected)}"
            self.differences.append(Difference(path, expected, actual, flaw))

    def _agree(self, expected: Any, actual: Any, scale: float) -> bool:
        if expected is None:
            return True
        if isinstance(expected, bool):
            return bool(actual == expected)
        if math.isnan(expected):  # A known fault predicts NaN, which may come as null or infinity.
            return bool(_flaw(expected, actual))
        if _flaw(expected, actual):
            return False
        error = abs(actual - expected) / (scale or max(1, abs(expected)))
        if not error <= self.tolerance:
            return False
        self.error = max(self.error, error)
        return True


def compare(
    given: Mapping[str, Any],
    expected: dict[str, Any],
    actual: Any,
    tolerance: float = FLOAT32_TOLERANCE,
) -> Comparison:
    """Compare the outputs for the input `given`. Where None is expected, anything agrees."""
    comparison = Comparison(tolerance)
    if isinstance(actual, dict):
        if "terminated" in given:  # Only the level `batch` has flags outside its episodes.
            expected, comparison.held_back = judged_output(given, expected, actual)
        comparison.ignored = [name for name in actual if name not in expected]
    comparison.walk((), expected, actual, scale_of(given, expected))
    return comparison


def scale_of(given: Mapping[str, Any], expected: Mapping[str, Any]) -> float:
    """The magnitude that errors are measured against."""
    sums = [data for name, data in expected.items() if name not in UNSCALED_FIELDS]
    terms = [data for name, data in given.items() if name.endswith(("values", "rewards"))]
    rewards = [episode.get("rewards", []) for episode in given.get("episodes", [])]
    return float(max(1, *map(abs, numbers_in([sums, terms, rewards]))))


def _flaw(expected: Any, actual: Any) -> str:
    if isinstance(expected, bool):
        return ""
    if actual is None:
        return "is null, which is how some languages write NaN"
    if isinstance(actual, bool) or not isinstance(actual, int | float):
        return "should be a number"
    if isinstance(actual, float) and math.isnan(actual):
        return "is NaN"
    return "is infinite" if abs(actual) > 1.7976931348623157e308 else ""
