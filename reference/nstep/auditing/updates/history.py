"""The table at every look, and the episodes that were watched."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from nstep.auditing.run import Run
from nstep.auditing.settings import Settings
from nstep.auditing.suspects import joined
from nstep.auditing.tables import Key, as_label, entry_name
from nstep.auditing.updates.layout import Layout
from nstep.faults.suspects import Suspect
from nstep.worlds.playback import FINISHED, LEFT, LEFT_EARLY

MASK = -1e6
"""A starting value this low stands for an action that the state doesn't have."""


@dataclass(frozen=True, eq=False)
class Episode:
    """A watched episode. Each list has the T + 1 slots of `Episodes`, and R[t] is R_{t+1}."""

    number: int
    first: int
    """The clock at its start. Look t is the one after t of its steps."""
    S: list[int]
    A: list[int]
    R: list[float]
    b: list[float]
    sigma: list[float]
    terminated: bool
    truncated: bool
    seen: int
    """The last look that was taken."""
    learns: int
    """How many entries changed."""

    @property
    def T(self) -> int:
        """The number of steps."""
        return len(self.S) - 1


def _as_one(parts: list[Episode]) -> Episode:
    *earlier, last = parts
    lists = {
        name: [x for e in earlier for x in getattr(e, name)[:-1]] + getattr(last, name)
        for name in ("S", "A", "R", "b", "sigma")
    }
    seen = last.first + last.seen - parts[0].first
    return replace(last, number=parts[0].number, first=parts[0].first, seen=seen, **lists)


