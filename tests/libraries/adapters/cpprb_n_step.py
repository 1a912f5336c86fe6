"""cpprb's n-step buffer, one for each row, then the target as its documentation forms it."""

import numpy as np
from cpprb import ReplayBuffer

from tests.libraries.adapters.arrays import arrays, in_place


def n_step(request):
    x = arrays(request, lacks="per-step-gamma wrap-around")
    fields = {"obs": {}, "rew": {}, "next_obs": {}, "done": {}}
    settings = {"size": x.n, "gamma": x.gamma, "rew": "rew", "next": "next_obs"}
    places, targets = [], []
    for row in zip(x.places, x.raw_rewards, x.next_values, x.terminated, x.done, strict=True):
        buffer = ReplayBuffer(x.done.size, fields, Nstep=settings)
        for place, reward, value, terminated, done in zip(*row, strict=True):
            buffer.add(obs=place, rew=reward, next_obs=value, done=terminated)
            if done:
                buffer.on_episode_end()
        stored = buffer.get_all_transitions()  # A next observation is its own value.
        places.append(stored["obs"])
        targets.append(stored["rew"] + (1 - stored["done"]) * x.gamma**x.n * stored["next_obs"])
    return {"returns": in_place(x, np.concatenate(places), np.concatenate(targets))}
