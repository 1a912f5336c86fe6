"""Generalised advantage estimation as PPO code often has it, with a common bug."""

import numpy as np


def compute_gae(rewards, values, next_values, terminated, truncated, gamma=0.99, lam=0.95):
    advantages, ahead = np.zeros(rewards.shape), 0.0
    for t in reversed(range(len(rewards))):
        alive = 1 - np.maximum(terminated[t], truncated[t])
        delta = rewards[t] + gamma * alive * next_values[t] - values[t]
        advantages[t] = ahead = delta + gamma * lam * alive * ahead
    return advantages
