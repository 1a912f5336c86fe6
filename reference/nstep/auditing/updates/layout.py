"""Which of the watched tables is the one that learns, and where it keeps each state and action.

It is the one whose changed entries follow the visited ones, at a fixed lag or when an episode ends.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nstep.auditing import tables
from nstep.auditing.run import Run
from nstep.auditing.tables import Key, KeyOf, as_key
from nstep.auditing.watching.frames import TABLE_NAME
from nstep.auditing.watching.tracker import Sightings

SAMPLE = 400
"""The number of looks that a layout is judged by."""
LEAST_SHARE = 0.5
LONGEST_ENCODED_LAG = 16


@dataclass(frozen=True)
class Layout:
    """How a table holds a run's values."""

    sightings: Sightings
    by_action: bool
    key_of: KeyOf
    lag: int | None
    """How many steps lie between a visit and its update. None if all wait for the episode's end."""
    hits: int
    share: float
    """The share of the changed entries that follow the visited ones."""

    @property
    def is_named(self) -> bool:
        """Whether its name is one that tables of values have."""
        return bool(TABLE_NAME.search(self.sightings.name))

    def actions(self, run: Run) -> list[Any]:
        """Those that the table has for the states that were acted in, if its keys end with them."""
        state, action = run.states[run.state[0]], run.actions[run.action[0]]
        if not self.by_action or self.key_of(state, action) != tables.by_action(state, action):
            return []
        return tables.actions_in(chain(self.sightings.start, *self.sightings.changes.values()), run)


class _Look(NamedTuple):
    first: int
    """The episode's first step."""
    clock: int
    is_last: bool
    changed: list[Key]
    new: list[Key]


def layouts(run: Run, seen: Sequence[Sightings]) -> list[Layout]:
    """Those of the tables that follow the run, the likeliest first."""
    looks = [(table, list(islice(_looks(run, table), SAMPLE))) for table in seen]
    looks = [(table, found) for table, found in looks if found and not _is_counter(table)]
    direct = [
        _scored(run, table, found, by_action, key_of)
        for table, found in looks
        for by_action, key_of in ((True, tables.by_action), (False, tables.by_state))
    ]
    found = [layout for layout in direct if layout.share >= LEAST_SHARE]
    if not any(layout.is_named for layout in found):
        found += [layout for table, own in looks for layout in _encoded(run, table, own)]
        flat = (_scored(run, t, own, *way) for t, own in looks for way in _flattened(run, t))
        found += sorted((x for x in flat if x.share > 0.95), key=lambda x: x.share)[-1:]
    return sorted(found, key=_rank, reverse=True)


def layout_of(run: Run, table: Sightings, by_action: bool) -> Layout:
    """That of a table that is known to be the one, and to be indexed as usual."""
    key_of = tables.by_action if by_action else tables.by_state
    return _scored(run, table, list(islice(_looks(run, table), SAMPLE)), by_action, key_of)


def _rank(layout: Layout) -> tuple[bool, bool, int]:
    return layout.is_named, layout.share > 0.9, layout.hits


def _looks(run: Run, table: Sightings) -> Iterator[_Look]:
    known = set(table.start)
    resumed = {first for first, _ in table.spans}
    for clock, entries in table.changes.items():
        changed, new = [k for k in entries if k in known], [k for k in entries if k not in known]
        known.update(new)
        if clock not in resumed:
            episode = int(np.searchsorted(run.stop, clock))
            first = int(run.stop[episode - 1]) if episode else 0
            yield _Look(first, clock, clock == run.stop[episode], changed, new)


def _is_counter(table: Sightings) -> bool:
    """Visit counts change at the same entries as the values do."""
    counts = dict(table.start)
    for entries in islice(table.changes.values(), SAMPLE):
        if not all(x.is_integer() and x >= counts.get(key, 0) for key, x in entries.items()):
            return False
        counts |= entries
    return not TABLE_NAME.search(table.name)


