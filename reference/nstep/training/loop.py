"""The loop over the episodes of a run. It is compiled together with the algorithm."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nstep.settings import Floats
from nstep.spec.interfaces import Learner, Table


@dataclass
class Ledger:
    """One item for each episode: its settings, and then what came of it."""

    alphas: Floats
    sigmas: Floats
    behaviour_epsilons: Floats
    target_epsilons: Floats
    returns: Floats
    lengths: Any
    terminated: Any
    rewards_seen: Floats
    """For the whole run: the three numbers of `RewardsSeen`."""


class Tape:
    """A `World` and a `Behaviour` that pass every call on, and keep count.

    If it has any `slots`, it also records the episodes, in the layout of `Episodes`.
    """

    def __init__(self, world: Any, b: Any, slots: int) -> None:
        self.world, self.b = world, b
        self.recording = slots > 0
        self.states, self.actions = np.zeros(slots, np.int64), np.zeros(slots, np.int64)
        self.rewards, self.behaviour, self.sigmas = np.zeros((3, slots))
        self.slot = -1
        self.total = self.largest = self.gains = self.losses = 0.0
        self.terminated = False

    def start(self) -> int:
        state: int = self.world.start()
        self.slot += 1
        self.total = 0.0
        if self.recording:
            self.states[self.slot] = state
        return state

    def step(self, action: int) -> tuple[float, int, bool, bool]:
        reward, state, self.terminated, truncated = self.world.step(action)
        self.total += reward
        self.largest = max(self.largest, abs(reward))
        if not self.terminated:
            self.gains += max(reward, 0.0)
            self.losses -= min(reward, 0.0)
        if self.recording:
            self.rewards[self.slot], self.states[self.slot + 1] = reward, state
        self.slot += 1
        return reward, state, self.terminated, truncated

    def choose(self, state: int) -> int:
        action: int = self.b.choose(state)
        if self.recording:
            self.actions[self.slot] = action
            self.behaviour[self.slot], self.sigmas[self.slot] = self.probability(), self.sigma()
        return action

    def probability(self) -> Any:
        return self.b.probability()

    def sigma(self) -> Any:
        return self.b.sigma()


def play(
    learn: Learner,
    tape: Tape,
    table: Table,
    pi: Any,
    n: int,
    gamma: float,
    ledger: Ledger,
    episode: int,
    until: int,
    budget: int,
) -> int:
    """Go on from `episode` to `until`, or until `budget` slots are used. Gives where it stopped."""
    while episode < until and tape.slot < budget:
        tape.b.policy.epsilon = ledger.behaviour_epsilons[episode]
        pi.epsilon = ledger.target_epsilons[episode]
        tape.b.sigmas.number = ledger.sigmas[episode]
        first_slot = tape.slot + 1
        learn(tape, tape, table, pi, n, ledger.alphas[episode], gamma)
        ledger.returns[episode], ledger.lengths[episode] = tape.total, tape.slot - first_slot
        ledger.terminated[episode] = tape.terminated
        episode += 1
    seen = ledger.rewards_seen
    seen[0], seen[1], seen[2] = (
        max(seen[0], tape.largest),
        seen[1] + tape.gains,
        seen[2] + tape.losses,
    )
    return episode
