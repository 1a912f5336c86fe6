"""Tianshou's GAE."""

from tianshou.algorithm import Algorithm

from tests.libraries.adapters.arrays import arrays, in_place
from tests.libraries.adapters.tianshou_n_step import filled


def gae(request):
    x = arrays(request, lacks="horizon per-step-gamma per-step-lambda")
    buffer = filled(x)
    batch, indices = buffer.sample(0)
    values = batch.obs_next, x.values.ravel()[batch.obs]
    _, advantages = Algorithm.compute_episodic_return(
        batch, buffer, indices, *values, x.gamma, x.lam
    )
    return {"advantages": in_place(x, batch.obs, advantages)}
