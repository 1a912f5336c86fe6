"""RLlib's GAE, on episodes lengthened by one step, as its PPO has them."""

import numpy as np
from ray.rllib.connectors.learner import AddOneTsToEpisodesAndTruncate
from ray.rllib.utils.postprocessing.value_predictions import compute_value_targets

from tests.libraries.adapters.arrays import arrays
from tests.libraries.adapters.rllib_episodes import rllib_episodes


def gae(request):
    x = arrays(request, lacks="horizon per-step-gamma per-step-lambda stale-values")
    episodes, lengthen = rllib_episodes(x), AddOneTsToEpisodesAndTruncate()
    batch = lengthen(rl_module=None, batch={}, episodes=episodes, shared_data={})
    real, *flags = (
        np.concatenate(list(batch[column].values()))
        for column in ("loss_mask", "terminateds", "truncateds")
    )
    values = np.concatenate([episode.get_observations()[:-1] for episode in episodes])
    rewards = np.concatenate([episode.get_rewards() for episode in episodes])
    targets = compute_value_targets(values, rewards, *flags, x.gamma, x.lam)
    return {"advantages": (targets - values)[real].reshape(x.done.shape)}
