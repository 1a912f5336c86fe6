"""The rules that let one text run in every arithmetic."""

import ast
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from nstep.spec import ALGORITHMS
from nstep.spec.policies import EpsilonGreedy, pick
from nstep.syntax.definitions import definitions, functions_run_by, spec_sources


@pytest.mark.parametrize("path", spec_sources())
def test_no_float_literal(path):
    constants = (
        n for n in ast.walk(ast.parse(spec_sources()[path])) if isinstance(n, ast.Constant)
    )
    assert not [node.lineno for node in constants if isinstance(node.value, float)]


class Treadmill:
    """An episode of any length that takes no memory."""

    def __init__(self, steps):
        self.left = steps

    def start(self):
        return 0

    def step(self, action):
        self.left -= 1
        return 1.0, self.left % 2, not self.left, False

    def choose(self, state):
        return state

    def probability(self):
        return 0.5

    sigma = probability


def peak_memory(algorithm, steps, n=4):
    """The least of three runs: a first one also pays for filling the interpreter's free lists."""
    return min(peak_of_one_run(algorithm, steps, n) for _ in range(3))


def peak_of_one_run(algorithm, steps, n):
    table = np.zeros(2 if algorithm.state_values else (2, 2))
    world, learn = Treadmill(steps), algorithm.learner()
    tracemalloc.start()
    learn(world, world, table, [[0.5, 0.5]] * 2, n, 0.1, 0.9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.any()
    return peak


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_memory_does_not_grow_with_the_episode(algorithm):
    assert peak_memory(algorithm, 600) < peak_memory(algorithm, 20) + 1000


@pytest.mark.parametrize(
    ("split", "twelfths"), [(False, [1, 10, 1]), (True, [1, Fraction(11, 2), Fraction(11, 2)])]
)
def test_epsilon_greedy_ties(split, twelfths):
    pi = EpsilonGreedy(np.array([[-3, -1, -1]]), Fraction(1, 4), split)
    assert [12 * p for p in pi[0]] == twelfths


def test_a_draw_past_the_rounded_total_picks_the_last_possible_item():
    assert pick([0.3333, 0.6666, 0.0], 0.99995) == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_a_reader_needs_one_file_beside_the_loop(algorithm):
    files = {
        definitions()[name].path for name in functions_run_by(algorithm) if name != "EpsilonGreedy"
    }
    shared = {"loops.py", "storage.py"}
    assert len(files - shared) == 1
