"""rlax's Sarsa(λ) and Q(λ) give G − Q(S_t, A_t), which is G where that Q is 0."""

import numpy as np
import rlax

from tests.libraries.adapters.arrays import arrays, by_trajectory


def sarsa_lambda(request):
    def returns(e):
        Q, A = e.next_action_values, e.next_actions
        return rlax.sarsa_lambda(np.zeros_like(Q), A, e.rewards, e.discounts, Q, A, e.lam)

    return {"returns": by_trajectory(arrays(request, lacks="horizon"), returns)}


def q_lambda(request):
    def returns(e):
        Q, A, lam = e.next_action_values, np.zeros_like(e.places), e.lam
        if request["algorithm"] == "watkins-q-lambda":  # rlax leaves the cut to its caller.
            lam = np.where(Q[np.arange(len(Q)), e.next_actions] == Q.max(axis=1), lam, 0.0)
        return rlax.q_lambda(np.zeros_like(Q), A, e.rewards, e.discounts, Q, lam)

    return {"returns": by_trajectory(arrays(request, lacks="horizon"), returns)}
