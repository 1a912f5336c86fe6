"""Equalities between algorithms that look as if they should hold, and don't."""

from collections.abc import Iterator
from fractions import Fraction
from types import ModuleType
from typing import Any

from nstep.proofs.algebra import Number
from nstep.proofs.claim import Equation, Topic
from nstep.proofs.claims.q_sigma import whole_returns_mixed
from nstep.proofs.episodes import WatchedTable, lengthening
from nstep.proofs.induction import COVERAGE, FROZEN
from nstep.proofs.trees import START, tree, trees
from nstep.worlds.recording import Entry, RecordingTable
from nstep.worlds.replay import Replay

REFUTATION: dict[str, Any] = {
    "holds": False,
    "assumptions": (FROZEN,),
    "scope": "The smallest case that fails.",
    "method": "The shipped functions run on unknowns, from n = 1 up. Where the sides first differ, "
    "small exact inputs are found that show it.",
}
ONE_EXAMPLE: dict[str, Any] = {
    "scope": "One example.",
    "method": "The shipped code runs on exact fractions.",
}

topic = Topic("Refuted: identities that don't hold", **REFUTATION)


def _table_of_zeros() -> tuple[WatchedTable, list[Number]]:
    """A table of 2 states and 2 actions, and the list of the values that get written to it."""

    def store(entry: Entry, value: Number) -> None:
        Q.update({entry: value})
        written.append(value)

    written: list[Number] = []
    Q = WatchedTable([[0, 0], [0, 0]], store)
    return Q, written


@topic.claim(
    "With b = π and σ = 1, the book's Q(σ) of 7.17 is Sarsa",
    assumptions=(FROZEN, "b = π."),
    algorithms=("q-sigma", "sarsa"),
    equations=("7.4", "7.17"),
    sides=("q-sigma", "sarsa"),
)
def q_sigma_is_sarsa(spec: ModuleType) -> Iterator[Equation]:
    r"""With every $\sigma_k = 1$ and every $\rho_k = 1$, the return 7.17 is the return 7.4.
    (That is true of `q-sigma-mixed`. But 7.17 keeps its control variate, so each step adds
    $\gamma (\bar V(S_k) - Q(S_k,A_k))$, which is $0$ only on average.)"""
    for episode in lengthening():
        times = range(episode.T + 1)
        G = episode.G(spec, "q-sigma", sigma=[1 for _ in times], b=list(map(episode.taken, times)))
        yield Equation(episode.describe(), G, episode.G(spec, "sarsa"))


@topic.claim(
    "Q(σ) is the σ-weighted mean of the whole returns of 7.14 and tree backup",
    assumptions=(FROZEN, COVERAGE, "σ is the same at every step."),
    algorithms=("q-sigma", "control-variate-sarsa", "tree-backup"),
    equations=("7.14", "7.16", "7.17"),
    sides=("q-sigma", "the mean"),
)
def sigma_mixes_returns(spec: ModuleType) -> Iterator[Equation]:
    r"""For every $n$, the return 7.17 is $\sigma$ times the return 7.14 plus $1 - \sigma$ times
    the return 7.16."""
    return (whole_returns_mixed(spec, episode) for episode in lengthening())


@topic.claim(
    "While π is being learned, Q(σ) at σ = 1 still equals 7.14",
    assumptions=("π is greedy on the table as it stands.",),
    algorithms=("q-sigma", "control-variate-sarsa"),
    equations=("7.14", "7.17"),
    sides=("Q(s0,0) after q-sigma", "after control-variate-sarsa"),
    **ONE_EXAMPLE,
)
def stored_ratio_is_harmless(spec: ModuleType) -> Iterator[Equation]:
    r"""With every $\sigma_k = 1$, `q-sigma` and `control-variate-sarsa` learn the same table,
    though the first stores $\rho_k$ when $A_k$ is chosen and the second works it out later."""
    learned, half, rewards = [], Fraction(1, 2), [-1, 0, 1]
    for algorithm in "q-sigma", "control-variate-sarsa":
        Q, _ = _table_of_zeros()
        episode = Replay([0, 0, 0, 1], [0, 0, 1], rewards, True, [half] * 3)
        greedy = spec.policies.EpsilonGreedy(Q, Fraction(0), split_ties=False)
        spec.ALGORITHMS[algorithm].learner()(episode, episode, Q, greedy, 2, 1, 1)
        learned.append(Q[0, 0])
    setting = "n = 2; actions 0, 0, 1 in state s0, then the end; Q starts at 0; ties go to action 0"
    given = {f"R_{k}": R for k, R in enumerate(rewards, 1)} | {"α": 1, "γ": 1, "b": half}
    yield Equation(setting, learned[0], learned[1], given)


