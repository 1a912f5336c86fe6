"""The definitions over streams, against numbers worked out on paper."""

from fractions import Fraction
from math import nan

import pytest

from nstep.spec import streams

HALF = Fraction(1, 2)
ONES = [1, 1, 1]


def stream(rewards, ends, gamma=HALF):
    """`ends` has a letter a step: T terminated, X truncated, B both."""
    gammas = gamma if isinstance(gamma, list) else [gamma] * len(ends)
    return streams.Stream(rewards, [e in "TB" for e in ends], [e in "XB" for e in ends], gammas)


@pytest.mark.parametrize(
    ("ends", "returns"),
    [(".T", [2, 2]), (".B", [2, 2]), (".X", [10, 18]), ("..", [10, 18]), ("X.", [9, 18])],
)
def test_only_a_terminal_state_stops_the_bootstrap(ends, returns):
    assert streams.n_step_returns(stream([1, 2], ends), [16, 32], 2) == returns


def test_a_transition_shortens_at_every_kind_of_end():
    transitions = streams.n_step_transitions(stream([1, 2, 4, 8, 16, 32], "..X.T."), 2)
    assert transitions == [
        (2, 1, HALF**2),
        (4, 2, HALF**2),
        (4, 2, HALF),
        (16, 4, 0),
        (16, 4, 0),
        (32, 5, HALF),
    ]


def test_gamma_at_t_discounts_what_follows_step_t():
    steps = stream([1, 2, 4], "...", [HALF, Fraction(1, 4), Fraction(1, 8)])
    assert streams.discounted_returns(steps, [nan, nan, 32]) == [3, 4, 8]


def test_a_terminal_value_and_the_next_episode_are_not_read():
    steps = stream([1, 2, nan], ".T.")
    assert streams.lambda_returns(steps, [16, nan, nan], [HALF] * 3)[:2] == [5.5, 2]
    assert streams.gae(steps, [4, 16, nan], [16, nan, nan], [HALF] * 3)[:2] == [1.5, -14]


def test_the_three_targets_on_action_values_differ_after_an_exploring_action():
    steps, Q, lam = stream([1, 2], ".T"), [[8, 16], [0, 0]], [HALF] * 2
    assert streams.sarsa_lambda_returns(steps, Q, [0, 0], lam) == [3.5, 2]
    assert streams.peng_returns(steps, Q, lam) == [5.5, 2]
    assert streams.watkins_returns(steps, Q, [0, 0], lam) == [9, 2]
    assert streams.watkins_returns(steps, [[16, 16], [0, 0]], [1, 0], lam) == [5.5, 2]


def test_state_value_returns_use_the_first_ratio():
    steps, rho = stream([1, 2], ".X"), [2, HALF]
    assert streams.per_decision_returns(steps, [16, 32], rho, ONES) == [11, 9]
    assert streams.control_variate_returns(steps, [4, 16], [16, 32], rho, ONES) == [15, 17]


def test_action_value_returns_do_not_use_the_first_ratio():
    given = stream([1, 2], ".X"), [nan, 10], [16, 32]
    pi, rho = [nan, HALF], [nan, 2]
    assert streams.tree_backup_returns(*given, pi, ONES) == [11, 18]
    assert streams.retrace_returns(*given, rho, ONES) == [13, 18]
    assert streams.q_sigma_returns(*given, pi, rho, [nan, HALF], ONES) == [14, 18]
    assert streams.off_policy_returns(*given, rho, ONES) == [17, 18]
    assert streams.off_policy_returns(*given, rho, ONES, n=1) == [9, 18]


@pytest.mark.parametrize(
    ("clipping", "returns", "advantages"),
    [
        (streams.Clipping(1, 1, 1, 0), [9.5, 17], [5.5, 1]),
        (streams.Clipping(2, HALF, advantage_rho_max=3, leak=0), [14.25, 17], [16.5, 1]),
        (streams.Clipping(1, 1, 1, leak=HALF), [17.75, 17], [13.75, 1]),
    ],
)
def test_v_trace_clips_each_ratio_at_its_own_threshold(clipping, returns, advantages):
    result = streams.v_trace(stream([1, 2], ".X"), [4, 16], [16, 32], [4, HALF], ONES, clipping)
    assert result == (returns, advantages)


def test_a_ring_is_read_from_its_write_pointer():
    assert streams.buffer_streams(2, 3, 1) == [[(0, 1), (0, 2), (0, 0)], [(1, 1), (1, 2), (1, 0)]]


def test_a_masked_step_takes_no_time_and_is_not_read():
    steps, mask = stream([nan, 1, nan, 2, nan], "T.XT.", [nan, HALF] * 2 + [nan]), [0, 1, 0, 1, 0]
    V, next_V, lam = [nan, 4, nan, 16, nan], [nan, 16, nan, nan, nan], steps.gamma
    assert streams.masked_discounted_returns(steps, mask, next_V) == [None, 2, None, 2, None]
    assert streams.masked_lambda_returns(steps, mask, next_V, lam) == [None, 5.5, None, 2, None]
    assert streams.masked_gae(steps, mask, V, next_V, lam) == [None, 1.5, None, -14, None]


def test_a_row_may_be_masked_throughout():
    assert streams.masked_discounted_returns(stream([1, 2], ".T"), [0, 0], [4, 8]) == [None, None]
