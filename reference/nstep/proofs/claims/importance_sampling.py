"""Each way of correcting for b gives the on-policy update in expectation."""

from collections.abc import Iterator
from types import ModuleType

from nstep.proofs.algebra import Number
from nstep.proofs.averages import NEXT_ACTION, OUTCOME, TAIL, Chance, in_any_mdp
from nstep.proofs.claim import CrossCheck, Equation, Topic
from nstep.proofs.induction import COVERAGE, FROZEN
from nstep.proofs.trees import TREE_SCOPE, trees
from nstep.proofs.windows import Q_NEXT, Window
from nstep.spec import ALGORITHMS

topic = Topic("Importance sampling")

RATIO = r"Since $b \rho = \pi$, the ratio turns a mean under $b$ into the same mean under $\pi$."
STATE_STEP = r"$\sum_a \pi(a|S_t) \mathbb{E}[R_{t+1} + \gamma M \mid a]$"
ACTION_STEP = r"$\mathbb{E}[R_{t+1} + \gamma \sum_a \pi(a|S_{t+1}) M]$"


def _unbiased(algorithm: str, on_policy: str, name: str, *equations: str) -> None:
    weighted, of_states = ALGORITHMS[algorithm].weighted, ALGORITHMS[algorithm].state_values
    given, then = ("$S_t$", "$S_{t+1}$") if of_states else ("$S_t, A_t$", "$S_{t+1}, A_{t+1}$")
    change = "w_t (G_{t:h} - x)" if weighted else "G_{t:h} - x"

    def enumeration(spec: ModuleType) -> Iterator[Equation]:
        for m in trees(spec, algorithm):
            corrected = m.expectation(m.update(spec, algorithm), m.b)
            yield Equation(m.describe(), corrected, m.expectation(m.update(spec, on_policy), m.pi))

    @in_any_mdp(
        topic,
        f"Under b, {name} makes the on-policy update in expectation",
        id=f"unbiased-{algorithm}",
        text=rf"""Given {given}, $\mathbb{{E}}_b[{change}]$ of `{algorithm}` equals
        $\mathbb{{E}}_\pi[G_{{t:h}} - x]$ of `{on_policy}`. Here $x$ is the estimate being
        updated{", and $w_t$ the product of ratios" * weighted}.
        Hypothesis: Given {then}, let $M$ be the mean under $\pi$ of the return of `{on_policy}`
        from $t + 1$. Under $b$, {TAIL[weighted]} has mean $M$.
        Step: {RATIO} {"The control variate has mean $0$." * ("variate" in algorithm)}
        So both sides are {STATE_STEP if of_states else ACTION_STEP} less $x$.""",
        assumptions=(FROZEN, COVERAGE),
        cross_check=CrossCheck(TREE_SCOPE, enumeration),
        algorithms=(algorithm, on_policy),
        equations=equations,
        sides=(f"the mean update of {algorithm}", f"that of {on_policy} under π"),
    )
    def check(spec: ModuleType) -> Iterator[Equation]:
        for n_is_one in True, False:
            c = Chance(spec, n_is_one, given_action=not of_states)
            M = c.unknown("M", OUTCOME if of_states else NEXT_ACTION)
            yield Equation(c.where, c.update(algorithm, "b", M), c.update(on_policy, "π", M))
            yield from c.weight_has_mean_one(algorithm)


_unbiased("off-policy-td", "td", "7.9", "7.9", "7.10")
_unbiased("off-policy-sarsa", "sarsa", "7.11", "7.10", "7.11")
_unbiased("off-policy-expected-sarsa", "expected-sarsa", "off-policy Expected Sarsa", "7.7", "7.11")
_unbiased("per-decision-td", "td", "per-decision sampling", "7.13")
_unbiased("control-variate-td", "td", "7.13", "7.13")
_unbiased("control-variate-sarsa", "sarsa", "7.14", "7.14")


@topic.claim(
    "Without its last ratio, one-step off-policy Sarsa learns the values of b",
    general=True,
    assumptions=(FROZEN,),
    scope="n = 1, in every MDP and with any number of actions.",
    method="One step of expectation, on the shipped return and product of ratios.",
    algorithms=("off-policy-sarsa",),
    equations=("7.11",),
)
def short_product_learns_b(spec: ModuleType) -> Iterator[Equation]:
    r"""If the product of ratios stops at $\tau + n - 1$, then at $n = 1$ the expected update is
    $0$ at $Q = q_b$, whatever $\pi$ is.

    Proof: The product is empty, so the update is
    $R_{t+1} + \gamma Q(S_{t+1},A_{t+1}) - Q(S_t,A_t)$, with $A_{t+1}$ drawn from $b$. Its mean is
    the error in the Bellman equation of $b$."""

    def update(w: Window) -> Number:
        short = w.run(spec.returns.ratio_product, w.e, w.t + 1, w.h - 1, w.pi)
        return short * (w.G("off-policy-sarsa") - w.read("Q(S_t,A_t)"))

    def error(w: Window) -> Number:
        return w.read(rf"R_{{t+1}} + \gamma {Q_NEXT} - Q(S_t,A_t)")

    c = Chance(spec, n_is_one=True, given_action=True)
    yield Equation(c.where, c.mean(update, "b", {}), c.mean(error, "b", {}))
