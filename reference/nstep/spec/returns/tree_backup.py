"""n-step tree backup (section 7.5): the equations that its box carries out."""

from ..interfaces import ActionValues, Number, Policy, Probability, Reward, Time, Value
from ..loops import Experience, innermost_return, other_actions_value


def tree_backup_return(
    e: Experience, t: Time, h: Time, Q: ActionValues, pi: Policy, gamma: Number
) -> Value:
    """The return that weights every action by π, and so needs no ratio: equations 7.15 and 7.16.

        G_{t:h} = R_{t+1} + γ L_{t+1} + γ π(A_{t+1}|S_{t+1}) G_{t+1:h}
        L_t = Σ_{a≠A_t} π(a|S_t) Q(S_t, a)
        G_{h:h} = Q(S_h, A_h)
        G_{h−1:h} = R_h    if S_h is terminal

    It reads R_{t+1} … R_h, S_{t+1} … S_h and A_{t+1} … A_h.
    """
    # Start at the horizon with G ← Q(S_h, A_h) or, if S_h is terminal, at h − 1 with G ← R_h.
    last, G = innermost_return(e, h, Q)
    # Step back, for k from there down to t + 1:
    for k in range(last, t, -1):
        s, a = e.S[k], e.A[k]
        # The actions that weren't taken are leaves, worth Σ_{a≠A_k} π(a|S_k) Q(S_k, a).
        others = other_actions_value(Q, pi, s, a)
        # G ← G_{k−1:h}
        G = tree_backup_step(e.R[k], gamma, G, pi[s][a], others)
    # G is now G_{t:h}.
    return G


def tree_backup_step(R: Reward, gamma: Number, G: Value, pi: Probability, others: Value) -> Value:
    """One step back: G_{t:h} from R_{t+1} and G = G_{t+1:h}, with π and L of time t + 1."""
    # The leaves stand for the other actions, and G for the one that was taken.
    return R + gamma * others + gamma * pi * G
