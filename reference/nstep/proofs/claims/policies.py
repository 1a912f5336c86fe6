"""The ε-greedy policy, and the drawing of an action."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, pairwise, product
from types import ModuleType

from nstep.proofs.algebra import Symbols
from nstep.proofs.claim import Equation, Topic
from nstep.worlds.recording import RecordingTable

topic = Topic(
    "Policies",
    assumptions=(),
    scope="Up to 4 actions, in every order of their values, ties included, under both tie rules.",
    method="The shipped policy runs on unknown values whose order is assumed.",
)


def _tables(x: Symbols) -> Iterator[tuple[RecordingTable, list[int], bool]]:
    """A table, the actions that are best in its state 1, and whether ties are split."""
    levels = x.ascending(["lowest", "low", "high", "highest"])
    for width, split in product((1, 2, 3, 4), (False, True)):
        for ranks in product(range(width), repeat=width):
            Q = RecordingTable([[x("other")] * width, [levels[rank] for rank in ranks]])
            yield Q, [a for a, rank in enumerate(ranks) if rank == max(ranks)], split


@topic.claim("ε-greedy gives each action an equal share of ε, and the best action the rest")
def epsilon_greedy(spec: ModuleType) -> Iterator[Equation]:
    r"""Of $m$ actions, each has probability $\varepsilon / m$. The first of the best actions has
    $1 - \varepsilon$ more, or, if ties are split, the best actions share that equally."""
    x = Symbols()
    epsilon = x.proportion("ε")
    for Q, best, split in _tables(x):
        row, greedy = spec.policies.EpsilonGreedy(Q, epsilon, split)[1], best if split else best[:1]
        for a, found in zip(range(Q.shape[1]), row, strict=True):
            wanted = epsilon / Q.shape[1] + (a in greedy) * (1 - epsilon) / len(greedy)
            yield Equation(f"Q = {Q.to_lists()[1]}, action {a}", found, wanted)


@topic.claim(
    "Under a greedy target, V̄ is the largest action value",
    assumptions=("π is the shipped ε-greedy policy with ε = 0.",),
    algorithms=("tree-backup", "expected-sarsa"),
    equations=("7.8",),
)
def greedy_expected_value(spec: ModuleType) -> Iterator[Equation]:
    r"""$\bar V(s) = \max_a Q(s,a)$, so that one step of tree backup is Q-learning."""
    for Q, best, split in _tables(Symbols()):
        greedy = spec.policies.EpsilonGreedy(Q, Fraction(0), split)
        V_bar = spec.policies.expected_value(Q, greedy, 1)
        yield Equation(f"Q = {Q.to_lists()[1]}", V_bar, Q[1, best[0]])


@topic.claim(
    "A uniform draw picks each action with its probability",
    scope="Up to 4 actions, with any of them at probability 0.",
    method="The shipped function runs on unknown probabilities, with the draw at the start of an "
    "action's interval, inside it, and beyond the last.",
)
def pick_intervals(spec: ModuleType) -> Iterator[Equation]:
    """`pick` gives action $a$ for every draw from the sum of the probabilities before $a$, up to
    but not including that sum with $a$. A draw beyond them all gives the last possible action."""
    for width in 1, 2, 3, 4:
        for possible in filter(any, product((False, True), repeat=width)):
            x, actions = Symbols(), [a for a in range(width) if possible[a]]
            draws = [x.number(0), *x.ascending([f"u{i}" for i in range(2 * len(actions) + 1)])]
            for draw in draws[1:]:
                x.assume_positive(draw)
            ends = [draws[2 * k] for k in accumulate(possible, initial=0)]
            row = [high - low for low, high in pairwise(ends)]
            for i, draw in enumerate(draws):
                wanted = actions[min(i // 2, len(actions) - 1)]
                yield Equation(f"{row}, draw {draw}", spec.policies.pick(row, draw), wanted)
