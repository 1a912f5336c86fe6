"""A table whose number of actions is compiled in as a constant, so that loops over them unroll."""

from typing import Any, NamedTuple

import numpy as np


class Narrow(np.ndarray[Any, Any]):
    """Marks such a table. Each width is compiled afresh, which pays for a long run."""

    def for_numba(self) -> "Table":
        """What compiled code gets in the table's place. It shares the table's memory."""
        states, actions = self.shape
        return Table(np.asarray(self).reshape(-1), Shape(states, (True,) * actions))


class Shape(NamedTuple):
    """The number of actions is the length of a tuple, which numba knows when it compiles."""

    states: int
    actions: tuple[bool, ...]

    def __getitem__(self, axis: Any) -> Any:
        return len(self.actions) if axis else self.states


class Table(NamedTuple):
    """Action values, row after row."""

    flat: Any
    shape: Shape

    def __getitem__(self, entry: Any) -> Any:
        return self.flat[np.uint64(entry[0] * self.shape[1] + entry[1])]

    def __setitem__(self, entry: Any, value: float) -> None:
        self.flat[np.uint64(entry[0] * self.shape[1] + entry[1])] = value
