"""Learning from many recorded episodes, interpreted or compiled."""

from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import nstep.spec
from nstep import execution
from nstep.errors import InputError
from nstep.settings import Floats, Greedy, algorithm_called
from nstep.validation import Count, checked
from nstep.worlds.episodes import Episodes
from nstep.worlds.replay import Replay

SPARE_WINDOW = 1000
"""How far n may exceed an episode in a patched copy, since a fault may read n itself."""

FINISHED, LEFT, LEFT_EARLY = range(3)
"""How a learner ended an episode: with every update made, or by dropping those still pending after
the update of the last step, or before it."""


class ArrayTable:
    """A `Table` around an array of float64. While it is `frozen`, updates change nothing."""

    def __init__(self, values: Floats) -> None:
        if values.dtype != np.float64 or not values.flags.carray:
            raise InputError("table: needs a writable C-contiguous array of float64")
        self.values, self.shape, self.frozen = values, values.shape, False

    def __getitem__(self, entry: Any) -> Any:
        return self.values[entry]

    def __setitem__(self, entry: Any, value: float) -> None:
        if not self.frozen:
            self.values[entry] = value

    def copy(self) -> Any:
        """The values as they stand. Some faults ask for them."""
        return np.copy(self.values)


class Playback(Replay):
    """The `Replay` of whichever of the `episodes` is selected."""

    def __init__(self, episodes: Episodes) -> None:
        e: Any = episodes  # Replay asks for sequences, which arrays are in all but name.
        super().__init__(e.states, e.actions, e.rewards, False, e.behaviour, e.sigmas)
        self.episodes = e

    def select(self, number: int) -> None:
        """Play this episode next."""
        episodes = self.episodes
        first, stop = episodes.starts[number], episodes.starts[number + 1]
        self.terminated = episodes.terminated[number]
        chosen = stop - 1 if self.terminated else stop
        self.states = episodes.states[first:stop]
        self.rewards = episodes.rewards[first : stop - 1]
        self.actions = episodes.actions[first:chosen]
        self.behaviour = episodes.behaviour[first:chosen]
        self.sigmas = episodes.sigmas[first:chosen]


class _Agent:
    """The `World` and the `Behaviour` of a learner that may leave an episode before its end."""

    def __init__(self, playback: Playback, table: ArrayTable, policy: Any, known: bool) -> None:
        self.playback, self.table, self.policy = playback, table, policy
        self.has_policy, self.ending = known, FINISHED

    def start(self) -> int:
        self.table.frozen = False
        return self.playback.start()

    def step(self, action: int) -> tuple[Any, int, bool, bool]:
        playback = self.playback
        if self.ending != FINISHED and playback.t == len(playback.rewards):
            self.table.frozen = True  # One made-up step ends the loop, and its updates are lost.
            return 0.0, playback.states[playback.t], True, False
        reward, state, terminated, truncated = playback.step(action)
        if truncated and self.ending != FINISHED:
            self.table.frozen = self.ending == LEFT_EARLY
            truncated = False
        return reward, state, terminated, truncated

    def choose(self, state: int) -> int:
        return self.playback.choose(state)

    def probability(self) -> Any:
        playback = self.playback
        given = playback.probability()
        if given > 0 or not self.has_policy:
            return given
        return self.policy[playback.states[playback.t]][playback.actions[playback.t]]

    def sigma(self) -> Any:
        return self.playback.sigma()


def replay(
    algorithm: str,
    episodes: Episodes,
    table: Floats | ArrayTable,
    *,
    n: int,
    alpha: ArrayLike,
    gamma: float,
    target: Greedy | Floats | None = None,
    behaviour: Greedy | Floats | None = None,
    endings: ArrayLike = FINISHED,
    spec: ModuleType = nstep.spec,
) -> None:
    """Learn from the episodes in order, changing `table`.

    `alpha` and `endings` have one item, or one for each episode. Only an episode that wasn't
    terminated can be left. `behaviour` gives b wherever the episodes have NaN for it. A patched
    `spec` raises what Python would. A long run can be given part by part.
    """
    table = table if isinstance(table, ArrayTable) else ArrayTable(table)
    target = target if algorithm_called(algorithm).needs_target else None
    _check(algorithm, episodes, table.shape, target, behaviour)
    patched = spec is not nstep.spec
    learner, count = execution.Learner(algorithm, spec, checked=patched), len(episodes)
    pi, epsilons = learner.policy(target, table, count)
    b, b_epsilons = learner.policy(behaviour, table, count)
    lengths = episodes.lengths
    longest = lengths + (SPARE_WINDOW if patched else 1)
    windows = np.minimum(longest, min(checked("n", Count, n), longest.max(initial=0)))
    seconds = learner.seconds(lengths.sum(), lengths @ np.minimum(lengths, windows), table.shape)
    each = (windows, np.full(count, alpha, float), epsilons, b_epsilons, np.full(count, endings))
    agent = _Agent(Playback(episodes), table, b, behaviour is not None)
    execution.run(_learn_all, learner, agent, pi, float(gamma), *each, seconds=seconds)


def _learn_all(
    learn: Any,
    agent: _Agent,
    pi: Any,
    gamma: float,
    windows: Any,
    alphas: Floats,
    epsilons: Floats,
    behaviour_epsilons: Floats,
    endings: Any,
) -> None:
    for i in range(len(alphas)):
        agent.playback.select(i)
        agent.ending = endings[i]
        agent.policy.epsilon, pi.epsilon = behaviour_epsilons[i], epsilons[i]
        learn(agent, agent, agent.table, pi, windows[i], alphas[i], gamma)


def _check(
    name: str, episodes: Episodes, shape: tuple[int, ...], target: Any, behaviour: Any
) -> None:
    """Compiled code trusts its indices, so nothing may point outside the table or a policy."""
    algorithm = algorithm_called(name)
    if len(shape) != 2 - algorithm.state_values:
        raise InputError(f"table: needs {2 - algorithm.state_values} dimensions for {name}")
    episodes.check_fit(shape)
    if algorithm.needs_target and target is None:
        raise InputError(f"target: missing; {name} needs it")
    for field, policy in (("target", target), ("behaviour", behaviour)):
        if isinstance(policy, Greedy) and algorithm.state_values:
            raise InputError(f"{field}: {name} needs a fixed policy")
        if not isinstance(policy, Greedy | None):
            if np.ndim(policy) != 2 or np.shape(policy)[: len(shape)] != shape:
                raise InputError(f"{field}: needs a policy that fits the table's shape, {shape}")
            episodes.check_fit(np.shape(policy))
