"""A table and a world that remember what a box did with them. The boxes need no hooks."""

import sys
from collections.abc import Mapping, Sequence
from types import CodeType
from typing import Any, NamedTuple, TypeAlias, cast

from nstep.spec.interfaces import Behaviour, Number, Policy, World
from nstep.worlds.simulation import Sampler

Entry: TypeAlias = int | tuple[int, int]
"""A place in a table: a state, or a state and an action."""


TRACED = ("t", "tau", "G")
"""The variables of a loop that are read each time that it writes to its table."""
TRACED_WEIGHT = "rho"
"""And this one, if a product of ratios weights its updates."""


class TracingError(Exception):
    """A loop of the specification has lost a variable that is traced."""


class Update(NamedTuple):
    """One write to the table, with the box's variables at that moment."""

    t: int
    tau: int
    entry: Entry
    G: Number
    weight: Number
    before: Number
    after: Number


class RecordingTable(dict[Entry, Number]):
    """A `Table`, from `[state]` or `[state][action]` lists, that keeps a list of its `updates`.

    A `frozen` one lists them without changing. Only a `weighted` one looks for a weight.
    """

    def __init__(self, values: Sequence[Any], weighted: bool = False, frozen: bool = False) -> None:
        self.shape: tuple[int, ...]
        if isinstance(values[0], Sequence):
            self.shape = (len(values), len(values[0]))
            super().__init__(((s, a), x) for s, row in enumerate(values) for a, x in enumerate(row))
        else:
            self.shape = (len(values),)
            super().__init__(enumerate(values))
        self.weighted = weighted
        self.traced = (*TRACED, TRACED_WEIGHT) if weighted else TRACED
        self.frozen = frozen
        self.updates: list[Update] = []

    def __setitem__(self, entry: Entry, value: Number) -> None:
        # As a debugger would: read the variables of the box that is writing.
        frame = sys._getframe(1)
        box: Mapping[str, Any] = frame.f_locals
        for symbol in self.traced:
            if symbol not in box:
                box = {**box, symbol: box[_name_of(symbol, frame.f_code)]}
        self.record(entry, value, box)

    def record(self, entry: Entry, value: Number, box: Mapping[str, Any]) -> None:
        """Note the update that `box` describes, and store its value."""
        weight = box[TRACED_WEIGHT] if self.weighted else 1
        self.updates.append(
            Update(box["t"], box["tau"], entry, box["G"], weight, self[entry], value)
        )
        if not self.frozen:
            super().__setitem__(entry, value)

    def copy(self) -> "RecordingTable":
        """The table as it stands, apart from later updates."""
        return RecordingTable(self.to_lists())

    def take_updates(self) -> list[Update]:
        """The updates since the last call."""
        updates, self.updates = self.updates, []
        return updates

    def to_lists(self) -> list[Any]:
        """The table as it stands, in the form that it was given."""
        if len(self.shape) == 1:
            return list(self.values())
        return [[self[s, a] for a in range(self.shape[1])] for s in range(self.shape[0])]


def _name_of(symbol: str, loop: CodeType) -> str:
    """What a loop calls a traced variable, if not by the book's symbol."""
    from nstep.syntax.definitions import definitions, renamed_variables

    function = loop.co_qualname.partition(".")[0]
    if function in definitions() and symbol in renamed_variables(function):
        return renamed_variables(function)[symbol].id
    raise TracingError(
        f"{function} writes to its table with no variable `{symbol}`, which nstep traces. "
        "Give it one, or add its statement to LOOP_VARIABLES in nstep.syntax.definitions."
    )


class Recorder:
    """A `World` and a `Behaviour` that pass every call on, and keep the episode that results."""

    def __init__(self, world: World, b: Behaviour) -> None:
        self.world = world
        self.b = b
        self.states: list[int] = []
        self.actions: list[int] = []
        self.rewards: list[Number] = []
        self.terminated = False

    @property
    def policy(self) -> Policy:
        """The policy of a `Sampler`. The specification never looks at it, but some faults do."""
        return cast(Sampler, self.b).policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        cast(Sampler, self.b).policy = policy

    def start(self) -> int:
        self.states, self.actions, self.rewards = [self.world.start()], [], []
        return self.states[0]

    def step(self, action: int) -> tuple[Number, int, bool, bool]:
        reward, state, self.terminated, truncated = self.world.step(action)
        self.rewards.append(reward)
        self.states.append(state)
        return reward, state, self.terminated, truncated

    def choose(self, state: int) -> int:
        self.actions.append(self.b.choose(state))
        return self.actions[-1]

    def probability(self) -> Number:
        return self.b.probability()

    def sigma(self) -> Number:
        return self.b.sigma()
