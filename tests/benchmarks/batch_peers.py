"""The peers of nstep.batch, each set up to be as quick as it can.

`prepare(data, task)` converts the inputs to the library's own arrays, and gives the call to time,
or None if the library lacks the return. Conversion, and even rlax's discounts and ratios, are left
out of the peers' time. The data have no truncation, which rlax's GAE and V-trace can't express.
"""

from functools import cache, partial

import jax
import numpy as np
import rlax
import torch
from tensordict import TensorDict
from tianshou.algorithm import Algorithm
from tianshou.data import Batch, ReplayBuffer
from torchrl.data.postprocs import MultiStep
from torchrl.objectives.value import functional

LAM = 0.95

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)  # It spares a short call a thread.


@cache
def _jitted(name, n, batch_axis):
    functions = {
        "n-step": partial(rlax.n_step_bootstrapped_returns, n=n),
        "GAE": lambda r, d, v: rlax.truncated_generalized_advantage_estimation(r, d, LAM, v),
        "Retrace": lambda r, d, v, q, rho: rlax.general_off_policy_returns_from_q_and_v(
            q[1:], v, r, d, LAM * jax.numpy.minimum(1.0, rho[1:])
        ),
        "V-trace": lambda r, d, v, rho: rlax.vtrace_td_error_and_advantage(
            v[:-1], v[1:], r, d, rho
        )[:2],
    }
    return jax.jit(jax.vmap(functions[name], in_axes=batch_axis, out_axes=batch_axis))


def prepare_rlax(data, task, time_major=False):
    discounts = np.where(data.terminated, 0, task.gamma).astype(data.rewards.dtype)
    all_values = np.concatenate([data.values, data.next_values[:, -1:]], axis=1)
    rho = data.target / data.behaviour
    more = {
        "n-step": [data.next_values],
        "GAE": [all_values],
        "Retrace": [data.next_values, data.values, rho],
        "V-trace": [all_values, rho],
    }[task.name]
    arrays = [data.rewards, discounts, *more]
    arrays = [jax.numpy.array(np.ascontiguousarray(x.T if time_major else x)) for x in arrays]
    function = _jitted(task.name, task.n, int(time_major))
    if task.name == "V-trace":  # The errors and the advantages; the second is the one compared.
        return lambda: function(*arrays)[1].block_until_ready()
    return lambda: function(*arrays).block_until_ready()


def prepare_tianshou(data, task):
    if task.name not in ("n-step", "GAE"):
        return None
    truncated = data.truncated.copy()
    truncated[:, -1] = True  # The rows lie end to end in one buffer.
    rewards, terminated, truncated = (x.ravel() for x in (data.rewards, data.terminated, truncated))
    indices = np.arange(rewards.size)
    flags = terminated, truncated, terminated | truncated
    buffer = ReplayBuffer.from_data(indices, indices, rewards, *flags, indices)
    buffer.last_index[0] = indices[-1]  # `from_data` leaves the newest step at slot 0.
    batch = Batch(rew=rewards, terminated=terminated, truncated=truncated)
    if task.name == "GAE":
        values = data.next_values.ravel(), data.values.ravel()
        estimate = Algorithm.compute_episodic_return
        return lambda: estimate(batch, buffer, indices, *values, task.gamma, LAM)[1]

    def target_q(buffer, places):
        return torch.from_numpy(data.next_values.ravel()[places])

    estimate = Algorithm.compute_nstep_return
    return lambda: estimate(batch, buffer, indices, target_q, task.gamma, task.n).returns


def prepare_torchrl(data, task, vectorised=True):
    tensors = (torch.from_numpy(x)[..., None] for x in data)
    rewards, values, next_values, target, behaviour, done, _ = tensors
    steps = values, next_values, rewards, done, done
    if task.name == "GAE" and vectorised:
        gamma, lam = (torch.tensor(x, dtype=rewards.dtype) for x in (task.gamma, LAM))
        return lambda: functional.vec_generalized_advantage_estimate(gamma, lam, *steps)[0]
    if task.name == "Retrace" or rewards.shape[1] > 100_000:
        return None  # The rest loop over time in Python, or need memory for steps × episodes.
    if task.name == "GAE":
        return lambda: functional.generalized_advantage_estimate(task.gamma, LAM, *steps)[0]
    if not vectorised:
        return None
    if task.name == "V-trace":
        logs = target.log(), behaviour.log()
        return lambda: functional.vtrace_advantage_estimate(task.gamma, *logs, *steps)[0]
    # The value travels with the next observation, and is 0 for a terminal one.
    following = {"reward": rewards, "done": done, "value": next_values * ~done}
    rollout = TensorDict({"next": following}, rewards.shape[:2])
    multi_step = MultiStep(task.gamma, task.n)

    def n_step():
        result = multi_step(rollout)
        return result["next", "reward"] + result["gamma"][..., None] * result["next", "value"]

    return n_step


def prepare_torchrl_vectorised(tensors, task, time_major):
    """TorchRL's three vectorised functions, on tensors in either layout."""
    rewards, values, next_values, _, _, done, _ = (x[..., None] for x in tensors)
    gamma, lam = (torch.tensor(x, dtype=rewards.dtype) for x in (task.gamma, LAM))
    steps, axis = (next_values, rewards, done, done), {"time_dim": 0 if time_major else 1}
    return {
        "GAE": lambda: functional.vec_generalized_advantage_estimate(
            gamma, lam, values, *steps, **axis
        )[0],
        "TD(λ)": lambda: functional.vec_td_lambda_return_estimate(gamma, lam, *steps, **axis),
        "TD(1)": lambda: functional.vec_td1_return_estimate(gamma, *steps, **axis),
    }[task.name]


PEERS = {
    "rlax": prepare_rlax,
    "Tianshou": prepare_tianshou,
    "TorchRL": prepare_torchrl,
    "TorchRL, loop": partial(prepare_torchrl, vectorised=False),
}
