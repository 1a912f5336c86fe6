"""Each algorithm's equations. A step is printed from its code; a test checks the rest on cases."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sympy

from docs.generators.markup import blocks
from nstep.spec import ALGORITHMS, Algorithm, returns, steps
from nstep.spec.interfaces import Number

ARGUMENTS = {
    "R": "R_{t+1}",
    "gamma": r"\gamma",
    "G": "G_{t+1:h}",
    "V": "V(S_t)",
    "Q": "Q(S_{t+1},A_{t+1})",
    "V_bar": r"\bar V(S_{t+1})",
    "rho": r"\rho_{t+1}",
    "sigma": r"\sigma_{t+1}",
    "pi": r"\pi(A_{t+1}|S_{t+1})",
    "others": r"\sum_{a \ne A_{t+1}} \pi(a|S_{t+1}) Q(S_{t+1},a)",
}
"""What each argument of a function of `spec.steps` stands for."""

V_END, Q_END, EXPECTED_END = "V(S_h)", "Q(S_h,A_h)", r"\bar V(S_h)"


@dataclass(frozen=True)
class Recursion:
    """A return as its step back and its end, G_{h:h}."""

    step: Callable[..., Number]
    end: str
    arguments: dict[str, str] = field(default_factory=lambda: ARGUMENTS)

    @property
    def is_sum(self) -> bool:
        """Whether the return is the discounted rewards and one estimate."""
        return self.step is steps.td_step

    def latex(self) -> str:
        """The right side of the step, in the order of its code."""
        names = {
            sympy.Symbol(p): self.arguments[p] for p in inspect.signature(self.step).parameters
        }
        with sympy.evaluate(False):
            text = sympy.latex(_flat(self.step(*names)), order="none", symbol_names=names)
        return str(text).replace(r"\left", "").replace(r"\right", "")


_OF_STATES = ARGUMENTS | {"rho": r"\rho_t"}
RECURSIONS: dict[returns.Return, Recursion] = {
    returns.td_return: Recursion(steps.td_step, V_END),
    returns.per_decision_return: Recursion(steps.per_decision_step, V_END, _OF_STATES),
    returns.control_variate_td_return: Recursion(steps.control_variate_td_step, V_END, _OF_STATES),
    returns.sarsa_return: Recursion(steps.td_step, Q_END),
    returns.expected_sarsa_return: Recursion(steps.td_step, EXPECTED_END),
    returns.control_variate_sarsa_return: Recursion(steps.control_variate_sarsa_step, Q_END),
    returns.tree_backup_return: Recursion(steps.tree_backup_step, Q_END),
    returns.q_sigma_return: Recursion(steps.q_sigma_step, Q_END),
    returns.q_sigma_mixed_return: Recursion(steps.q_sigma_mixed_step, Q_END),
}

WEIGHTS: dict[returns.Weight, tuple[str, str]] = {
    returns.off_policy_td_weight: (r"\rho_{t:h-1}", r"\rho_{t:h-1}"),
    returns.off_policy_sarsa_weight: (r"\rho_{t+1:h}", r"\rho_{t+1:h-1}"),
    returns.off_policy_expected_sarsa_weight: (r"\rho_{t+1:h-1}", r"\rho_{t+1:h-1}"),
}
"""Each weight, and what it is when S_h is terminal."""


NUMBERS = {
    "td": ("7.1", "7.2"),
    "off-policy-td": ("7.1", "7.9"),
    "control-variate-td": ("7.13", "7.2"),
    "sarsa": ("7.4", "7.5"),
    "expected-sarsa": ("7.7", "7.5"),
    "off-policy-sarsa": ("7.4", "7.11"),
    "off-policy-expected-sarsa": ("7.7", ""),
    "control-variate-sarsa": ("7.14", "7.5"),
    "tree-backup": ("7.16", "7.5"),
    "q-sigma": ("7.17", "7.5"),
    "per-decision-td": ("", "7.2"),
    "q-sigma-mixed": ("", "7.5"),
}
"""The book's numbers for each algorithm's return and for its update, where it has them."""


def recursion_of(algorithm: Algorithm) -> Recursion:
    """The algorithm's return."""
    return RECURSIONS[algorithm.n_step_return]


def section(id: str) -> str:
    """The return, where it ends, and the update."""
    algorithm = ALGORITHMS[id]
    of_return, of_update = NUMBERS[id]
    return blocks(
        "With the horizon $h = \\min(t+n, T)$, the return is",
        _return(algorithm, of_return),
        "The update is",
        _update(algorithm, of_update),
    )


def _return(algorithm: Algorithm, number: str) -> str:
    recursion = recursion_of(algorithm)
    step, end = f"G_{{t:h}} = {recursion.latex()}", f"$G_{{h:h}} = {recursion.end}$"
    if recursion.is_sum:
        rewards = r"R_{t+1} + \gamma R_{t+2} + \cdots + \gamma^{h-t-1} R_h"
        return blocks(
            _display(rf"G_{{t:h}} = {rewards} + \gamma^{{h-t}} {recursion.end}", number),
            f"without its last term if $S_h$ is terminal. Step by step, ${step}$, from {end}.",
        )
    terminal = "$G_{h:h} = 0$" if algorithm.state_values else "$G_{h-1:h} = R_h$"
    return blocks(
        _display(step, number),
        f"The recursion ends in {end} or, if $S_h$ is terminal, in {terminal}.",
    )


def _update(algorithm: Algorithm, number: str) -> str:
    x = "V(S_t)" if algorithm.state_values else "Q(S_t,A_t)"
    weight, at_terminal = WEIGHTS.get(algorithm.weight, ("", ""))
    note = f"If $S_h$ is terminal there is no $A_h$, and the weight is ${at_terminal}$."
    return blocks(
        _display(rf"{x} \leftarrow {x} + \alpha {weight} \bigl(G_{{t:h}} - {x}\bigr)", number),
        note if at_terminal != weight else "",
    )


def _display(latex: str, number: str) -> str:
    tag = number and rf" \tag{{{number}}}"
    return f"$$\n{latex}{tag}\n$$"


def _flat(expression: Any) -> Any:
    """`a + b + c` with no brackets around `a + b`."""
    if not expression.args:
        return expression
    terms = [_flat(term) for term in expression.args]
    if expression.is_Add:
        terms = [inner for term in terms for inner in sympy.Add.make_args(term)]
    return expression.func(*terms)
