"""Tables and policies as people hold them: arrays, lists and dicts in any nesting."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from nstep.auditing.run import Run
from nstep.errors import InputError

Key: TypeAlias = tuple[Any, ...]
"""A state or an entry with all nesting removed: `Q[(1, 2)][0]` and `Q[1][2][0]` are (1, 2, 0)."""

Entries: TypeAlias = dict[Key, float]

KeyOf: TypeAlias = Callable[[Any, Any], Key]
"""Where a table keeps a state and an action."""


def as_key(label: Any) -> Key:
    """The parts of a state, or of a state and an action, as plain Python values."""
    if type(label) is int:
        return (label,)
    if hasattr(label, "tolist"):
        label = label.tolist()
    if isinstance(label, Mapping):
        label = list(label.values())
    if isinstance(label, tuple | list):
        return tuple(part for item in label for part in as_key(item))
    return (label,)


def as_label(key: Key) -> Any:
    """A state or an action as its user writes it."""
    return key[0] if len(key) == 1 else key


def by_state(state: Any, action: Any) -> Key:
    """The usual `KeyOf` of V."""
    return as_key(state)


def by_action(state: Any, action: Any) -> Key:
    """The usual `KeyOf` of Q."""
    return as_key(state) + as_key(action)


def actions_in(keys: Iterable[Key], run: Run) -> list[Any]:
    """Those that a Q has for the states that were acted in, in its own order."""
    states = {as_key(run.states[state]) for state in np.unique(run.state).tolist()}
    size = len(as_key(run.actions[run.action[0]]))
    return list(dict.fromkeys(as_label(key[-size:]) for key in keys if key[:-size] in states))


def entry_name(state: Any, *action: Any) -> str:
    """`V[state]`, or `Q[state, action]`."""
    return f"Q[{state!r}, {action[0]!r}]" if action else f"V[{state!r}]"


def entries_of(name: str, table: Any, within: Key = ()) -> Entries:
    """Every number in the table, with `within` before each key. A `defaultdict` isn't added to."""
    return dict(_walk(name, within, table))


def precision_of(table: Any) -> float:
    """The relative rounding error of the table's numbers."""
    if isinstance(table, Mapping | list | tuple):
        parts = table.values() if isinstance(table, Mapping) else table
        return max(map(precision_of, parts), default=precision_of(0.0))
    kind = np.asarray(table.detach() if hasattr(table, "detach") else table).dtype
    return float(np.finfo(kind if kind.kind == "f" else float).eps)


def _walk(name: str, key: Key, part: Any) -> Iterator[tuple[Key, float]]:
    if isinstance(part, float | int | Real) and key:
        yield key, float(part)
    elif isinstance(part, np.ndarray) and part.dtype.kind in "fiu":
        keys = product(*([label] for label in key), *map(range, part.shape))
        yield from zip(keys, part.astype(float).ravel().tolist(), strict=True)
    elif isinstance(part, Mapping):
        for label, item in part.items():
            yield from _walk(name, key + as_key(label), item)
    elif isinstance(part, Sequence | np.ndarray) and not isinstance(part, str | bytes):
        for position, item in enumerate(part):
            yield from _walk(name, (*key, position), item)
    elif hasattr(part, "tolist") and not isinstance(part, np.generic):
        yield from _walk(name, key, part.tolist())
    elif part is not None or not key:
        wanted = "a number" if key else "an array, a list or a dict"
        raise InputError(f"{name}{list(key) or ''}: must be {wanted}, got {part!r:.60}")
