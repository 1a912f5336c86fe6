"""Faults are named, and nothing innocent is."""

from collections import defaultdict

import numpy as np
import pytest

import nstep
from nstep.auditing import replayer
from nstep.auditing.lineup import INPUT_CHANGES, is_auditable
from nstep.faults.catalogue import FAULTS
from nstep.faults.fault import Symptom
from nstep.spec import ALGORITHMS
from nstep.spec.policies import EpsilonGreedy
from tests.auditing.learners import Live, cliff, maze, play_spec, sarsa, tree_backup, zeros

SARSA = {"algorithm": "sarsa", "n": 3, "alpha": 0.1, "gamma": 0.9}
TREE_BACKUP = {"algorithm": "tree-backup", "alpha": 0.1, "gamma": 1, "epsilon": 0.1}
TABULAR = [f for f in FAULTS.values() if f.algorithms[0] in ALGORITHMS and is_auditable(f)]
PAIRS = [
    (fault.id, algorithm)
    for fault in TABULAR
    for algorithm in fault.algorithms
    if fault.edits and (fault.symptom is not Symptom.POLICY or ALGORITHMS[algorithm].needs_target)
    if not (algorithm == "expected-sarsa" and fault.id.startswith("tie"))  # V̄ is blind to ties.
]
QUICK = {
    ("truncation-as-termination", "sarsa"),
    ("flush-dropped", "td"),
    ("ratio-stops-early", "off-policy-sarsa"),
    ("stale-table", "td"),
    ("expectation-under-behaviour", "tree-backup"),
    ("ties-to-last", "tree-backup"),
}
RUNS = [
    {},
    {"zero": True},
    {"n": 1},
    {"limit": 20},
    {"zero": True, "ties": "split"},
    {"seed": 1, "limit": 12},
]


@pytest.mark.parametrize(
    ("fault", "algorithm"),
    [pytest.param(*pair, marks=[] if pair in QUICK else pytest.mark.slow) for pair in PAIRS],
)
def test_every_fault_is_named_and_until_then_not_ruled_out(fault, algorithm):
    for options in RUNS:
        run, settings = play_spec(algorithm, FAULTS[fault].spec, tell=True, **options)
        result = nstep.audit(*run, **settings)
        if fault in result.diagnoses:
            return
        assert fault in result.not_ruled_out
    pytest.fail("no run exposed it")


def test_every_change_of_a_history_belongs_to_a_fault():
    assert {fault.id for fault in TABULAR if fault.change_input} == set(INPUT_CHANGES)


def test_names_an_ignored_schedule():
    env = maze()
    Q = sarsa(env, np.zeros((6, 3)), n=3)
    result = nstep.audit(env, Q, **SARSA | {"alpha": lambda episode: 0.1 / episode})
    assert result.diagnoses == ["alpha-schedule-ignored"]


def test_names_a_window_that_crosses_episodes():
    env, V, queue = maze(), np.zeros(6), []
    state, _ = env.reset()
    for t in range(40):
        following, reward, terminated, _, _ = env.step(t % 3)
        queue.append((state, reward))
        state = env.reset()[0] if terminated and t < 39 else following
        if len(queue) == 2:
            (first, G), (_, second) = queue.pop(0), queue[0]
            V[first] += 0.1 * (G + 0.9 * second + 0.81 * V[state] - V[first])
    result = nstep.audit(env, V, algorithm="td", n=2, alpha=0.1, gamma=0.9)
    assert result.diagnoses == ["window-crosses-episodes"]


@pytest.mark.parametrize(("n", "verdict"), [(1, "pass"), (2, "fail"), (4, "fail")])
def test_a_tree_backup_whose_loop_stops_early(n, verdict):
    env, epsilon = cliff(limit=40), lambda episode: 1 / episode
    Q = tree_backup(env, zeros(), n=n, epsilon=epsilon, slip="skips")
    result = nstep.audit(env, Q, n=n, **TREE_BACKUP | {"epsilon": epsilon})
    assert result.verdict == verdict
    assert ("tree-backup-skips-last-step" in result.diagnoses) == (n > 1)
    assert str(result).startswith("FAIL: Your tree-backup skips the step k = τ+1") == (n > 1)


def test_names_another_algorithm_and_another_n():
    run, settings = play_spec("expected-sarsa")
    assert nstep.audit(*run, **settings | {"algorithm": "sarsa"}).diagnoses == ["is-expected-sarsa"]
    assert nstep.audit(*run, **settings | {"n": 2}).diagnoses == ["n-plus-one"]


def test_split_ties_pass_unless_another_rule_is_stated():
    run, settings = play_spec("tree-backup", zero=True, ties="split")
    assert nstep.audit(*run, **settings | {"ties": None})
    assert nstep.audit(*run, **settings | {"ties": "first"}).diagnoses == ["ties-always-split"]


