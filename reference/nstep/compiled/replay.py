"""Learning from recorded episodes, compiled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nstep.compiled import kernels
from nstep.compiled.episodes import Episodes, Floats
from nstep.compiled.policies import GivenPolicy, Greedy, bind, each
from nstep.errors import InputError
from nstep.faults.patching import Edit
from nstep.spec import Algorithm
from nstep.worlds.replay import Replay

__all__ = ["Greedy", "replay", "replay_runs"]


def replay(
    algorithm: str,
    episodes: Episodes,
    table: Floats,
    *,
    n: int,
    alpha: ArrayLike,
    gamma: float,
    target: GivenPolicy = None,
    edits: tuple[Edit, ...] = (),
) -> None:
    """Learn from the episodes in order, changing `table`, a C-contiguous array of float64.

    `alpha` is one number or one for each episode, and a fixed `target` is `[state][action]`.
    With `edits` the patched copy of the specification runs, and raises what Python would.
    Nothing but the table outlasts a call, so a long log can be given part by part.
    """
    learn = kernels.learner(algorithm, edits)
    _replay(learn, episodes, table, n, alpha, gamma, target, np.empty((0, 0, table.size)))


def replay_runs(
    algorithm: str,
    episodes: Episodes,
    initial: Floats,
    runs: int,
    *,
    n: int,
    alpha: ArrayLike,
    gamma: float,
    target: GivenPolicy = None,
) -> Floats:
    """Share the episodes out among `runs` equal runs that each start from the table `initial`.

    Gives the table after every episode, as `[run][episode]`.
    """
    if runs < 1 or len(episodes) % runs:
        raise InputError(f"runs: {len(episodes)} episodes don't make {runs} equal runs")
    history = np.empty((runs, len(episodes) // runs, initial.size))
    table = np.array(initial, np.float64, order="C")
    _replay(kernels.learner(algorithm), episodes, table, n, alpha, gamma, target, history)
    return history.reshape(history.shape[:2] + initial.shape)


@dataclass
class _History:
    """Keeps the table after each episode and restores it after each run, if it has room."""

    table: Floats
    initial: Floats
    kept: Floats

    def keep(self, number: int) -> None:
        runs, episodes, entries = self.kept.shape
        if runs:
            run, episode = number // episodes, number % episodes
            for entry in range(entries):
                self.kept[run, episode, entry] = self.table[entry]
                if episode == episodes - 1:
                    self.table[entry] = self.initial[entry]


def _replay(
    learn: kernels.Learner,
    episodes: Episodes,
    table: Floats,
    n: int,
    alpha: ArrayLike,
    gamma: float,
    target: GivenPolicy,
    kept: Floats,
) -> None:
    target = target if learn.algorithm.needs_target else None
    _check(learn.algorithm, episodes, table, target, n)
    pi, epsilons = bind(learn, target, table, len(episodes))
    slots: Any = episodes  # Replay asks for sequences, which arrays are in all but name.
    source = Replay(
        slots.states, slots.actions, slots.rewards, False, slots.behaviour, slots.sigmas
    )
    history = _History(table.reshape(-1), table.flatten(), kept)
    n = int(min(n, episodes.starts[-1]))
    settings = (n, each(alpha, len(episodes)), epsilons, float(gamma))
    kernels.run(_replay_all, learn, episodes, source, table, pi, *settings, history)


def _replay_all(
    learn: Any,
    episodes: Episodes,
    source: Any,
    table: Floats,
    pi: Any,
    n: int,
    alphas: Floats,
    epsilons: Floats,
    gamma: float,
    history: _History,
) -> None:
    for i in range(len(alphas)):
        first, stop = episodes.starts[i], episodes.starts[i + 1]
        chosen = stop - 1 if episodes.terminated[i] else stop
        source.states = episodes.states[first:stop]
        source.rewards = episodes.rewards[first : stop - 1]
        source.actions = episodes.actions[first:chosen]
        source.behaviour = episodes.behaviour[first:chosen]
        source.sigmas = episodes.sigmas[first:chosen]
        source.terminated = episodes.terminated[i]
        kernels.set_epsilon(pi, epsilons[i])
        learn(source, source, table, pi, min(n, stop - first - 1), alphas[i], gamma)
        history.keep(i)


def _check(
    algorithm: Algorithm, episodes: Episodes, table: Floats, target: GivenPolicy, n: int
) -> None:
    """Compiled code trusts its indices, so nothing may point outside the table or the policy."""
    dimensions = 1 if algorithm.state_values else 2
    if table.dtype != np.float64 or table.ndim != dimensions or not table.flags.carray:
        raise InputError(f"table: needs a writable C-contiguous {dimensions}-D array of float64")
    if n < 1:
        raise InputError(f"n: must be at least 1, got {n}")
    shape = table.shape
    if isinstance(target, Greedy) and algorithm.state_values:
        raise InputError(f"target: {algorithm.id} needs a fixed policy")
    if algorithm.needs_target and not isinstance(target, Greedy):
        shape = () if target is None else np.shape(target)
        if len(shape) != 2 or shape[:dimensions] != table.shape:
            raise InputError(f"target: needs a policy that fits the table's shape, {table.shape}")
    for name, size in zip(("states", "actions"), shape, strict=False):
        if getattr(episodes, name).view(np.uint64).max(initial=0) >= size:
            raise InputError(f"{name}: must be from 0 to {size - 1}")
