"""Tianshou's n-step return, over a buffer with one ring for each row."""

import torch
from tianshou.algorithm import Algorithm
from tianshou.data import Batch, VectorReplayBuffer

from tests.libraries.adapters.arrays import arrays, in_place, slots_as_written


def n_step(request):
    def target_q(buffer, indices):
        return torch.tensor(buffer[indices].obs_next)

    x = arrays(request, lacks="per-step-gamma")
    buffer = filled(x)
    batch, indices = buffer.sample(0)
    batch = Algorithm.compute_nstep_return(batch, buffer, indices, target_q, x.gamma, x.n)
    return {"returns": in_place(x, batch.obs, batch.returns.numpy())}


def filled(x):
    """An observation is the step's place, and a next observation is its own value."""
    buffer = VectorReplayBuffer(x.done.size, buffer_num=len(x.done))
    steps = Batch(obs=x.places, act=x.places, rew=x.raw_rewards, obs_next=x.next_values)
    steps.update(terminated=x.terminated, truncated=x.truncated)
    for slot in slots_as_written(x):
        buffer.add(steps[:, slot])
    return buffer
