"""An MDP and a policy set in motion by uniform draws."""

from collections.abc import Iterable
from typing import Any, Protocol

from nstep.spec.interfaces import Number, Policy
from nstep.spec.policies import pick
from nstep.worlds.mdp import MDP


class Stream(Protocol):
    """Numbers that come one at a time: uniform draws from [0, 1), or values of σ."""

    def next(self) -> Number:
        """The next number."""


class Listed:
    """The stream of the given numbers."""

    def __init__(self, numbers: Iterable[Number]) -> None:
        self.numbers = iter(numbers)

    def next(self) -> Number:
        return next(self.numbers)


class Uniform:
    """The draws of a generator that has `random()`, from the standard library or from NumPy."""

    def __init__(self, generator: Any) -> None:
        self.generator = generator

    def next(self) -> Any:
        return self.generator.random()


class Constant:
    """The same number again and again."""

    def __init__(self, number: Number) -> None:
        self.number = number

    def next(self) -> Number:
        return self.number


class Simulator:
    """The `World` of an MDP. One draw picks S_0, and one more the outcome of each step."""

    def __init__(self, mdp: MDP, draws: Stream, step_cap: int) -> None:
        self.start_probability = mdp.start
        self.probability = _column(mdp, "probability")
        self.next_state = _column(mdp, "next_state")
        self.reward = _column(mdp, "reward")
        self.terminal = [state in mdp.terminal for state in range(mdp.states)]
        self.draws = draws
        self.step_cap = step_cap
        self.state = 0
        self.t = 0

    def start(self) -> int:
        self.state, self.t = pick(self.start_probability, self.draws.next()), 0
        return self.state

    def step(self, action: int) -> tuple[Number, int, bool, bool]:
        state = self.state
        outcome = pick(self.probability[state][action], self.draws.next())
        self.state = self.next_state[state][action][outcome]
        self.t += 1
        reward = self.reward[state][action][outcome]
        return reward, self.state, self.terminal[self.state], self.t == self.step_cap


class Sampler:
    """The `Behaviour` of a policy. Each choice takes one draw and one σ."""

    def __init__(self, policy: Policy, draws: Stream, sigmas: Stream) -> None:
        self.policy = policy
        self.draws = draws
        self.sigmas = sigmas
        self.chosen_probability: Number = 1
        self.chosen_sigma: Number = 1

    def choose(self, state: int) -> int:
        probabilities = self.policy[state]
        action = pick(probabilities, self.draws.next())
        self.chosen_probability, self.chosen_sigma = probabilities[action], self.sigmas.next()
        return action

    def probability(self) -> Number:
        return self.chosen_probability

    def sigma(self) -> Number:
        return self.chosen_sigma


def _column(mdp: MDP, field: str) -> list[list[list[Any]]]:
    """One field of every outcome, as `[state][action][outcome]`."""
    return [
        [[getattr(outcome, field) for outcome in outcomes] for outcomes in row]
        for row in mdp.transitions
    ]
