"""RLlib's episode buffers, sampled as its DQN does, then the target as its learner forms it."""

import numpy as np
from ray.rllib.utils.replay_buffers import EpisodeReplayBuffer, PrioritizedEpisodeReplayBuffer

from tests.libraries.adapters.arrays import arrays, in_place
from tests.libraries.adapters.rllib_episodes import rllib_episodes


def uniform(request, kind=EpisodeReplayBuffer):
    x, buffer, targets = arrays(request, lacks="per-step-gamma wrap-around"), kind(), {}
    buffer.add(rllib_episodes(x))
    buffer.rng = np.random.default_rng(0)
    for step in buffer.sample(30 * x.done.size, n_step=x.n, gamma=x.gamma, sample_episodes=True):
        discount = x.gamma ** step.get_extra_model_outputs("n_step", -1) * (not step.is_terminated)
        targets[step.get_actions(0)] = step.get_rewards(0) + discount * step.get_observations(-1)
    return {"returns": in_place(x, list(targets), list(targets.values()))}


def prioritized(request):
    return uniform(request, PrioritizedEpisodeReplayBuffer)
