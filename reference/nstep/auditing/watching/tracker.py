"""Following how one table changes."""

from dataclasses import dataclass, field
from itertools import compress
from operator import ne
from typing import Any

import numpy as np

from nstep.auditing.tables import Entries, as_key, entries_of, precision_of


@dataclass
class Sightings:
    """What was seen of a table. A look is known by its clock: the number of steps before it."""

    name: str
    start: Entries
    precision: float = precision_of(0.0)
    rounding: float = 0.0
    """The most that printing can have changed a value."""
    changes: dict[int, Entries] = field(default_factory=dict)
    """At each clock, the entries that are new or have a new value."""
    spans: list[list[int]] = field(default_factory=list)
    """The first and last clock of each stretch with a look at every step."""
    hints: dict[int, dict[str, float]] = field(default_factory=dict)
    """As each episode began: the settings that the names of the code's variables suggest."""
    is_whole: bool = True
    """Whether each look saw the whole table. A log shows only the entries that it updates."""


class Tracker:
    """Looks at a table, and notes what has changed since the last look."""

    def __init__(self, name: str, table: Any, clock: int) -> None:
        self.table = table
        self.entries = entries_of(name, table)
        self.sightings = Sightings(name, dict(self.entries), spans=[[clock, clock]])
        self._copy = self._first_copy = _comparable(table)

    def look(self, clock: int) -> bool:
        """Note the changes. False if the table has been cleared for another run.

        Raises:
            ValueError: It has turned out to be no table.
        """
        spans, copy = self.sightings.spans, _comparable(self.table)
        differs = copy != self._copy
        if differs and (copy == self._first_copy or len(copy) < len(self._copy)):
            return False
        if clock > spans[-1][1] + 1:
            spans.append([clock, clock])
        spans[-1][1] = clock
        if not differs:
            return True
        known = self.entries
        changed = {k: x for k, x in self._differing(copy).items() if not _same(x, known.get(k))}
        self._copy = copy
        if changed:
            known.update(changed)
            self.sightings.changes.setdefault(clock, {}).update(changed)
        return True

    def continues_as(self, table: Any) -> bool:
        """Follow another object from now on, if it is a copy of the table."""
        if self.sightings.changes and _comparable(table) == self._copy:
            self.table = table
        return self.table is table

    def result(self) -> Sightings:
        """What has been seen so far."""
        self.sightings.precision = precision_of(self.table)
        return self.sightings

    def _differing(self, copy: Any) -> Entries:
        """The entries of the rows that differ from those of the last look."""
        table, old = self.table, self._copy
        if isinstance(table, np.ndarray):
            bits = f"u{table.itemsize}"
            places = np.flatnonzero(np.frombuffer(copy, bits) != np.frombuffer(old, bits))
            indices = (axis.tolist() for axis in np.unravel_index(places, table.shape))
            return dict(
                zip(zip(*indices, strict=True), map(float, table.flat[places]), strict=True)
            )
        if not isinstance(table, dict) and len(copy) != len(old):
            raise ValueError("a list that grows is no table")
        labels = list(table) if isinstance(table, dict) else range(len(copy))
        entries: Entries = {}
        for label in (*compress(labels, map(ne, copy, old)), *labels[len(old) :]):
            entries |= entries_of(self.sightings.name, table[label], as_key(label))
        return entries


def _comparable(table: Any) -> Any:
    """A copy that is quick to make and to compare. That of a list or dict has one item a row."""
    if isinstance(table, np.ndarray):
        return table.tobytes()
    if not isinstance(table, dict | list):
        return table.tolist() if hasattr(table, "tolist") else table
    rows = list(table.values() if isinstance(table, dict) else table)
    kinds = set(map(type, rows))
    if kinds == {np.ndarray}:
        return list(map(np.ndarray.tobytes, rows))
    return rows if kinds <= {float, int, np.float64} else list(map(_comparable, rows))


def _same(value: float, known: float | None) -> bool:
    return value == known or (value != value and known != known)
