"""On-policy n-step Q(σ), after De Asis et al. (2018): `action_value_loop` around this return."""

from ..interfaces import ActionValues, Number, Policy, Probability, Reward, Time, Value
from ..loops import Experience, innermost_return, other_actions_value


def q_sigma_mixed_return(
    e: Experience, t: Time, h: Time, Q: ActionValues, pi: Policy, gamma: Number
) -> Value:
    """The return whose every step is part Sarsa's (7.12) and part tree backup's (7.16).

        G_{t:h} = R_{t+1} + γ σ_{t+1} G_{t+1:h}
                  + γ (1 − σ_{t+1}) (L_{t+1} + π(A_{t+1}|S_{t+1}) G_{t+1:h})
        L_t = Σ_{a≠A_t} π(a|S_t) Q(S_t, a)
        G_{h:h} = Q(S_h, A_h)
        G_{h−1:h} = R_h    if S_h is terminal

    It reads R_{t+1} … R_h, S_{t+1} … S_h, A_{t+1} … A_h and σ_{t+1} … σ_h.
    """
    # Start at the horizon with G ← Q(S_h, A_h) or, if S_h is terminal, at h − 1 with G ← R_h.
    last, G = innermost_return(e, h, Q)
    # Step back, for k from there down to t + 1:
    for k in range(last, t, -1):
        s, a = e.S[k], e.A[k]
        # The actions that weren't taken are leaves, worth Σ_{a≠A_k} π(a|S_k) Q(S_k, a).
        others = other_actions_value(Q, pi, s, a)
        # G ← G_{k−1:h}
        G = q_sigma_mixed_step(e.R[k], gamma, G, e.sigma[k], pi[s][a], others)
    # G is now G_{t:h}.
    return G


def q_sigma_mixed_step(
    R: Reward, gamma: Number, G: Value, sigma: Number, pi: Probability, others: Value
) -> Value:
    """One step back: G_{t:h} from R_{t+1} and G = G_{t+1:h}, with σ, π and L of time t + 1."""
    # Sarsa's step follows the action that was taken.
    sampled = R + gamma * G
    # Tree backup's step weights every action by π.
    expected = R + gamma * others + gamma * pi * G
    # Take σ of the first and 1 − σ of the second.
    return sigma * sampled + (1 - sigma) * expected