def _scored(
    run: Run, table: Sightings, looks: list[_Look], by_action: bool, key_of: KeyOf
) -> Layout:
    """With the lag that explains the most changes. Entries that appear together were only read."""
    lags: Counter[Any] = Counter()
    visits: dict[Key, list[int]] = {}
    first = step = -1
    new_counts = all(len(look.new) < 2 for look in looks if not look.is_last)
    for look in looks:
        if look.first != first:
            visits, first, step = {}, look.first, look.first
        for step in range(step, look.clock + (not look.is_last)):  # noqa: B020
            key = key_of(run.states[run.state[step]], run.actions[run.action[step]])
            visits.setdefault(key, []).append(step)
        step += 1
        for key in filter(visits.__contains__, (*look.changed, *look.new * new_counts)):
            lags.update([None] if look.is_last else (look.clock - 1 - k for k in visits[key][-50:]))
    at_ends = lags.pop(None, 0)
    lag: int | None
    lag, in_time = min(
        lags.items(), key=lambda item: (-item[1], item[0] < 0, item[0]), default=(None, 0)
    )
    if not any(look.changed for look in looks if not look.is_last) and in_time < at_ends / 2:
        lag, in_time = None, 0
    hits = in_time + at_ends
    is_named = TABLE_NAME.search(table.name)  # Then other changes beside the due one are its bug.
    most = (lag or 0) + 1 if is_named and lag is not None else len(table.start) + SAMPLE
    sizes = (min(len(look.changed), most if look.is_last or not is_named else 1) for look in looks)
    share = hits / max(hits, sum(sizes), 1)
    return Layout(table, by_action, key_of, lag, hits, share)


def _encoded(run: Run, table: Sightings, looks: list[_Look]) -> Iterator[Layout]:
    """A layout whose indices are linear in the state's parts, as in `Q[row * width + column]`."""
    singles = [look for look in looks if len(look.changed) == 1 and not look.is_last]
    keys = [look.changed[0] for look in singles]
    states = [as_key(state) for state in run.states]
    if not keys or not all(_are_numbers(parts) for parts in (keys, states)):
        return
    if _are_numbers([as_key(a) for a in run.actions]) and len(as_key(run.actions[0])) == 1:
        actions = np.array(run.actions, float)[:, None]
    else:
        actions = np.eye(len(run.actions))
    features = np.column_stack([np.ones(len(states)), states])
    for lag in range(LONGEST_ENCODED_LAG):
        steps = [look.clock - 1 - lag for look in singles]
        x = np.column_stack([features[run.state[steps]], actions[run.action[steps]]])
        weights = np.linalg.lstsq(x, np.array(keys, float), rcond=None)[0]
        if len(set(keys)) > x.shape[1] and np.allclose(x @ weights, keys, atol=1e-6):
            rows = dict(zip(run.states, features @ weights[: features.shape[1]], strict=True))
            columns = dict(zip(run.actions, actions @ weights[features.shape[1] :], strict=True))

            def key_of(state: Any, action: Any, rows: Any = rows, columns: Any = columns) -> Key:
                return tuple(np.rint(rows[state] + columns[action]).astype(int).tolist())

            by_action = len({key_of(run.states[0], action) for action in run.actions}) > 1
            yield _scored(run, table, looks, by_action, key_of)
            return


def _flattened(run: Run, table: Sightings) -> Iterator[tuple[bool, KeyOf]]:
    """The usual ways to number the cells of a grid, for code whose updates come all at once."""
    if not (table.start and _are_numbers([*map(as_key, run.states), (0, 0)])):
        return
    last = next(reversed(table.start))
    for major, width in product((0, 1), range(2, 65)):
        if isinstance(last[0], int) and (last[0] + 1) % width == 0:

            def key_of(state: Any, action: Any, major: int = major, width: int = width) -> Key:
                return state[major] * width + state[1 - major], *as_key(action) * (len(last) > 1)

            yield len(last) > 1, key_of


def _are_numbers(keys: list[Key]) -> bool:
    return len(set(map(len, keys))) == 1 and all(isinstance(x, Real) for key in keys for x in key)
