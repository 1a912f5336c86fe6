"""A whole run, replayed for comparison with the table that it ended with."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from nstep.auditing.run import Floats, Run
from nstep.auditing.settings import Settings
from nstep.auditing.suspects import FAULTY_ERRORS, SAMPLE_LAST_ACTION, joined
from nstep.auditing.tables import Entries, Key, KeyOf
from nstep.settings import Greedy
from nstep.worlds.episodes import Episodes
from nstep.worlds.playback import FINISHED, LEFT, LEFT_EARLY, ArrayTable, replay

SEARCHED_STEPS = 20_000
"""How many steps may be replayed in the search for the last actions of a short run."""


@dataclass(frozen=True)
class FinalTable:
    """A table, with what is known of its start and of its rounding."""

    entries: Entries
    precision: float
    start: Entries | float | None = None
    rounding: Mapping[Key, float] = field(default_factory=dict)


def precision_of_printed(values: Any, rounding: Any) -> float:
    """That of float32, if every value could be one."""
    with np.errstate(all="ignore"):
        is_double = (np.abs(np.float32(values) - np.array(values)) > rounding).any()
    return float(np.finfo(np.float64 if is_double else np.float32).eps)


class Reading(NamedTuple):
    """One way to fill in what the run leaves open."""

    splits_ties: bool
    leaving: int
    last_actions: Any


class Replayer:
    """Holds the tables as `[state, action]`, with a single action for state values."""

    def __init__(self, run: Run, stated: Settings, table: FinalTable, key_of: KeyOf) -> None:
        self.run, self.stated, self.by_action = run, stated, not stated.algorithm.state_values
        actions = run.actions if self.by_action else run.actions[:1]

        def array(entries: Mapping[Key, float], missing: float) -> Floats:
            return np.array(
                [[entries.get(key_of(s, a), missing) for a in actions] for s in run.states]
            )

        self.visited = np.zeros((len(run.states), len(actions)), bool)
        self.visited[run.state, run.action * self.by_action] = True
        self.is_listed = array(dict.fromkeys(table.entries, 1), 0) > 0
        start = (
            array(table.start, 0)
            if isinstance(table.start, dict)
            else array({}, table.start or 0.0)
        )
        self.final = np.where(self.is_listed, array(table.entries, 0), start)
        acted_in = self.visited.any(axis=1, keepdims=True)
        untouched = self.final[self.is_listed & ~self.visited & acted_in]
        self.knows_start = table.start is not None or (untouched.size > 0 and not untouched.any())
        self._compared = self.visited | (acted_in & self.knows_start)
        self.start = np.where(self._compared, start, self.final)
        sizes = np.nan_to_num(np.abs(self.final), posinf=0)
        scale = np.maximum(sizes, max(np.median(sizes[self.visited]), np.abs(run.reward).max()))
        printing = array(table.rounding, 0) + 10 * run.rounding * (stated.n or 1)
        self._tolerance = max(100 * table.precision, 1e-6) * scale + printing + 1e-300
        self.lacks_last_action = ~run.terminated & (run.last_action < 0)
        self.lacks_last_action &= stated.id in SAMPLE_LAST_ACTION

    def readings(self, settings: Settings) -> Iterator[Reading]:
        """The likeliest first. A_T is the greedy action of the final table, or else any."""
        run = self.run
        is_greedy = not {"epsilon", "behaviour_epsilon"}.isdisjoint(settings.numbers)
        ties = [False, True] if is_greedy and not settings.ties else [settings.ties == "split"]
        leavings = (
            [FINISHED] if (run.terminated | run.truncated).all() else [FINISHED, LEFT, LEFT_EARLY]
        )
        likeliest = np.where(
            run.last_action < 0, self.final.argmax(axis=1)[run.last_state], run.last_action
        )
        open_ = np.flatnonzero(self.lacks_last_action)[-12:]
        count = 1 + SEARCHED_STEPS // len(run.reward) // (30 if settings.suspect else 1)
        for shift in islice(product(range(len(run.actions)), repeat=len(open_)), count):
            actions = likeliest.copy()
            actions[open_] = (actions[open_] + np.array(shift, int)) % len(run.actions)
            yield from (Reading(*choices, actions) for choices in product(ties, leavings))

    def fitting(self, settings: Settings) -> tuple[Reading, Floats] | None:
        """A reading on which the settings give the final table, and the table that they give."""
        tables = ((reading, self.replay(settings, reading)) for reading in self.readings(settings))
        return next((found for found in tables if self.offsets(found[1]).max() <= 1), None)

    def offsets(self, table: Floats, other: Floats | None = None) -> Floats:
        """How far each entry is from the final table's, or from the other's, in tolerances."""
        other = self.final if other is None else other
        offsets = np.nan_to_num(np.abs(table - other) / self._tolerance, nan=math.inf)
        return np.where(self._compared & (table != other), offsets, 0)

    def replay(
        self, settings: Settings, reading: Reading, first: int = 0, table: ArrayTable | None = None
    ) -> Floats:
        """The table after the episodes from `first` on. Part of a run starts from the final one."""
        episodes, kept = _episodes(settings, reading, first)
        ended = self.run.terminated | self.run.truncated

        def each(values: Any) -> Any:
            return np.broadcast_to(values, len(ended))[first:][kept]

        def policy(fixed: Any, epsilon: str) -> Any:
            if epsilon in settings.numbers and self.by_action:
                return Greedy(each(settings.numbers[epsilon]), reading.splits_ties)
            return fixed

        values = (self.final if first else self.start).copy()
        try:
            replay(
                settings.algorithm.id,
                episodes,
                table or (values if self.by_action else values.reshape(-1)),
                n=settings.n or 1,
                alpha=each(settings.numbers["alpha"]),
                gamma=float(settings.numbers["gamma"]),
                target=policy(settings.target, "epsilon"),
                behaviour=policy(settings.behaviour, "behaviour_epsilon"),
                endings=each(np.where(ended, FINISHED, reading.leaving)),
                spec=settings.spec,
            )
        except FAULTY_ERRORS:
            if not settings.suspect:
                raise
            values[:] = math.nan
        return values


def _episodes(settings: Settings, reading: Reading, first: int) -> tuple[Episodes, Any]:
    """Those from `first` on, as a suspect sees them, and which of them still end."""
    part = settings.episodes.part(first, len(settings.episodes))
    actions, sigmas = part.actions.copy(), part.sigmas
    actions[part.starts[1:] - 1] = reading.last_actions[first:]
    if settings.algorithm.needs_sigma:
        by_episode = np.full(len(settings.episodes), settings.numbers.get("sigma", 1))[first:]
        sigmas = np.where(np.isnan(sigmas), np.repeat(by_episode, part.lengths + 1), sigmas)
    part = replace(part, actions=actions, sigmas=sigmas)
    if not (groups := joined(settings.suspect, part.terminated)):
        return part, slice(None)
    kept = np.array([group[-1] for group in groups])
    slots = (np.delete(x, np.delete(part.starts[1:], kept) - 1) for x in [*vars(part).values()][2:])
    stops = np.cumsum(part.lengths)[kept] + np.arange(1, len(kept) + 1)
    return Episodes(np.append(0, stops), part.terminated[kept], *slots), kept
