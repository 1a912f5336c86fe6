"""Every return as a sum of TD errors, and the coefficients that make them one family."""

from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple

from nstep.proofs.claim import Equation, Topic
from nstep.proofs.induction import COVERAGE, FROZEN, by_induction
from nstep.proofs.windows import PI, windows
from nstep.spec import ALGORITHMS

topic = Topic("One recursion")


class Member(NamedTuple):
    """One row of G_{t:h} − x_t = δ_t + γ c_t (G_{t+1:h} − x_{t+1}), in the LaTeX that is proved.

    Attributes:
        algorithms: Those that have this return.
        estimate: x_t.
        error: δ_t.
        trace: c_t.
        last_error: δ at t = h − 1, if it is another.
        exercise: The book's exercise that asks for this, if one does.
    """

    algorithms: tuple[str, ...]
    estimate: str
    error: str
    trace: str
    last_error: str = ""
    exercise: str = ""

    @property
    def claim(self) -> str:
        """The id of the claim that proves this row."""
        return f"td-errors-{self.algorithms[0]}"


V, Q = "V(S_t)", "Q(S_t,A_t)"
TD_ERROR = r"R_{t+1} + \gamma V(S_{t+1}) - V(S_t)"
SARSA_ERROR = r"R_{t+1} + \gamma Q(S_{t+1},A_{t+1}) - Q(S_t,A_t)"
EXPECTED_ERROR = r"R_{t+1} + \gamma \bar V(S_{t+1}) - Q(S_t,A_t)"

FAMILY = (
    Member(("td", "off-policy-td"), V, TD_ERROR, "1", exercise="7.1"),
    Member(("per-decision-td",), V, r"\rho_t (R_{t+1} + \gamma V(S_{t+1})) - V(S_t)", r"\rho_t"),
    Member(("control-variate-td",), V, rf"\rho_t ({TD_ERROR})", r"\rho_t", exercise="7.8"),
    Member(("sarsa", "off-policy-sarsa"), Q, SARSA_ERROR, "1", exercise="7.4"),
    Member(("expected-sarsa", "off-policy-expected-sarsa"), Q, SARSA_ERROR, "1", EXPECTED_ERROR),
    Member(("control-variate-sarsa",), Q, EXPECTED_ERROR, r"\rho_{t+1}", exercise="7.9"),
    Member(("tree-backup",), Q, EXPECTED_ERROR, PI, exercise="7.11"),
    Member(
        ("q-sigma",), Q, EXPECTED_ERROR, rf"\sigma_{{t+1}} \rho_{{t+1}} + (1 - \sigma_{{t+1}}) {PI}"
    ),
    Member(
        ("q-sigma-mixed",),
        Q,
        r"R_{t+1} + \gamma (\sigma_{t+1} Q(S_{t+1},A_{t+1}) + (1 - \sigma_{t+1}) \bar V(S_{t+1}))"
        r" - Q(S_t,A_t)",
        rf"\sigma_{{t+1}} + (1 - \sigma_{{t+1}}) {PI}",
    ),
)


def _text(member: Member) -> str:
    last = rf"The last error, at $t = h - 1$, is ${member.last_error}$."
    return rf"""$G_{{t:h}} - {member.estimate} = \sum_{{k=t}}^{{h-1}} \gamma^{{k-t}}
    c_t \cdots c_{{k-1}} \delta_k$, where $\delta_t = {member.error}$ and $c_t = {member.trace}$.
    {last if member.last_error else ""}
    Hypothesis: ${_rest(member)}$ is the sum from $t + 1$.
    Step: The step function gives
    $G_{{t:h}} - {member.estimate} = \delta_t + \gamma c_t ({_rest(member)})$."""


def _rest(member: Member) -> str:
    return f"G_{{t+1:h}} - {member.estimate.replace('_t', '_{t+1}')}"


def _add(member: Member) -> None:
    algorithm = ALGORITHMS[member.algorithms[0]]
    exercise = f" (exercise {member.exercise})" if member.exercise else ""

    @by_induction(
        topic,
        f"The return of {algorithm.id} is a sum of TD errors{exercise}",
        id=member.claim,
        text=_text(member),
        assumptions=(FROZEN, COVERAGE) if algorithm.needs_behaviour else (FROZEN,),
        algorithms=member.algorithms,
        equations=tuple(algorithm.equations.split(", ")),
    )
    def check(spec: ModuleType) -> Iterator[Equation]:
        recursion = rf"{member.error} + \gamma ({member.trace}) ({_rest(member)})"
        for w in windows(spec):
            errors = w.read((member.last_error or member.error) if w.single else recursion)
            for id in member.algorithms:
                yield Equation(f"{id}, {w.where}", w.G(id) - w.read(member.estimate), errors)


for _member in FAMILY:
    _add(_member)
