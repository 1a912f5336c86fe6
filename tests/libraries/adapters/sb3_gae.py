"""Stable-Baselines3's GAE. A truncation's bootstrap joins the reward, as in `collect_rollouts`."""

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3.common.buffers import RolloutBuffer

from tests.libraries.adapters.arrays import arrays


def gae(request):
    x = arrays(request, lacks="horizon per-step-gamma per-step-lambda stale-values")
    (rows, T), space = x.done.shape, Box(0, np.inf, (1,))
    buffer = RolloutBuffer(T, space, space, "cpu", gae_lambda=x.lam, gamma=x.gamma, n_envs=rows)
    rewards = x.rewards + np.where(x.truncated & ~x.terminated, x.gamma * x.next_values, 0)
    starts = np.ones(rows, bool)
    for t in range(T):
        place, values = x.places[:, t, None], torch.tensor(x.values[:, t])
        buffer.add(place, place, rewards[:, t], starts, values, log_prob=torch.zeros(rows))
        starts = x.done[:, t]
    buffer.compute_returns_and_advantage(torch.tensor(x.next_values[:, -1]), x.done[:, -1])
    return {"advantages": buffer.advantages.T}
