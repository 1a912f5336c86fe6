"""Off-policy returns for state values.

The return from S_t depends on A_t, so it is corrected from ρ_t on.
"""

from dataclasses import dataclass
from typing import NamedTuple

from ..interfaces import Number, Value
from .lambdas import gae_step, lambda_step
from .stream import Numbers, Stream, one_step_return, td_error, windows


def per_decision_step(rho: Number, G: Value) -> Value:
    """G_{t:h} from G, the return that follows the action A_t: weight it by that action's ratio."""
    return rho * G


def control_variate_step(rho: Number, G: Value, V: Value) -> Value:
    """The same with the control variate of 7.13: what the ratio takes from G, it gives to V."""
    return rho * G + (1 - rho) * V


def per_decision_returns(
    stream: Stream, next_values: Numbers, rho: Numbers, lam: Numbers, n: int | None = None
) -> list[Value]:
    """Per-decision importance sampling, for t = 0 … T−1.

        G_{t:h} = ρ_t (R_{t+1} + γ ((1 − λ) V(S_{t+1}) + λ G_{t+1:h})),    G_{h:h} = V(S_h)

    `next_values` holds V(S_1) … V(S_T), and `rho` holds ρ_0 … ρ_{T−1}.
    """
    returns = []
    for t, h in windows(stream, n):
        # Work back from the last step. Each ratio weights all that follows its action.
        G = per_decision_step(rho[h - 1], one_step_return(stream, next_values, h - 1))
        for k in reversed(range(t, h - 1)):
            G = lambda_step(stream.rewards[k], stream.gamma[k], lam[k], next_values[k], G)
            G = per_decision_step(rho[k], G)
        returns.append(G)
    return returns


def control_variate_returns(
    stream: Stream,
    values: Numbers,
    next_values: Numbers,
    rho: Numbers,
    lam: Numbers,
    n: int | None = None,
) -> list[Value]:
    """Per-decision importance sampling with control variates (7.13 at λ = 1), for t = 0 … T−1.

        G_{t:h} = ρ_t (R_{t+1} + γ ((1 − λ) V(S_{t+1}) + λ G_{t+1:h})) + (1 − ρ_t) V(S_t)
        G_{h:h} = V(S_h)

    `values` holds V(S_0) … V(S_{T−1}), `next_values` holds V(S_1) … V(S_T), and `rho` holds
    ρ_0 … ρ_{T−1}.
    """
    returns = []
    for t, h in windows(stream, n):
        # Work back from the last step, and correct each step as it is added.
        G = one_step_return(stream, next_values, h - 1)
        G = control_variate_step(rho[h - 1], G, values[h - 1])
        for k in reversed(range(t, h - 1)):
            G = lambda_step(stream.rewards[k], stream.gamma[k], lam[k], next_values[k], G)
            G = control_variate_step(rho[k], G, values[k])
        returns.append(G)
    return returns


@dataclass(frozen=True)
class Clipping:
    """How V-trace limits its ratios.

    Attributes:
        rho_max: the threshold of the ratio that weights a TD error.
        c_max: the threshold of the ratio that passes later errors back.
        advantage_rho_max: the threshold of the ratio that weights the advantage.
        leak: the share of each ratio that escapes clipping: 0 is V-trace, 1 clips nothing.
    """

    rho_max: Number
    c_max: Number
    advantage_rho_max: Number
    leak: Number

    def clip(self, rho: Number, threshold: Number) -> Number:
        """min(threshold, ρ), mixed with ρ itself in leaky V-trace."""
        return (1 - self.leak) * min(threshold, rho) + self.leak * rho


class VTrace(NamedTuple):
    """The critic's targets, and the advantages that weight the policy gradient."""

    returns: list[Value]
    advantages: list[Number]


def v_trace_step(
    delta: Number, gamma: Number, lam: Number, rho: Number, c: Number, error: Number
) -> Number:
    """E_{t:h} from error = E_{t+1:h}. `rho` and `c` are clipped ratios."""
    return rho * delta + gamma * lam * c * error


def v_trace(
    stream: Stream,
    values: Numbers,
    next_values: Numbers,
    rho: Numbers,
    lam: Numbers,
    clipping: Clipping,
    n: int | None = None,
) -> VTrace:
    """V-trace's targets and advantages, for t = 0 … T−1.

        E_{t:h} = ρ̄_t δ_t + γλ c_t E_{t+1:h},    E_{h:h} = 0
        G_{t:h} = V(S_t) + E_{t:h}
        Â_{t:h} = w_t (δ_t + γλ E_{t+1:h})

    ρ̄_t, c_t and w_t are ρ_t, clipped at `rho_max`, `c_max` and `advantage_rho_max`. At λ = 1 the
    advantage is w_t (R_{t+1} + γ G_{t+1:h} − V(S_t)), and on-policy it is GAE.

    `values` holds V(S_0) … V(S_{T−1}), `next_values` holds V(S_1) … V(S_T), and `rho` holds
    ρ_0 … ρ_{T−1}.
    """
    delta = [td_error(stream, values, next_values, t) for t in range(len(stream))]
    clipped = [clipping.clip(ratio, clipping.rho_max) for ratio in rho]
    c = [clipping.clip(ratio, clipping.c_max) for ratio in rho]
    returns, advantages = [], []
    for t, h in windows(stream, n):
        # Work back from E_{h:h} = 0. At the end, `error` is E_{t:h} and `later` is E_{t+1:h}.
        error: Number = 0
        for k in reversed(range(t, h)):
            later = error
            error = v_trace_step(delta[k], stream.gamma[k], lam[k], clipped[k], c[k], later)
        returns.append(values[t] + error)
        # The advantage weights its own TD error by a ratio with a threshold of its own.
        weight = clipping.clip(rho[t], clipping.advantage_rho_max)
        advantages.append(weight * gae_step(delta[t], stream.gamma[t], lam[t], later))
    return VTrace(returns, advantages)
