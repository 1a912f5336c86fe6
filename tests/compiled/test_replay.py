"""Replaying recorded episodes, from the specification and from patched copies."""

from dataclasses import replace

import numpy as np
import pytest

from nstep.compiled.episodes import Episodes
from nstep.compiled.kernels import NotCompilableError
from nstep.compiled.replay import Greedy, replay, replay_runs
from nstep.errors import InputError
from nstep.faults.catalogue import FAULTS
from nstep.faults.patching import Edit
from nstep.spec import ALGORITHMS
from tests.compiled.support import interpreted, random_episodes, random_table, some_target

EPISODES = random_episodes()


def learnt(algorithm, episodes=EPISODES, table=None, **changes):
    table = random_table(algorithm) if table is None else table
    settings = {"n": 4, "alpha": 0.3, "gamma": 0.9, "target": some_target(algorithm)}
    replay(algorithm, episodes, table, **settings | changes)
    return table


def assert_as_interpreted(algorithm, **changes):
    with interpreted():
        expected = learnt(algorithm, **changes)
    np.testing.assert_array_equal(learnt(algorithm, **changes), expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("n", [1, 3, 4, 10**30])
def test_compiled_equals_interpreted_to_the_bit(algorithm, n):
    assert_as_interpreted(algorithm, n=n)


def test_parts_give_what_the_whole_does():
    table, alphas = random_table("q-sigma"), np.linspace(0.1, 0.9, len(EPISODES))
    for first in range(0, len(EPISODES), 5):
        learnt("q-sigma", EPISODES.part(first, first + 5), table, alpha=alphas[first : first + 5])
    np.testing.assert_array_equal(table, learnt("q-sigma", alpha=alphas))


def test_each_run_starts_afresh():
    history = replay_runs("td", EPISODES, random_table("td"), 3, n=4, alpha=0.3, gamma=0.9)
    assert history.shape == (3, 4, 5)
    np.testing.assert_array_equal(history[1, 2], learnt("td", EPISODES.part(4, 7)))


def test_joined_parts_are_the_whole():
    joined = Episodes.join([EPISODES.part(0, 5), EPISODES.part(5, 12)])
    np.testing.assert_equal(vars(joined), vars(EPISODES))


def test_a_ring_that_is_too_small_shows_when_compiled():
    # At n = 5 a mask would give it the 8 slots that hide the fault.
    edits = FAULTS["ring-too-small"].edits
    assert_as_interpreted("td", n=5, edits=edits)
    assert not np.allclose(learnt("td", n=5, edits=edits), learnt("td", n=5))


def test_a_patched_copy_raises_where_python_would():
    with pytest.raises(IndexError):
        learnt("td", edits=(Edit("if t < T:", "if t <= T:", "boxes/td"),))


@pytest.mark.parametrize(
    "edit",
    [Edit("[0] * size", "[1] * size", "storage"), Edit("G: Number = 0", "G = open(n)", "boxes/td")],
)
def test_what_compiled_code_cannot_follow_is_refused(edit):
    with pytest.raises(NotCompilableError):
        learnt("td", edits=(edit,))


TEXT_FAULTS = [
    fault
    for fault in FAULTS.values()
    if fault.edits and fault.algorithms[-1] in ALGORITHMS and fault.levels != ("agent",)
]


@pytest.mark.slow
@pytest.mark.parametrize("fault", TEXT_FAULTS, ids=lambda fault: fault.id)
def test_every_known_fault_compiles_as_it_is_interpreted(fault):
    assert_as_interpreted(fault.algorithms[-1], n=3, edits=fault.edits)


@pytest.mark.parametrize(
    ("algorithm", "changes", "message"),
    [
        ("td", {"table": np.zeros(4)}, "states: must be from 0 to 3"),
        ("td", {"episodes": replace(EPISODES, states=EPISODES.states - 1)}, "states: must be"),
        ("sarsa", {"table": np.zeros((5, 2))}, "actions: must be from 0 to 1"),
        ("off-policy-td", {"target": np.ones((5, 1))}, "actions: must be from 0 to 0"),
        ("sarsa", {"table": np.zeros((5, 3), np.float32)}, "table: needs"),
        ("sarsa", {"table": np.zeros((3, 5)).T}, "table: needs"),
        ("td", {"n": 0}, "n: must be at least 1"),
        ("tree-backup", {"target": None}, "target: needs a policy"),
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
