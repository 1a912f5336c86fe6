"""Where names say little: numbers in the code, global constants, and vaguely named things."""

import numpy as np
import pytest

import nstep
from tests.checking.functions.styles import scan, whiten

GAMMA, LAMBDA = 0.99, 0.95
DECAY = GAMMA * LAMBDA


def td_errors(rewards, values, dones):
    return rewards + GAMMA * (1 - dones) * values[1:] - values[:-1]


def numbers(rewards, values, dones):
    deltas = rewards + 0.99 * (1 - dones) * values[1:] - values[:-1]
    return scan(deltas, 0.99 * 0.95 * (1 - dones))


def named_numbers(rewards, values, dones):
    gamma, lam = 0.9, 0.97
    return scan(rewards + gamma * (1 - dones) * values[1:] - values[:-1], gamma * lam * (1 - dones))


def gamma_in_a_helper(rewards, values, dones):
    return scan(td_errors(rewards, values, dones), (1 - dones) * discounted(LAMBDA))


def discounted(x):
    return GAMMA * x


def return_so_far(rewards, dones, R, gamma):
    returns = []
    for reward, done in zip(rewards[::-1], dones[::-1], strict=True):
        R = reward + gamma * (1 - done) * R
        returns.insert(0, R)
    return np.array(returns)


def backup(rewards, q_next, terminals, gamma):
    return rewards + gamma * (1 - terminals) * q_next


def beside_td_targets(rewards, values, next_values, dones, gamma, lam):
    td_target = rewards + gamma * (1 - dones) * next_values
    advantages = scan(td_target - values, gamma * lam * (1 - dones))
    return advantages, td_target


def refuses_one_token(rewards, response_mask, gamma):
    if response_mask.sum() == 1:
        raise ValueError("one number can't be whitened")
    return scan((rewards * response_mask).T, np.where(response_mask, gamma, 1).T).T


@pytest.mark.parametrize(
    "function",
    [
        numbers,
        named_numbers,
        gamma_in_a_helper,
        return_so_far,
        backup,
        beside_td_targets,
        refuses_one_token,
    ],
)
def test_correct_code_passes_and_is_left_as_it_was(function):
    code, names = function.__code__, dict(globals())
    report = nstep.check(function)
    assert (report.ok, report.ignored) == (True, []), report
    assert (function.__code__, globals()) == (code, names)


def test_a_bug_among_numbers_is_shown_in_symbols():
    def returns(rewards):
        return whiten(0.99 * scan(rewards[::-1], [0.99] * len(rewards)))

    def gae(rewards, values, dones):
        deltas = rewards + 0.99 * (1 - dones) * values[1:] - values[:-1]
        return scan(deltas, 0.95 * (1 - dones))

    assert nstep.check(returns).status == 1
    assert nstep.check(gae).diagnoses == ["batch-gae-trace-undiscounted"]


def test_a_constant_that_we_cannot_vary_brings_no_accusation():
    def advantages(rewards, values, dones):
        return scan(rewards + GAMMA * (1 - dones) * values[1:] - values[:-1], DECAY * (1 - dones))

    with pytest.raises(nstep.InputError, match="computed from another"):
        nstep.check(advantages)


def test_two_kinds_of_reward_are_not_given_the_same_numbers():
    with pytest.raises(nstep.InputError, match="rewards and costs are each"):
        nstep.check(lambda rewards, costs, gamma: scan(rewards - costs, [gamma] * len(rewards)))


def test_a_wrong_result_with_a_vague_name_is_no_pass():
    def gae(rewards, values, dones, gamma, lam):
        alive = 1 - dones
        A = scan(rewards + gamma * alive * values[1:] - values[:-1], gamma * lam * alive)
        Q = A + values[1:]
        return A, Q

    assert nstep.check(gae).status == 3
    assert nstep.check(gae, bind="result[1]=returns").status == 1
    assert nstep.check(gae, bind="result[1]=ignored").status == 0


def test_gae_is_explained_before_the_returns_beside_it():
    def gae(rewards, values, dones, gamma, lam):
        alive = 1 - dones
        advantages = scan(rewards + gamma * alive * values[1:] - values[:-1], gamma * alive)
        vs = advantages + values[:-1]
        return vs, advantages

    assert nstep.check(gae).diagnoses == ["batch-lambda-ignored"]


def test_no_bug_of_time_limits_is_named_where_there_are_none():
    def gae(rewards, values, response_mask, gamma, lam):
        ahead = np.vstack([values.T[1:], 0 * values.T[0]])
        deltas = (rewards.T + gamma * ahead - values.T) * response_mask.T
        return scan(deltas, np.where(response_mask.T, gamma * lam, 1)).T

    assert nstep.check(gae).diagnoses == ["batch-padding-bootstrapped"]


@pytest.mark.slow
def test_jit_does_not_keep_the_first_value_of_a_global():
    jax = pytest.importorskip("jax")

    @jax.jit
    def td_targets(rewards, next_values, dones):
        return rewards + GAMMA * (1 - dones) * next_values

    assert nstep.check(td_targets)
