"""Every return as a recursion X_t = a + c·X_{t+1}, and each one's coefficients (a, c).

This one text runs on whole arrays of any library, on single numbers in the compiled kernel, and on
symbols in the proof that it equals `nstep.spec.streams`. Its sums and products hold no literal,
because numba would widen a float32 that met one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from nstep.batch.arguments import UNIT, WEIGHT, Range
from nstep.batch.libraries import where

Number: TypeAlias = Any
"""An array, a float or a symbol."""
Map: TypeAlias = tuple[Number, Number]
"""(a, c), which stands for x ↦ a + c·x. No c is negative."""


class Step(NamedTuple):
    """What is stored at index t, and the settings."""

    terminated: Any
    ends: Any
    """Whether the window ends with this step, for any reason."""
    R: Number
    V_next: Number
    V: Number = 1.0
    """V(S_t), or Q(S_t, A_t) for a return on action values."""
    pi: Number = 1.0
    b: Number = 1.0
    gamma: Number = 1.0
    lam: Number = 1.0
    sigma: Number = 1.0
    rho_max: Number = 1.0
    c_max: Number = 1.0
    advantage_rho_max: Number = 1.0
    leak: Number = 0.0


def apply(a: Number, c: Number, x: Number) -> Number:
    """a + c·x. Where c is 0, x isn't read: a NaN or an infinity stays inside its episode."""
    return where(c == 0, a, a + c * x)


def minimum(x: Number, y: Number) -> Number:
    """The smaller of the two."""
    return where(x < y, x, y)


def scaled(weight: Number, given: Map) -> Map:
    """The map whose results are `weight` times as large."""
    return weight * given[0], weight * given[1]


def skipped_unless(live: Any, given: Map) -> Map:
    """A masked step passes X_{t+1} on unchanged."""
    return where(live, given[0], 0), where(live, given[1], 1)


def next_value(step: Step) -> Number:
    """V(S_{t+1}), which is 0 at a terminal state."""
    return where(step.terminated, 0, step.V_next)


def decay(step: Step) -> Number:
    """γλ, the weight of what follows. Nothing follows a window's end."""
    return where(step.ends, 0, step.gamma * step.lam)


def clipped(rho: Number, threshold: Number, leak: Number) -> Number:
    """min(threshold, ρ), and the share `leak` of the rest."""
    least = minimum(rho, threshold)
    return apply(least, leak, rho - least)


def lambda_return(step: Step) -> Map:
    """G_t = R + γ(1 − λ) V(S_{t+1}) + γλ G_{t+1}. The n-step return has λ = 1."""
    c = decay(step)
    return apply(step.R, step.gamma - c, next_value(step)), c


def corrected_return(step: Step) -> Map:
    """G_t = R + γ V(S_{t+1}) + γλ X_{t+1}, where X corrects that value."""
    return step.R + step.gamma * next_value(step), decay(step)


def gae(step: Step) -> Map:
    """Â_t = δ_t + γλ Â_{t+1}."""
    G, c = corrected_return(step)
    return G - step.V, c


def per_decision(step: Step) -> Map:
    """The λ-return, weighted by ρ_t."""
    return scaled(step.pi / step.b, lambda_return(step))


def control_variate(step: Step) -> Map:
    """The same, plus (1 − ρ_t) V(S_t)."""
    rho = step.pi / step.b
    a, c = lambda_return(step)
    return step.V + rho * (a - step.V), rho * c


def v_trace_error(step: Step) -> Map:
    """E_t = ρ̄_t δ_t + γλ c_t E_{t+1}, which is V-trace's return less V(S_t)."""
    rho = step.pi / step.b
    delta, c = gae(step)
    return clipped(rho, step.rho_max, step.leak) * delta, clipped(rho, step.c_max, step.leak) * c


def v_trace_return(step: Step) -> Map:
    """V(S_t) + E_t, from E_{t+1}."""
    a, c = v_trace_error(step)
    return step.V + a, c


def v_trace_advantage(step: Step) -> Map:
    """w_t (δ_t + γλ E_{t+1})."""
    return scaled(clipped(step.pi / step.b, step.advantage_rho_max, step.leak), gae(step))


def traced_error(step: Step) -> Map:
    """X_t = c_t (G_t − Q(S_t, A_t)), with `pi` as the trace c_t. That is tree backup's trace."""
    return scaled(step.pi, gae(step))


def q_sigma_error(step: Step) -> Map:
    """The same with the trace σρ + (1 − σ)π."""
    return scaled(step.pi + step.sigma * (step.pi / step.b - step.pi), gae(step))


def retrace_error(step: Step) -> Map:
    """The same with the trace min(1, ρ)."""
    return scaled(minimum(step.pi / step.b, 1), gae(step))


Coefficients: TypeAlias = Callable[[Step], Map]


@dataclass(frozen=True, eq=False)
class Recursion:
    """One kind of return.

    Attributes:
        carried: gives X_t from X_{t+1}.
        results: each gives a result at t from X_{t+1}. With none, the result is X_t itself.
        names: what the caller calls `R`, `V_next`, `V`, `pi` and `b`.
        pi_range: what `pi` may be. Where it only enters a ratio, it may be a density above 1.
    """

    carried: Coefficients
    results: tuple[Coefficients, ...] = ()
    names: tuple[str, ...] = ("rewards", "next_values", "values", "target", "behaviour")
    pi_range: Range = WEIGHT


_ON_ACTIONS = ("rewards", "next_values", "action_values", "target", "behaviour")

LAMBDA_RETURN = Recursion(lambda_return)
GAE = Recursion(gae)
PER_DECISION = Recursion(per_decision)
CONTROL_VARIATE = Recursion(control_variate)
V_TRACE = Recursion(v_trace_error, (v_trace_return, v_trace_advantage))
TRACES = Recursion(traced_error, (corrected_return,), (*_ON_ACTIONS[:3], "traces", "behaviour"))
TREE_BACKUP = Recursion(traced_error, (corrected_return,), _ON_ACTIONS, UNIT)
Q_SIGMA = Recursion(q_sigma_error, (corrected_return,), _ON_ACTIONS, UNIT)
RETRACE = Recursion(retrace_error, (corrected_return,), _ON_ACTIONS)
