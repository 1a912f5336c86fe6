"""On windows of unknown length, the interpreter finds what is true and refuses the rest."""

from itertools import product
from operator import eq, ge, gt, le, lt, ne
from random import Random

import pytest

from nstep.proofs.algebra import Symbols, Undecided
from nstep.proofs.integers import Lookup, count
from nstep.proofs.interpreter import Interpreter


def forward(R, gamma, t, h):
    total, discount = 0, 1
    for k in range(t, h):
        total += discount * R[k]
        discount *= gamma
    return total


def backward(R, gamma, t, h):
    G = 0
    for k in reversed(range(t, h)):
        G = R[k] + gamma * G
    return G


def by_comprehension(R, gamma, t, h):
    doubled = [2 * R[k] for k in range(h)]
    return backward(doubled, gamma, t, h) / 2


def discounted_from_zero(R, gamma, t, h):
    total = 0
    for k in range(t, h):
        total += gamma**k * R[k]
    return total


def with_a_late_discount(R, gamma, t, h):
    total, discount = 0, 1
    for k in range(t, h):
        discount *= gamma
        total += discount * R[k]
    return total


def squared(R, gamma, t, h):
    G = 0
    for k in range(t, h):
        G = R[k] + G * G
    return G


def capped(R, gamma, t, h):
    G = 0
    for k in range(t, h):
        G = R[k] + min(G, 1)
    return G


def nested(R, gamma, t, h):
    G = 0
    for _ in range(t, h):
        G = backward(R, G, t, h)
    return G


def stopping(R, gamma, t, h):
    for k in range(t, h):
        return R[k]


def last_reward(R, gamma, t, h):
    for k in range(t + 1, h):
        last = R[k]
    return last


def running(R, gamma, t, h):
    G, results = 0, []
    for k in range(h):
        G += R[k]
        results.append(G)
    return results[t]


def aliased(R, gamma, t, h):
    results = []
    same = results
    for k in range(h):
        results.append(R[k])
    return len(same)


def by_type(R, gamma, t, h):
    return 1 if isinstance(t, int) else 0


def gap_in_recursion(function):
    x, t = Symbols(), count("t")
    R, gamma, h = Lookup(lambda k: x(f"R[{k}]")), x("γ"), t + 1 + count("j")
    run = Interpreter(x, (t + 1,), {}).call
    return run(function, R, gamma, t, h) - R[t] - gamma * run(function, R, gamma, t + 1, h)


@pytest.mark.parametrize("function", [forward, backward, by_comprehension])
def test_any_way_of_writing_the_sum_obeys_the_recursion(function):
    assert gap_in_recursion(function).is_zero()


@pytest.mark.parametrize("function", [discounted_from_zero, with_a_late_discount])
def test_a_wrong_sum_does_not(function):
    assert not gap_in_recursion(function).is_zero()


@pytest.mark.parametrize("function", [squared, capped, nested, stopping, running, aliased, by_type])
def test_what_cannot_be_summed_up_is_undecided(function):
    with pytest.raises(Undecided):
        gap_in_recursion(function)


def test_a_variable_of_a_loop_that_may_not_run_is_not_set():
    with pytest.raises(KeyError, match="last"):
        gap_in_recursion(last_reward)


def test_a_comparison_that_is_decided_holds_at_every_value():
    random, j, decided = Random(0), count("j"), 0
    i = count("i", j + 1)
    for compare, _ in product((lt, le, gt, ge, eq, ne), range(100)):
        a, b, c = (random.randint(-2, 2) for _ in range(3))
        try:
            verdict = compare(a * i + b * j, c)
        except Undecided:
            continue
        decided += 1
        assert {compare(a * x + b * y, c) for y in range(6) for x in range(y + 1)} == {verdict}
    assert decided > 150
