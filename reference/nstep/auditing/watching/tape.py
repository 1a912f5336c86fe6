"""The steps of a run, noted as they are taken."""

from array import array
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from nstep.auditing.run import NO_ACTION, Floats, Run
from nstep.auditing.tables import Key, as_key, as_label
from nstep.auditing.watching.watcher import Watcher
from nstep.errors import InputError

SHAPINGS = 4
PAST_TIME_LIMIT = (
    "Your code goes on stepping after `truncated`, so the time limit ends no episode. Those steps "
    "were judged as part of the episode. To stop there, end it on `terminated or truncated`."
)
PAST_TERMINAL = "`step` was called after a terminal state, with no `reset`"
NO_RESET = "`step` was called in an episode whose `reset` wasn't the latest"


class Outcome(NamedTuple):
    """What a step gave."""

    state: Any
    reward: float
    terminated: bool
    truncated: bool


def outcome_of(result: Any) -> Outcome | None:
    """The result of `step` in the new Gym shape, in the old one or with no `info`, else None."""
    try:
        state, reward, done, *rest = result
        if len(rest) == 2:
            return Outcome(state, float(reward), bool(done), bool(rest[0]))
        cut = bool(rest and isinstance(rest[0], Mapping) and rest[0].get("TimeLimit.truncated"))
        return Outcome(state, float(reward), bool(done) and not cut, cut)
    except (TypeError, ValueError):
        return None


def state_of(result: Any) -> Any:
    """The state in the result of `reset`, in either Gym shape."""
    with_info = type(result) is tuple and len(result) == 2 and isinstance(result[1], Mapping | None)
    return result[0] if with_info else result


class _Numbers(dict[Hashable, int]):
    """Numbers states, or actions, as they are first seen."""

    def __init__(self) -> None:
        self.of_keys: dict[Key, int] = {}

    def __missing__(self, label: Any) -> int:
        return self.setdefault(label, self.of(label))

    def of(self, label: Any) -> int:
        """The same for a label that may be a list or an array."""
        return self.of_keys.setdefault(as_key(label), len(self.of_keys))


@dataclass(slots=True)
class _Episode:
    first: int
    state: int
    """The latest."""
    terminated: bool = False
    truncated: bool = False
    announced: tuple[int, int] = (0, NO_ACTION)
    """A clock, and the action that was chosen then."""


