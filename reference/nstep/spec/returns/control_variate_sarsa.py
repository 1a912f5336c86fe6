"""n-step Sarsa with control variates (section 7.4): `action_value_loop` around this return."""

from ..interfaces import ActionValues, Number, Policy, Reward, Time, Value
from ..loops import Experience, expected_value, innermost_return, ratio


def control_variate_sarsa_return(
    e: Experience, t: Time, h: Time, Q: ActionValues, pi: Policy, gamma: Number
) -> Value:
    """The return with a ratio and a control variate at each step: equation 7.14.

        G_{t:h} = R_{t+1} + γ ρ_{t+1} (G_{t+1:h} − Q(S_{t+1}, A_{t+1})) + γ V̄(S_{t+1})
        G_{h:h} = Q(S_h, A_h)
        G_{h−1:h} = R_h    if S_h is terminal

    It reads R_{t+1} … R_h, S_{t+1} … S_h, A_{t+1} … A_h and b_{t+1} … b_h.
    """
    # Start at the horizon with G ← Q(S_h, A_h) or, if S_h is terminal, at h − 1 with G ← R_h.
    last, G = innermost_return(e, h, Q)
    # Step back, for k from there down to t + 1:
    for k in range(last, t, -1):
        s, a = e.S[k], e.A[k]
        # V̄ ← Σ_a π(a|S_k) Q(S_k, a)
        V_bar = expected_value(Q, pi, s)
        # G ← G_{k−1:h}, with ρ_k = π(A_k|S_k) / b(A_k|S_k).
        G = control_variate_sarsa_step(e.R[k], gamma, G, ratio(e, k, pi), Q[s, a], V_bar)
    # G is now G_{t:h}.
    return G


def control_variate_sarsa_step(
    R: Reward, gamma: Number, G: Value, rho: Number, Q: Value, V_bar: Value
) -> Value:
    """One step back: G_{t:h} from R_{t+1} and G = G_{t+1:h}, with ρ, Q and V̄ of time t + 1."""
    # Expect V̄, and correct that by the error of the action that was taken.
    return R + gamma * rho * (G - Q) + gamma * V_bar
