"""Returns that correct for a behaviour policy.

`target[t]` is π(A_t|S_t) and `behaviour[t]` is b(A_t|S_t). For the returns on action values,
`action_values[t]` is Q(S_t, A_t) and `next_values[t]` is the mean of Q(S_{t+1}, ·) under π.
"""

from typing import NamedTuple

from nstep.batch.arguments import LAST, THRESHOLD, UNIT, as_number
from nstep.batch.coefficients import (
    CONTROL_VARIATE,
    PER_DECISION,
    Q_SIGMA,
    RETRACE,
    TRACES,
    TREE_BACKUP,
    V_TRACE,
)
from nstep.batch.evaluation import DEFAULT_CLIPPING, evaluate
from nstep.batch.libraries import Array


class VTrace(NamedTuple):
    """V-trace's two results.

    Attributes:
        returns: the critic's targets.
        advantages: the weights of the policy gradient, with their clipped ratios in them.
    """

    returns: Array
    advantages: Array


def per_decision_returns(
    rewards: Array,
    next_values: Array,
    target: Array,
    behaviour: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array = 1.0,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Per-decision importance sampling for state values: each ratio weights all that follows."""
    floats = rewards, next_values, next_values, target, behaviour  # `values` is unread.
    return evaluate(PER_DECISION, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]


def control_variate_returns(
    rewards: Array,
    values: Array,
    next_values: Array,
    target: Array,
    behaviour: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array = 1.0,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Per-decision importance sampling with control variates (7.13)."""
    floats = rewards, next_values, values, target, behaviour
    given = floats, terminated, truncated, mask, time_axis, n, gamma, lam
    return evaluate(CONTROL_VARIATE, *given)[0]


def v_trace(
    rewards: Array,
    values: Array,
    next_values: Array,
    target: Array,
    behaviour: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array = 1.0,
    n: int | None = None,
    rho_max: float = 1.0,
    c_max: float = 1.0,
    advantage_rho_max: float = 1.0,
    leak: float = 0.0,
    mask: Array = None,
    time_axis: int = LAST,
) -> VTrace:
    """V-trace's targets and advantages.

    `rho_max` clips the ratio that weights a TD error, `c_max` the one that passes later errors
    back, and `advantage_rho_max` the one that weights the advantage. The share `leak` of each ratio
    escapes clipping, as in leaky V-trace.
    """
    clipping: tuple[Array, ...] = rho_max, c_max, advantage_rho_max, leak
    plain = type(rho_max) is type(c_max) is type(advantage_rho_max) is type(leak) is float
    if not (plain and clipping == DEFAULT_CLIPPING):
        names = "rho_max", "c_max", "advantage_rho_max", "leak"
        clipping = tuple(map(as_number, names, clipping, (THRESHOLD, THRESHOLD, THRESHOLD, UNIT)))
    floats = rewards, next_values, values, target, behaviour
    given = floats, terminated, truncated, mask, time_axis, n, gamma, lam, 1.0, clipping
    return VTrace(*evaluate(V_TRACE, *given))


def off_policy_returns(
    rewards: Array,
    action_values: Array,
    next_values: Array,
    traces: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array = 1.0,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """The return on action values with any trace ≥ 0 for each A_t. With the ratios it is 7.14."""
    floats = rewards, next_values, action_values, traces
    return evaluate(TRACES, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]


def tree_backup_returns(
    rewards: Array,
    action_values: Array,
    next_values: Array,
    target: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array = 1.0,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Tree backup (7.16): the trace is π(A_t|S_t)."""
    floats = rewards, next_values, action_values, target
    return evaluate(TREE_BACKUP, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]


def q_sigma_returns(
    rewards: Array,
    action_values: Array,
    next_values: Array,
    target: Array,
    behaviour: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    sigma: Array,
    lam: Array = 1.0,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Q(σ) (7.17): the trace is σ_t ρ_t + (1 − σ_t) π(A_t|S_t)."""
    floats = rewards, next_values, action_values, target, behaviour
    given = floats, terminated, truncated, mask, time_axis, n, gamma, lam, sigma
    return evaluate(Q_SIGMA, *given)[0]


def retrace_returns(
    rewards: Array,
    action_values: Array,
    next_values: Array,
    target: Array,
    behaviour: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array = 1.0,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Retrace: the trace is min(1, ρ_t)."""
    floats = rewards, next_values, action_values, target, behaviour
    return evaluate(RETRACE, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]