def test_an_unknown_fault_shows_the_entry_that_went_wrong_first():
    env = cliff(limit=3)
    env.reset()
    for action in (0, 1, 1):
        env.step(action)
    V = {36: -0.5, 24: -0.512345, 25: -0.9}
    result = nstep.audit(env, V, algorithm="td", n=1, alpha=0.5, gamma=1)
    assert (result.verdict, result.diagnoses) == ("fail", [])
    assert (
        "τ = 1 of episode 1, the last of V[24]. There G = -1 moves it from 0" in result.details[1]
    )


@pytest.mark.parametrize("error", [1e-5, 1, np.nan, np.inf])
def test_one_wrong_entry_fails(error):
    env = maze()
    Q = sarsa(env, np.zeros((6, 3)), n=3)
    Q[0, 0] += error
    assert nstep.audit(env, Q, **SARSA).verdict == "fail"


@pytest.mark.parametrize("mask", [-1e9, np.finfo(float).min, -np.inf])
def test_a_huge_entry_loosens_no_other(mask):
    start = np.zeros((7, 3))
    start[5:] = mask  # The terminal state, and one that is never reached.
    env = maze()
    Q = sarsa(env, start.copy(), n=3)
    assert nstep.audit(env, Q, start=start, **SARSA)
    assert nstep.audit(env, Q, start=start, **SARSA | {"n": 2}).diagnoses == ["n-plus-one"]
    Q[0, 0] += 1e-5
    assert nstep.audit(env, Q, start=start, **SARSA).verdict == "fail"


def test_a_huge_float32_entry_that_is_updated_loosens_no_other():
    start = np.random.default_rng(0).random((48, 4), np.float32)
    start[25:35, 2] = -1e6

    def verdict(factor):
        env = cliff(limit=100)
        Q = tree_backup(env, start.copy(), n=3, epsilon=0, slip=lambda G: factor * G)
        assert (start != Q)[25:35, 2].any()
        return nstep.audit(env, Q, n=3, start=start, **TREE_BACKUP | {"epsilon": 0}).verdict

    assert (verdict(1), verdict(1.01)) == ("pass", "fail")


def test_ties_broken_at_random_are_no_fault_unless_a_rule_is_stated(monkeypatch):
    env, random = cliff(limit=100), np.random.default_rng(0)
    with monkeypatch.context() as patch:
        patch.setattr(np, "argmax", lambda row: random.choice(np.flatnonzero(row == row.max())))
        Q = tree_backup(env, zeros(), n=3)
    assert nstep.audit(env, Q, n=3, **TREE_BACKUP).verdict == "inconclusive"
    assert nstep.audit(env, Q, n=3, ties="first", **TREE_BACKUP).verdict == "fail"


def test_ties_excuse_no_fault_in_the_entries_that_they_leave_alone():
    env = cliff(limit=200)
    Q = tree_backup(env, zeros(), n=3, episodes=1, explore=0.3, slip=lambda G: 1.1 * G)
    assert nstep.audit(env, Q, n=3, **TREE_BACKUP).verdict == "fail"


def test_ties_to_the_last_action_are_a_fault_only_against_a_stated_rule():
    run, settings = play_spec("tree-backup", FAULTS["ties-to-last"].spec, zero=True)
    assert nstep.audit(*run, **settings | {"ties": None}).verdict == "inconclusive"
    assert "ties-to-last" in nstep.audit(*run, **settings).diagnoses


def test_a_table_that_fills_itself_at_random_needs_its_start():
    env, random = maze(), np.random.default_rng(0)
    Q = defaultdict(lambda: random.random(3))
    start = {state: Q[state].copy() for state in range(5)}
    sarsa(env, Q, n=3)
    assert nstep.audit(env, Q, start=start, **SARSA)
    for unknown in (None, {}):
        with pytest.raises(nstep.InputError, match="start: is unknown"):
            nstep.audit(env, Q, start=unknown, **SARSA)


def test_a_schedule_that_wants_other_arguments_is_refused():
    env = maze()
    Q = sarsa(env, np.zeros((6, 3)), n=3)
    with pytest.raises(nstep.InputError, match="alpha: must take the episode's number"):
        nstep.audit(env, Q, **SARSA | {"alpha": lambda state, action: 0.1})


def test_a_table_of_nan_fails():
    env = cliff(limit=40)
    Q = sarsa(env, np.zeros((48, 4)), n=3)
    assert nstep.audit(env, Q * np.nan, **SARSA).verdict == "fail"


def with_unknown_last_actions(seed, ties):
    env, Q = cliff(limit=15), np.zeros((48, 4))
    pi, b = (EpsilonGreedy(Q, epsilon, ties == "split") for epsilon in (0.1, 0.5))
    live = Live(env, b, [0], seed, tell=False)
    for _ in range(20):
        ALGORITHMS["off-policy-sarsa"].learner()(live, live, Q, pi, 3, 0.1, 0.9)
    return env, Q


