"""What a known fault is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from types import ModuleType
from typing import Any

from nstep.faults.edits import Edit
from nstep.faults.patching import patched_spec


class Symptom(Enum):
    """When a fault shows: what someone who is looking for theirs has seen."""

    EPISODE_END = "Wrong near the end of an episode"
    TRUNCATION = "Wrong only when an episode is cut off"
    DISCOUNT = "Right at γ = 1, wrong below it"
    WINDOW = "Wrong rewards, states or entries in the window"
    OFF_POLICY = "Right on-policy, wrong off-policy"
    BACKUP = "Wrong expectation or backward step"
    TIMING = "Right on a fixed table, wrong while learning"
    POLICY = "Wrong with an ε-greedy policy"
    NUMBERS = "Wrong for some kinds of number or array"
    BUFFER = "Wrong where a buffer wraps around or environments meet"
    MASK = "Wrong with padding or masked tokens"


@dataclass(frozen=True)
class Fault:
    """One way to get an algorithm wrong."""

    id: str
    summary: str
    """Completes "Your tree backup …", as in "skips the step k = τ+1"."""
    explanation: str
    fix: str
    symptom: Symptom
    algorithms: tuple[str, ...]
    """Those that can have it."""
    edits: tuple[Edit, ...] = ()
    """The change to the specification."""
    change_input: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    """Or the change to a case's input: a function that gives a new one and leaves the old."""
    when: Callable[[dict[str, Any]], bool] | None = None
    """If the edits take effect on some inputs only: which."""
    levels: tuple[str, ...] = ()
    """If it can show at some levels only: which."""
    origin: str = ""
    """Where it was printed, if it was once right by the book."""

    def __post_init__(self) -> None:
        signed = tuple(replace(edit, fault=self.id) for edit in self.edits)
        object.__setattr__(self, "edits", signed)

    @property
    def spec(self) -> ModuleType:
        """The specification with this fault in it."""
        return patched_spec(self.edits)
