"""Recording a run, and passing code that is right, however it is written."""

import copy
from collections import defaultdict
from functools import partial

import gymnasium
import numpy as np
import pytest

import nstep
from nstep.auditing.watching import watcher
from nstep.errors import InputError
from nstep.spec import ALGORITHMS
from tests.auditing.learners import (
    Maze,
    cliff,
    maze,
    play,
    play_spec,
    sarsa,
    td_afterwards,
    tree_backup,
    zeros,
)

SARSA = {"algorithm": "sarsa", "n": 3, "alpha": 0.1, "gamma": 0.9}


def found(result):
    assert result, result
    return {name: getattr(result, name) for name in SARSA}


@pytest.fixture(scope="module")
def run():
    env = maze()
    return env, sarsa(env, np.zeros((6, 3)), n=3)


@pytest.mark.parametrize("dtype", [np.float64, pytest.param(np.float32, marks=pytest.mark.slow)])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_specification_passes(algorithm, dtype):
    run, settings = play_spec(algorithm, dtype=dtype, episodes=4)
    assert found(nstep.audit(*run, **settings))["algorithm"] == algorithm


def test_finds_the_table_and_the_settings(run):
    result = nstep.audit(run[0])
    assert found(result) == SARSA
    assert (
        result.summary
        == f"n-step Sarsa, n = 3, α = 0.1, γ = 0.9: all {result.steps} watched updates are right."
    )


def test_a_setting_that_the_run_does_not_tell_is_not_reported():
    env, V = cliff(limit=1), np.zeros(48)
    for _ in range(8):
        state = env.reset()[0]
        following, reward, *_ = env.step(0)
        V[state] += 0.5 * (reward + 0.9 * V[following] - V[state])
    result = nstep.audit(env)
    assert (result.verdict, result.n, result.alpha, result.gamma) == (
        "inconclusive",
        None,
        0.5,
        None,
    )


TABLES = {
    "lists": lambda: [[0.5] * 3 for _ in range(6)],
    "float32": lambda: np.random.default_rng(0).normal(size=(6, 3)).astype("f4"),
    "rows on demand": lambda: defaultdict(lambda: np.full(3, 5.0)),
    "random rows on demand": lambda: defaultdict(partial(np.random.default_rng(0).random, 3)),
    "a terminal row of its own": lambda: {s: [0.0] * 3 for s in range(5)} | {5: {None: np.nan}},
}


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_takes_a_table_as_people_hold_it(make):
    env = maze(limit=7)
    assert found(nstep.audit(env, sarsa(env, make(), n=3))) == SARSA


def test_takes_a_copy_of_the_table_in_another_form(run):
    env, Q = run
    assert "watched" in nstep.audit(env, {pair: Q[pair] for pair in np.ndindex(6, 3)}).summary


@pytest.mark.parametrize("make", [lambda: zeros(2), lambda: np.zeros((32, 11, 2, 2))])
def test_states_may_be_tuples(make):
    env = nstep.record(gymnasium.make("Blackjack-v1"))
    assert nstep.audit(env, sarsa(env, make(), n=3, episodes=40), **SARSA)


class Grid:
    """An environment of the user's own: states are lists, actions words, and there is no `info`."""

    def reset(self):
        self.place = [0, 0]
        return list(self.place)

    def step(self, move):
        self.place[move == "east"] = (self.place[move == "east"] + 1) % 4
        return list(self.place), 0.1 * self.place[0] - 1, self.place == [3, 3]


def test_the_table_may_be_an_attribute_with_indices_of_its_own():
    env, rng = nstep.record(Grid()), np.random.default_rng(0)
    agent = Grid()
    agent.values, agent.counts = np.zeros((16, 2)), np.zeros((16, 2))
    for _ in range(10):
        (row, column), done = env.reset(), False
        while not done:
            entry = row * 4 + column, int(rng.integers(2))
            (row, column), reward, done = env.step(["south", "east"][entry[1]])
            target = reward + 0.8 * agent.values[row * 4 + column].max()
            agent.values[entry] += 0.5 * (target - agent.values[entry])
            agent.counts[entry] += 1
    assert nstep.audit(env, algorithm="q-learning").summary.startswith(
        "n-step Q-learning, n = 1, α = 0.5, γ = 0.8:"
    )


def test_code_with_no_environment_reports_its_steps():
    run, rng, V = nstep.record(), np.random.default_rng(0), {}
    for _ in range(10):
        state = 2
        while 0 < state < 5:
            following = state + int(rng.choice([-1, 1]))
            run.step(state, None, following / 5, following, following in (0, 5))
            error = following / 5 + 0.9 * V.get(following, 0) - V.get(state, 0)
            V[state], state = V.get(state, 0) + 0.1 * error, following
    assert found(nstep.audit(run)) == SARSA | {"algorithm": "td", "n": 1}


