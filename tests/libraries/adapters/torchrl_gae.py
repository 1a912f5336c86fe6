"""TorchRL's GAE, which loops over time unless told otherwise."""

import torch
from tensordict import TensorDict
from torchrl.objectives.value import GAE

from tests.libraries.adapters.arrays import arrays


def default(request, **options):
    x = arrays(request, lacks="horizon per-step-gamma per-step-lambda")
    fields = x.values, x.next_values, x.rewards, x.done, x.terminated
    V, V_next, R, done, terminated = (torch.tensor(array)[..., None] for array in fields)
    following = {"state_value": V_next, "reward": R, "done": done, "terminated": terminated}
    steps = TensorDict({"state_value": V, "next": following}, x.done.shape)
    estimator = GAE(gamma=x.gamma, lmbda=x.lam, value_network=None, **options)
    return {"advantages": estimator(steps)["advantage"][..., 0]}


def vectorized(request):
    return default(request, vectorized=True)
