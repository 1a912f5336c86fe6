"""The ε-greedy policy, and how a policy picks an action.

A fixed policy needs no class: it is a list of rows, `pi[state][action]`.
"""

from collections.abc import Sequence

from .interfaces import ActionValues, Number, Probability, State
from .loops import expected_value, other_actions_value

__all__ = ["EpsilonGreedy", "expected_value", "other_actions_value", "pick"]


class EpsilonGreedy:
    """The ε-greedy policy of the table `Q` as it stands. With ε = 0 it is the greedy policy.

    Every action has ε/|A|, and the greedy one 1 − ε more. Of tied actions the lowest is the
    greedy one, unless `split_ties` has them share the 1 − ε.
    """

    def __init__(self, Q: ActionValues, epsilon: Probability, split_ties: bool) -> None:
        self.Q = Q
        self.epsilon = epsilon
        self.split_ties = split_ties

    def __getitem__(self, state: State) -> list[Probability]:
        Q, epsilon, actions = self.Q, self.epsilon, self.Q.shape[1]
        # Find the best value, and the lowest action that has it.
        greedy, best = 0, Q[state, 0]
        for a in range(1, actions):
            if Q[state, a] > best:
                greedy, best = a, Q[state, a]

        # Spread ε over all the actions.
        row = self.new_row()
        for a in range(actions):
            row[a] = epsilon / actions

        # Share the other 1 − ε among the best actions, or give it to the lowest of them.
        if self.split_ties:
            tied = 0
            for a in range(actions):
                if Q[state, a] == best:
                    tied += 1
            for a in range(actions):
                if Q[state, a] == best:
                    row[a] += (1 - epsilon) / tied
        else:
            row[greedy] += 1 - epsilon
        return row

    def new_row(self) -> list[Probability]:
        """Room for the probability of each action."""
        return [0] * self.Q.shape[1]


def pick(probabilities: Sequence[Probability], u: Number) -> int:
    """The first index whose cumulative probability exceeds `u`, a uniform draw from [0, 1).

    If rounding leaves the total short of `u`, it is the last index that has any probability.
    """
    cumulative: Probability = 0
    index = 0
    for i in range(len(probabilities)):
        if probabilities[i] > 0:
            cumulative += probabilities[i]
            index = i
            if u < cumulative:
                break
    return index
