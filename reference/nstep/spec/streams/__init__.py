"""Returns over a stream of several episodes, as deep-RL code computes them.

A stream has T steps, and each array has one item for each step t = 0 … T−1. Each function gives
the return of every step, and works it out from that step's window, t … h−1. The horizon h is the
first of t + n, the episode's end and the stream's end; `n=None` sets no limit of n.

`gamma[t]` and `lam[t]` weight what follows step t. The formulas write them as γ and λ.

This is the definition, at a cost of T × n. `nstep.batch` gives the same numbers at a cost of T.
"""

from .action_values import (
    off_policy_returns,
    off_policy_step,
    q_sigma_returns,
    q_sigma_trace,
    retrace_returns,
    tree_backup_returns,
)
from .lambdas import (
    gae,
    gae_step,
    lambda_returns,
    lambda_step,
    peng_returns,
    sarsa_lambda_returns,
    watkins_returns,
)
from .masks import kept_steps, masked_discounted_returns, masked_gae, masked_lambda_returns
from .n_step import (
    Transition,
    discounted_returns,
    n_step_returns,
    n_step_transition,
    n_step_transitions,
)
from .state_values import (
    Clipping,
    VTrace,
    control_variate_returns,
    control_variate_step,
    per_decision_returns,
    per_decision_step,
    v_trace,
    v_trace_step,
)
from .stream import (
    Stream,
    buffer_streams,
    horizon,
    next_value,
    one_step_return,
    ratios,
    td_error,
    windows,
)

__all__ = [
    "Clipping",
    "Stream",
    "Transition",
    "VTrace",
    "buffer_streams",
    "control_variate_returns",
    "control_variate_step",
    "discounted_returns",
    "gae",
    "gae_step",
    "horizon",
    "kept_steps",
    "lambda_returns",
    "lambda_step",
    "masked_discounted_returns",
    "masked_gae",
    "masked_lambda_returns",
    "n_step_returns",
    "n_step_transition",
    "n_step_transitions",
    "next_value",
    "off_policy_returns",
    "off_policy_step",
    "one_step_return",
    "peng_returns",
    "per_decision_returns",
    "per_decision_step",
    "q_sigma_returns",
    "q_sigma_trace",
    "ratios",
    "retrace_returns",
    "sarsa_lambda_returns",
    "td_error",
    "tree_backup_returns",
    "v_trace",
    "v_trace_step",
    "watkins_returns",
    "windows",
]
