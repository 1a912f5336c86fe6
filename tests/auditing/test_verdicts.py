"""Wrong code fails, with the first wrong update and a name or a formula."""

from itertools import combinations

import numpy as np
import pytest

import nstep
from nstep.auditing.suspects import OF_CHOOSING
from nstep.faults.catalogue import FAULTS
from nstep.faults.fault import Symptom
from nstep.spec import ALGORITHMS
from tests.auditing.learners import (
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
QUICK = {
    ("flush-dropped", "td"),
    ("ratio-stops-early", "off-policy-sarsa"),
    ("ratio-at-successor-state", "off-policy-td"),
    ("td-errors-stored", "q-sigma-mixed"),
    ("ties-to-last", "tree-backup"),
}
RUNS = [{}, {"zero": True}, {"n": 1}, {"limit": 20}, {"zero": True, "ties": "split"}]
RUNS += [{"seed": 1, "limit": 12}]


def faults():
    """Each on the first and the last algorithm that can have it, and the quick ones."""
    for fault in FAULTS.values():
        ids = [a for a in fault.algorithms if a in ALGORITHMS]
        if fault.symptom is Symptom.POLICY:  # V̄ is blind to ties.
            ids = [a for a in ids if ALGORITHMS[a].needs_target and a != "expected-sarsa"]
        if fault.edits and fault.id not in OF_CHOOSING:
            slow = {(fault.id, algorithm) for algorithm in ids[:1] + ids[-1:]} - QUICK
            yield from (pytest.param(*pair, marks=pytest.mark.slow) for pair in sorted(slow))
    yield from sorted(QUICK)


@pytest.mark.parametrize(("fault", "algorithm"), list(faults()))
def test_every_fault_is_named_and_until_then_not_ruled_out(fault, algorithm):
    for options in RUNS:
        run, settings = play_spec(algorithm, FAULTS[fault].spec, tell=True, **options)
        result = nstep.audit(*run, **settings)
        if fault in result.diagnoses:
            return
        assert fault in result.not_ruled_out, result
    pytest.fail("no run exposed it")


def audit_sarsa(bugs=(), settings=SARSA, **options):
    env = maze()
    return nstep.audit(env, sarsa(env, np.zeros((6, 3)), n=3, bugs=bugs, **options), **settings)


BUGS = {
    "last reward": "last-reward-dropped",
    "no flush": "flush-dropped",
    "undiscounted": "rewards-undiscounted",
}


@pytest.mark.parametrize("bugs", [*combinations(BUGS, 2)], ids=str)
def test_two_faults_at_once_are_both_named(bugs):
    assert set(audit_sarsa(bugs).diagnoses) == {BUGS[bug] for bug in bugs}


@pytest.mark.parametrize("settings", [SARSA, pytest.param({}, marks=pytest.mark.slow)], ids=len)
def test_an_unknown_bug_gets_its_formula(settings):
    result = audit_sarsa(["mean reward"], settings)
    assert (result.verdict, result.diagnoses) == ("fail", [])
    assert result.formulas[0]["right"] == "α [R_1 + γ R_2 + γ² R_3 + γ³ Q(S_3, A_3) − Q(S_0, A_0)]"
    assert result.formulas[0]["yours"].startswith("α [0.3333")
    assert result.formulas[0]["yours"].endswith("+ γ³ Q(S_3, A_3) − Q(S_0, A_0)]")


@pytest.mark.parametrize(
    ("actual", "said"),
    [
        ({"gamma": 0.99}, "Your γ is 0.99, not 0.9."),
        ({"alpha": 0.5}, "Your α is 0.5, not 0.1."),
        ({"alpha": lambda episode, visits: 1 / visits}, "Your α is 1/N, not 0.1."),
    ],
)
def test_a_setting_that_differs_is_the_finding(actual, said):
    result = audit_sarsa(**actual)
    assert (result.verdict, result.summary) == ("fail", said)


def test_other_algorithms_other_n_and_ignored_schedules_have_ids():
    assert audit_sarsa(["max"]).diagnoses == ["bootstrap-from-max", "is-expected-sarsa"]
    assert audit_sarsa(["max"], SARSA | {"algorithm": "q-learning"})
    assert audit_sarsa((), SARSA | {"n": 2}).diagnoses == ["n-plus-one"]
    assert audit_sarsa((), SARSA | {"alpha": "0.1/episode"}).diagnoses == ["alpha-schedule-ignored"]


@pytest.mark.parametrize("wrong", [(0, 0), (7, 1)])
def test_the_first_wrong_update_is_the_one_shown(wrong):
    env = maze(limit=4)
    td_afterwards(
        env, np.zeros(6), slip=lambda *place_and_G: place_and_G[2] + (place_and_G[:2] == wrong)
    )
    result = nstep.audit(env, **SARSA | {"algorithm": "td"})
    assert result.verdict == "fail"
    assert f"at τ = {wrong[1]} in episode {wrong[0] + 1}" in result.details[0]


@pytest.mark.parametrize("error", [1e-4, np.nan])
@pytest.mark.parametrize("mask", [0, -1e9])
def test_one_stray_change_fails_whatever_else_the_table_holds(error, mask):
    env, Q = maze(), np.zeros((6, 3))
    Q[5] = mask
    sarsa(env, Q, n=3)[3, 2] += error
    result = nstep.audit(env, Q, **SARSA)
    assert result.verdict == "fail"
    assert "Q[3, 2]" in result.details[0]


@pytest.mark.parametrize("tell", [False, True])
def test_a_last_action_never_excuses_a_missing_bootstrap(tell):
    env, Q = cliff(limit=2), np.zeros((48, 4))
    Q[36, 0], Q[24], Q[25] = 5, [-1, 5, -1, -1], [0, 2, 0, 0]
    sarsa(env, Q, n=2, episodes=2, explore=0, tell=tell, bugs=["cut is terminal"])
    result = nstep.audit(env, **SARSA | {"n": 2})
    assert result.verdict == ("fail" if tell else "inconclusive")
    assert "truncation-as-termination" in result.summary


def test_a_skipped_short_episode_is_no_evaluation():
    env, V = maze(), np.zeros(6)
    for _ in range(12):
        S, _, R, _ = play(env, np.random.default_rng(len(V.nonzero()[0])))
        for t in range(len(R) if len(R) >= 3 else 0):
            G = sum(0.9**k * r for k, r in enumerate(R[t : t + 3]))
            V[S[t]] += 0.1 * (G + 0.9**3 * V[S[min(t + 3, len(R))]] - V[S[t]])
    assert nstep.audit(env).diagnoses == ["short-episode-skipped"]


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


@pytest.mark.slow
def test_a_tree_backup_whose_loop_stops_early_is_named_with_no_settings():
    env = maze(limit=20)
    tree_backup(env, zeros(3), n=3, gamma=0.9, episodes=8, slip="skips")
    result = nstep.audit(env)
    assert (result.algorithm, result.diagnoses) == ("tree-backup", ["tree-backup-skips-last-step"])


def test_an_action_that_the_stated_policy_rules_out_fails():
    assert "can't have chosen" in audit_sarsa((), SARSA | {"epsilon": 0}, explore=0.5).summary
    assert audit_sarsa((), SARSA | {"epsilon": 0}, explore=0)


def test_fixed_policies_are_asked_for():
    run, settings = play_spec("off-policy-td", episodes=20)
    result = nstep.audit(*run)
    assert result.verdict == "inconclusive"
    assert "`target` and `behaviour`" in result.summary
    policies = {name: settings[name] for name in ("target", "behaviour")}
    assert nstep.audit(*run, **policies).algorithm == "off-policy-td"


@pytest.mark.slow
def test_a_step_size_that_falls_at_every_step_is_no_bug():
    sizes = iter(0.5 * 0.99 ** np.arange(1000))
    assert audit_sarsa((), {}, alpha=lambda episode, visits: next(sizes)).verdict == "inconclusive"


def test_rows_that_are_one_list_are_seen_to_change_together():
    env = maze()
    sarsa(env, Q := [[0.0] * 3] * 6, n=3, explore=1)
    result = nstep.audit(env, Q, **SARSA)
    assert result.verdict == "fail"
    assert "though no update of it was due" in result.details[0]
