"""rlax's Retrace, in the form that takes Q(S_t, A_t) and V̄(S_{t+1}). It gives G − Q(S_t, A_t)."""

import jax.numpy as jnp
import rlax

from tests.libraries.adapters.arrays import arrays, by_trajectory


def retrace(request):
    def returns(e):
        Q, lam = e.action_values, jnp.broadcast_to(e.lam, e.done.shape)[:-1]
        steps = Q, Q[1:], e.next_values, e.rewards, e.discounts
        return Q + rlax.retrace_continuous(*steps, jnp.log(e.rho[1:]), lam)

    return {"returns": by_trajectory(arrays(request, lacks="horizon"), returns)}
