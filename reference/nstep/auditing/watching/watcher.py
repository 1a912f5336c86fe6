"""When to look at the tables of a run, and which."""

from contextlib import suppress
from typing import Any

from nstep.auditing.watching.frames import Caller, in_reach
from nstep.auditing.watching.tracker import Tracker

FIRST_STEPS = 10_000
"""So many steps are all watched. Of a longer run, samples are."""
SAMPLE_STEPS = 300
SAMPLE_SPACING = 1.3
"""A sample begins with the first episode after the run has grown by this factor."""


class Watcher:
    """Tracks everything that could be the table. Which one is, the audit finds out afterwards."""

    def __init__(self, table: Any = None) -> None:
        """`table` is the table itself or its name, if it is known."""
        self._table = table
        self.live: dict[str, Tracker] = {}
        self.retired: list[Tracker] = []
        self._rejected: dict[int, Any] = {}
        self.own_rewards: dict[int, float] = {}
        """By step: the reward as the code held it at the next look. It may have changed it."""
        self._stepping: tuple[int, Caller] | None = None
        self.watching = True
        self.until = FIRST_STEPS
        """Watching pauses at the first episode that begins after this clock."""
        self.next_sample = 0.0

    @property
    def trackers(self) -> list[Tracker]:
        """Those that have seen a change."""
        return [t for t in (*self.retired, *self.live.values()) if t.sightings.changes]

    def begin_episode(self, clock: int, environment: Any) -> None:
        """Look before an episode's first step, and find the tables that have appeared."""
        if self.watching and clock >= self.until:
            self.look(clock)
            self.watching, self.next_sample = False, clock * SAMPLE_SPACING
        elif self.watching or clock >= self.next_sample:
            self.until = self.until if self.watching else clock + SAMPLE_STEPS
            self.watching = True
            self.look(clock)
            self._find_tables(clock, environment)
            self._stepping = clock, Caller()

    def continue_episode(self, clock: int) -> None:
        """Look before any other step. An episode that goes on and on is watched only in part."""
        self.look(clock)
        self._stepping = clock, Caller()
        if clock >= self.until + (SAMPLE_STEPS if self.next_sample else FIRST_STEPS):
            self.watching, self.next_sample = False, clock * SAMPLE_SPACING

    def note_reward(self, clock: int) -> None:
        """Note that of the last step, once, if that step was watched."""
        if self._stepping and self._stepping[0] == clock - 1:
            self.own_rewards[clock - 1], self._stepping = self._stepping[1].reward(), None

    def look(self, clock: int) -> None:
        """Note the changes of every table."""
        self.note_reward(clock)
        for name, tracker in list(self.live.items()):
            try:
                if not tracker.look(clock):
                    self.retired.append(self.live.pop(name))
            except (ValueError, TypeError, OverflowError):
                self._rejected[id(tracker.table)] = self.live.pop(name).table

    def _find_tables(self, clock: int, environment: Any) -> None:
        tables, hints = in_reach(environment, self._table if isinstance(self._table, str) else None)
        if not isinstance(self._table, str | None):
            tables = {"the table": self._table}
        left = {id(tracker.table): tracker for tracker in self.live.values()}
        namesakes, self.live = self.live, {}
        self._rejected = {id(t): t for t in tables.values() if id(t) in self._rejected}
        for name, table in tables.items():
            if id(table) in left:
                self.live[name] = left.pop(id(table))
        for name, table in tables.items():
            if name in self.live or id(table) in self._rejected:
                continue
            earlier = id(namesakes[name].table) if name in namesakes else None
            if earlier in left and left[earlier].continues_as(table):
                self.live[name] = left.pop(earlier)
            else:
                self._rejected[id(table)] = table
                with suppress(ValueError, TypeError, OverflowError):
                    self.live[name] = Tracker(name, table, clock)
                    del self._rejected[id(table)]
        for tracker in self.live.values():
            tracker.sightings.hints[clock] = hints
        self.retired += [tracker for tracker in left.values() if tracker.sightings.changes]
