"""A rollout's arrays as NumPy rows, and the right answer for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from array_api_compat import is_torch_array

from nstep import batch
from nstep.batch.arguments import UNIT, Range, Reader, as_axis, as_horizon
from nstep.batch.libraries import Array
from nstep.cases.comparison import FLOAT32_TOLERANCE
from nstep.errors import InputError

_FINITE = Range(np.isfinite, "a finite number")
_FLAGS = ("terminated", "truncated", "mask")
_NUMBERS = ("rewards", "values", "next_values")


@dataclass(frozen=True)
class Rollout:
    """What the returns are computed from.

    Attributes:
        fields: those of a batch case, with each array as `[stream, step]` and floats as float64.
        places: the flat index, in the caller's arrays, of each `[stream, step]`.
    """

    fields: dict[str, Any]
    shape: tuple[int, ...]
    places: Array

    @property
    def algorithm(self) -> str:
        """Its id at the level `batch`, leaving the mask aside."""
        if "lam" in self.fields:
            return "gae" if "values" in self.fields else "lambda-return"
        return "n-step-return" if "n" in self.fields else "discounted-return"

    @cached_property
    def kept(self) -> Array:
        """Where the steps that count are."""
        return self.fields.get("mask", np.ones(self.places.shape, bool))

    @cached_property
    def ends(self) -> Array:
        """Where a step that counts ends its episode."""
        return self.kept & (self.fields["terminated"] | self.fields["truncated"])

    @cached_property
    def following(self) -> Array:
        """The index of the next step that counts, or the number of steps if there is none."""
        steps = self.kept.shape[1]
        later = np.where(self.kept[:, 1:], np.arange(1, steps), steps)
        later = np.pad(later, ((0, 0), (0, 1)), constant_values=steps)
        return np.minimum.accumulate(later[:, ::-1], axis=1)[:, ::-1]

    @cached_property
    def decay(self) -> Array:
        """γλ at each step that counts."""
        return np.where(self.kept, self.fields["gamma"] * self.fields.get("lam", 1), 0)

    @cached_property
    def right(self) -> Array:
        """The algorithm's results."""
        return self.solved(time_axis=1)

    @cached_property
    def scale(self) -> Array:
        """The largest magnitude in each stream, as a column. Rounding is relative to it."""
        read = [np.where(self.read(name), self.fields.get(name, 0), 0) for name in _NUMBERS]
        return np.abs([self.right, *read]).max(axis=(0, 2))[:, None]

    @cached_property
    def terms(self) -> float:
        """How many terms a result sums at most, each counted by its weight."""
        steps = min(self.kept.shape[1], self.fields.get("n", np.inf))
        return float(1 / max(1 - self.decay.max(), 1 / steps))

    @cached_property
    def tolerance(self) -> Array:
        """That of a golden case, and one more rounding in float32 for each term."""
        return (FLOAT32_TOLERANCE + self.terms * float(np.finfo(np.float32).eps)) * self.scale

    def solved(self, time_axis: int) -> Array:
        """The results, if time ran along this axis of the rows."""
        given = {"lam": 1.0, **self.fields, "time_axis": time_axis}
        if self.algorithm == "gae":
            return batch.gae(**given)
        given.pop("values", None)
        return batch.lambda_returns(**given)

    def read(self, name: str) -> Array:
        """Where a field's numbers matter."""
        return self.kept & ~self.fields["terminated"] if name == "next_values" else self.kept

    def at_following(self, array: Array) -> Array:
        """For each step, the item at the next step that counts, or 0."""
        return np.take_along_axis(np.pad(array, ((0, 0), (0, 1))), self.following, axis=1)

    def as_given(self, array: Array) -> Array:
        """Rows, back in the caller's shape."""
        return array.ravel()[np.argsort(self.places, axis=None)].reshape(self.shape)

    def index(self, stream: int, t: int) -> str:
        """A step, as the caller would index it."""
        return f"[{', '.join(map(str, np.unravel_index(self.places[stream, t], self.shape)))}]"


def read_rollout(
    given: dict[str, Any], results: dict[str, Any], time_axis: Any
) -> tuple[Rollout, dict[str, Array]]:
    """The rollout and the caller's results as rows. Neither dictionary holds a None."""
    reader = Reader(given["rewards"], given.get("mask"), *given.values(), *results.values())
    if time_axis is None and len(reader.shape) > 1:
        raise InputError(
            f"rewards has shape {reader.shape}. Say which axis is time: time_axis=0 for "
            "[steps, environments], or time_axis=1 for [environments, steps]."
        )
    if 0 in reader.shape or not (reader.mask is None or reader.mask.any()):
        raise InputError("the rollout has no step to check")
    axis = as_axis(0 if time_axis is None else time_axis, reader.shape)
    places = np.moveaxis(np.arange(np.prod(reader.shape)).reshape(reader.shape), axis, -1)
    places = places.reshape(-1, reader.shape[axis])
    read = {name: _read(reader, name, x) for name, x in (given | results).items()}
    rows = {name: x.ravel()[places] if np.ndim(x) else x for name, x in read.items()}
    rollout = Rollout({name: rows[name] for name in given}, reader.shape, places)
    for name in given.keys() & _NUMBERS:
        _FINITE.require(name, read[name], rollout.as_given(rollout.read(name)))
    return rollout, {name: rows[name] for name in results}


def _read(reader: Reader, name: str, given: Any) -> Any:
    if name == "n":
        return as_horizon(given)
    if name in _FLAGS:
        return _in_numpy(reader.flags(name, given))
    if name in ("gamma", "lam"):
        number = reader.parameter(name, given, reader.xp.float32)
        if isinstance(number, float):
            return number
        UNIT.require(name, number, reader.mask)
    return _in_numpy(reader.floats([name], [given])[0]).astype(np.float64)


def _in_numpy(array: Array) -> Array:
    return np.asarray(array.cpu() if is_torch_array(array) else array)
