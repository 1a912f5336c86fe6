"""TorchRL's V-trace."""

import torch
from torchrl.objectives.value.functional import vtrace_advantage_estimate

from tests.libraries.adapters.arrays import arrays


def v_trace(request):
    x = arrays(request, lacks="horizon per-step-gamma per-step-lambda leak stale-values")
    if x.lam != 1:
        raise NotImplementedError("has λ fixed at 1")
    if x.advantage_rho_max != x.rho_max:
        raise NotImplementedError("clips the advantage's ratio at ρ̄ too")
    fields = x.target, x.behaviour, x.values, x.next_values, x.rewards, x.done, x.terminated
    pi, b, *steps = (torch.tensor(array)[..., None] for array in fields)
    advantages, returns = vtrace_advantage_estimate(
        x.gamma, pi.log(), b.log(), *steps, rho_thresh=x.rho_max, c_thresh=x.c_max
    )
    return {"returns": returns[..., 0], "advantages": advantages[..., 0]}
