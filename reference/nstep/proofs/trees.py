"""MDPs in which every number is an unknown, and expectations over all their paths."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from types import ModuleType
from typing import TypeAlias

from nstep.proofs.algebra import Number, Symbols
from nstep.spec.interfaces import Policy
from nstep.spec.returns import Experience
from nstep.worlds.mdp import Outcome
from nstep.worlds.recording import RecordingTable
from nstep.worlds.replay import Replay

TREES = ((1, 2, 1), (2, 2, 1), (3, 2, 1), (4, 2, 1), (1, 3, 1), (2, 3, 1), (1, 2, 2), (2, 2, 2))
"""Each is n, the number of actions, and the number of non-terminal outcomes of an action."""

TREE_SCOPE = (
    "A sum over every path of an MDP of unknowns. n ≤ 4 with 2 actions and n ≤ 2 with 3, where an "
    "action either ends the episode or leads to one next state; n ≤ 2 with two next states."
)
TERMINAL = 0
START = 1

Quantity: TypeAlias = Callable[[Experience, int], Number]
"""A function of a path from time 0, and of its horizon h."""


class Model:
    """An MDP with its policies and tables. State 0 is terminal, and paths start from state 1.

    `successors[s][a]` lists the non-terminal states that can follow; any action can also end
    the episode. If `given_action`, A_0 is action 0 and isn't drawn.
    """

    def __init__(
        self, successors: Sequence[Sequence[Sequence[int]]], n: int, given_action: bool
    ) -> None:
        self.n, self.given_action, self.successors = n, given_action, successors
        self.actions = range(len(successors[START]))
        self.states = range(len(successors))
        self.x = x = Symbols(capacity=self._unknowns())
        self.gamma = x.proportion("γ")
        self.pi, self.b = ([self._row(name, s) for s in self.states] for name in "πb")
        self.sigma = [[x.proportion(f"σ(s{s},{a})") for a in self.actions] for s in self.states]
        self.V = RecordingTable([x(f"V(s{s})") for s in self.states])
        self.Q = RecordingTable([[x(f"Q(s{s},{a})") for a in self.actions] for s in self.states])
        self.outcomes = {
            (s, a): self._outcomes(s, a, following)
            for s, a in product(self.states, self.actions)
            if (following := successors[s][a])
        }

    def describe(self) -> str:
        """The MDP in words."""
        moves = "; ".join(
            f"(s{s},{a}) → {' or '.join(f's{o.next_state}' for o in outcomes[:-1])} or the end"
            for (s, a), outcomes in self.outcomes.items()
        )
        start = "S_0 = s1, A_0 = 0" if self.given_action else "S_0 = s1"
        return f"n = {self.n}, {len(self.actions)} actions, {start}; {moves}"

    def make_tables_true(self, policy: Policy) -> None:
        """Shift the rewards so that Q and V solve the policy's Bellman equations.

        Every MDP of this shape comes about so, from its own values.
        """
        means = [sum(policy[s][a] * self.Q[s, a] for a in self.actions) for s in self.states]
        self.V = RecordingTable([self.V[TERMINAL], *means[START:]])
        for (s, a), (*going_on, ending) in self.outcomes.items():
            later = sum(p * (R + self.gamma * self.V[after]) for p, after, R in going_on)
            shift = self.Q[s, a] - later
            shifted = [outcome._replace(reward=outcome.reward + shift) for outcome in going_on]
            self.outcomes[s, a] = [*shifted, ending._replace(reward=shift)]

    def expectation(self, quantity: Quantity, policy: Policy, b: Policy | None = None) -> Number:
        """The mean over n steps of following `policy`. Ratios divide by `b`, by default it too."""
        b = policy if b is None else b

        def at_end(S: list[int], A: list[int], R: list[Number]) -> Number:
            pairs = list(zip(S, A, strict=False))
            chances, sigmas = ([table[s][a] for s, a in pairs] for table in (b, self.sigma))
            path = Replay(S, A, R, S[-1] == TERMINAL, chances, sigmas)
            return quantity(path.experience(), len(R))

        def before_action(S: list[int], A: list[int], R: list[Number]) -> Number:
            if S[-1] == TERMINAL or (len(R) == self.n and not self.given_action):
                return at_end(S, A, R)
            return sum(policy[S[-1]][a] * after_action(S, [*A, a], R) for a in self.actions)

        def after_action(S: list[int], A: list[int], R: list[Number]) -> Number:
            if len(R) == self.n:
                return at_end(S, A, R)
            outcomes = self.outcomes[S[-1], A[-1]]
            return sum(p * before_action([*S, s], A, [*R, reward]) for p, s, reward in outcomes)

        if self.given_action:
            return after_action([START], [0], [])
        return before_action([START], [], [])

    def G(self, spec: ModuleType, algorithm: str) -> Quantity:
        """The algorithm's return."""
        chosen = spec.ALGORITHMS[algorithm]
        table = self.V if chosen.state_values else self.Q
        return lambda e, h: chosen.n_step_return(e, 0, h, table, self.pi, self.gamma)

    def update(self, spec: ModuleType, algorithm: str, weight: Quantity | None = None) -> Quantity:
        """w (G − x), the algorithm's update at α = 1. `weight` replaces its own w."""
        chosen, G = spec.ALGORITHMS[algorithm], self.G(spec, algorithm)
        estimate = self.V[START] if chosen.state_values else self.Q[START, 0]
        w = weight or (lambda e, h: chosen.weight(e, 0, h, self.pi))
        return lambda e, h: w(e, h) * (G(e, h) - estimate)

    def _row(self, policy: str, s: int) -> list[Number]:
        return self.x.distribution([f"{policy}({a}|s{s})" for a in self.actions])

    def _outcomes(self, s: int, a: int, following: Sequence[int]) -> list[Outcome]:
        names = [*(f"s{after}" for after in following), "end"]
        chances = self.x.distribution([f"p({name}|s{s},{a})" for name in names])
        rewards = [self.x(f"r(s{s},{a},{name})") for name in names]
        return list(map(Outcome, chances, [*following, TERMINAL], rewards))

    def _unknowns(self) -> int:
        """Room for them all, rounded up so that few rings are built."""
        moves = sum(2 * len(after) + 1 for row in self.successors for after in row if after)
        needed = 2 + len(self.states) * (4 * len(self.actions) - 1) + moves
        return -(-needed // 32) * 32


def tree(n: int, actions: int, branches: int, given_action: bool) -> Model:
    """The MDP that never meets a state twice. Every other of its shape is a special case."""
    successors: list[list[list[int]]] = [[[] for _ in range(actions)] for _ in (TERMINAL, START)]
    layer = [START]
    for depth in range(n):
        first = len(successors)
        open_actions = range(1 if given_action and depth == 0 else actions)
        for s, a, _ in product(layer, open_actions, range(branches)):
            successors[s][a].append(len(successors))
            successors.append([[] for _ in range(actions)])
        layer = list(range(first, len(successors)))
    return Model(successors, n, given_action)


def trees(spec: ModuleType, algorithm: str) -> Iterator[Model]:
    """The trees of `TREE_SCOPE`, from a state or from an action as the algorithm needs."""
    for size in TREES:
        yield tree(*size, given_action=not spec.ALGORITHMS[algorithm].state_values)
