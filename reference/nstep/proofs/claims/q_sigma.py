"""The two returns that go by the name Q(σ)."""

from collections.abc import Iterator
from itertools import product
from types import ModuleType

from nstep.proofs.claim import Equation, Topic
from nstep.proofs.episodes import Episode
from nstep.proofs.induction import COVERAGE, FROZEN, at_one_step, by_induction, same_return
from nstep.proofs.windows import SIGMA, bases, steps, windows

topic = Topic("Q(σ)")


@by_induction(
    topic,
    "σ = 0 is tree backup",
    algorithms=("q-sigma", "q-sigma-mixed", "tree-backup"),
    equations=("7.16", "7.17"),
)
def sigma_zero(spec: ModuleType) -> Iterator[Equation]:
    r"""If every $\sigma_k = 0$, then `q-sigma` and `q-sigma-mixed` both have the return 7.16.

    Hypothesis: The returns from $t + 1$ are the same $G$.
    Step: Each step is then $R_{t+1} + \gamma \bar V + \gamma \pi (G - Q)$, at time $t + 1$."""
    for algorithm in "q-sigma", "q-sigma-mixed":
        yield from same_return(spec, algorithm, "tree-backup", {SIGMA: "0"})


@by_induction(
    topic,
    "σ = 1 is 7.14",
    assumptions=(FROZEN, COVERAGE),
    algorithms=("q-sigma", "control-variate-sarsa"),
    equations=("7.14", "7.17"),
)
def sigma_one(spec: ModuleType) -> Iterator[Equation]:
    r"""If every $\sigma_k = 1$, then `q-sigma` has the return of `control-variate-sarsa`.

    Hypothesis: The returns from $t + 1$ are the same $G$.
    Step: $\sigma \rho + (1 - \sigma) \pi$ is $\rho$, which turns 7.17 into 7.14."""
    return same_return(spec, "q-sigma", "control-variate-sarsa", {SIGMA: "1"})


@by_induction(
    topic,
    "The Q(σ) without control variates, q-sigma-mixed, is Sarsa at σ = 1",
    algorithms=("q-sigma-mixed", "sarsa"),
    equations=("7.4",),
)
def mixed_sigma_one(spec: ModuleType) -> Iterator[Equation]:
    r"""If every $\sigma_k = 1$, then `q-sigma-mixed` has the return of `sarsa`. The book's
    7.17 doesn't: it keeps a control variate, even on-policy.

    Hypothesis: The returns from $t + 1$ are the same $G$.
    Step: The share of tree backup is $1 - \sigma = 0$, which leaves $R_{t+1} + \gamma G$."""
    return same_return(spec, "q-sigma-mixed", "sarsa", {SIGMA: "1"})


@by_induction(
    topic,
    "Sampling until the last step is Expected Sarsa",
    algorithms=("q-sigma-mixed", "expected-sarsa"),
    equations=("7.7",),
)
def mixed_expected_sarsa(spec: ModuleType) -> Iterator[Equation]:
    r"""Within one window, $\sigma_k = 1$ for $k < h$ and $\sigma_h = 0$ give `q-sigma-mixed` the
    return of `expected-sarsa`.

    Hypothesis: The returns from $t + 1$ are the same $G$.
    Step: With $\sigma = 1$, both steps are $R_{t+1} + \gamma G$.
    Conclusion: With $\sigma_h = 0$, the last step is $R_h + \gamma \bar V(S_h)$ in both. So, by
    induction, they are equal for every $n$."""
    for w in bases(spec, {SIGMA: "0"}) + steps(spec, {SIGMA: "1"}):
        yield Equation(w.where, w.G("q-sigma-mixed"), w.G("expected-sarsa"))


@at_one_step(
    topic,
    "One step of Q(σ) is Expected Sarsa, for every σ",
    algorithms=("q-sigma", "expected-sarsa"),
    equations=("7.7", "7.17"),
)
def one_step_q_sigma(spec: ModuleType) -> Iterator[Equation]:
    r"""At $n = 1$ the returns of `q-sigma` and `expected-sarsa` are equal, whatever $\sigma$ is.

    Proof: $G_{h:h} = Q(S_h,A_h)$, so the term of 7.17 that holds $\sigma$ is $0$."""
    for w in bases(spec):
        yield Equation(w.where, w.G("q-sigma"), w.G("expected-sarsa"))


@by_induction(
    topic,
    "Step by step, Q(σ) is the σ-weighted mean of 7.14 and tree backup",
    lemma=True,
    assumptions=(FROZEN, COVERAGE),
    algorithms=("q-sigma", "control-variate-sarsa", "tree-backup"),
    equations=("7.14", "7.16", "7.17"),
)
def sigma_mixes_steps(spec: ModuleType) -> Iterator[Equation]:
    r"""From one and the same $G_{t+1:h}$, a step of 7.17 makes $\sigma_{t+1}$ times what a step of
    7.14 makes, plus $1 - \sigma_{t+1}$ times what a step of 7.16 makes.

    Proof: All three are $R_{t+1} + \gamma \bar V + \gamma c (G - Q)$, which is linear in $c$. And
    $c$ is $\rho$ in 7.14, $\pi$ in 7.16, and $\sigma \rho + (1 - \sigma) \pi$ in 7.17."""
    for w in windows(spec):
        sigma = w.read(SIGMA)
        mean = sigma * w.G("control-variate-sarsa") + (1 - sigma) * w.G("tree-backup")
        yield Equation(w.where, w.G("q-sigma"), mean)


def whole_returns_mixed(spec: ModuleType, episode: Episode) -> Equation:
    """That Q(σ), with one σ for all steps, is the σ-weighted mean of two whole returns."""
    sigma = episode.x.proportion("σ")
    sampled, expected = episode.G(spec, "control-variate-sarsa"), episode.G(spec, "tree-backup")
    G = episode.G(spec, "q-sigma", sigma=[sigma] * (episode.T + 1))
    return Equation(episode.describe(), G, sigma * sampled + (1 - sigma) * expected)


@topic.claim(
    "Up to n = 2, Q(σ) is also the σ-weighted mean of the whole returns",
    assumptions=(FROZEN, COVERAGE, "σ is the same at every step."),
    scope="n ≤ 2 with 2 and 3 actions, every choice of actions, terminal or not.",
    method="The shipped returns run on an episode of unknowns.",
    algorithms=("q-sigma", "control-variate-sarsa", "tree-backup"),
    equations=("7.14", "7.16", "7.17"),
)
def sigma_mixes_short_returns(spec: ModuleType) -> Iterator[Equation]:
    r"""For $n \le 2$, the return 7.17 is $\sigma$ times the return 7.14 plus $1 - \sigma$ times
    the return 7.16."""
    for n, width, terminal in product((1, 2), (2, 3), (False, True)):
        for actions in product(range(width), repeat=n):
            yield whole_returns_mixed(spec, Episode((0, *actions), terminal, width))
