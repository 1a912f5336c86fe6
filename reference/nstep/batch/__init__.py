"""The returns of `nstep.spec.streams` over arrays of NumPy, PyTorch, JAX or another library.

Time runs along `time_axis`, the last by default, and every other axis counts independent streams.
Index t holds R_{t+1}, the flags of that step, V(S_t) in `values`, and in `next_values` the value of
the true S_{t+1}, not of the state after a reset. `gamma`, `lam` and `sigma` are one number, or an
array like `rewards`. `n=None` lets each window run to its episode's end. Where `mask` is False, the
step is left out of its stream: nothing stored there is read, and its result is 0.

Arguments are left unchanged. Results are arrays of the same library, on the same device, with no
gradient: float64 if one of the data's arrays is, and otherwise float32. A bad argument raises
`nstep.InputError`.
"""

from nstep.batch.off_policy import (
    VTrace,
    control_variate_returns,
    off_policy_returns,
    per_decision_returns,
    q_sigma_returns,
    retrace_returns,
    tree_backup_returns,
    v_trace,
)
from nstep.batch.on_policy import (
    Transitions,
    discounted_returns,
    gae,
    lambda_returns,
    n_step_returns,
    n_step_transitions,
    peng_returns,
    sarsa_lambda_returns,
    watkins_returns,
)

__all__ = [
    "Transitions",
    "VTrace",
    "control_variate_returns",
    "discounted_returns",
    "gae",
    "lambda_returns",
    "n_step_returns",
    "n_step_transitions",
    "off_policy_returns",
    "peng_returns",
    "per_decision_returns",
    "q_sigma_returns",
    "retrace_returns",
    "sarsa_lambda_returns",
    "tree_backup_returns",
    "v_trace",
    "watkins_returns",
]
