"""What is audited: a record of a run, the settings that its author claims, and its table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from nstep.auditing.history import TERMINATED, Episodes, Flags, Floats, History, Steps
from nstep.auditing.precision import Precision, precision_of, shortest
from nstep.auditing.replayer import Program
from nstep.auditing.settings import Settings, history_of
from nstep.auditing.tables import Entries, Key, Layout, show_state
from nstep.errors import InputError

MASK = -1e30
"""Stands for a starting value of −inf."""


@dataclass(frozen=True)
class Record:
    """A run as it was recorded or logged. Steps name states and actions by their positions."""

    states: Sequence[Key]
    actions: Sequence[Any]
    steps: Steps
    episodes: Episodes
    episode_names: Any
    """By position."""
    printed: bool = False
    """Whether its numbers were printed, and so perhaps rounded."""
    single_precision: bool = False
    """Whether a float32 is known to have entered the arithmetic."""
    gaps: list[str] = field(default_factory=list)
    """Signs that steps are missing from it."""


@dataclass(frozen=True)
class Subject:
    """A run and its table, ready to be compared with replays."""

    record: Record
    settings: Settings
    history: History
    layout: Layout
    table: Floats
    missing: Flags
    """The entries that the table lacks. They count as unchanged."""
    terminal: Flags
    """The entries of the states that were only ever seen as terminal."""
    precision: Precision

    @property
    def program(self) -> Program:
        """What the run claims to be."""
        return Program(self.settings.algorithm.id, self.settings.n)

    @property
    def single_precision(self) -> bool:
        """Whether the arithmetic may have been in float32."""
        return self.precision.single or self.record.single_precision

    @property
    def has_greedy_policy(self) -> bool:
        """Whether the updates read a policy that depends on the table."""
        algorithm, history = self.settings.algorithm, self.history
        return (algorithm.needs_target and history.target is None) or (
            algorithm.needs_behaviour and history.behaviour is None
        )

    @cached_property
    def entries(self) -> Any:
        """The entry that each step updates, as a position in the flattened table."""
        steps = self.history.steps
        if self.table.ndim == 1:
            return steps.states
        return steps.states.astype(np.int64) * self.history.actions + steps.actions

    @cached_property
    def updated(self) -> Flags:
        """The entries that the run updates."""
        return np.bincount(self.entries, minlength=self.table.size).reshape(self.table.shape) > 0

    @cached_property
    def last_steps(self) -> Any:
        """For each entry of the flattened table the last step that updates it, or else −1."""
        last = np.full(self.table.size, -1)
        np.maximum.at(last, self.entries, np.arange(self.history.size))
        return last

    @cached_property
    def printing(self) -> Floats:
        """How far printing may have moved each entry."""
        return self.precision.rounding(self.table)

    @cached_property
    def largest_reward(self) -> float:
        """In magnitude."""
        return float(np.abs(self.history.steps.rewards).max())


def subject_of(
    record: Record, settings: Settings, entries: Entries, printed: Iterable[str] | None = None
) -> Subject:
    """Put the parts together. `printed` is the table's numbers as text, if it was a file."""
    if not entries:
        raise InputError("table: is empty")
    by_action = not settings.algorithm.state_values
    states = dict.fromkeys([*record.states, *_states_of("table", entries, record, by_action)])
    _states_of("start", settings.start or {}, record, by_action)
    layout = Layout(_positions(states), _positions(record.actions))
    history = history_of(record.steps, record.episodes, settings, layout)
    missing = layout.array("table", dict.fromkeys(entries, 0), by_action, 1) > 0
    table = np.where(missing, history.start, layout.array("table", entries, by_action, 0))
    terminal = _terminal_entries(history)
    table[terminal] = np.nan_to_num(table[terminal], posinf=0, neginf=0)
    # A terminal entry is never read, so it may have been cleared, or have held anything.
    start = history.start.copy()
    kept = (table[terminal] != 0) & (settings.start is not None) & np.isfinite(start[terminal])
    start[terminal] = np.where(kept, start[terminal], table[terminal])
    precision = precision_of(shortest(table.ravel()) if printed is None else printed)
    table[np.isneginf(start) & np.isneginf(table)] = start[np.isneginf(start)] = MASK
    if settings.unlisted_start is None and np.isnan(start).any():
        raise InputError(
            "start: is unknown, since the table fills new entries with numbers that vary. Make "
            "every state's entries before training, and give a deep copy as `start`"
        )
    if not np.isfinite(start).all():
        raise InputError("start: must hold finite numbers, or −inf to mask an action")
    history = replace(history, start=start)
    return Subject(record, settings, history, layout, table, missing, terminal, precision)


def _positions(labels: Iterable[Any]) -> dict[Any, int]:
    return {label: position for position, label in enumerate(labels)}


def _states_of(name: str, entries: Entries, record: Record, by_action: bool) -> list[Key]:
    """The states that a table has entries for, which must be like the run's."""
    states = [key[:-1] for key in entries] if by_action else list(entries)
    if states and set(record.states).isdisjoint(states):
        form = "state and action" if by_action else "state alone"
        raise InputError(
            f"{name}: must be indexed by {form}, with states like {show_state(record.states[0])}, "
            f"but its first entry is at {list(next(iter(entries)))}"
        )
    return states


def _terminal_entries(history: History) -> Flags:
    episodes, terminal = history.episodes, np.zeros(history.start.shape, bool)
    terminal[episodes.last_states[episodes.endings == TERMINATED]] = True
    terminal[episodes.last_states[episodes.endings != TERMINATED]] = False
    terminal[history.steps.states] = False
    return terminal
