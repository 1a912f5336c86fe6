"""The returns at n = 1 and at n ≥ T."""

from collections.abc import Iterator
from types import ModuleType

from nstep.proofs.claim import Equation, Topic
from nstep.proofs.induction import at_one_step, by_induction
from nstep.proofs.windows import Q_NEXT, V_BAR, bases, windows

topic = Topic("Ends of the family")


def _one_step(algorithm: str, name: str, value: str, *equations: str) -> None:
    formula = rf"R_{{t+1}} + \gamma {value}"

    @at_one_step(
        topic,
        f"n = 1 gives {name}",
        id=f"one-step-{algorithm}",
        text=rf"""At $n = 1$ the return of `{algorithm}` is ${formula}$.
        Proof: The sum has one reward, and the value at the horizon has the discount $\gamma$.""",
        algorithms=(algorithm,),
        equations=equations,
    )
    def check(spec: ModuleType) -> Iterator[Equation]:
        for w in bases(spec):
            yield Equation(w.where, w.G(algorithm), w.read(formula))


_one_step("td", "TD(0)", "V(S_{t+1})", "7.1", "7.2")
_one_step("sarsa", "Sarsa", Q_NEXT, "7.4", "7.5")
_one_step("expected-sarsa", "Expected Sarsa", V_BAR, "7.7")


@by_induction(
    topic,
    "n ≥ T gives the Monte Carlo return",
    assumptions=("The episode terminates, and isn't truncated.",),
    scope="Every T and any number of actions.",
    algorithms=("td", "sarsa", "expected-sarsa"),
    equations=("7.1", "7.4", "7.7"),
)
def monte_carlo(spec: ModuleType) -> Iterator[Equation]:
    r"""If $n \ge T - t$, so that $h = T$, no estimate enters the return: it is
    $G_t = R_{t+1} + \gamma G_{t+1}$, with $G_T = 0$.

    Hypothesis: $G_{t+1:T} = G_{t+1}$.
    Step: $G_{t:T} = R_{t+1} + \gamma G_{t+1:T} = G_t$.
    Conclusion: The last step gives $R_T$ alone. So, by induction, it holds for every $T$."""
    for w in windows(spec):
        for algorithm in ("td", "sarsa", "expected-sarsa") if w.terminal else ():
            yield Equation(w.where, w.G(algorithm), w.read(r"R_{t+1} + \gamma G_{t+1:h}"))
