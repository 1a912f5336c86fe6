"""TorchRL's n-step postprocessor, then the estimator that its one-step losses use by default."""

import torch
from tensordict import TensorDict
from torchrl.data.postprocs import MultiStep
from torchrl.objectives.value import TD0Estimator

from tests.libraries.adapters.arrays import arrays


def multi_step(request):
    x = arrays(request, lacks="per-step-gamma wrap-around")
    if x.gamma == 0:
        raise NotImplementedError("refuses γ = 0")
    return {"returns": targets(x, MultiStep(x.gamma, x.n)(rollout(x)))}


def rollout(x):
    """The steps as a collector gives them. An observation is its own value."""
    fields = {"observation": x.next_values, "reward": x.rewards, "done": x.done}
    fields |= {"terminated": x.terminated, "truncated": x.truncated}
    following = {name: torch.tensor(array)[..., None] for name, array in fields.items()}
    return TensorDict({"next": following}, x.done.shape)


def targets(x, steps):
    estimator = TD0Estimator(gamma=x.gamma, value_network=None)
    return estimator.value_estimate(steps, next_value=steps["next", "observation"])[..., 0]