OFF_POLICY = SARSA | {"algorithm": "off-policy-sarsa", "epsilon": 0.1, "behaviour_epsilon": 0.5}


@pytest.mark.parametrize(
    ("seed", "ties", "verdict"), [(5, "first", "inconclusive"), (1, "split", "pass")]
)
def test_unknown_last_actions_are_tried_under_each_tie_rule(seed, ties, verdict):
    assert nstep.audit(*with_unknown_last_actions(seed, ties), **OFF_POLICY).verdict == verdict


def test_unknown_last_actions_excuse_no_entry_that_is_never_updated():
    env, Q = with_unknown_last_actions(5, "first")
    Q[40, 0] = 5  # In the cliff.
    assert nstep.audit(env, Q, **OFF_POLICY).verdict == "fail"


FLIPPING_SEED = 0


def wobbling(seed, dtype, factor):
    """Rounds a return the other way now and then, as another order of summation does."""
    random = np.random.default_rng(seed)
    return lambda G: factor * G * (1 + np.finfo(dtype).eps * dtype(random.integers(-2, 3)))


def short_cliff_run(seed, dtype=float, factor=1):
    env, Q = cliff(limit=200), np.zeros((48, 4), dtype)
    tree_backup(env, Q, n=2, seed=seed, episodes=1, slip=wobbling(seed, dtype, factor))
    return nstep.audit(env, Q, n=2, **TREE_BACKUP)


def test_a_tie_that_rounding_flips_is_inconclusive_but_a_gross_fault_fails():
    result = short_cliff_run(FLIPPING_SEED)
    assert (result.exit_status, result.diagnoses) == (3, [])
    assert result.largest_difference > 1e-3
    assert "random starting table" in result.details[0]
    assert short_cliff_run(FLIPPING_SEED, factor=1.5).verdict == "fail"


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rounding_is_never_accused(dtype):
    verdicts = {short_cliff_run(seed, dtype).verdict for seed in range(60)}
    assert verdicts == {"pass", "inconclusive"}


@pytest.mark.parametrize(("decimals", "verdict"), [(6, "pass"), (3, "pass"), (1, "inconclusive")])
def test_a_rounded_table(decimals, verdict):
    env = maze()
    Q = sarsa(env, np.zeros((6, 3)), n=3).round(decimals)
    assert nstep.audit(env, Q, **SARSA).verdict == verdict
    assert "n-plus-one" in nstep.audit(env, Q, **SARSA | {"n": 2}).diagnoses


def test_float32_updates_too_small_to_count_pass():
    env, V = cliff(limit=3000), np.full(48, -1000, np.float32)
    env.reset()
    for _ in range(3000):
        _, reward, *_ = env.step(3)
        V[36] += 0.01 * (reward + 0.99900246 * V[36] - V[36])
    result = nstep.audit(env, V, algorithm="td", n=1, alpha=0.01, gamma=0.99900246, start=-1000)
    assert V[36] == -1000
    assert result.largest_difference > 0.05
    assert result.verdict != "fail"


def test_a_float32_step_size_is_no_fault():
    env = maze()
    Q = sarsa(env, np.zeros((6, 3)), n=3, alpha=float(np.float32(0.1)))
    assert "float32 α" in nstep.audit(env, Q, **SARSA).summary


def test_a_run_that_diverged_is_inconclusive():
    env, V = cliff(limit=200), [0.0] * 48
    env.reset()
    for _ in range(200):
        V[36] += 1000 * (env.step(3)[1] + 0.5 * V[36] - V[36])
    policies = {"target": [0, 0, 0, 1], "behaviour": [0.333, 0.333, 0.333, 0.001]}
    result = nstep.audit(env, V, algorithm="off-policy-td", n=1, alpha=1, gamma=0.5, **policies)
    assert (result.verdict, result.largest_difference) == ("inconclusive", None)
    assert "diverged" in result.summary


@pytest.mark.parametrize(
    "algorithm",
    [a if a == "sarsa" else pytest.param(a, marks=pytest.mark.slow) for a in ALGORITHMS],
)
def test_compiled_replays_give_the_same_report(algorithm, monkeypatch):
    run, settings = play_spec(algorithm, tell=True)
    interpreted = nstep.audit(*run, **settings)
    monkeypatch.setattr(replayer.Replayer, "expect", lambda _, program, __: program == claimed)
    claimed = replayer.Program(algorithm, 3)
    assert nstep.audit(*run, **settings) == interpreted
    assert interpreted


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", ["flush-dropped", "stale-table", "bootstrap-from-max", "ring-too-small"]
)
def test_a_fault_is_named_in_a_long_run(fault):
    algorithm = FAULTS[fault].algorithms[0]
    run, settings = play_spec(algorithm, FAULTS[fault].spec, episodes=80_000, tell=True)
    assert fault in nstep.audit(*run, **settings).diagnoses
