"""`train` on MDPs."""

from dataclasses import replace

import numpy as np
import pytest

from nstep.errors import InputError
from nstep.settings import unit_schedule
from nstep.spec import ALGORITHMS
from nstep.training import DivergenceError, run, train
from nstep.worlds.builtin import cliff_walking, random_walk
from nstep.worlds.exact import optimal_action_values, state_values
from nstep.worlds.mdp import MDP, Outcome
from nstep.worlds.playback import replay
from tests.compiled.support import compiled, each_compiled_algorithm, interpreted

every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def short_run(algorithm):
    settings = {"episodes": 6, "step_cap": 150, "gamma": 0.9, "alpha": "0.3..0.1", "initial": 0.5}
    if ALGORITHMS[algorithm].state_values and algorithm != "td":
        settings["target"] = [0.2, 0.3, 0.3, 0.2]
    if not ALGORITHMS[algorithm].state_values:
        settings["epsilon"] = "0.5/episode"
    if ALGORITHMS[algorithm].needs_sigma:
        settings["sigma"] = "0.8^episode"
    return train("stochastic-windy", algorithm, log=True, **settings)


@each_compiled_algorithm
def test_compiled_equals_interpreted_to_the_bit(algorithm):
    with interpreted():
        expected = short_run(algorithm)
    with compiled():
        result = short_run(algorithm)
    np.testing.assert_array_equal(result.table, expected.table)
    np.testing.assert_equal(vars(result.log), vars(expected.log))


@every_algorithm
def test_the_log_replays_to_the_table(algorithm):
    result = short_run(algorithm)
    plan, table = result.plan, result.plan.initial.copy()
    replay(algorithm, result.log, table, n=4, alpha=plan.alphas, gamma=0.9, target=plan.target)
    np.testing.assert_array_equal(table, result.table)
    assert result.returns.tolist() == (-result.log.lengths).tolist()


def test_chunks_change_no_number(monkeypatch):
    whole, shares = train("cliff", episodes=50, log=True), []
    monkeypatch.setattr(run, "CHUNK", 400)
    chunked = train("cliff", episodes=50, log=True, progress=shares.append)
    assert len(shares) > 5
    assert sum(shares) == pytest.approx(1)
    np.testing.assert_array_equal(chunked.table, whole.table)
    np.testing.assert_equal(vars(chunked.log), vars(whole.log))


def test_the_seed_decides_the_run():
    first, again, other = (train("cliff", episodes=5, seed=seed).table for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.slow
def test_off_policy_prediction_nears_the_targets_values():
    walk, pi = random_walk(5), [0.25, 0.75]
    result = train(walk, "control-variate-td", target=pi, episodes=20_000, alpha="0.05..0")
    truth = np.array(state_values(walk, [pi] * walk.states, 1), float)
    np.testing.assert_allclose(result.table, truth, atol=0.05)


@pytest.mark.slow
def test_tree_backup_learns_the_optimal_values():
    result = train("cliff", "tree-backup", epsilon=1, alpha=1, episodes=100)
    exact = np.array(optimal_action_values(cliff_walking(), 1), float)
    np.testing.assert_allclose(result.table[:37], exact[:37])


def test_an_endless_episode_is_truncated_and_bootstraps():
    loop = MDP([1], [[[Outcome(1, 0, 1)]]], frozenset())
    result = train(loop, "td", n=10**30, gamma=0.5, alpha=1, step_cap=3, episodes=100)
    assert set(result.lengths) == {3}
    assert not result.terminated.any()
    assert result.table[0] == pytest.approx(2)


@pytest.mark.parametrize(
    ("episodes", "message"),
    [pytest.param(150, "overflowed", marks=pytest.mark.slow), (3, "reached")],
)
def test_divergence_is_reported(episodes, message):
    with pytest.raises(DivergenceError, match=message):
        train("cliff", "off-policy-sarsa", epsilon=1, episodes=episodes)


@pytest.mark.slow
def test_large_values_that_the_rewards_explain_are_no_divergence():
    result = train("cliff", n=10_000, episodes=5)
    assert result.table.min() < -1e6
    assert not result.strays().size


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (0.5, [0.5, 0.5, 0.5]),
        ("0.5", [0.5, 0.5, 0.5]),
        ("2 / episode", [1, 1, 2 / 3]),
        ("1..0.5", [1, 0.75, 0.5]),
        ("0.5^episode", [0.5, 0.25, 0.125]),
        ("2*0.5**episode", [1, 0.5, 0.25]),
        ([0, 1, 0], [0, 1, 0]),
        (lambda episode: 1 / episode, [1, 0.5, 1 / 3]),
    ],
)
def test_schedules(schedule, expected):
    assert unit_schedule("alpha", schedule, 3).tolist() == expected


WALK = random_walk(1)


def walk_with(*outcomes):
    return replace(WALK, transitions=[WALK.transitions[0], [outcomes] * 2, WALK.transitions[2]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "q-learning"}, "algorithm: there is no 'q-learning'; there are td, "),
        ({"n": 0}, "n: should be greater"),
        ({"n": 1.5}, "n: should be a valid integer"),
        ({"gamma": float("nan")}, "gamma: "),
        ({"episodes": 10**12}, "episodes: should be less"),
        ({"alpha": "fast"}, "alpha: can't read 'fast'"),
        ({"alpha": "1...0"}, "alpha: can't read"),
        ({"alpha": [0.1]}, "alpha: has 1 items, for 1000 episodes"),
        ({"epsilon": lambda episode: episode / 2}, "epsilon: .* got 1.5 in episode 3"),
        ({"sigma": 1}, "sigma: sarsa has no σ"),
        ({"ties": "last"}, "ties: "),
        ({"target_epsilon": 0}, "target: sarsa learns about its own behaviour"),
        ({"epsilon": 0.1, "behaviour": "uniform"}, "not both"),
        ({"algorithm": "td", "epsilon": 0.1}, "have no ε-greedy policy"),
        ({"behaviour": "0.5,0.5"}, "fit 48 states of 4 actions"),
        ({"behaviour": [0.5] * 4}, "sum to 2"),
        ({"behaviour": [1, 1, -1, 0]}, "negative"),
        ({"algorithm": "q-sigma", "behaviour": [0.5, 0.5, 0, 0]}, "never takes some action"),
        ({"algorithm": "q-sigma", "epsilon": 0, "target": "uniform"}, "never takes some action"),
        ({"initial": float("inf")}, "initial: needs finite"),
        ({"world": 7}, "world: needs a name"),
        ({"world": "clif"}, "neither built in"),
        ({"world": walk_with(Outcome(1, 3, 0))}, r"transitions\[1\]\[0\]\[0\]: 3 is out of range"),
        ({"world": walk_with(Outcome(0.5, 0, 0))}, "sum to 0.5"),
        ({"world": walk_with(Outcome(1, 0, float("nan")))}, "finite rewards"),
        ({"world": replace(WALK, start=[1, 0, 0])}, "can't start in a terminal state"),
        ({"world": replace(WALK, start=[1])}, "start: has length 1"),
    ],
)
def test_bad_input_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        train(**{"world": "cliff"} | settings)
