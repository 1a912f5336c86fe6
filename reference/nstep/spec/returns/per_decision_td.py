"""Per-decision n-step TD (section 7.4): `state_value_loop` around this return."""

from ..interfaces import Number, Policy, Reward, StateValues, Time, Value
from ..loops import Experience, horizon_value, ratio


def per_decision_return(
    e: Experience, t: Time, h: Time, V: StateValues, pi: Policy, gamma: Number
) -> Value:
    """The return with a ratio at each step: equation 7.13 without its control variate.

        G_{t:h} = ρ_t (R_{t+1} + γ G_{t+1:h})
        G_{h:h} = V(S_h)
        G_{h:h} = 0    if S_h is terminal

    It reads R_{t+1} … R_h, S_t … S_h, A_t … A_{h−1} and b_t … b_{h−1}.
    """
    # Start at the horizon: G ← V(S_h), or 0 if S_h is terminal.
    G = horizon_value(e, h, V)
    # Step back, for k = h − 1 down to t, with ρ_k = π(A_k|S_k) / b(A_k|S_k).
    for k in range(h - 1, t - 1, -1):
        G = per_decision_step(e.R[k + 1], gamma, G, ratio(e, k, pi))
    # G is now G_{t:h}.
    return G


def per_decision_step(R: Reward, gamma: Number, G: Value, rho: Number) -> Value:
    """One step back: G_{t:h} from R_{t+1}, G = G_{t+1:h} and ρ_t."""
    # The ratio weights all that followed the action.
    return rho * (R + gamma * G)
