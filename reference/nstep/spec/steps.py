"""The one step of each recursive return. Each is defined beside its return, in `returns/`.

Every argument is a single number, so that a proof about a step holds for every n and for any
number of actions.
"""

from .returns.control_variate_sarsa import control_variate_sarsa_step
from .returns.control_variate_td import control_variate_td_step
from .returns.per_decision_td import per_decision_step
from .returns.q_sigma import q_sigma_step
from .returns.q_sigma_mixed import q_sigma_mixed_step
from .returns.td import td_step
from .returns.tree_backup import tree_backup_step

__all__ = [
    "control_variate_sarsa_step",
    "control_variate_td_step",
    "per_decision_step",
    "q_sigma_mixed_step",
    "q_sigma_step",
    "td_step",
    "tree_backup_step",
]
