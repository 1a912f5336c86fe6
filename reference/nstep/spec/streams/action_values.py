"""Off-policy returns for action values: one recursion, and three choices of its trace c.

V̄(S) is the mean of Q(S, ·) under the target policy π. The action A_t is given, so the return
from t is corrected from t + 1 on.
"""

from ..interfaces import Number, Probability, Reward, Value
from .stream import Numbers, Stream, one_step_return, windows


def off_policy_step(R: Reward, gamma: Number, c: Number, V_bar: Value, Q: Value, G: Value) -> Value:
    """G_{t:h} from G = G_{t+1:h}: 7.14 with c for ρ. c, V̄ and Q are those of time t + 1."""
    return R + gamma * (V_bar + c * (G - Q))


def off_policy_returns(
    stream: Stream,
    action_values: Numbers,
    next_values: Numbers,
    traces: Numbers,
    lam: Numbers,
    n: int | None = None,
) -> list[Value]:
    """The return with any trace c, for t = 0 … T−1. With c = ρ and λ = 1 it is 7.14.

        G_{t:h} = R_{t+1} + γ (V̄(S_{t+1}) + λ c_{t+1} (G_{t+1:h} − Q(S_{t+1}, A_{t+1})))
        G_{h:h} = Q(S_h, A_h)

    `action_values` holds Q(S_0, A_0) … Q(S_{T−1}, A_{T−1}), `next_values` holds V̄(S_1) … V̄(S_T),
    and `traces` holds c_0 … c_{T−1}.
    """
    returns = []
    for t, h in windows(stream, n):
        # G_{h:h} = Q(S_h, A_h) makes the last correction 0, so A_h isn't needed.
        G = one_step_return(stream, next_values, h - 1)
        for k in reversed(range(t, h - 1)):
            # The trace and Q are those of the next action, A_{k+1}.
            c, Q = lam[k] * traces[k + 1], action_values[k + 1]
            G = off_policy_step(stream.rewards[k], stream.gamma[k], c, next_values[k], Q, G)
        returns.append(G)
    return returns


def tree_backup_returns(
    stream: Stream,
    action_values: Numbers,
    next_values: Numbers,
    pi: Numbers,
    lam: Numbers,
    n: int | None = None,
) -> list[Value]:
    """Tree backup (7.16 at λ = 1), for t = 0 … T−1: `off_policy_returns`, with no ratio.

        c_t = π(A_t|S_t)

    `pi` holds π(A_0|S_0) … π(A_{T−1}|S_{T−1}).
    """
    return off_policy_returns(stream, action_values, next_values, pi, lam, n)


def q_sigma_trace(sigma: Number, rho: Number, pi: Probability) -> Number:
    """σ = 1 samples, with a ratio; σ = 0 takes the expectation, as tree backup does."""
    return sigma * rho + (1 - sigma) * pi


def q_sigma_returns(
    stream: Stream,
    action_values: Numbers,
    next_values: Numbers,
    pi: Numbers,
    rho: Numbers,
    sigma: Numbers,
    lam: Numbers,
    n: int | None = None,
) -> list[Value]:
    """Q(σ) (7.17 at λ = 1), for t = 0 … T−1: `off_policy_returns`, with a mixed trace.

        c_t = σ_t ρ_t + (1 − σ_t) π(A_t|S_t)

    `pi`, `rho` and `sigma` belong to the actions A_0 … A_{T−1}.
    """
    traces = [q_sigma_trace(sigma[t], rho[t], pi[t]) for t in range(len(stream))]
    return off_policy_returns(stream, action_values, next_values, traces, lam, n)


def retrace_returns(
    stream: Stream,
    action_values: Numbers,
    next_values: Numbers,
    rho: Numbers,
    lam: Numbers,
    n: int | None = None,
) -> list[Value]:
    """Retrace, for t = 0 … T−1: `off_policy_returns`, with each ratio clipped at 1.

        c_t = min(1, ρ_t)

    `rho` holds ρ_0 … ρ_{T−1}.
    """
    traces = [min(1, ratio) for ratio in rho]
    return off_policy_returns(stream, action_values, next_values, traces, lam, n)
