"""Replaying recorded episodes, from the specification and from patched copies."""

from dataclasses import replace

import numpy as np
import pytest

import nstep
from nstep.cases.comparison import FLOAT64_TOLERANCE, compare
from nstep.errors import InputError
from nstep.faults.catalogue import FAULTS
from nstep.faults.edits import Edit
from nstep.faults.patching import patched_spec
from nstep.settings import Greedy
from nstep.spec import ALGORITHMS
from nstep.worlds.episodes import Episodes
from nstep.worlds.playback import FINISHED, LEFT, LEFT_EARLY, replay
from tests.compiled import support
from tests.compiled.support import compiled, each_compiled_algorithm, interpreted

EPISODES = support.random_episodes()


def learnt(algorithm, episodes=EPISODES, table=None, **changes):
    table = support.random_table(algorithm) if table is None else table
    settings = {"n": 4, "alpha": 0.3, "gamma": 0.9, "target": support.some_target(algorithm)}
    replay(algorithm, episodes, table, **settings | changes)
    return table


def assert_as_interpreted(algorithm, **changes):
    with interpreted():
        expected = learnt(algorithm, **changes)
    with compiled():
        np.testing.assert_array_equal(learnt(algorithm, **changes), expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_golden_updates(algorithm):
    for case in support.cases_of("updates", algorithm):
        given, table = case.input, np.array(case.input["values"], float)
        settings = {"n": given["n"], "alpha": support.alphas_of(given), "gamma": given["gamma"]}
        target = support.policy_of(given)
        with interpreted():
            replay(algorithm, support.flatten(given["episodes"]), table, target=target, **settings)
        verdict = compare(given, case.expected, {"values": table.tolist()}, FLOAT64_TOLERANCE)
        assert not verdict.differences, case.id


@each_compiled_algorithm
@pytest.mark.parametrize("n", [1, 3, 4, 7, 10**30])
def test_compiled_equals_interpreted_to_the_bit(algorithm, n):
    assert_as_interpreted(algorithm, n=n, endings=np.arange(len(EPISODES)) % 3)


def test_parts_give_what_the_whole_does():
    table, alphas = support.random_table("q-sigma"), np.linspace(0.1, 0.9, len(EPISODES))
    for first in range(0, len(EPISODES), 5):
        learnt("q-sigma", EPISODES.part(first, first + 5), table, alpha=alphas[first : first + 5])
    np.testing.assert_array_equal(table, learnt("q-sigma", alpha=alphas))


def test_joined_parts_are_the_whole():
    joined = Episodes.join([EPISODES.part(0, 5), EPISODES.part(5, 12)])
    np.testing.assert_equal(vars(joined), vars(EPISODES))


@pytest.mark.parametrize(
    ("ending", "expected"),
    [(FINISHED, [3, 6, 4, 0]), (LEFT, [3, 6, 0, 0]), (LEFT_EARLY, [3, 0, 0, 0])],
)
def test_leaving_an_episode_drops_its_pending_updates(ending, expected):
    episode = {"states": [0, 1, 2, 3], "rewards": [1, 2, 4], "terminated": False}
    V = learnt("td", support.flatten([episode]), np.zeros(4), n=2, alpha=1, gamma=1, endings=ending)
    assert V.tolist() == expected


def test_the_behaviour_policy_fills_in_missing_probabilities():
    b = np.random.default_rng(3).dirichlet([5] * support.ACTIONS, support.STATES)
    stated = replace(EPISODES, behaviour=b[EPISODES.states, EPISODES.actions])
    gaps = replace(stated, behaviour=np.where(EPISODES.rewards > 0, stated.behaviour, np.nan))
    np.testing.assert_array_equal(learnt("q-sigma", gaps, behaviour=b), learnt("q-sigma", stated))


@pytest.mark.slow
def test_a_ring_that_is_too_small_shows_when_compiled():
    # At n = 5 a mask would give it the 8 slots that hide the fault.
    spec = FAULTS["ring-too-small"].spec
    assert_as_interpreted("td", n=5, spec=spec)
    assert not np.allclose(learnt("td", n=5, spec=spec), learnt("td", n=5))


@pytest.mark.slow
@pytest.mark.parametrize("mode", [interpreted, compiled])
def test_a_patched_copy_raises_where_python_would(mode):
    with mode(), pytest.raises(IndexError):
        learnt("td", spec=patched_spec((Edit("t < T", "t <= T", "n_step_td"),)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit", [Edit("[0] * size", "[0] * (size - 1)", "Ring"), Edit("R[i]", "eval('2')", "n_step_td")]
)
def test_what_compiled_code_cannot_follow_is_interpreted(edit):
    assert_as_interpreted("td", spec=patched_spec((edit,)))


TEXT_FAULTS = [
    fault
    for fault in FAULTS.values()
    if fault.edits and fault.algorithms[-1] in ALGORITHMS and fault.levels != ("agent",)
]


@pytest.mark.slow
@pytest.mark.parametrize("fault", TEXT_FAULTS[::10], ids=lambda fault: fault.id)
def test_known_faults_compile_as_they_are_interpreted(fault, monkeypatch):
    """A sample of them, since each takes seconds to compile."""
    algorithm = fault.algorithms[-1]
    settings = {"n": 3, "spec": fault.spec, "behaviour": support.some_target(algorithm)}
    with interpreted():
        expected = learnt(algorithm, **settings)
    monkeypatch.delattr(nstep.execution, "_for_interpreter")
    with compiled():
        np.testing.assert_array_equal(learnt(algorithm, **settings), expected)


@pytest.mark.parametrize(
    ("algorithm", "changes", "message"),
    [
        ("td", {"table": np.zeros(4)}, "states: must be from 0 to 3"),
        ("td", {"episodes": replace(EPISODES, states=EPISODES.states - 1)}, "states: must be"),
        ("sarsa", {"table": np.zeros((5, 2))}, "actions: must be from 0 to 1"),
        ("off-policy-td", {"target": np.ones((5, 1))}, "actions: must be from 0 to 0"),
        ("off-policy-td", {"behaviour": np.ones((5, 1))}, "actions: must be from 0 to 0"),
        ("sarsa", {"table": np.zeros((5, 3), np.float32)}, "table: needs"),
        ("sarsa", {"table": np.zeros((3, 5)).T}, "table: needs"),
        ("sarsa", {"table": np.zeros(5)}, "table: needs"),
        ("td", {"n": 0}, "n: should be greater"),
        ("tree-backup", {"target": None}, "target: missing"),
        ("tree-backup", {"target": np.ones((4, 3))}, "target: needs a policy"),
        ("off-policy-td", {"target": Greedy(0.1)}, "needs a fixed policy"),
    ],
)
def test_nothing_may_point_outside_an_array(algorithm, changes, message):
    with pytest.raises(InputError, match=message):
        learnt(algorithm, **changes)


@pytest.mark.parametrize(
    "changes",
    [{"starts": EPISODES.starts[:-1]}, {"rewards": [1]}, {"starts": [0, 1, *EPISODES.starts[2:]]}],
)
def test_episodes_must_fit_together(changes):
    with pytest.raises(InputError):
        replace(EPISODES, **changes)
