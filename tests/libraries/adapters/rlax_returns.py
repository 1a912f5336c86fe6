"""rlax's on-policy returns. A terminal state is a discount of 0."""

import rlax

from tests.libraries.adapters.arrays import arrays, by_trajectory


def n_step(request):
    def returns(e):
        n, lam = e.n or len(e.rewards), getattr(e, "lam", 1.0)
        return rlax.n_step_bootstrapped_returns(e.rewards, e.discounts, e.next_values, n, lam)

    return {"returns": by_trajectory(arrays(request, lacks="wrap-around"), returns)}


def discounted(request):
    def returns(e):
        return rlax.discounted_returns(e.rewards, e.discounts, e.next_values)

    return {"returns": by_trajectory(arrays(request), returns)}


def lambda_(request):
    def returns(e):
        return rlax.lambda_returns(e.rewards, e.discounts, e.next_values, e.lam)

    return {"returns": by_trajectory(arrays(request, lacks="horizon"), returns)}
