"""The numbers of a proof agree with exact arithmetic, and refuse what they can't know."""

import operator
from fractions import Fraction
from random import Random

import pytest
import sympy

from nstep.proofs.algebra import Symbols, Undecided
from nstep.proofs.claim import Equation
from nstep.proofs.counterexamples import counterexample
from nstep.proofs.notation import evaluate

OPERATORS = operator.add, operator.sub, operator.mul, operator.truediv


@pytest.mark.parametrize("seed", range(40))
def test_arithmetic_agrees_with_sympys_fraction_field(seed):
    random, x = Random(seed), Symbols()
    field, *unknowns = sympy.field("a, b, c", sympy.QQ)
    pairs = [*zip(map(x, "abc"), unknowns, strict=True), (x.number(Fraction(-2, 3)), field(-2) / 3)]
    for _ in range(8):
        (left, their_left), (right, their_right) = random.choices(pairs, k=2)
        operation = random.choice(OPERATORS if their_right else OPERATORS[:-1])
        ours, theirs = operation(left, right), operation(their_left, their_right)
        assert field.from_expr(ours.expression()) - theirs == 0
        assert ours.is_zero() == (not theirs)
        pairs.append((ours, theirs))


def test_zero_is_found_through_denominators():
    a, b = map(Symbols(), "ab")
    assert ((a**2 - b**2) / (a - b) - a - b).is_zero()
    assert not (a * Fraction(1, 10**40)).is_zero()
    with pytest.raises(ZeroDivisionError):
        a / (b - b)


def test_terms_are_collected_by_their_powers():
    a, b, c = map(Symbols(), "abc")
    assert (c * a / b + a / b - 2).terms([a, b]) == {(1, -1): c + 1, (0, 0): -2}
    with pytest.raises(Undecided):
        (c / (1 + a)).terms([a])


@pytest.mark.parametrize(
    "use",
    [bool, abs, float, range, lambda a: a == 0, lambda a: min(a, 1), lambda a: a**0.5],
)
def test_what_depends_on_the_value_is_undecided(use):
    with pytest.raises(Undecided):
        use(Symbols()("a"))


def test_assumptions_settle_comparisons_and_bind_counterexamples():
    x = Symbols()
    low, high = x.ascending(["low", "high"])
    assert max(low, high) is high
    assert low != high
    values = counterexample(Equation("", low * high, 0)).values
    assert 0 != values["low"] < values["high"] != 0


def test_a_counterexample_keeps_probabilities_in_a_distribution():
    row = Symbols().distribution(["p", "q", "r"])
    example = counterexample(Equation("", row[2], row[0]))
    assert min(*example.values.values(), example.left) > 0


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (r"R_{t+1} + \gamma V(S_t)", 2 + 3 * 5),
        (r"R_{t+1} - \gamma (1 - V(S_t)) R_{t+1} - 1", 2 - 3 * (1 - 5) * 2 - 1),
        (r"(1 - \gamma) (\bar V(S_{t+1}) - V(S_t))", (1 - 3) * (7 - 5)),
    ],
)
def test_latex_is_read_as_it_is_printed(formula, value):
    terms = {"R_{t+1}": 2, "γ": 3, "V(S_t)": 5, "V̄(S_{t+1})": 7}
    assert evaluate(formula, terms.__getitem__) == value
