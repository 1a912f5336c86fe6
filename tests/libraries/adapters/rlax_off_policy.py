"""rlax's general off-policy return, whose traces are the caller's to choose."""

import numpy as np
import rlax

from tests.libraries.adapters.arrays import arrays, by_trajectory

TRACES = {
    "tree-backup-return": lambda e: e.target,
    "q-sigma-return": lambda e: e.sigma * e.rho + (1 - e.sigma) * e.target,
    "retrace": lambda e: np.minimum(1, e.rho),
}


def general(request):
    def returns(e):
        c = np.broadcast_to(e.lam, e.done.shape)[:-1] * TRACES[request["algorithm"]](e)[1:]
        steps = e.action_values[1:], e.next_values, e.rewards, e.discounts
        return rlax.general_off_policy_returns_from_q_and_v(*steps, c)

    return {"returns": by_trajectory(arrays(request, lacks="horizon"), returns)}
