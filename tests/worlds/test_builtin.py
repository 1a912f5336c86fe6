from fractions import Fraction

import gymnasium
import pytest

from nstep.errors import InputError
from nstep.worlds.builtin import cliff_walking, random_walk, windy_gridworld
from nstep.worlds.exact import action_values, optimal_action_values, state_values
from nstep.worlds.mdp import MDP, Outcome


def test_the_cliff_is_gymnasiums_transition_by_transition():
    name = next(name for name in gymnasium.registry if name.startswith("CliffWalking-"))
    theirs, ours = gymnasium.make(name).unwrapped, cliff_walking()
    assert list(theirs.initial_state_distrib) == ours.start
    for s in set(range(48)) - ours.terminal:
        for a in range(4):
            outcomes = [(*o, o.next_state in ours.terminal) for o in ours.transitions[s][a]]
            assert outcomes == theirs.P[s][a], (s, a)


@pytest.mark.parametrize("size", [1, 5, 19, 200])
def test_the_values_of_the_walk_lie_on_a_line(size):
    walk = random_walk(size)
    line = [Fraction(2 * s, size + 1) - 1 for s in range(1, size + 1)]
    assert state_values(walk, walk.uniform_policy(), 1) == [0, *line, 0]


@pytest.mark.parametrize(("world", "steps"), [(cliff_walking, 13), (windy_gridworld, 15)])
def test_shortest_paths(world, steps):
    mdp = world()
    assert max(optimal_action_values(mdp, 1)[mdp.start.index(1)]) == -steps


@pytest.mark.parametrize("gamma", [1, Fraction(9, 10)])
def test_optimal_values_satisfy_the_bellman_equation_exactly(gamma):
    mdp = windy_gridworld(stochastic=True)
    q = optimal_action_values(mdp, gamma)
    for s in set(range(mdp.states)) - mdp.terminal:
        for a, outcomes in enumerate(mdp.transitions[s]):
            assert q[s][a] == sum(p * (r + gamma * max(q[after])) for p, after, r in outcomes)


def test_only_a_wind_is_stochastic():
    transitions = windy_gridworld(stochastic=True).transitions
    assert [o.next_state for o in transitions[50][1]] == [51]
    assert [o.next_state for o in transitions[56][1]] == [47, 37, 27]


LOOP = MDP(
    [1, 0], [[[Outcome(1, 0, 1)], [Outcome(1, 1, 5)]], [[Outcome(1, 1, 0)]] * 2], frozenset({1})
)


def test_floats_are_read_as_decimals():
    assert action_values(LOOP, [[1.0, 0.0], [1.0, 0.0]], 0.9) == [[10, 5], [0, 0]]


def test_an_endless_policy_has_no_undiscounted_values():
    with pytest.raises(InputError, match="ends every episode"):
        state_values(LOOP, [[1, 0], [1, 0]], 1)
