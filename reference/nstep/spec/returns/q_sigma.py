"""Off-policy n-step Q(σ) (section 7.6): the equation that its box carries out."""

from ..interfaces import ActionValues, Number, Policy, Probability, Reward, Time, Value
from ..loops import Experience, expected_value, innermost_return, ratio


def q_sigma_return(
    e: Experience, t: Time, h: Time, Q: ActionValues, pi: Policy, gamma: Number
) -> Value:
    """The return that mixes sampling with expectation at each step: equation 7.17.

        G_{t:h} = R_{t+1} + γ c_{t+1} (G_{t+1:h} − Q(S_{t+1}, A_{t+1})) + γ V̄(S_{t+1})
        c_t = σ_t ρ_t + (1 − σ_t) π(A_t|S_t)
        G_{h:h} = Q(S_h, A_h)
        G_{h−1:h} = R_h    if S_h is terminal

    It reads R_{t+1} … R_h, S_{t+1} … S_h, A_{t+1} … A_h, b_{t+1} … b_h and σ_{t+1} … σ_h.
    """
    # Start at the horizon with G ← Q(S_h, A_h) or, if S_h is terminal, at h − 1 with G ← R_h.
    last, G = innermost_return(e, h, Q)
    # Step back, for k from there down to t + 1:
    for k in range(last, t, -1):
        s, a = e.S[k], e.A[k]
        # V̄ ← Σ_a π(a|S_k) Q(S_k, a)
        V_bar = expected_value(Q, pi, s)
        # G ← G_{k−1:h}, with ρ_k = π(A_k|S_k) / b(A_k|S_k).
        G = q_sigma_step(e.R[k], gamma, G, e.sigma[k], ratio(e, k, pi), pi[s][a], Q[s, a], V_bar)
    # G is now G_{t:h}.
    return G


def q_sigma_step(
    R: Reward,
    gamma: Number,
    G: Value,
    sigma: Number,
    rho: Number,
    pi: Probability,
    Q: Value,
    V_bar: Value,
) -> Value:
    """One step back: G_{t:h} from R_{t+1} and G = G_{t+1:h}, with all the rest of time t + 1."""
    # At σ = 1 this is Sarsa with control variates, and at σ = 0 it is tree backup.
    return R + gamma * (sigma * rho + (1 - sigma) * pi) * (G - Q) + gamma * V_bar