def test_code_may_learn_once_the_episode_is_over():
    env = maze(limit=9)
    td_afterwards(env, np.zeros(6))
    assert found(nstep.audit(env)) == SARSA | {"algorithm": "td"}


@pytest.mark.parametrize(
    ("alpha", "shown"),
    [
        (lambda episode, visits: 1 / visits, "1/N"),
        (lambda episode, visits: 10 / (9 + visits), "10/(N + 9)"),
        (lambda episode, visits: 0.5 / episode, "0.5 … 0.05"),
    ],
)
def test_step_sizes_may_vary(alpha, shown):
    env = maze()
    sarsa(env, np.zeros((6, 3)), n=2, alpha=alpha)
    result = nstep.audit(env, algorithm="sarsa")
    assert (found(result)["alpha"], result.gamma) == (None, 0.9)
    assert f"α = {shown}," in result.summary


def test_schedules_count_the_episodes_that_have_steps_from_1():
    env = maze()
    env.reset()
    Q = tree_backup(env, zeros(3), n=3, epsilon=lambda episode: 1 / episode)
    env.reset()
    settings = {"algorithm": "tree-backup", "n": 3, "alpha": [0.1] * 3, "gamma": 1}
    assert nstep.audit(env, Q, epsilon=lambda episode: 1 / episode, **settings)
    assert not nstep.audit(env, Q, epsilon=lambda episode: 1 / (episode + 1), **settings)


