"""rlax's GAE, which takes the values of S_0 … S_T as one array."""

import numpy as np
import rlax

from tests.libraries.adapters.arrays import arrays, by_trajectory


def gae(request):
    def advantages(e):
        V = np.append(e.values, e.next_values[-1])
        return rlax.truncated_generalized_advantage_estimation(e.rewards, e.discounts, e.lam, V)

    x = arrays(request, lacks="horizon stale-values")
    return {"advantages": by_trajectory(x, advantages)}
