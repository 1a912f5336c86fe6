"""n-step Expected Sarsa (section 7.2), and its off-policy form (section 7.3).

Each is `action_value_loop` around this return. Only the off-policy form uses the weight.
"""

from ..interfaces import ActionValues, Number, Policy, Time, Value
from ..loops import Experience, discounted_rewards, expected_value, ratio_product


def expected_sarsa_return(
    e: Experience, t: Time, h: Time, Q: ActionValues, pi: Policy, gamma: Number
) -> Value:
    """The return that ends in an expectation: equation 7.7.

        G_{t:h} = R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h + γ^{h−t} V̄(S_h)
        G_{t:h} = R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h    if S_h is terminal

    It reads R_{t+1} … R_h and S_h.
    """
    # G ← the discounted rewards.
    G = discounted_rewards(e, t, h, gamma)
    # Unless S_h is terminal, bootstrap from V̄(S_h) = Σ_a π(a|S_h) Q(S_h, a).
    if h != e.terminal_time:
        G += gamma ** (h - t) * expected_value(Q, pi, e.S[h])
    return G


def off_policy_expected_sarsa_weight(e: Experience, t: Time, h: Time, pi: Policy) -> Number:
    """The weight of an off-policy update: that of equation 7.11, with one ratio less.

        weight = ρ_{t+1:h−1}

    It reads S_{t+1} … S_{h−1}, A_{t+1} … A_{h−1} and b_{t+1} … b_{h−1}.
    """
    # A_t is given, and V̄(S_h) already averages over A_h, so neither has a ratio.
    return ratio_product(e, t + 1, h - 1, pi)
