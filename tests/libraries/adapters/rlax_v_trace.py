"""rlax's V-trace. Its `alpha` is the share of a ratio that is clipped: 1 − `leak`."""

from functools import partial

import rlax

from tests.libraries.adapters.arrays import arrays, by_trajectory


def plain(request):
    x = arrays(request, lacks="horizon stale-values trace-threshold leak")
    return _v_trace(x, rlax.vtrace_td_error_and_advantage)


def leaky(request):
    x = arrays(request, lacks="horizon stale-values trace-threshold")
    return _v_trace(x, partial(rlax.leaky_vtrace_td_error_and_advantage, alpha=1 - x.leak))


def _v_trace(x, function):
    def both(e):
        limits = {"clip_rho_threshold": e.rho_max, "clip_pg_rho_threshold": e.advantage_rho_max}
        steps = e.values, e.next_values, e.rewards, e.discounts, e.rho
        errors, advantages, _ = function(*steps, lambda_=e.lam, **limits)
        return [e.values + errors, advantages]

    return dict(zip(("returns", "advantages"), by_trajectory(x, both), strict=True))
