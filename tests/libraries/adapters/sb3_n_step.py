"""Stable-Baselines3's n-step buffer, then the target as its DQN, SAC and TD3 form it."""

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.buffers import NStepReplayBuffer

from tests.libraries.adapters.arrays import arrays, in_place, slots_as_written


def n_step(request):
    x = arrays(request, lacks="per-step-gamma")
    (rows, T), space = x.done.shape, Box(0, np.inf, (1,))
    buffer = NStepReplayBuffer(rows * T, space, space, "cpu", rows, n_steps=x.n, gamma=x.gamma)
    for t in slots_as_written(x):
        place = x.places[:, t, None]  # As S_{t+1} too, it tells which step a window ends with.
        infos = [{"TimeLimit.truncated": cut} for cut in x.truncated[:, t] & ~x.terminated[:, t]]
        buffer.add(place, place, place, x.raw_rewards[:, t], x.done[:, t], infos)
    np.random.seed(0)
    batch = buffer.sample(30 * rows * T)
    last, discounts = batch.next_observations.int().numpy(), (1 - batch.dones) * batch.discounts
    output = {"reward_sums": batch.rewards, "bootstrap_indices": last % T, "discounts": discounts}
    if request["algorithm"] == "n-step-return":
        output = {"returns": batch.rewards.numpy() + discounts.numpy() * x.next_values.flat[last]}
    return {name: in_place(x, batch.observations, array) for name, array in output.items()}
