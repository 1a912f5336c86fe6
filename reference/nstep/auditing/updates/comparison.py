"""The reference's updates between two looks, beside the changes that were seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from nstep.auditing.updates.choices import Choices
from nstep.auditing.updates.history import Episode


class Update(NamedTuple):
    """One update of the reference."""

    tau: int
    entry: int
    old: float
    new: float
    alpha: float


@dataclass(slots=True)
class Comparison:
    """The reference's updates between two looks, beside the changes that were seen."""

    episode: Episode
    since: int
    look: int
    updates: list[Update]
    observed: dict[int, float]
    errors: dict[int, tuple[float, float]]
    """For each entry that either changed: yours less the reference's, and the tolerance."""
    is_open: bool
    """Whether a choice was made that could have been made otherwise."""
    is_blind: bool
    """Whether it read a value that is unknown or not finite."""
    leaving: int | None
    """How the loop left an episode that hadn't ended."""
    choices: Choices
    choice_count: int

    @property
    def wrong(self) -> list[int]:
        """The entries that differ."""
        return [k for k, (error, tolerance) in self.errors.items() if not abs(error) <= tolerance]


class Indexed:
    """A function, called with square brackets."""

    def __init__(self, function: Callable[[Any], Any], shape: tuple[int, ...] = ()) -> None:
        self.function, self.shape = function, shape

    def __getitem__(self, place: Any) -> Any:
        return self.function(place)
