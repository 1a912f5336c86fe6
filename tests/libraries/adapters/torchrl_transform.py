"""TorchRL's n-step transform of a replay buffer, then the default estimator."""

import torch
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs.transforms import MultiStepTransform

from tests.libraries.adapters.arrays import arrays
from tests.libraries.adapters.torchrl_multi_step import rollout, targets


def default(request, done_keys=None):
    x = arrays(request, lacks="per-step-gamma wrap-around")
    if "open-end" in request["tags"]:
        raise NotImplementedError("holds back the newest n steps")
    rows = []
    for row in rollout(x):
        transform = MultiStepTransform(x.n, x.gamma, done_keys=done_keys)
        buffer = ReplayBuffer(storage=LazyTensorStorage(len(row)), transform=transform)
        buffer.extend(torch.cat([row, *[row[-1:]] * x.n]))  # n later steps release the row's last.
        rows.append(targets(x, buffer[:]))
    return {"returns": rows}


def shifting_terminated(request):
    return default(request, done_keys=["done", "truncated"])
