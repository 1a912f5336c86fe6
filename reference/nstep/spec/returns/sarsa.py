"""n-step Sarsa (section 7.2), and off-policy n-step Sarsa (section 7.3).

Both have a box. These are the equations that the boxes carry out.
"""

from ..interfaces import ActionValues, Number, Policy, Time, Value
from ..loops import Experience, discounted_rewards, ratio_product


def sarsa_return(
    e: Experience, t: Time, h: Time, Q: ActionValues, pi: Policy, gamma: Number
) -> Value:
    """The n-step return for action values: equation 7.4.

        G_{t:h} = R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h + γ^{h−t} Q(S_h, A_h)
        G_{t:h} = R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h    if S_h is terminal

    It reads R_{t+1} … R_h, S_h and A_h.
    """
    # G ← the discounted rewards.
    G = discounted_rewards(e, t, h, gamma)
    # Unless S_h is terminal, bootstrap from the action that was chosen there.
    if h != e.terminal_time:
        G += gamma ** (h - t) * Q[e.S[h], e.A[h]]
    return G


def off_policy_sarsa_weight(e: Experience, t: Time, h: Time, pi: Policy) -> Number:
    """The weight of an off-policy update: equation 7.11.

        weight = ρ_{t+1:h}
        weight = ρ_{t+1:h−1}    if S_h is terminal

    It reads S_{t+1} … S_h, A_{t+1} … A_h and b_{t+1} … b_h.
    """
    # A_t is given, so it has no ratio. A terminal S_h has no action.
    return ratio_product(e, t + 1, h - 1 if h == e.terminal_time else h, pi)
