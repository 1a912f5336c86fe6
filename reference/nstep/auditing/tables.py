"""Tables and policies as people hold them, turned into arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from nstep.auditing.history import Floats
from nstep.errors import InputError

Key: TypeAlias = tuple[Any, ...]
"""A state or an entry with all nesting removed: `Q[(1, 2)][0]` and `Q[1][2][0]` are (1, 2, 0)."""

Entries: TypeAlias = dict[Key, float]


def as_key(label: Any) -> Key:
    """The parts of a state, or of a state and an action, as plain Python values."""
    if type(label) is int:
        return (label,)
    if isinstance(label, np.ndarray | np.generic):
        label = label.tolist()
    if isinstance(label, tuple | list):
        return tuple(part for item in label for part in as_key(item))
    return (label,)


def entries_of(name: str, table: Any) -> Entries:
    """Every number in any nesting of arrays, lists and dicts. A `defaultdict` isn't added to."""
    return dict(_walk(name, (), table))


def _walk(name: str, key: Key, part: Any) -> Iterator[tuple[Key, float]]:
    if isinstance(part, Real) and key:
        yield key, float(part)
    elif isinstance(part, Mapping):
        for label, item in part.items():
            yield from _walk(name, key + as_key(label), item)
    elif isinstance(part, np.ndarray) and part.dtype.kind in "fiu":
        keys = product(*([label] for label in key), *map(range, part.shape))
        yield from zip(keys, part.astype(float).ravel().tolist(), strict=True)
    elif isinstance(part, Sequence | np.ndarray) and not isinstance(part, str | bytes):
        for position, item in enumerate(part):
            yield from _walk(name, (*key, position), item)
    elif hasattr(part, "tolist") and not isinstance(part, np.generic):
        yield from _walk(name, key, part.tolist())
    else:
        wanted = "a number" if key else "an array, a list or a dict"
        raise InputError(f"{name}{list(key) or ''}: must be {wanted}, got {part!r:.60}")


def show_state(state: Key) -> str:
    """A state as its user writes it."""
    return repr(state[0] if len(state) == 1 else state)


@dataclass(frozen=True)
class Layout:
    """Which row belongs to which state, and which column to which action."""

    states: dict[Key, int]
    actions: dict[Any, int]

    def array(self, name: str, entries: Entries, by_action: bool, missing: float) -> Floats:
        """The entries as `[state]` or `[state][action]`. Those of other states are left out."""
        values = np.full((len(self.states), len(self.actions) if by_action else 1), float(missing))
        for key, value in entries.items():
            state, column = (key[:-1], self.actions.get(key[-1])) if by_action else (key, 0)
            if column is None:
                known = ", ".join(map(repr, self.actions))
                raise InputError(f"{name}: has an action {key[-1]!r}, but the actions are {known}")
            if state in self.states:
                values[self.states[state], column] = value
        return values if by_action else values[:, 0].copy()

    def show(self, entry: tuple[Any, ...]) -> str:
        """An entry of an array, as `V[state]` or `Q[state, action]`."""
        state = show_state(list(self.states)[entry[0]])
        return f"Q[{state}, {list(self.actions)[entry[1]]!r}]" if entry[1:] else f"V[{state}]"
