"""The 19-state random walk, recorded once so that every setting learns from the same episodes."""

from dataclasses import replace
from typing import Any

import numpy as np

from nstep import execution
from nstep.errors import InputError
from nstep.experiments.compiling import compiled_learner, compiled_run
from nstep.experiments.pool import Task
from nstep.settings import Floats
from nstep.spec import ALGORITHMS
from nstep.training.plan import make_plan
from nstep.training.result import outside
from nstep.worlds.array_mdp import ArrayMDP
from nstep.worlds.builtin import random_walk
from nstep.worlds.playback import Playback

WALK = random_walk()
INNER = slice(1, -1)
"""The states that aren't terminal."""
TRUE_VALUES = np.linspace(-1, 1, WALK.states)[INNER]
"""Of the uniform policy at γ = 1."""

DIVERGED = 10
"""Every return of the walk is ±1."""
MOST_WALKS = 10**5
WALKS_AT_ONCE = 1000


class Walks:
    """`runs` × `episodes` walks under the uniform policy."""

    def __init__(self, runs: int, episodes: int, seed: int) -> None:
        if runs * episodes > MOST_WALKS:
            raise InputError(f"runs: times the episodes, must be at most {MOST_WALKS:,}")
        self.runs, self.episodes = runs, episodes
        shape = (WALK.states, WALK.actions)
        plan = make_plan(shape, "td", n=1, alpha=0, episodes=runs * episodes, seed=seed)
        run = compiled_run(ArrayMDP(WALK), plan, log=True)
        list(run.chunks())
        log = run.result().log
        assert log is not None
        self.lengths = log.lengths
        stride = max(1, WALKS_AT_ONCE // episodes) * episodes
        self._parts = [log.part(first, first + stride) for first in range(0, len(log), stride)]

    def estimates(
        self, algorithm: str, n: int, alpha: float, pi: Any = None, sigmas: Floats | None = None
    ) -> Task[Floats]:
        """The estimates of the inner states after each episode, as `[run][episode][state]`.

        Each run starts from 0, with γ = 1. `sigmas` has one σ for each episode of a run.
        """
        shape = (WALK.states, WALK.actions)[: 2 - ALGORITHMS[algorithm].state_values]
        learner, table, histories = compiled_learner(algorithm), np.zeros(shape), []
        target, _ = learner.policy(pi, table, 0)
        for part in self._parts:
            runs = len(part) // self.episodes
            if sigmas is not None:
                part = replace(part, sigmas=np.repeat(np.tile(sigmas, runs), part.lengths + 1))
            history = np.empty((runs, self.episodes, table.size))
            learning = (table, target, min(n, len(part.states)), float(alpha))
            execution.run(_learn_runs, learner, Playback(part), *learning, table.ravel(), history)
            histories.append(history.reshape(runs, self.episodes, *shape)[:, :, INNER])
            yield runs / self.runs
        return np.concatenate(histories)


def _learn_runs(
    learn: Any, walk: Playback, table: Any, pi: Any, n: int, alpha: float, flat: Any, history: Any
) -> None:
    """Fill `history[run, episode]` with `flat`, the table's entries, after each episode."""
    runs, episodes, entries = history.shape
    for run in range(runs):
        for entry in range(entries):
            flat[entry] = 0.0
        for episode in range(episodes):
            walk.select(run * episodes + episode)
            learn(walk, walk, table, pi, min(n, len(walk.rewards)), alpha, 1.0)
            for entry in range(entries):
                history[run, episode, entry] = flat[entry]


def discard_diverged(estimates: Floats) -> int:
    """Turn the runs with an estimate that ever passed ±`DIVERGED` into NaN. Gives how many."""
    diverged = outside(estimates, -DIVERGED, DIVERGED).reshape(len(estimates), -1).any(axis=1)
    estimates[diverged] = np.nan
    return int(diverged.sum())
