"""How a replay stands to the audited table."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nstep.auditing.history import TERMINATED, Flags, Floats, History
from nstep.auditing.progress import Progress
from nstep.auditing.replayer import Program, Replayer
from nstep.auditing.subject import Subject
from nstep.cases.comparison import FLOAT32_TOLERANCE, FLOAT64_TOLERANCE

SPREADSHEET_DIGITS, SPREADSHEET_TOLERANCE = 11, 1e-8
"""A spreadsheet prints to a width, which is neither fixed decimals nor fixed digits."""
USUAL_HORIZON = 100
"""Values beyond this many rewards don't loosen the tolerance of the other entries."""


def apart(one: Floats, other: Floats) -> Floats:
    """The distance between two tables, entry by entry. It is infinite where either isn't finite."""
    with np.errstate(all="ignore"):
        distances: Floats = np.nan_to_num(np.abs(one - other), nan=np.inf, posinf=np.inf)
    return distances


@dataclass(frozen=True)
class Fit:
    """The table `values`, which `program` gives on one reading of the subject's history."""

    subject: Subject
    program: Program
    history: History
    values: Floats
    guessed: Flags
    """The episodes whose A_T the record lacks. `history` holds a guess."""

    @cached_property
    def offsets(self) -> Floats:
        """How far each audited entry is from this table's."""
        return apart(self.subject.table, self.values)

    @cached_property
    def scale(self) -> Floats:
        """What an entry's rounding is relative to: itself, and terms that may have cancelled.

        A few huge entries, such as those that mask illegal actions, leave the others' as it is.
        """
        sizes = np.abs(np.nan_to_num(self.values, posinf=0, neginf=0))
        reward, updated = self.subject.largest_reward, self.subject.updated
        least = reward * self.history.episodes.alphas.max()
        most = np.median(np.abs(self.history.start[updated])) + USUAL_HORIZON * reward
        scale: Floats = np.maximum(sizes, sizes[updated & (sizes <= most)].max(initial=least))
        return scale

    @cached_property
    def tolerance(self) -> Floats:
        """What the table's arithmetic and its printing can account for in any run."""
        relative = FLOAT64_TOLERANCE
        if self.subject.single_precision:
            relative = FLOAT32_TOLERANCE
        elif self.subject.precision.digits <= SPREADSHEET_DIGITS:
            relative = SPREADSHEET_TOLERANCE
        return relative * self.scale + self.subject.printing

    @property
    def excess(self) -> Floats:
        """How far each entry is off beyond that."""
        return self.offsets - self.tolerance

    @property
    def wrong(self) -> Flags:
        """The entries that differ by more than the tolerance."""
        return ~(self.offsets <= self.tolerance)

    @property
    def matches(self) -> bool:
        """Whether there is none."""
        return not self.wrong.any()

    @property
    def exact(self) -> bool:
        """Whether it matches with no allowance for printing or for float32."""
        return self.agrees(self.subject.table)

    def agrees(self, values: Floats) -> bool:
        """Whether another replay's table is this one, but for float64 rounding."""
        return bool((apart(values, self.values) <= FLOAT64_TOLERANCE * self.scale).all())

    @cached_property
    def distance(self) -> float:
        """The Euclidean distance between the tables."""
        with np.errstate(over="ignore"):
            return float(np.linalg.norm(self.offsets))


@dataclass
class Bench:
    """Where one subject is tried."""

    subject: Subject
    progress: Progress
    replayer: Replayer = field(default_factory=Replayer)

    def fit(self, program: Program, history: History) -> Fit:
        """Replay and compare."""
        values, settled = self.replayer.replay(program, history)
        guessed = (history.episodes.last_actions < 0) & (history.episodes.endings != TERMINATED)
        return Fit(self.subject, program, settled, values, guessed)