class History:
    """An entry is numbered `state * width + action`. Those of no state or action come after."""

    def __init__(self, run: Run, layout: Layout, stated: Settings) -> None:
        self.run, self.layout, self.stated = run, layout, stated
        self.by_action, self.sightings = layout.by_action, layout.sightings
        self.width = len(run.actions) if self.by_action else 1
        actions = run.actions if self.by_action else run.actions[:1]
        self.keys: list[Key] = [layout.key_of(s, a) for s in run.states for a in actions]
        self._entries = {key: entry for entry, key in enumerate(self.keys)}
        self.starts: dict[int, float] = {self._entry(k): x for k, x in self.sightings.start.items()}
        """An entry that isn't here was first seen too late to tell its start."""
        self.changes: dict[int, dict[int, float]] = {}
        self._visits: dict[bool, list[Any]] = {}
        self._clocks: dict[int, list[int]] = defaultdict(list)
        self._values: dict[int, list[float]] = defaultdict(list)
        fills_on_reading = self._find_starts()
        self._note_changes()
        self.available = [self._available(s, fills_on_reading) for s in range(len(run.states))]
        """The actions of each state."""
        self.effort, self.most_effort = 0, math.inf
        """How many updates have been recomputed, and when a search for a name should give up."""
        self.episodes = list(self._episodes())
        self.learning = [episode for episode in self.episodes if episode.learns]

    @contextmanager
    def limited(self, effort: int) -> Iterator[None]:
        """Let searches give up after this effort, beyond a few passes over the run."""
        self.most_effort = self.effort + effort + 3 * sum(e.seen for e in self.learning)
        yield
        self.most_effort = math.inf

    def value(self, entry: int, clock: int, unseen: float) -> float:
        """An entry as it stood at a look. `unseen` is the start of those whose start is unknown."""
        place = bisect_right(self._clocks[entry], clock)
        return self._values[entry][place - 1] if place else self.starts.get(entry, unseen)

    def row(self, state: int, clock: int, unseen: float) -> dict[int, float]:
        """The same for each action of a state."""
        return {a: self.value(state * self.width + a, clock, unseen) for a in self.available[state]}

    def changed(self, first: int, last: int) -> dict[int, float]:
        """The entries that changed after one clock and up to another, with their last values."""
        if last == first + 1:
            return self.changes.get(last, {})
        return {k: x for c in range(first, last) for k, x in self.changes.get(c + 1, {}).items()}

    def as_seen_by(self, suspect: Suspect | None, episodes: Sequence[Episode]) -> Sequence[Episode]:
        """Some faults run one episode into the next."""
        if not (groups := joined(suspect, (episode.terminated for episode in self.episodes))):
            return episodes
        chains = (
            list(chain)
            for group in groups
            for _, chain in groupby(group, lambda i: self.episodes[i].number - i)
        )
        wanted = {episode.number for episode in episodes}
        members = ([self.episodes[i] for i in chain] for chain in chains)
        return [_as_one(parts) for parts in members if wanted & {e.number for e in parts}]

    def visits(self, entry: int, clock: int, with_idle: bool) -> int:
        """How often the entry was visited before a clock, while this table learnt."""
        if with_idle not in self._visits:
            self._visits[with_idle] = self._visit_times(with_idle)
        return int(np.searchsorted(self._visits[with_idle][entry], clock))

    def name(self, entry: int) -> str:
        """An entry as `Q[state, action]`."""
        if entry >= len(self.run.states) * self.width:
            return f"the entry {as_label(self.keys[entry])!r}"
        state, action = divmod(entry, self.width)
        return entry_name(self.run.states[state], *[self.run.actions[action]] * self.by_action)

    @cached_property
    def leavings(self) -> tuple[int, ...]:
        """The ways to leave an episode that hasn't ended, the likeliest first."""
        left = [e for e in self.learning if e.seen == e.T and not (e.terminated or e.truncated)]
        finished = sum(
            self._visited[e.first + e.T - 1] in self.changes.get(e.first + e.T, ()) for e in left
        )
        return (
            (FINISHED, LEFT, LEFT_EARLY)
            if 3 * finished > 2 * len(left)
            else (LEFT, FINISHED, LEFT_EARLY)
        )

    @cached_property
    def hides_starts(self) -> bool:
        """Whether the start of an entry that the run may read is unknown."""
        states = {
            s for episode in self.episodes for s in episode.S[: episode.T + 1 - episode.terminated]
        }
        return any(s * self.width + a not in self.starts for s in states for a in self.available[s])

    @cached_property
    def _visited(self) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
        return self.run.state.astype(np.int64) * self.width + self.run.action * self.by_action

    def _visit_times(self, with_idle: bool) -> list[np.ndarray[tuple[int], np.dtype[np.intp]]]:
        """An episode that changed nothing was an evaluation, unless it had nothing to teach."""
        entries = self._visited.copy()
        entries[: self.sightings.spans[0][0]] = len(self.keys)
        for e in () if with_idle else self.episodes:
            own = entries[e.first : e.first + e.T]
            if not e.learns and (any(e.R) or any(self.value(k, e.first, 0) for k in own.tolist())):
                own[:] = len(self.keys)
        order = np.argsort(entries, kind="stable")
        return np.split(order, np.searchsorted(entries[order], range(1, len(self.keys) + 1)))

    def _entry(self, key: Key) -> int:
        if key not in self._entries:
            self._entries[key] = len(self.keys)
            self.keys.append(key)
        return self._entries[key]

    def _find_starts(self) -> bool:
        """A dict may fill up as it goes. What appears before its first visit is a start."""
        since = self.sightings.spans[0][0]
        until = self.sightings.spans[0][1]
        entries, firsts = np.unique(self._visited[since:], return_index=True)
        first_visit = dict(zip(entries.tolist(), (firsts + since).tolist(), strict=True))
        late: dict[int, tuple[int, float]] = {}
        for clock, changed in self.sightings.changes.items():
            for key in changed.keys() - self.sightings.start.keys():
                late.setdefault(self._entry(key), (clock, changed[key]))
        if not self.sightings.is_whole:
            self._present = set()
            return False
        sure = {k: x for k, (c, x) in late.items() if c <= min(first_visit.get(k, c), until)}
        fills = {x for x in sure.values() if not x <= MASK} if len(sure) > 1 else set()
        self.starts |= (dict.fromkeys(late, *fills) if len(fills) == 1 else {}) | sure
        self._present = {*self.starts, *late}
        if len(fills) == 1 or not late:
            self.starts = (
                dict.fromkeys(range(len(self.keys)), max(fills, default=0.0)) | self.starts
            )
        return bool(sure) or not late

    def _note_changes(self) -> None:
        """Setting a terminal state's entries to 0 is no update."""
        run, latest = self.run, dict(self.starts)
        terminal = set(run.last_state[run.terminated].tolist()) - set(np.unique(run.state).tolist())
        for clock, changed in self.sightings.changes.items():
            for key, value in changed.items():
                if value != latest.get(entry := self._entries[key]):
                    latest[entry] = value
                    self._clocks[entry].append(clock)
                    self._values[entry].append(value)
                    if value or entry // self.width not in terminal:
                        self.changes.setdefault(clock, {})[entry] = value

    def _available(self, state: int, whole_rows: bool) -> list[int]:
        row = {a: state * self.width + a for a in range(self.width)}
        held = [a for a in row if row[a] in self._present] if whole_rows else []
        actions = [a for a in held or row if not self.starts.get(row[a], 0) <= MASK] or list(row)
        self.starts |= {row[a]: 0.0 for a in row if a not in actions and not self._clocks[row[a]]}
        return actions

    def _episodes(self) -> Iterator[Episode]:
        run, slots, firsts = self.run, self.stated.episodes, self.run.first
        columns = slots.states, slots.actions, slots.rewards, slots.behaviour, slots.sigmas
        for begin, end in self.sightings.spans:
            for i in range(*np.searchsorted(firsts, [begin, end])):
                first, own = int(firsts[i]), slice(*slots.starts[i : i + 2])
                seen = min(end, int(run.stop[i])) - first
                S, A, R, b, sigma = (column[own].tolist() for column in columns)
                changed = self.changed(first, first + seen)
                learns = sum(
                    self.value(k, first, 0) != x or math.isnan(x) for k, x in changed.items()
                )
                flags = bool(run.terminated[i]), bool(run.truncated[i])
                yield Episode(i, first, S, A, R, b, sigma, *flags, seen, learns)
