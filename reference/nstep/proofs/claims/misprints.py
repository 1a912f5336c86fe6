"""Misprints of the chapter's formulas and boxes, each set against the specification."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from nstep.proofs.algebra import Number
from nstep.proofs.claim import Equation, Topic
from nstep.proofs.claims.false_identities import ONE_EXAMPLE, REFUTATION
from nstep.proofs.episodes import Episode, lengthening
from nstep.proofs.induction import COVERAGE, FROZEN
from nstep.proofs.trees import Model, trees
from nstep.spec.returns import Experience
from nstep.worlds.builtin import cliff_walking
from nstep.worlds.exact import optimal_action_values
from nstep.worlds.recording import RecordingTable

topic = Topic("Refuted: slips in formulas and boxes", **REFUTATION)

IN_MEAN: dict[str, Any] = {
    "assumptions": (FROZEN, COVERAGE),
    "sides": ("the mean update with the slip", "the right one"),
}


def _against(
    spec: ModuleType, algorithm: str, slip: Callable[[Episode], Number]
) -> Iterator[Equation]:
    for episode in lengthening():
        yield Equation(episode.describe(), slip(episode), episode.G(spec, algorithm))


def _against_mean(
    spec: ModuleType, algorithm: str, slip: Callable[[Model], Number]
) -> Iterator[Equation]:
    for m in trees(spec, algorithm):
        yield Equation(m.describe(), slip(m), m.expectation(m.update(spec, algorithm), m.b))


@topic.claim(
    "Expected Sarsa's sum may hold the taken action",
    algorithms=("expected-sarsa",),
    equations=("7.7", "7.8"),
    sides=("with the slip", "expected-sarsa"),
)
def expectation_of_taken_action(spec: ModuleType) -> Iterator[Equation]:
    r"""The return 7.7 is the same with $\sum_a \pi(a|S_h) Q(S_h,A_h)$ for $\bar V(S_h)$."""

    def slip(episode: Episode) -> Number:
        e, h, gamma = episode.e, episode.T, episode.gamma
        last = sum(p * episode.Q[h, e.A[h]] for p in episode.pi[h])
        return spec.returns.discounted_rewards(e, 0, h, gamma) + gamma**h * last

    return _against(spec, "expected-sarsa", slip)


@topic.claim(
    "V̄ may read the table as Q(a, s)",
    algorithms=("expected-sarsa", "control-variate-sarsa"),
    equations=("7.8", "7.14"),
    sides=("with the slip", "V̄(S_1)"),
)
def transposed_table(spec: ModuleType) -> Iterator[Equation]:
    r"""$\sum_a \pi(a|s) Q(a,s)$ is $\bar V(s)$."""
    episode = Episode([0, 0], terminal=False)
    transposed = RecordingTable(list(zip(*episode.Q.to_lists(), strict=True)))
    slip, right = (spec.policies.expected_value(Q, episode.pi, 1) for Q in (transposed, episode.Q))
    yield Equation("states S_0 = 0 and S_1 = 1, 2 actions", slip, right)


@topic.claim(
    "Off-policy Sarsa may draw its actions from π",
    algorithms=("off-policy-sarsa",),
    equations=("7.11",),
    **IN_MEAN,
)
def actions_from_target(spec: ModuleType) -> Iterator[Equation]:
    r"""The expected update of 7.11 is the same if $A_{t+1}$ is drawn from $\pi$ instead of $b$,
    with the ratios left in."""
    id = "off-policy-sarsa"
    return _against_mean(spec, id, lambda m: m.expectation(m.update(spec, id), m.pi, b=m.b))


@topic.claim(
    "The product of ratios may stop at τ + n − 1",
    algorithms=("off-policy-sarsa",),
    equations=("7.11",),
    **IN_MEAN,
)
def short_ratio_product(spec: ModuleType) -> Iterator[Equation]:
    r"""The expected update of 7.11 is the same with $\rho_{\tau+1:\tau+n-1}$ for
    $\rho_{\tau+1:\tau+n}$."""
    id = "off-policy-sarsa"

    def slip(m: Model) -> Number:
        update = m.update(spec, id, lambda e, h: spec.returns.ratio_product(e, 1, h - 1, m.pi))
        return m.expectation(update, m.b)

    return _against_mean(spec, id, slip)


@topic.claim(
    "ρ_{t:t+n−1} covers the actions up to A_{t+n}",
    algorithms=("off-policy-td",),
    equations=("7.9", "7.10"),
    sides=("the product up to A_{t+n}", "the weight of 7.9"),
)
def ratio_product_covers_last_action(spec: ModuleType) -> Iterator[Equation]:
    r"""The weight $\rho_{t:t+n-1}$ of 7.9 is the product of the ratios of $A_t$ to $A_{t+n}$."""
    for episode in lengthening():
        window = episode.e, 0, episode.T, episode.pi
        long, weight = spec.returns.ratio_product, spec.ALGORITHMS["off-policy-td"].weight
        yield Equation(episode.describe(), long(*window), weight(*window))


@topic.claim(
    "A step of 7.13 may take its ratio from another step",
    algorithms=("control-variate-td",),
    equations=("7.13",),
    **IN_MEAN,
)
def ratio_of_another_step(spec: ModuleType) -> Iterator[Equation]:
    r"""The expected update of 7.13 is the same if the step from $S_t$ is weighted by $\rho_k$ for
    another $k$ of the window, here $h - 1$, instead of $\rho_t$."""
    id = "control-variate-td"

    def slip(m: Model) -> Number:
        def update(e: Experience, h: int) -> Number:
            rho = spec.returns.ratio(e, h - 1, m.pi)
            b = [m.pi[e.S[k]][e.A[k]] / rho for k in range(h)]
            return m.update(spec, id)(e._replace(b=b), h)

        return m.expectation(update, m.b)

    return _against_mean(spec, id, slip)


@topic.claim(
    "Tree backup's update may be weighted by ρ",
    algorithms=("tree-backup",),
    equations=("7.16",),
    **IN_MEAN,
)
def weighted_tree_backup(spec: ModuleType) -> Iterator[Equation]:
    """The expected update of tree backup is the same with the ratios of 7.11 as its weight."""

    def slip(m: Model) -> Number:
        weight = spec.returns.off_policy_sarsa_weight
        update = m.update(spec, "tree-backup", lambda e, h: weight(e, 0, h, m.pi))
        return m.expectation(update, m.b)

    return _against_mean(spec, "tree-backup", slip)


@topic.claim(
    "Tree backup's backward loop may stop before k = τ + 1",
    algorithms=("tree-backup",),
    equations=("7.16",),
    sides=("with the slip", "tree-backup"),
)
def short_backward_loop(spec: ModuleType) -> Iterator[Equation]:
    r"""Tree backup's box works out the same $G$ without its pass for $k = \tau + 1$. For
    $n \ge 2$ that leaves $G_{\tau+1:h}$ in the place of $G_{\tau:h}$."""
    id = "tree-backup"
    return _against(spec, id, lambda episode: episode.G(spec, id, t=min(1, episode.T - 1)))


@topic.claim(
    "In Q(σ), σ = 1 means taking the expectation",
    algorithms=("q-sigma", "tree-backup"),
    equations=("7.17",),
    sides=("q-sigma at σ = 1", "tree-backup"),
)
def sigma_one_is_expectation(spec: ModuleType) -> Iterator[Equation]:
    r"""With every $\sigma_k = 1$, the return 7.17 is that of tree backup."""
    return _against(
        spec, "tree-backup", lambda episode: episode.G(spec, "q-sigma", sigma=[1] * (episode.T + 1))
    )


@topic.claim(
    "The recursion of Q(σ) may start from G = 0",
    algorithms=("q-sigma",),
    equations=("7.17",),
    sides=("with the slip", "q-sigma"),
)
def q_sigma_from_zero(spec: ModuleType) -> Iterator[Equation]:
    """The return 7.17 is the same from $G_{h:h} = 0$ as from $G_{h:h} = Q(S_h,A_h)$."""

    def slip(episode: Episode) -> Number:
        e, G = episode.e, 0
        for k in range(episode.T, 0, -1):
            ratios = e.sigma[k], spec.returns.ratio(e, k, episode.pi), episode.taken(k)
            values = episode.Q[k, e.A[k]], episode.expected(k)
            G = spec.steps.q_sigma_step(e.R[k], episode.gamma, G, *ratios, *values)
        return G

    return _against(spec, "q-sigma", slip)


@topic.claim(
    "The start of the cliff walk is worth 13",
    assumptions=("γ = 1.",),
    sides=("v_* of the start", "the claim"),
    scope=ONE_EXAMPLE["scope"],
    method="Policy iteration on the shipped world, in exact fractions.",
)
def cliff_is_worth_13(spec: ModuleType) -> Iterator[Equation]:
    """In example 6.6, the optimal value of the start state is $13$."""
    cliff = cliff_walking()
    best = max(optimal_action_values(cliff, 1)[cliff.start.index(1)])
    yield Equation("the 4 × 12 cliff; the shortest safe path has 13 steps", best, 13, {"γ": 1})