@pytest.mark.slow
def test_ties_may_be_broken_at_random(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(np, "argmax", lambda row: rng.choice(np.flatnonzero(row == row.max())))
    env = cliff(limit=25)
    Q = tree_backup(env, zeros(), n=3, episodes=4)
    monkeypatch.undo()
    settings = {"algorithm": "tree-backup", "n": 3, "alpha": 0.1, "gamma": 1, "epsilon": 0.1}
    assert nstep.audit(env, Q, **settings)
    assert nstep.audit(env, Q, **settings, ties="first").verdict == "fail"


@pytest.mark.parametrize(
    ("leave", "said"), [("flush", "all of its"), ("update", "still pending"), ("once", "last step")]
)
def test_an_episode_may_be_left_early(leave, said):
    env = maze()
    result = nstep.audit(env, sarsa(env, np.ones((6, 3)), n=3, cap=4, leave=leave), **SARSA)
    assert result
    assert said in result.details[0]


def test_evaluations_and_a_second_table_need_no_option():
    env, Q = maze(), np.zeros((6, 3))
    sarsa(env, np.zeros((6, 3)), n=1)
    for seed in range(6):
        sarsa(env, Q, n=3, episodes=1, seed=seed)
        play(env, np.random.default_rng(seed))
    result = nstep.audit(env, Q)
    assert found(result) == SARSA
    assert "6 episodes changed nothing" in result.details[0]


def test_a_table_may_be_cleared_for_another_run():
    env, Q = maze(), np.zeros((6, 3))
    sarsa(env, Q, n=1)
    Q[:] = 0
    assert found(nstep.audit(env, sarsa(env, Q, n=3))) == SARSA


def test_the_state_may_be_set_after_a_reset():
    env, V = maze(), np.zeros(6)
    for episode in range(12):
        env.reset()
        env.state = state = 2 + episode % 3
        following, reward, *_ = env.step(episode % 3)
        V[state] += 0.1 * (reward + 0.9 * V[following] - V[state])
    assert nstep.audit(env, **SARSA | {"algorithm": "td", "n": 1})


def test_steps_past_a_time_limit_get_a_verdict_and_a_remark():
    env, V = maze(limit=2), np.zeros(6)
    for _ in range(4):
        state, done = env.reset()[0], False
        while not done:
            following, reward, done, _, _ = env.step(1)
            V[state] += 0.1 * (reward + 0.9 * V[following] - V[state])
            state = following
    assert (result := nstep.audit(env))
    assert "after `truncated`" in result.details[-1]


def test_a_recorder_is_transparent():
    inner = gymnasium.make("CliffWalking-v1")
    env = nstep.record(inner)
    env.reset()
    env.s = 7
    assert (inner.unwrapped.s, env.nS, env.unwrapped) == (7, 48, inner.unwrapped)
    assert gymnasium.wrappers.TimeLimit(env, 5).reset(seed=1) == inner.reset(seed=1)
    assert copy.deepcopy(env).reset()[0] == 36
    alone, recorded = (sarsa(e, np.zeros((6, 3)), n=3) for e in (Maze(), nstep.record(Maze())))
    assert (alone == recorded).all()


def test_the_old_interface_gives_a_state_and_four_values():
    env = cliff(limit=2, old_gym=True)
    assert env.reset() == 36
    assert env.step(0)[:3] == (24, -1, False)
    state, reward, done, info = env.step(1)
    assert (state, reward, done, info["TimeLimit.truncated"]) == (25, -1, True, True)


@pytest.mark.parametrize(("bugs", "verdict"), [((), "pass"), (["cut is terminal"], "fail")])
def test_a_long_run_is_sampled_and_then_replayed(bugs, verdict, monkeypatch):
    monkeypatch.setattr(watcher, "FIRST_STEPS", 40)
    monkeypatch.setattr(watcher, "SAMPLE_SPACING", 100)
    env, Q = maze(limit=40), np.zeros((6, 3))
    sarsa(env, Q, n=3, episodes=12, tell=True)
    env._max_episode_steps = 4
    result = nstep.audit(env, sarsa(env, Q, n=3, tell=True, bugs=bugs))
    assert result.verdict == verdict
    assert result.diagnoses == ["truncation-as-termination"] * len(bugs)
    assert "whole run" in str(result) or bugs


def test_a_table_that_was_not_watched_is_replayed():
    env = nstep.record(Maze(), table="elsewhere")
    Q = sarsa(env, np.ones((6, 3)), n=3)
    assert nstep.audit(env, Q, start=1, **SARSA).summary.startswith("Your table is that of")
    assert nstep.audit(env, Q, **SARSA).verdict == "inconclusive"
    assert nstep.audit(env, Q, start=1, **SARSA | {"n": 2}).diagnoses == ["n-plus-one"]
    assert nstep.audit(env).verdict == "inconclusive"


def test_a_weak_run_says_what_it_cannot_rule_out():
    env = maze()
    weak = nstep.audit(env, sarsa(env, np.zeros((6, 3)), n=1, gamma=1))
    hidden = {"flush-dropped", "discount-ignored", "truncation-as-termination"}
    assert weak
    assert hidden <= set(weak.not_ruled_out)
    assert "n ≥ 3" in weak.details[-1]
    run, settings = play_spec("sarsa")
    assert hidden.isdisjoint(nstep.audit(*run, **settings).not_ruled_out)


def test_a_run_that_learns_nothing_is_no_pass():
    env = nstep.record(gymnasium.make("FrozenLake-v1"))
    Q = sarsa(env, np.zeros((16, 4)), n=3, episodes=3)
    assert nstep.audit(env, Q, **SARSA).verdict == nstep.audit(env, Q).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"algorithm": "sarsaa"}, "did you mean sarsa"),
        ({"algorithm": "td"}, "table: must be indexed by state alone"),
        ({"n": 0}, "n: should be"),
        ({"gamma": 1.5}, "gamma: should be"),
        ({"alpha": [0.1, 0.2]}, "has 2 items, for 10 episodes"),
        ({"target": [0.5, 0.1, 0.1]}, "sum to 0.7"),
        ({"target": "uniform", "epsilon": 0.1}, "not both"),
        ({"ties": "last"}, "ties: should be"),
    ],
)
def test_bad_settings_are_named(run, change, message):
    with pytest.raises(InputError, match=message):
        nstep.audit(*run, **SARSA | change)


def test_bad_environments_are_named(run):
    with pytest.raises(InputError, match="needs discrete states"):
        nstep.record(gymnasium.make("CartPole-v1"))
    with pytest.raises(InputError, match="needs the methods"):
        nstep.record("CliffWalking-v1")
    with pytest.raises(InputError, match="wasn't recorded"):
        nstep.audit(gymnasium.make("CliffWalking-v1"), run[1], **SARSA)
    with pytest.raises(InputError, match="no step was taken"):
        nstep.audit(cliff(), run[1], **SARSA)


def test_entries_may_be_made_at_random_as_they_are_first_read():
    env = maze(limit=4)
    td_afterwards(env, defaultdict(np.random.default_rng(0).random), episodes=20)
    assert nstep.audit(env, **SARSA | {"algorithm": "td"})


@pytest.mark.parametrize(("adds_up", "verdict"), [(False, "pass"), (True, "fail")])
def test_a_penalty_of_the_codes_own_is_no_bug_but_a_running_total_is(adds_up, verdict):
    env, V = maze(), np.zeros(6)
    for _ in range(6):
        state, done, reward = env.reset()[0], False, 0
        while not done:
            following, latest, done, _, _ = env.step(1)
            reward = reward + latest if adds_up else -5 if done else latest
            V[state] += 0.1 * (reward + 0.9 * V[following] - V[state])
            state = following
    assert nstep.audit(env, **SARSA | {"algorithm": "td", "n": 1}).verdict == verdict
