"""Returns that need no probabilities."""

from functools import reduce
from typing import NamedTuple

from nstep.batch.arguments import LAST, Range, Reader, as_axis
from nstep.batch.coefficients import GAE, LAMBDA_RETURN
from nstep.batch.evaluation import evaluate
from nstep.batch.libraries import Array, namespace
from nstep.batch.scan import positions
from nstep.errors import InputError

_FEW_ACTIONS = 16
_EXACT_IN_FLOAT32 = 1 << 24


class Transitions(NamedTuple):
    """Each window as one step: its return is `reward_sum + discount × next_values[index]`.

    Attributes:
        reward_sums: the window's discounted rewards.
        bootstrap_indices: the window's last step, whose next state it bootstraps from.
        discounts: the product of the window's γ, or 0 if that next state is terminal.
    """

    reward_sums: Array
    bootstrap_indices: Array
    discounts: Array


def n_step_returns(
    rewards: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    *,
    n: int | None,
    gamma: Array,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Up to n discounted rewards, and the discounted value of the state after the last of them."""
    floats = rewards, next_values
    return evaluate(LAMBDA_RETURN, floats, terminated, truncated, mask, time_axis, n, gamma)[0]


def n_step_transitions(
    rewards: Array,
    terminated: Array,
    truncated: Array,
    *,
    n: int | None,
    gamma: Array,
    mask: Array = None,
    time_axis: int = LAST,
) -> Transitions:
    """What a replay buffer stores, to finish the n-step return later with fresh values."""
    reader = Reader(rewards, mask, terminated, truncated, gamma)
    xp, axis = reader.xp, as_axis(time_axis, reader.shape)
    [rewards] = reader.floats(["rewards"], [rewards])
    ends = reader.flags("terminated", terminated), reader.flags("truncated", truncated)
    zeros, window = xp.zeros_like(rewards), (reader.mask, axis, n)
    # Each is itself an n-step return. For the index, each step's next value is its own index.
    [sums] = evaluate(LAMBDA_RETURN, (rewards, zeros), *ends, *window, gamma)
    [discounts] = evaluate(LAMBDA_RETURN, (zeros, xp.ones_like(zeros)), *ends, *window, gamma)
    exact = zeros.dtype if reader.shape[axis] <= _EXACT_IN_FLOAT32 else xp.float64
    times = xp.astype(positions(zeros, axis), exact) + zeros
    cuts = xp.zeros_like(ends[0]), ends[0] | ends[1]
    [indices] = evaluate(LAMBDA_RETURN, (zeros, times), *cuts, *window, 1.0)
    return Transitions(sums, xp.astype(indices, xp.asarray(0).dtype), discounts)


def discounted_returns(
    rewards: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Every reward to the episode's end. It bootstraps only at a truncation or an open end."""
    floats = rewards, next_values
    return evaluate(LAMBDA_RETURN, floats, terminated, truncated, mask, time_axis, None, gamma)[0]


def lambda_returns(
    rewards: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """The λ-return: the n-step returns up to the horizon, weighted geometrically."""
    floats = rewards, next_values
    return evaluate(LAMBDA_RETURN, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]


def gae(
    rewards: Array,
    values: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Generalised advantage estimates. Add `values` to them for the critic's targets."""
    floats = rewards, next_values, values
    return evaluate(GAE, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]


def sarsa_lambda_returns(
    rewards: Array,
    next_action_values: Array,
    next_actions: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Sarsa(λ)'s targets. `next_action_values[..., t, a]` is Q(S_{t+1}, a)."""
    reader = Reader(rewards, mask, next_action_values, next_actions, terminated, truncated)
    Q = _action_values(reader, next_action_values)
    floats = rewards, _chosen(reader, Q, next_actions, reader.flags("terminated", terminated))
    return evaluate(LAMBDA_RETURN, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]


def peng_returns(
    rewards: Array,
    next_action_values: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Peng's Q(λ) targets: the λ-return on the greedy values, whatever action came next."""
    reader = Reader(rewards, mask, next_action_values, terminated, truncated)
    floats = rewards, _best(_action_values(reader, next_action_values))
    return evaluate(LAMBDA_RETURN, floats, terminated, truncated, mask, time_axis, n, gamma, lam)[0]


def watkins_returns(
    rewards: Array,
    next_action_values: Array,
    next_actions: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array,
    n: int | None = None,
    mask: Array = None,
    time_axis: int = LAST,
) -> Array:
    """Watkins's Q(λ) targets: Peng's, cut before each action that isn't greedy."""
    reader = Reader(rewards, mask, next_action_values, next_actions, terminated, truncated)
    Q = _action_values(reader, next_action_values)
    terminated = reader.flags("terminated", terminated)
    truncated = reader.flags("truncated", truncated)
    best = _best(Q)
    # λ = 0 ends a window and bootstraps, just as a truncation does.
    cut = truncated | (_chosen(reader, Q, next_actions, terminated | truncated) != best)
    floats = rewards, best
    return evaluate(LAMBDA_RETURN, floats, terminated, cut, mask, time_axis, n, gamma, lam)[0]


def _action_values(reader: Reader, next_action_values: Array) -> Array:
    Q = reader.array("next_action_values", next_action_values)
    if tuple(Q.shape[:-1]) != reader.shape or Q.shape[-1] == 0:
        raise InputError(
            f"next_action_values has shape {tuple(Q.shape)}, but needs that of rewards, "
            f"{reader.shape}, and then an axis of actions"
        )
    return Q


def _best(Q: Array) -> Array:
    """The maximum over actions. NumPy reduces a short last axis slowly, so few go one by one."""
    xp = namespace(Q)
    if Q.shape[-1] > _FEW_ACTIONS:
        return xp.max(Q, axis=-1)
    return reduce(xp.maximum, (Q[..., action] for action in range(Q.shape[-1])))


def _chosen(reader: Reader, Q: Array, next_actions: Array, unread: Array) -> Array:
    """Q(S_{t+1}, A_{t+1}). Where no next action is needed, any integer may stand for it."""
    xp, actions, count = reader.xp, reader.steps("next_actions", next_actions), Q.shape[-1]
    if not xp.isdtype(actions.dtype, "integral"):
        raise InputError(f"next_actions must hold integers, got dtype {actions.dtype}")
    unread = unread if reader.mask is None else unread | ~reader.mask
    actions = xp.astype(xp.where(unread, 0, actions), xp.asarray(0).dtype, copy=False)
    allowed = Range(lambda a: (a >= 0) & (a < count), f"from 0 to {count - 1}")
    allowed.require("next_actions", actions, None)
    return xp.take_along_axis(Q, actions[..., None], axis=-1)[..., 0]
