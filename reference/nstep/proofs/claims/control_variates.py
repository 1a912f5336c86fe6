"""Equations 7.13 and 7.14."""

from collections.abc import Iterator
from types import ModuleType

from nstep.proofs.algebra import Symbols
from nstep.proofs.claim import Equation, Topic
from nstep.proofs.induction import COVERAGE, FROZEN, by_induction, same_return
from nstep.proofs.windows import bases, steps, windows

topic = Topic("Control variates")

FIRST_FORM = (
    r"R_{t+1} + \gamma (\rho_{t+1} G_{t+1:h} + \bar V(S_{t+1}) - \rho_{t+1} Q(S_{t+1},A_{t+1}))"
)
SECOND_FORM = (
    r"R_{t+1} + \gamma \rho_{t+1} (G_{t+1:h} - Q(S_{t+1},A_{t+1})) + \gamma \bar V(S_{t+1})"
)


@by_induction(
    topic,
    "The two written forms of 7.14 agree",
    text=f"""The return of `control-variate-sarsa` is both ${FIRST_FORM}$ and ${SECOND_FORM}$.
    Proof: Multiply out the brackets. Both forms have the same four terms as the step function.""",
    assumptions=(FROZEN, COVERAGE),
    algorithms=("control-variate-sarsa",),
    equations=("7.14",),
)
def control_variate_forms(spec: ModuleType) -> Iterator[Equation]:
    for w in bases(spec, {"G_{t+1:h}": "Q(S_{t+1},A_{t+1})"}) + steps(spec):
        for form in FIRST_FORM, SECOND_FORM:
            yield Equation(w.where, w.G("control-variate-sarsa"), w.read(form))


@by_induction(
    topic,
    "With ρ = 1, 7.13 is the plain return",
    algorithms=("control-variate-td", "per-decision-td", "td"),
    equations=("7.1", "7.13"),
)
def ratio_one(spec: ModuleType) -> Iterator[Equation]:
    r"""If every $\rho_k = 1$, then 7.13 is the return 7.1, with its control variate or without.

    Hypothesis: The returns from $t + 1$ are the same $G$.
    Step: With $\rho_t = 1$, $\rho_t (R_{t+1} + \gamma G) + (1 - \rho_t) V(S_t)$ is
    $R_{t+1} + \gamma G$."""
    for algorithm in "control-variate-td", "per-decision-td":
        yield from same_return(spec, algorithm, "td", {"b(A_t|S_t)": r"\pi(A_t|S_t)"})


@by_induction(
    topic,
    "With ρ_t = 0, 7.13 leaves V(S_t) as it is",
    algorithms=("control-variate-td", "per-decision-td"),
    equations=("7.13",),
)
def ratio_zero(spec: ModuleType) -> Iterator[Equation]:
    r"""If $\rho_t = 0$, then 7.13 gives $G_{t:h} = V(S_t)$, and the update changes nothing.
    Without the control variate it gives $0$.

    Proof: In $\rho_t (R_{t+1} + \gamma G_{t+1:h}) + (1 - \rho_t) V(S_t)$, only the last term is
    left."""
    for w in windows(spec, {r"\pi(A_t|S_t)": "0"}):
        yield Equation(w.where, w.G("control-variate-td"), w.read("V(S_t)"))
        yield Equation(w.where, w.G("per-decision-td"), 0)


@topic.claim(
    "Each control variate has mean 0 under b",
    assumptions=(FROZEN, COVERAGE),
    scope="Any number of actions, at any step of a window.",
    method="The control variate is what it adds to the shipped step. One action's share of the "
    "mean is checked on unknowns; the shares sum to 0 since b and π sum to 1, and πQ to V̄.",
    general=True,
    lemma=True,
    algorithms=("control-variate-td", "control-variate-sarsa"),
    equations=("7.13", "7.14"),
)
def control_variate_mean(spec: ModuleType) -> Iterator[Equation]:
    r"""Action $a$ adds $(b(a|s) - \pi(a|s)) V(s)$ to the mean of the control variate of 7.13,
    and $\gamma (b(a|s) \bar V(s) - \pi(a|s) Q(s,a))$ to that of 7.14. Over the actions, both
    sum to $0$.

    Proof: $b \rho = \pi$. Both $b$ and $\pi$ sum to $1$, and $\pi Q$ sums to $\bar V$."""
    R, gamma, G, pi, b, V, Q = map(Symbols(), ("R", "γ", "G", "π", "b", "V", "Q"))
    step, rho = spec.steps, pi / b
    plain = step.per_decision_step(R, gamma, G, rho)
    variate = step.control_variate_td_step(R, gamma, G, rho, V) - plain
    yield Equation("7.13", b * variate, (b - pi) * V)
    plain = step.td_step(R, gamma, rho * G)
    variate = step.control_variate_sarsa_step(R, gamma, G, rho, Q, V) - plain
    yield Equation("7.14", b * variate, gamma * (b * V - pi * Q))