class Tape:
    """Takes down resets and steps, and has the watcher look before each step."""

    def __init__(self, table: Any = None) -> None:
        self.watcher = Watcher(table)
        self.episodes: list[_Episode] = []
        self.rewards = array("d")
        self.gaps: set[str] = set()
        self.remarks: set[str] = set()
        self._states, self._actions = array("i"), array("i")
        self._state_numbers, self._action_numbers = _Numbers(), _Numbers()
        self._resets: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._environment: Any = None
        self._before: dict[str, Any] | None = None

    @property
    def is_in_episode(self) -> bool:
        """Whether the latest episode hasn't ended."""
        return any(not (e.terminated or e.truncated) for e in self.episodes[-1:])

    def reset(self, environment: Any, result: Any) -> None:
        """Note a reset. It begins an episode only if a step follows."""
        self.watcher.note_reward(len(self.rewards))
        self._resets[id(environment)] = state_of(result), _attributes(environment)

    def before_step(self, environment: Any) -> None:
        """Call this just before the environment's `step`."""
        if self._resets and id(environment) in self._resets:
            self._begin_after_reset(environment)
        elif environment is not self._environment or self.episodes[-1].terminated:
            self._step_without_reset(environment)
        elif self.watcher.watching:
            self.watcher.continue_episode(len(self.rewards))

    def before_step_from(self, state: Any, environment: Any = None) -> None:
        """The same where the state is told. One that doesn't follow on begins an episode."""
        goes_on = not self._resets.pop(id(environment), None) and self.is_in_episode
        if not (goes_on and self.episodes[-1].state == self._state_numbers.of(state)):
            self._begin(environment, state)
        elif self.watcher.watching:
            self.watcher.continue_episode(len(self.rewards))

    def after_step(
        self, action: Any, state: Any, reward: Any, terminated: Any, truncated: Any
    ) -> None:
        """Note a step."""
        episode = self.episodes[-1]
        if episode.terminated:
            return
        if self._before is not None:
            self._find_first_state(state)
        if episode.truncated:
            self.remarks.add(PAST_TIME_LIMIT)
        try:
            taken, reached = self._action_numbers[action], self._state_numbers[state]
        except TypeError:
            taken, reached = self._action_numbers.of(action), self._state_numbers.of(state)
        self.rewards.append(reward)
        self._states.append(episode.state)
        self._actions.append(taken)
        episode.state, episode.terminated, episode.truncated = reached, terminated, truncated

    def next_action(self, action: Any) -> None:
        """Note the action that was chosen in the latest state."""
        if self.episodes and not self._resets:
            self.episodes[-1].announced = len(self.rewards), self._action_numbers.of(action)

    def run(self) -> Run:
        """The run so far, after a last look at the tables."""
        if not self.rewards:
            raise InputError("env: no step was taken in it")
        self.watcher.look(len(self.rewards))
        space = getattr(self._environment, "action_space", None)
        if isinstance(count := getattr(space, "n", None), Integral):
            lowest = int(getattr(space, "start", 0))
            for action in range(lowest, lowest + int(count)):
                self._action_numbers.of(action)
        ends = [*(episode.first for episode in self.episodes[1:]), len(self.rewards)]
        played = [(e, stop) for e, stop in zip(self.episodes, ends, strict=True) if e.first < stop]
        terminated = np.array([e.terminated for e, _ in played], bool)
        last_actions = [e.announced[1] if e.announced[0] == t else NO_ACTION for e, t in played]
        return Run(
            list(map(as_label, self._state_numbers.of_keys)),
            list(map(as_label, self._action_numbers.of_keys)),
            np.array(self._states, np.int32),
            np.array(self._actions, np.int32),
            np.array(self.rewards),
            range(1, len(played) + 1),
            np.array([stop for _, stop in played], np.int64),
            np.array([e.state for e, _ in played], np.int32),
            np.array(last_actions, np.int32),
            terminated,
            np.array([e.truncated for e, _ in played], bool) & ~terminated,
            gaps=sorted(self.gaps),
            other_rewards=self._shaped_rewards(),
        )

    def _shaped_rewards(self) -> list[Floats]:
        """The code's own, if it replaces, shifts or scales some by one of a few numbers."""
        given, own = np.array(self.rewards), np.array(self.rewards)
        own[list(self.watcher.own_rewards)] = list(self.watcher.own_rewards.values())
        differs = np.isfinite(own) & (own != given)
        a, b = own[differs], given[differs]
        counts = (len(np.unique(x.round(9))) for x in (a, a - b, a / np.where(b, b, 1)))
        return [np.where(differs, own, given)] * bool(differs.any() and min(counts) <= SHAPINGS)

    def _begin(self, environment: Any, state: Any) -> None:
        self._environment = environment
        self.watcher.begin_episode(len(self.rewards), environment)
        self.episodes.append(_Episode(len(self.rewards), self._state_numbers.of(state)))

    def _begin_after_reset(self, environment: Any) -> None:
        """Exploring starts put the environment into another state than `reset` gave."""
        (state, then), now = self._resets.pop(id(environment)), _attributes(environment)
        for name, value in then.items():
            if now.get(name, value) is not value and as_key(value) == as_key(state):
                state = now[name]
        self._begin(environment, state)
        self._before = now if state is None else None

    def _step_without_reset(self, environment: Any) -> None:
        if environment is self._environment:
            self.gaps.add(PAST_TERMINAL)
            return
        if self.is_in_episode:
            self.gaps.add(NO_RESET)
        self._begin(environment, None)
        self._before = _attributes(environment)

    def _find_first_state(self, reached: Any) -> None:
        """If no `reset` gave S_0, it was in the attribute that now holds S_1."""
        before, self._before = self._before or {}, None
        now = _attributes(self._environment)
        names = [name for name in before if as_key(now.get(name)) == as_key(reached)]
        names.sort(key=lambda name: now[name] is not reached or before[name] is reached)
        if names:
            self.episodes[-1].state = self._state_numbers.of(before[names[0]])
        else:
            self.gaps.add("no `reset` gave the first state")


def _attributes(environment: Any) -> dict[str, Any]:
    return dict(getattr(getattr(environment, "unwrapped", environment), "__dict__", {}))
