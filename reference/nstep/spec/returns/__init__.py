"""The n-step returns G_{t:h} and the weights of their updates, in one file for each return.

Each takes the experience `e`, the times `t` and `h = min(t + n, T)`, the table and the target
policy as they stand, and γ. A recursive return starts at the horizon and steps back to `t`.
In the docstrings, b_k is b(A_k|S_k), and ρ_{i:j} is the product ρ_i × … × ρ_j.
"""

from ..loops import (
    Experience,
    Return,
    Weight,
    discounted_rewards,
    horizon_value,
    innermost_return,
    ratio,
    ratio_product,
    unweighted,
)
from .control_variate_sarsa import control_variate_sarsa_return
from .control_variate_td import control_variate_td_return
from .expected_sarsa import expected_sarsa_return, off_policy_expected_sarsa_weight
from .per_decision_td import per_decision_return
from .q_sigma import q_sigma_return
from .q_sigma_mixed import q_sigma_mixed_return
from .sarsa import off_policy_sarsa_weight, sarsa_return
from .td import off_policy_td_weight, td_return
from .tree_backup import tree_backup_return

__all__ = [
    "Experience",
    "Return",
    "Weight",
    "control_variate_sarsa_return",
    "control_variate_td_return",
    "discounted_rewards",
    "expected_sarsa_return",
    "horizon_value",
    "innermost_return",
    "off_policy_expected_sarsa_weight",
    "off_policy_sarsa_weight",
    "off_policy_td_weight",
    "per_decision_return",
    "q_sigma_mixed_return",
    "q_sigma_return",
    "ratio",
    "ratio_product",
    "sarsa_return",
    "td_return",
    "tree_backup_return",
    "unweighted",
]
