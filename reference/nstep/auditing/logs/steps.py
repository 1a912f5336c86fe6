"""A printed log, checked and turned into a run."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path

import numpy as np

from nstep.auditing.logs.cells import is_blank
from nstep.auditing.logs.columns import EMPTY, Columns
from nstep.auditing.logs.digits import rounding_of
from nstep.auditing.logs.sheet import Sheet
from nstep.auditing.run import NO_ACTION, Flags, Floats, Indices, Run, Updates

REQUIRED = ("episode", "state", "reward", "next_state", "terminated")
SETTINGS = ("behaviour", "sigma", "alpha", "epsilon", "next_behaviour", "next_sigma")
UPDATES = ("updated_state", "updated_action", "old_value", "new_value")


def read_log(
    path: Path, other_actions: Iterable[Hashable] = (), needed: Collection[str] = ()
) -> Run:
    """The run that a log holds.

    Args:
        path: CSV or JSON Lines.
        other_actions: Those that are known to exist, taken or not.
        needed: The `SETTINGS` whose columns must be sound. Any other is dropped if it isn't.
    """
    sheet = Sheet(path, REQUIRED, ("action", "truncated", "next_action", *SETTINGS, *UPDATES))
    every_row = Columns(sheet, np.ones(len(sheet), bool))
    rewards, new = every_row.numbers("reward"), every_row.numbers("new_value")
    is_step = np.ones(len(sheet), bool)
    has_update = np.zeros(len(sheet), bool)
    if "new_value" in sheet:
        states: dict[Hashable, int] = {}
        blank = np.isnan(rewards) & _blank(every_row.labels("state", states), states)
        is_step, has_update = ~blank, ~np.isnan(new) | blank
        every_row.demand(np.cumsum(is_step) > 0, "state", "given: an update follows its step")
    log = _Log(Columns(sheet, is_step), other_actions)
    rewards = rewards[is_step]
    log.steps.demand(np.isfinite(rewards), "reward", "a finite number")
    latest_step = (np.cumsum(is_step) - 1)[has_update]
    updates = log.updates(Columns(sheet, has_update), latest_step) if has_update.any() else None
    per_step, per_episode = log.settings(needed)
    return Run(
        states=list(log.states),
        actions=list(log.actions),
        state=log.state,
        action=log.action,
        reward=rewards,
        names=log.names,
        stop=log.last + 1,
        last_state=log.last_state,
        last_action=log.next_action[log.last],
        terminated=log.terminated[log.last],
        truncated=(log.truncated & ~log.terminated)[log.last],
        per_step=per_step,
        per_episode=per_episode,
        updates=updates,
        gaps=list(log.gaps()),
        rounding=max(rounding_of(rewards), rounding_of(new[has_update])),
    )


class _Log:
    """The steps of a log, split into episodes."""

    def __init__(self, steps: Columns, other_actions: Iterable[Hashable]) -> None:
        self.steps = steps
        self._split()
        self.terminated, self.truncated = steps.flags(["terminated", "truncated"], self.inner)
        for column, flags in ("terminated", self.terminated), ("truncated", self.truncated):
            for row in np.flatnonzero(self.inner & flags)[:1]:
                steps.refuse(row, f"is {column}, but the next row has the same episode")
        self._read_states()
        self._read_actions(other_actions)

    def _split(self) -> None:
        known: dict[Hashable, int] = {}
        episode = self.steps.given_labels("episode", known)
        self.first = np.append(0, np.flatnonzero(np.diff(episode)) + 1)
        self.last = np.append(self.first[1:], len(episode)) - 1
        self.inner = np.ones(len(episode), bool)
        self.inner[self.last] = False
        names = list(known)
        self.names = [names[number] for number in episode[self.first].tolist()]
        self.numbered = all(isinstance(name, int) for name in names)
        order = np.array(self.names) if self.numbered else episode[self.first]
        for i in np.flatnonzero(np.diff(order) < 0)[:1] + 1:
            found = f"episode {self.names[i]!r} follows episode {self.names[i - 1]!r}"
            self.steps.refuse(self.first[i], f"{found}. A log holds one run, in order")

    def _read_states(self) -> None:
        self.states: dict[Hashable, int] = {}
        self.state = self.steps.given_labels("state", self.states)
        left = len(self.states)
        following = self.steps.labels("next_state", self.states)
        unnamed = _blank(following, self.states) & ((following >= left) | (following == EMPTY))
        self.steps.demand(~unnamed | self.terminated, "next_state", "given")
        self._chain("state", self.states, self.state, following, self.inner)
        self.last_state = following[self.last]
        if (self.last_state == EMPTY).any():  # A terminal state needs no name.
            self.last_state[self.last_state == EMPTY] = self.states.setdefault(
                None, len(self.states)
            )

    def _read_actions(self, others: Iterable[Hashable]) -> None:
        """Actions that are numbers go in their order. A next action that is none is a filler."""
        self.actions: dict[Hashable, int] = {}
        self.action = np.zeros(len(self.steps), np.int32)
        self.next_action = np.full(len(self.steps), NO_ACTION, np.int32)
        if "action" not in self.steps.sheet:
            return
        found = {name: i for i, name in enumerate(dict.fromkeys(others))}
        taken = self.steps.given_labels("action", found)
        names = list(found)
        numbers = sorted(name for name in names if isinstance(name, int))
        self.actions = {
            x: i for i, x in enumerate(numbers if len(numbers) == len(names) else names)
        }
        announced = self.steps.labels("next_action", found)
        position = np.array([*(self.actions.get(x, NO_ACTION) for x in found), NO_ACTION], np.int32)
        self.action, self.next_action = position[taken], position[announced]
        checked = self.inner & (self.next_action != NO_ACTION)
        if checked.any() and np.ptp(self.next_action[checked]):  # A constant is a filler too.
            self._chain("action", self.actions, self.action, self.next_action, checked)

    def _chain(
        self, column: str, known: Iterable[Hashable], now: Indices, next: Indices, where: Flags
    ) -> None:
        names = list(known)
        for row in np.flatnonzero(where[:-1] & (next[:-1] != now[1:]))[:1]:
            self.steps.refuse(
                row + 1,
                f"the steps don't chain: {column} is {names[now[row + 1]]!r}, but the row "
                f"before has next_{column} {names[next[row]]!r}",
            )

    def updates(self, rows: Columns, latest_step: np.ndarray) -> Updates:
        """The updates that some rows carry."""
        if "updated_state" not in rows.sheet:
            rows.refuse(0, "has a new_value, but there is no column updated_state")
        new, old = rows.numbers("new_value"), rows.numbers("old_value")
        rows.demand(np.isfinite(new), "new_value", "a finite number")
        rows.demand(~np.isinf(old), "old_value", "a finite number")
        action = np.full(len(rows), NO_ACTION, np.int32)
        if "updated_action" in rows.sheet:
            action = rows.given_labels("updated_action", self.actions)
        return Updates(
            latest_step, rows.given_labels("updated_state", self.states), action, old, new
        )

    def settings(self, needed: Collection[str]) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """Those that have a value for each step, and those that have one for each episode."""
        per_step, per_episode = {}, {}
        for column in SETTINGS:
            values = self._setting(column, column.removeprefix("next_") in needed)
            if values is None:
                continue
            highest = np.fmax.reduceat(values, self.first)
            varies = (highest > np.fmin.reduceat(values, self.first)).any()
            if column in ("behaviour", "sigma") or varies:
                per_step[column] = values
            else:
                per_episode[column] = highest
        return per_step, per_episode

    def _setting(self, column: str, needed: bool) -> Floats | None:
        if column not in self.steps.sheet:
            return None
        values = self.steps.numbers(column)
        if column.startswith("next_"):  # Only the A_T of an episode that was cut off is read.
            values[self.inner | self.terminated] = np.nan
        if np.isnan(values).all():
            return None
        if column == "sigma":  # σ_0 is unused.
            values[self.first[np.isnan(values[self.first])]] = np.nanmax(values)
        positive = column.endswith("behaviour")
        sound = (values > 0 if positive else values >= 0) & (values <= 1)
        if column not in ("behaviour", "sigma"):  # One row of an episode is enough.
            sound |= np.isnan(values)
        if needed:
            wanted = "above 0 and at most 1" if positive else "from 0 to 1"
            self.steps.demand(sound, column, f"a number {wanted}")
        return values if sound.all() else None

    def gaps(self) -> Iterator[str]:
        """Signs of missing rows. An episode as long as the longest may have met a cap on steps."""
        lengths, flagged = self.last - self.first, (self.terminated | self.truncated)[self.last]
        for i in np.flatnonzero(~flagged & (lengths < lengths.max()))[:1]:
            yield f"episode {self.names[i]!r} stops without `terminated` or `truncated`"
        if self.numbered:
            numbers = np.array(self.names)
            if numbers[0] > 1:
                yield f"it begins with episode {numbers[0]}"
            for i in np.flatnonzero(np.diff(numbers) > 1)[:1]:
                yield f"episode {numbers[i + 1]} follows episode {numbers[i]}"


def _blank(labels: Indices, known: Iterable[Hashable]) -> Flags:
    """Which cells are empty, or hold a word such as `None`."""
    return np.array([*(isinstance(name, str) and is_blank(name) for name in known), True])[labels]
