"""n-step TD (section 7.1), and off-policy n-step TD (section 7.3).

Off-policy TD is `state_value_loop` around this return and this weight. On-policy TD has a box.
"""

from ..interfaces import Number, Policy, Reward, StateValues, Time, Value
from ..loops import Experience, discounted_rewards, horizon_value, ratio_product


def td_return(e: Experience, t: Time, h: Time, V: StateValues, pi: Policy, gamma: Number) -> Value:
    """The n-step return: equation 7.1.

        G_{t:h} = R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h + γ^{h−t} V(S_h)
        G_{t:h} = R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h    if S_h is terminal

    It reads R_{t+1} … R_h and S_h.
    """
    # The discounted rewards, then the value of the state that they lead to.
    return discounted_rewards(e, t, h, gamma) + gamma ** (h - t) * horizon_value(e, h, V)


def off_policy_td_weight(e: Experience, t: Time, h: Time, pi: Policy) -> Number:
    """The weight of an off-policy update: equation 7.9.

        weight = ρ_{t:h−1}

    It reads S_t … S_{h−1}, A_t … A_{h−1} and b_t … b_{h−1}.
    """
    # One ratio for each action that led to a reward of the return.
    return ratio_product(e, t, h - 1, pi)


def td_step(R: Reward, gamma: Number, G: Value) -> Value:
    """The same return as a recursion (equation 7.12): G_{t:h} from R_{t+1} and G = G_{t+1:h}."""
    return R + gamma * G
