"""Audits of code that runs on a recorded environment."""

from collections import defaultdict

import gymnasium
import numpy as np
import pytest

import nstep
from nstep.errors import InputError
from nstep.spec import ALGORITHMS
from tests.auditing.learners import cliff, maze, play_spec, sarsa, tree_backup, zeros

SARSA = {"algorithm": "sarsa", "n": 3, "alpha": 0.1, "gamma": 0.9}


@pytest.fixture(scope="module")
def run():
    env = maze()
    return env, sarsa(env, np.zeros((6, 3)), n=3)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_specification_passes(algorithm, dtype):
    run, settings = play_spec(algorithm, dtype=dtype, episodes=4)
    result = nstep.audit(*run, **settings)
    assert (result.verdict, result.diagnoses) == ("pass", [])


FORMS = {
    "lists": lambda Q: Q.tolist(),
    "by state": lambda Q: {np.int64(s): row for s, row in enumerate(Q)},
    "by pair": lambda Q: {pair: Q[pair] for pair in np.ndindex(Q.shape)},
    "nested dicts": lambda Q: {s: dict(enumerate(row)) for s, row in enumerate(Q)},
    "sparse": lambda Q: defaultdict(float, {p: Q[p] for p in np.ndindex(Q.shape) if Q[p]}),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_takes_a_table_as_people_hold_it(run, form):
    env, Q = run
    table = form(Q)
    assert nstep.audit(env, table, **SARSA)
    assert len(table) == len(form(Q))


@pytest.mark.parametrize("make", [lambda: zeros(2), lambda: np.zeros((32, 11, 2, 2))])
def test_states_may_be_tuples(make):
    env = nstep.record(gymnasium.make("Blackjack-v1"))
    assert nstep.audit(env, sarsa(env, make(), n=3, episodes=40), **SARSA)


def test_a_defaultdict_tells_its_own_start():
    env = maze()
    assert nstep.audit(env, sarsa(env, defaultdict(lambda: np.full(3, 5.0)), n=3), **SARSA)


def test_a_terminal_entry_may_hold_anything_or_be_cleared():
    env, Q = maze(), np.ones((6, 3))
    Q[5] = 0
    assert nstep.audit(env, sarsa(env, Q, n=3), start=1, **SARSA)
    env, Q = maze(), np.zeros((6, 3))
    Q[5] = np.nan
    assert nstep.audit(env, sarsa(env, Q, n=3), **SARSA)


def test_schedules_count_the_episodes_that_have_steps_from_1():
    env = maze()
    env.reset()
    Q = tree_backup(env, zeros(3), n=3, epsilon=lambda episode: 1 / episode)
    env.reset()
    settings = {"algorithm": "tree-backup", "n": 3, "alpha": [0.1] * 3, "gamma": 1}
    assert nstep.audit(env, Q, epsilon=lambda episode: 1 / episode, **settings)
    assert not nstep.audit(env, Q, epsilon=lambda episode: 1 / (episode + 1), **settings)


def test_the_old_interface_gives_a_state_and_four_values():
    env = cliff(limit=2, old_gym=True)
    assert env.reset() == 36
    assert env.step(0)[:3] == (24, -1, False)
    state, reward, done, info = env.step(1)
    assert (state, reward, done, info["TimeLimit.truncated"]) == (25, -1, True, True)
    assert env.nS == 48


def test_finds_the_last_actions_of_truncated_episodes():
    env = cliff(limit=12)
    start = np.random.default_rng(0).normal(size=(48, 4))
    Q = sarsa(env, start.copy(), n=3, episodes=15, explore=0.5)
    result = nstep.audit(env, Q, start=start, **SARSA)
    assert result
    assert "is unknown, so one that fits" in " ".join(result.details)


@pytest.mark.parametrize(("tell", "verdict"), [(False, "inconclusive"), (True, "pass")])
def test_too_many_unknown_last_actions_accuse_nobody(tell, verdict):
    env = maze(limit=1)
    Q = sarsa(env, np.zeros((6, 3)), n=3, episodes=40, explore=1, tell=tell)
    result = nstep.audit(env, Q, **SARSA)
    assert (result.verdict, result.diagnoses) == (verdict, [])
    assert ("env.next_action" in str(result)) != tell


@pytest.mark.parametrize(
    ("leave", "said"), [("flush", "all of the"), ("update", "still pending"), ("once", "step too")]
)
def test_an_episode_may_be_abandoned(leave, said):
    env = maze()
    result = nstep.audit(env, sarsa(env, np.zeros((6, 3)), n=3, cap=4, leave=leave), **SARSA)
    assert result
    assert said in result.details[0]


def test_episodes_of_evaluation_are_recognised():
    env = maze()
    Q = sarsa(env, np.zeros((6, 3)), n=3)
    sarsa(env, Q, n=3, alpha=0, episodes=2)
    result = nstep.audit(env, Q, **SARSA)
    assert result.verdict == "inconclusive"
    assert "first 10 of the 12 episodes" in result.summary
    assert nstep.audit(env, Q, **SARSA | {"alpha": [0.1] * 10 + [0] * 2})


def test_a_start_that_was_not_given_is_asked_for():
    env = cliff(limit=20)
    Q = sarsa(env, np.full((48, 4), 2.0), n=3, episodes=2)
    assert "`start`" in str(result := nstep.audit(env, Q, **SARSA))
    assert result.exit_status == 3


def test_a_constant_start_is_recognised_even_if_every_entry_is_updated():
    env = maze()
    Q = sarsa(env, np.full((6, 3), 0.5) * (np.arange(6) < 5)[:, None], n=3, episodes=30, explore=1)
    assert nstep.audit(env, Q, **SARSA).summary == "The table is right if it started at 0.5."


def test_float16_is_no_fault():
    env = maze()
    assert "float16" in nstep.audit(env, sarsa(env, np.zeros((6, 3), "f2"), n=3), **SARSA).summary


@pytest.mark.parametrize(
    ("table", "message"), [({}, "is empty"), (None, "must be an array"), ([[0] * 3], "too small")]
)
def test_bad_tables_are_named(run, table, message):
    with pytest.raises(InputError, match=message):
        nstep.audit(run[0], table, **SARSA)


def test_a_weak_run_says_what_it_cannot_rule_out():
    env = maze()
    Q = sarsa(env, np.zeros((6, 3)), n=1, gamma=1)
    weak = nstep.audit(env, Q, **SARSA | {"n": 1, "gamma": 1})
    hidden = {"flush-dropped", "discount-ignored", "truncation-as-termination"}
    assert weak
    assert hidden <= set(weak.not_ruled_out)
    assert "n ≥ 3" in weak.details[-1]
    run, settings = play_spec("sarsa")
    assert hidden.isdisjoint(nstep.audit(*run, **settings).not_ruled_out)


def test_a_table_that_has_converged_says_nothing_of_n():
    env, V = cliff(), {36: 0.0}
    env.reset()
    for _ in range(60):
        V[36] += 0.9 * (env.step(3)[1] + 0.1 * V[36] - V[36])
    result = nstep.audit(env, V, algorithm="td", n=1, alpha=0.9, gamma=0.1)
    assert "n-plus-one" in result.not_ruled_out
    assert "still changing" in result.details[-1]


def test_a_run_that_learns_nothing_is_no_pass():
    env = nstep.record(gymnasium.make("FrozenLake-v1"))
    result = nstep.audit(env, sarsa(env, np.zeros((16, 4)), n=3, episodes=3), **SARSA)
    assert result.verdict == "inconclusive"
    assert "never-bootstraps" in result.not_ruled_out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"algorithm": "q-learning"}, "algorithm: must be one of"),
        ({"algorithm": "td"}, "table: must be indexed by state alone"),
        ({"algorithm": "tree-backup"}, "needs its target policy"),
        ({"algorithm": "off-policy-sarsa", "epsilon": 0}, "give `behaviour`"),
        ({"algorithm": "q-sigma-mixed", "epsilon": 0}, "needs `sigma`"),
        ({"n": 0}, "n: must be"),
        ({"n": 2.5}, "n: must be"),
        ({"gamma": 1.5}, "gamma: must be from 0 to 1"),
        ({"alpha": None}, "alpha: the step size is needed"),
        ({"alpha": [0.1, 0.2]}, "has 2 items, for 10 episodes"),
        ({"target": [0.5, 0.1, 0.1]}, "add up to 0.7"),
        ({"target": "uniform", "epsilon": 0.1}, "not both"),
        ({"behaviour": [0, 0.5, 0.5]}, "action 0 was taken"),
        ({"start": np.zeros((6, 4))}, "start: has an action 3"),
        ({"start": [["a"]]}, r"start\[0, 0\]: must be a number"),
        ({"ties": "last"}, "ties: must be"),
    ],
)
def test_bad_settings_are_named(run, change, message):
    with pytest.raises(InputError, match=message):
        nstep.audit(*run, **SARSA | change)


def test_bad_environments_are_named(run):
    with pytest.raises(InputError, match="needs discrete states"):
        nstep.record(gymnasium.make("CartPole-v1"))
    with pytest.raises(InputError, match="wasn't recorded"):
        nstep.audit(gymnasium.make("CliffWalking-v1"), run[1], **SARSA)
    with pytest.raises(InputError, match="Copy it before training"):
        nstep.audit(*run, start=run[1], **SARSA)
    env = cliff(limit=1)
    with pytest.raises(InputError, match="no step was taken"):
        nstep.audit(env, run[1], **SARSA)
    env.reset()
    env.step(0)
    env.step(0)
    with pytest.raises(InputError, match="after episode 1 had ended"):
        nstep.audit(env, run[1], **SARSA)
