"""A printed log, checked and turned into a record."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nstep.auditing.cells import FLAG, LABEL, Labels, labels, number, refuse_cell
from nstep.auditing.files import Sheet
from nstep.auditing.history import (
    ABANDONED,
    BEST,
    TERMINATED,
    TRUNCATED,
    Episodes,
    Flags,
    Floats,
    Indices,
    Steps,
)
from nstep.auditing.subject import Record
from nstep.spec import Algorithm

REQUIRED = ("episode", "state", "action", "reward", "next_state", "terminated")
LABELS = ("episode", "state", "action", "next_state", "next_action")
FLAGS = ("terminated", "truncated")
NUMBERS = ("reward", "behaviour", "sigma", "next_behaviour", "next_sigma", "alpha", "epsilon")


def read_log(path: Path, algorithm: Algorithm, other_actions: Iterable[Any]) -> Record:
    """The record of a log. `other_actions` are those that are known to exist, taken or not."""
    required = [name for name in REQUIRED if name != "action" or algorithm.id != "td"]
    sheet = Sheet(path, required, [c for c in (*LABELS, *FLAGS, *NUMBERS) if c not in required])
    log = _Log(sheet)
    states, actions = log.states(), log.actions(other_actions)
    steps = Steps(
        states.columns["state"],
        actions.columns["action"],
        log.rewards(),
        log.each_step("behaviour", algorithm.needs_behaviour),
        log.each_step("sigma", algorithm.needs_sigma),
    )
    last_actions = actions.columns["next_action"][log.last]
    episodes = Episodes(
        log.first,
        log.last + 1,
        log.endings,
        np.maximum(states.columns["next_state"][log.last], 0),
        np.where(last_actions < 0, BEST, last_actions).astype(np.int32),
        np.where(last_actions < 0, np.nan, log.at_cuts("next_behaviour")),
        log.at_cuts("next_sigma"),
        log.each_episode("alpha", needed=True),
        log.each_episode("epsilon", algorithm.needs_target and not algorithm.state_values),
        np.full(len(log.first), np.nan),
    )
    keys = [(name,) for name in states.names]
    return Record(
        keys, actions.names, steps, episodes, log.names, printed=True, gaps=list(log.gaps())
    )


class _Log:
    """The columns of a log, split into episodes."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        readers = (
            dict.fromkeys(LABELS, LABEL)
            | dict.fromkeys(FLAGS, FLAG)
            | dict.fromkeys(NUMBERS, number(sheet))
        )
        self.read = sheet.select({name: sql for name, sql in readers.items() if name in sheet})
        self.size = len(self.read["episode"])
        self.unknown = np.full(self.size, np.nan)
        episodes = labels(sheet, self.read, ["episode"])
        numbers = episodes.columns["episode"]
        self._demand(numbers >= 0, "episode", "given")
        self.first = np.append(0, np.flatnonzero(np.diff(numbers)) + 1)
        self.last = np.append(self.first[1:], self.size) - 1
        self.inner = np.ones(self.size, bool)
        self.inner[self.last] = False
        self.names = [episodes.names[number] for number in numbers[self.first].tolist()]
        for episode in np.flatnonzero(np.diff(numbers[self.first]) < 0)[:1] + 1:
            order = f"episode {self.names[episode]!r} follows episode {self.names[episode - 1]!r}"
            sheet.refuse(
                self.first[episode], f"{order}. A log holds one run, in the order of its steps"
            )
        self.terminated, truncated = self._flag("terminated"), self._flag("truncated")
        ends = [self.terminated[self.last], truncated[self.last]]
        self.endings: Indices = np.select(ends, [TERMINATED, TRUNCATED], ABANDONED).astype(np.int32)

    def states(self) -> Labels:
        """The states, which must chain."""
        states = labels(self.sheet, self.read, ["state", "next_state"])
        self._demand(states.columns["state"] >= 0, "state", "given")
        self._demand((states.columns["next_state"] >= 0) | self.terminated, "next_state", "given")
        self._chain(states, "state", self.inner)
        if (states.columns["next_state"][self.last] < 0).any():  # A terminal state needs no name.
            states.columns["next_state"][states.columns["next_state"] < 0] = len(states.names)
            states.names.append(None)
        return states

    def actions(self, others: Iterable[Any]) -> Labels:
        """The actions in order, taken or not. A next action that is none of them is a filler."""
        self.read.setdefault("action", np.zeros(self.size, np.int32))
        found = labels(self.sheet, self.read, ["action", "next_action"])
        taken = found.columns["action"]
        self._demand(taken >= 0, "action", "given")
        names = list(dict.fromkeys([*others, *(found.names[i] for i in np.unique(taken))]))
        if all(isinstance(name, int) for name in names):
            names.sort()
        position = {name: i for i, name in enumerate(names)}
        renumbered = np.array([*(position.get(name, -1) for name in found.names), -1], np.int32)
        columns = {"next_action": np.full(self.size, -1, np.int32)}
        actions = Labels(names, columns | {c: renumbered[x] for c, x in found.columns.items()})
        announced = self.inner & (actions.columns["next_action"] >= 0)
        if announced.any() and np.ptp(actions.columns["next_action"][announced]):
            self._chain(actions, "action", announced)
        return actions

    def rewards(self) -> Floats:
        """R_{t+1}."""
        rewards: Floats = self.read["reward"]
        self._demand(np.isfinite(rewards), "reward", "a finite number")
        return rewards

    def each_step(self, column: str, needed: bool) -> Floats:
        """b or σ. A column that isn't needed is used only if it is sound."""
        values: Floats = self.read.get(column, self.unknown)
        if np.isnan(values).all():
            return self.unknown
        if column == "sigma":  # σ_0 is unused.
            values[self.first] = np.nan_to_num(
                values[self.first], nan=np.nanmax(values), posinf=np.inf
            )
        if needed:
            self._demand_unit(values, column, np.zeros(self.size, bool))
        return values if _is_unit(values, column).all() else self.unknown

    def at_cuts(self, column: str) -> Floats:
        """b or σ of A_T, for the episodes that were cut off."""
        values = self.read.get(column, self.unknown)
        self._demand_unit(values, column, self.inner | self.terminated | np.isnan(values))
        return np.where(self.terminated[self.last], np.nan, values[self.last])

    def each_episode(self, column: str, needed: bool) -> Floats:
        """α or ε, which one row of an episode is enough to give."""
        values = self.read.get(column, self.unknown)
        highest: Floats = np.fmax.reduceat(values, self.first)
        varies = highest > np.fmin.reduceat(values, self.first)
        if not needed:
            return np.where(varies | ~_is_unit(highest, column), np.nan, highest)
        self._demand_unit(values, column, np.isnan(values))
        for episode in np.flatnonzero(varies)[:1]:
            own = values[self.first[episode] : self.last[episode] + 1]
            changed = np.abs(own - own[np.isfinite(own)][0]) > 0
            reason = f"{column} changes within an episode, but an audit takes one value an episode"
            self.sheet.refuse(self.first[episode] + changed.argmax(), reason)
        return highest

    def gaps(self) -> Iterator[str]:
        """Signs of missing rows. An episode as long as the longest may have met a cap on steps."""
        lengths = self.last - self.first
        for episode in np.flatnonzero((self.endings == ABANDONED) & (lengths < lengths.max()))[:1]:
            yield f"episode {self.names[episode]!r} stops without `terminated` or `truncated`"
        if all(isinstance(name, int) for name in self.names):
            if self.names[0] > 1:
                yield f"it begins with episode {self.names[0]}"
            for episode in np.flatnonzero(np.diff(self.names) > 1)[:1]:
                yield f"episode {self.names[episode + 1]} follows episode {self.names[episode]}"

    def _flag(self, column: str) -> Flags:
        values = self.read.get(column, np.zeros(self.size, np.int8))
        self._demand(values >= 0, column, "true or false, 1 or 0")
        for row in np.flatnonzero(self.inner & (values > 0))[:1]:
            self.sheet.refuse(row, f"is {column}, but the next row has the same episode")
        flags: Flags = values > 0
        return flags

    def _chain(self, found: Labels, column: str, where: Flags) -> None:
        now, announced = found.columns[column], found.columns[f"next_{column}"]
        for row in np.flatnonzero(where[:-1] & (announced[:-1] != now[1:]))[:1]:
            self.sheet.refuse(
                row + 1,
                f"the steps don't chain: {column} is {found.names[now[row + 1]]!r}, but the row "
                f"before has next_{column} {found.names[announced[row]]!r}",
            )

    def _demand_unit(self, values: Floats, column: str, exempt: Flags) -> None:
        wanted = "above 0 and at most 1" if column.endswith("behaviour") else "from 0 to 1"
        self._demand(exempt | _is_unit(values, column), column, f"a number {wanted}")

    def _demand(self, sound: Flags, column: str, wanted: str) -> None:
        if not sound.all():
            refuse_cell(self.sheet, int(sound.argmin()), column, wanted)


def _is_unit(values: Floats, column: str) -> Flags:
    return (values > 0 if column.endswith("behaviour") else values >= 0) & (values <= 1)
