"""The world, behaviour and table of a replay. This text runs both interpreted and compiled."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nstep.auditing.history import (
    ABANDONED_EARLY,
    BEST,
    TERMINATED,
    TRUNCATED,
    Episodes,
    Floats,
    Steps,
)

SPARE_WINDOW = 1000
"""How far n may exceed an episode. The specification needs no excess, but a fault may read n."""


class Table:
    """A table that can be frozen, and that can add a relative error to every update.

    The errors are the items of `errors`, in rotation, if it has any. `view` makes an array fit
    for the code that will run.
    """

    def __init__(self, values: Floats, errors: Floats, view: Callable[[Floats], Any]) -> None:
        spare = np.empty_like(values)
        self.shape = values.shape
        self.values, self.flat = view(values), view(values.reshape(-1))
        self.spare, self.flat_spare = view(spare), view(spare.reshape(-1))
        self.errors = view(errors)
        self.noisy = len(errors) > 0
        self.turn = 0
        self.frozen = False

    def __getitem__(self, entry: Any) -> Any:
        return self.values[entry]

    def __setitem__(self, entry: Any, value: float) -> None:
        if self.noisy:
            self.turn = (self.turn + 1) % len(self.errors)
            size = max(abs(value), abs(self.values[entry]))
            value += size * self.errors[self.turn]
        if not self.frozen:
            self.values[entry] = value

    def copy(self) -> Any:
        """The values as they stand, until the next call. Compiled code can't make an array."""
        for i in range(len(self.flat)):
            self.flat_spare[i] = self.flat[i]
        return self.spare


class Fixed:
    """A fixed policy. It has an ε, unused, so that one loop serves both kinds of policy."""

    def __init__(self, rows: Any) -> None:
        self.rows = rows
        self.epsilon = 0.0

    def __getitem__(self, state: int) -> Any:
        return self.rows[state]


class Playback:
    """The `World` and the `Behaviour` of one episode of a run after another.

    An abandoned episode goes on for one made-up step with the table frozen, so that the updates
    that were pending are lost. `Q` is the table as rows, to pick an unknown A_T by.
    """

    def __init__(self, steps: Steps, episodes: Episodes, table: Any, Q: Any, policy: Any) -> None:
        self.steps = steps
        self.episodes = episodes
        self.table = table
        self.Q = Q
        self.policy = policy
        self.episode = 0
        self.t = 0
        self.stop = 0
        self.choosing_in = 0

    def start(self) -> Any:
        self.table.frozen = False
        self.policy.epsilon = self.episodes.behaviour_epsilons[self.episode]
        self.t, self.stop = self.episodes.first[self.episode], self.episodes.stop[self.episode]
        return self.state()

    def step(self, action: int) -> tuple[Any, int, bool, bool]:
        t = self.t
        if t + 1 < self.stop:
            self.t = t + 1
            return self.steps.rewards[t], self.steps.states[t + 1], False, False
        if t == self.stop:
            self.table.frozen = True
            return 0.0, self.state(), True, False
        ending = self.episodes.endings[self.episode]
        self.t = self.stop
        self.table.frozen = ending == ABANDONED_EARLY
        return self.steps.rewards[t], self.state(), ending == TERMINATED, ending == TRUNCATED

    def state(self) -> Any:
        if self.t < self.stop:
            return self.steps.states[self.t]
        return self.episodes.last_states[self.episode]

    def choose(self, state: int) -> Any:
        self.choosing_in = state
        if self.t < self.stop:
            return self.steps.actions[self.t]
        last_actions = self.episodes.last_actions
        if last_actions[self.episode] < 0:
            sign = 1 if last_actions[self.episode] == BEST else -1
            chosen = 0
            for a in range(self.Q.shape[1]):
                if sign * self.Q[state, a] > sign * self.Q[state, chosen]:
                    chosen = a
            last_actions[self.episode] = chosen
        return last_actions[self.episode]

    def probability(self) -> Any:
        if self.t < self.stop:
            given = self.steps.behaviour[self.t]
        else:
            given = self.episodes.last_behaviour[self.episode]
        if given > 0:
            return given
        return self.policy[self.choosing_in][self.choose(self.choosing_in)]

    def sigma(self) -> Any:
        if self.t < self.stop:
            return self.steps.sigmas[self.t]
        return self.episodes.last_sigmas[self.episode]


def play(learn: Any, source: Playback, pi: Any, n: int, gamma: float) -> None:
    """Let `learn` learn from every episode."""
    episodes = source.episodes
    for i in range(len(episodes.first)):
        source.episode, pi.epsilon = i, episodes.epsilons[i]
        window = min(n, episodes.stop[i] - episodes.first[i] + SPARE_WINDOW)
        learn(source, source, source.table, pi, window, episodes.alphas[i], gamma)
