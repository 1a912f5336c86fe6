"""Which batch algorithms can have a fault, and how to edit their definitions."""

from nstep.cases.batch import ALGORITHMS
from nstep.faults.patching import Edit


def having(field: str) -> tuple[str, ...]:
    """The algorithms whose input has this field."""
    return tuple(name for name, model in ALGORITHMS.items() if field in model.model_fields)


ALL = tuple(ALGORITHMS)
N_STEP = having("write_pointer")
SUMS = (*N_STEP, "discounted-return", "masked-discounted-return")


def edit(old: str, new: str, file: str = "") -> Edit:
    """An edit to the definitions over streams, or to one file of them."""
    return Edit(old, new, f"streams/{file}")
