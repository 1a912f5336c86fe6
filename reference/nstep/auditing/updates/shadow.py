"""The specification, run in step with a watched episode.

At each look its updates are compared with the watched ones and then forgotten, so that it goes on
from the user's table. Nothing compounds.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from nstep.auditing.settings import Settings
from nstep.auditing.suspects import FAULTY_ERRORS, SAMPLE_LAST_ACTION
from nstep.auditing.updates.choices import Choices, Option, epsilon_greedy, greedy_candidates
from nstep.auditing.updates.comparison import Comparison, Indexed, Update
from nstep.auditing.updates.history import Episode, History
from nstep.worlds.playback import FINISHED, LEFT_EARLY

SINGLE_PRECISION = 1e-6
"""A reward, α or γ may have passed through float32, whatever the table is made of."""


class _Stop(Exception):
    """Leaves the specification's loop."""


class Shadow:
    """The `World`, the `Behaviour` and the `Table` of the specification's learner."""

    def __init__(
        self, history: History, settings: Settings, episode: Episode, choices: Choices
    ) -> None:
        self.history, self.settings = history, settings
        self.episode, self.choices = episode, choices
        self.numbers = settings.in_episode(episode.number)
        self.n, self.spec = settings.n or 1, settings.spec
        self.shape = len(history.run.states), history.width
        self.policy = Indexed(self._behaviour_row)
        self._unseen = self.numbers.get("start", 0.0)
        self._A = episode.A
        self._needs_behaviour = settings.algorithm.needs_behaviour or settings.suspect
        self._rows: dict[int, Any] = {}
        self._remaining: Counter[int] | None = None
        self._open_until, self._own_choices = -1, 0
        self._leaving: int | None = None
        self._size: float
        self._slack: float
        self._is_blind: bool
        self._forget()

    def play(self, on_look: Callable[[Comparison], bool], first: int = 0) -> None:
        """Run from step `first`, for as long as `on_look` returns true."""
        self.t = self._tau = first
        self._look = first + self.settings.delay if first else 0
        self._on_look, self._begun = on_look, first
        learn = self.spec.ALGORITHMS[self.settings.id].learner()
        alpha, gamma = self.numbers["alpha"], self.numbers["gamma"]
        fixed = self.settings.target
        pi = Indexed(self._target_row if fixed is None else lambda state: fixed[state].tolist())
        with suppress(_Stop):
            try:
                learn(self, self, self, pi, self.n, alpha, gamma)
            except FAULTY_ERRORS:
                self._written[-1] = math.inf, 0.0
            self._compare(min(self.t + self.settings.delay, self.episode.T))

    def repeat(self, earlier: Comparison, gives_up: bool = False) -> Comparison | None:
        """The same look again. If it `gives_up`, it stops at the first wrong update, with None."""
        found: list[Comparison] = []
        self._target = earlier
        self._remaining = Counter(u.entry for u in earlier.updates) if gives_up else None
        first = earlier.since - self.settings.delay - self.n if earlier.since else 0

        def is_before(comparison: Comparison) -> bool:
            found.append(comparison)
            return comparison.look < earlier.look

        self.play(is_before, max(first, 0))
        return found[-1] if found and found[-1].look >= earlier.look else None

    # The world

    def start(self) -> int:
        return self.episode.S[self.t]

    def step(self, action: int) -> tuple[float, int, bool, bool]:
        e, t = self.episode, self.t
        if t == e.T or ((t > self._begun or not t) and 0 < t + self.settings.delay < e.T):
            self._compare(min(t + self.settings.delay, e.T))
        is_last, truncated = t + 1 == e.T, e.truncated
        if is_last and not (e.terminated or e.truncated):
            self._leaving = self._store("leaving", self.history.leavings)
            if self._leaving == LEFT_EARLY:
                self._compare(e.T)
            truncated = self._leaving == FINISHED
        self.t += 1
        self._rows.clear()
        return e.R[t], e.S[t + 1], is_last and e.terminated, is_last and truncated

    # The behaviour

    def choose(self, state: int) -> int:
        if self._A[self.t] < 0:
            values = self._values(state)
            likeliest = sorted(values, key=values.__getitem__, reverse=True)
            matters = self.settings.suspect or self.settings.id in SAMPLE_LAST_ACTION
            self._A = [
                *self._A[:-1],
                self._store("action", likeliest if matters else likeliest[:1]),
            ]
        return self._A[self.t]

    def probability(self) -> float:
        """An ε-greedy b may have chosen before the update of the last step, or after it."""
        e, t, settings = self.episode, self.t, self.settings
        self._rows.clear()
        if e.b[t] > 0 or not (settings.has_behaviour_policy and self._needs_behaviour):
            options = [e.b[t] if e.b[t] > 0 or settings.algorithm.needs_behaviour else 1.0]
        elif settings.behaviour is not None:
            options = [float(settings.behaviour[e.S[t], self._A[t]])]
        else:
            then, later = (
                self.history.row(e.S[t], e.first + k, self._unseen)
                for k in (max(t - 1, 0), min(t, e.T - 1))
            )
            rows = self._behaviour_rows(then) + (
                self._behaviour_rows(later) if later != then else []
            )
            options = list(dict.fromkeys(row[self._A[t]] for row in rows))
        self._size += 0 * options[0]
        return self._store("b", options)

    def sigma(self) -> float:
        """A σ that is unknown may be drawn from 0 and 1 at each step."""
        if not math.isnan(given := self.episode.sigma[self.t]):
            return given
        if "sigma" in self.numbers or not self.settings.algorithm.needs_sigma:
            return self.numbers.get("sigma", 1.0)
        return self._store(
            "σ", [0.0, 1.0, *self.episode.sigma[self.t - 1 : self.t] * self.settings.has_sigma]
        )

    # The table

    def __getitem__(self, place: Any) -> float:
        entry = place[0] * self.shape[1] + place[1] if type(place) is tuple else place
        value = self._value(entry)
        self._size += abs(value)
        return value

    def __setitem__(self, place: Any, new: float) -> None:
        entry = place[0] * self.shape[1] + place[1] if type(place) is tuple else place
        old, alpha, e = self._value(entry), self.numbers["alpha"], self.episode
        if "decay" in self.numbers:
            clock = e.first + (self.t if self.settings.counts_visits else self._tau + 1)
            later_visits = max(self.history.visits(entry, clock, self.settings.counts_idle) - 1, 0)
            share = abs(1 + self.numbers["decay"] * later_visits) ** -self.numbers["power"]
            new, alpha = old + share * (new - old), alpha * share
        self._updates.append(Update(self._tau, entry, old, new, alpha))
        self._tau += 1
        self.history.effort += 1
        size = self._size + max(map(abs, e.R[max(self.t - self.n, 0) : self.t]))
        sightings = self.history.sightings
        tolerance = SINGLE_PRECISION * (abs(new - old) + abs(alpha) * size)
        tolerance += 4 * sightings.precision * (size + abs(new)) + sightings.rounding * (3 + self.n)
        self._slack += tolerance
        self._is_blind |= not math.isfinite(size)
        self._written[entry], self._rounded[entry], self._size = (new, self._slack), new, 0.0
        self._close_update(entry, new)

    def copy(self) -> Any:
        """The table as the episode began. Some faults ask for it."""
        history, first, width = self.history, self.episode.first, self.shape[1]

        def value(place: Any) -> float:
            entry = place[0] * width + place[1] if type(place) is tuple else place
            return history.value(entry, first, self._unseen)

        return Indexed(value, self.shape)

    # Comparing

    def _value(self, entry: int) -> float:
        if entry in self._rounded:
            return self._rounded[entry]
        return self.history.value(entry, self.episode.first + self._look, self._unseen)

    def _close_update(self, entry: int, new: float) -> None:
        """Take the watched value if it is this one but for rounding, so that its ties are kept."""
        e = self.episode
        due = min(self.t + self.settings.delay, e.T)
        seen = self.history.value(entry, e.first + due, self._unseen)
        if agrees := abs(seen - new) <= self._slack:
            self._rounded[entry] = seen
        if self._remaining is not None and due >= self._target.look:
            self._remaining[entry] -= 1
            if not self._remaining[entry] and not (
                agrees or self._is_blind or self._target.leaving is not None
            ):
                raise _Stop
        if self._remaining is not None and (agrees or due < self._target.look):
            self.choices.commit(self._own_choices)
        if len(self.choices.made) > self._own_choices:
            self._open_until = max(self._open_until, self.t)
        self._own_choices = len(self.choices.made)
        self._rows.clear()

    def _compare(self, look: int) -> None:
        e, history, clock = self.episode, self.history, self.episode.first + self._look
        if look > e.seen:
            raise _Stop
        observed = history.changed(clock, e.first + look)
        errors = {}
        for entry in observed.keys() | self._written.keys():
            old = history.value(entry, clock, self._unseen)
            expected, tolerance = self._written.get(entry, (old, 0.0))
            if not math.isnan(old) and not (self._is_blind and entry in self._written):
                error = observed.get(entry, old) - expected
                errors[entry] = (error, tolerance) if entry >= 0 else (math.inf, 0.0)
        if look == e.T and self.settings.delay < e.T:
            self._try_newest_first(errors, observed)
        is_open = self._open_until > self._look - self.settings.delay
        flags = (
            is_open,
            self._is_blind,
            self._leaving,
            self.choices,
            len(self.choices.made) - self._earlier_choices,
        )
        goes_on = self._on_look(
            Comparison(e, self._look, look, self._updates, observed, errors, *flags)
        )
        if not goes_on or look == e.T:
            raise _Stop
        self._look = look
        self._forget()

    def _try_newest_first(self, errors: dict[int, Any], observed: dict[int, float]) -> None:
        """The updates that remain at an episode's end may be made in the other order."""
        for entry in errors.keys() & observed.keys():
            own = [u for u in self._updates if u.entry == entry and u.alpha]
            if len(own) > 1 and "decay" not in self.numbers:
                value = own[0].old
                for u in reversed(own):
                    value += u.new - u.old + u.alpha * (u.old - value)
                if abs(observed[entry] - value) <= errors[entry][1]:
                    errors[entry] = observed[entry] - value, errors[entry][1]

    def _forget(self) -> None:
        self._written: dict[int, tuple[float, float]] = {}
        self._rounded: dict[int, float] = {}
        self._updates: list[Update] = []
        self._size, self._slack, self._is_blind = 0.0, 0.0, False
        self._earlier_choices = len(self.choices.made)

    # Policies and choices

    def _store(self, name: str, options: Sequence[Option]) -> Option:
        """A choice that counts for the next n updates, as do any made since the last update."""
        option = self.choices.pick(options, (self.episode.first + self.t, name))
        if len(self.choices.made) > self._own_choices:
            self._open_until = self.t + self.n
        self._own_choices = len(self.choices.made)
        return option

    def _values(self, state: int) -> dict[int, float]:
        row = state * self.shape[1]
        return {a: self._value(row + a) for a in self.history.available[state]}

    def _target_row(self, state: int) -> Any:
        rule = self.choices.rule.target
        if state not in self._rows or rule == "redrawn":
            values = self._values(state)
            self._size += 0 * sum(values.values())
            options = greedy_candidates(values, self._taken(state), rule)
            greedy = self.choices.pick(
                options[: 1 if self.settings.id == "expected-sarsa" else None]
            )
            epsilon = self.numbers["epsilon"]
            self._rows[state] = epsilon_greedy(
                self.spec, (*values.items(),), epsilon, greedy, self.shape[1]
            )
        return self._rows[state]

    def _behaviour_rows(self, values: dict[int, float]) -> list[Any]:
        options = greedy_candidates(values, [self._A[self.t]], self.choices.rule.behaviour)
        epsilon = self.numbers["behaviour_epsilon"]
        return [
            epsilon_greedy(self.spec, (*values.items(),), epsilon, a, self.shape[1])
            for a in options
        ]

    def _behaviour_row(self, state: int) -> Any:
        if self.settings.behaviour is not None:
            return self.settings.behaviour[state].tolist()
        values, epsilon = self._values(state), self.numbers["behaviour_epsilon"]
        options = greedy_candidates(values, self._taken(state), self.choices.rule.behaviour)
        return epsilon_greedy(
            self.spec, (*values.items(),), epsilon, self.choices.pick(options), self.shape[1]
        )

    def _taken(self, state: int) -> list[int]:
        window = range(max(self.t - self.n, 0), self.t + 1)
        return [self._A[k] for k in window if self.episode.S[k] == state]
