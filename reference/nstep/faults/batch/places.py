"""Which batch algorithms can have a fault, and how to edit their definitions."""

from collections.abc import Callable
from typing import Any

from nstep.cases.batch.inputs import ALGORITHMS
from nstep.faults.edits import Edit

Input = dict[str, Any]
Grid = list[list[bool]]


def having(field: str) -> tuple[str, ...]:
    """The algorithms whose input has this field."""
    return tuple(name for name, model in ALGORITHMS.items() if field in model.model_fields)


ALL = tuple(ALGORITHMS)
N_STEP = having("write_pointer")
SUMS = (*N_STEP, "discounted-return", "masked-discounted-return")
GAE = ("gae", "masked-gae")


def edit(old: str, new: str, functions: str) -> Edit:
    """An edit to these functions of `spec/streams`, whose names are separated by spaces."""
    return Edit(old, new, tuple(f"streams.{name}" for name in functions.split()))


def changed_flags(change: Callable[[Grid], Grid]) -> Callable[[Input], Input]:
    """A change of input that does the same to `terminated` and to `truncated`."""
    return lambda given: given | {name: change(given[name]) for name in ("terminated", "truncated")}