@topic.claim(
    "TD errors that were stored when acting add up to the return",
    assumptions=("π is fixed, and the table changes.",),
    algorithms=("tree-backup", "q-sigma"),
    equations=("7.16", "7.17"),
    sides=("the return of update 1", "the sum of stored errors"),
    **ONE_EXAMPLE,
)
def stored_errors_are_harmless(spec: ModuleType) -> Iterator[Equation]:
    r"""The return of tree backup is $Q(S_t,A_t)$ plus its weighted TD errors, even if the estimate
    and each $\delta_k$ are kept from when they were first known."""
    pi, rewards = [[Fraction(1, 2)] * 2] * 2, [1, 0, 0]
    episode = Replay([0, 0, 0, 1], [0, 0, 1], rewards, terminated=True)
    (Q, written), backup = _table_of_zeros(), spec.returns.tree_backup_return
    before = RecordingTable(Q.to_lists())
    spec.ALGORITHMS["tree-backup"].learner()(episode, episode, Q, pi, 2, 1, 1)
    # Update 0 falls between the two errors of window 1: δ_1 is older, and δ_2 is newer.
    after, e = RecordingTable([[written[0], 0], [0, 0]]), episode.experience()
    stored = backup(e, 1, 2, before, pi, 1) + pi[0][1] * (
        backup(e, 2, 3, after, pi, 1) - after[0, 1]
    )
    setting = "n = 2; actions 0, 0, 1 in state s0, then the end; Q starts at 0"
    given = {f"R_{k}": R for k, R in enumerate(rewards, 1)} | {"α": 1, "γ": 1, "π": pi[0][0]}
    yield Equation(setting, written[1], stored, given)  # At α = 1, what is written is the return.


@topic.claim(
    "Tree backup's expected return equals Sarsa's",
    assumptions=(FROZEN, "b = π."),
    algorithms=("tree-backup", "sarsa"),
    equations=("7.4", "7.16"),
    sides=("tree-backup", "sarsa"),
)
def tree_backup_mean_is_sarsa(spec: ModuleType) -> Iterator[Equation]:
    r"""$\mathbb{E}_\pi[G_{t:h} \mid S_t, A_t]$ is the same for the returns 7.16 and 7.4."""
    for m in trees(spec, "sarsa"):
        backup, sarsa = (m.expectation(m.G(spec, id), m.pi) for id in ("tree-backup", "sarsa"))
        yield Equation(m.describe(), backup, sarsa)


@topic.claim(
    "The on-policy Q(σ) keeps q_π fixed even if σ depends on the action",
    assumptions=(FROZEN, "b = π."),
    algorithms=("q-sigma-mixed",),
    sides=("the expected update", "no change"),
)
def mixed_sigma_may_follow_action(spec: ModuleType) -> Iterator[Equation]:
    r"""If $Q = q_\pi$, the expected update of `q-sigma-mixed` is $0$ for any $\sigma(S_k,A_k)$."""
    for m in trees(spec, "q-sigma-mixed"):
        m.make_tables_true(m.pi)
        setting = f"{m.describe()}; the rewards make Q = q_π"
        yield Equation(setting, m.expectation(m.update(spec, "q-sigma-mixed"), m.pi), 0)


@topic.claim(
    "The bound 7.3 holds with its left maximum over actions",
    assumptions=(FROZEN, "b = π."),
    algorithms=("td",),
    equations=("7.3",),
    sides=("the expected return after action 0", "v_π(s1)"),
)
def error_bound_over_actions(spec: ModuleType) -> Iterator[Equation]:
    r"""$\max_a |\mathbb{E}_\pi[G_{t:t+n} \mid S_t = s, A_t = a] - v_\pi(s)| \le
    \gamma^n \max_s |V(s) - v_\pi(s)|$. At $V = v_\pi$ that says that the expected return is
    $v_\pi(s)$ after every action."""
    m = tree(1, 2, 1, given_action=True)
    m.make_tables_true(m.pi)
    setting = f"{m.describe()}; the rewards make Q = q_π, and V = v_π"
    yield Equation(setting, m.expectation(m.G(spec, "td"), m.pi), m.V[START])
