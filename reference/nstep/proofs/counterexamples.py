"""From two sides that differ as formulas to small exact inputs at which they differ."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from random import Random

import sympy

from nstep.proofs.algebra import Polynomial, Quotient, Symbols, Undecided
from nstep.proofs.claim import Counterexample, Equation

ATTEMPTS = 500
MOST_TERMS_FACTORED = 64
MOST_CHARACTERS = 240


def sides(equation: Equation) -> tuple[Quotient, Quotient]:
    """Both sides as quotients, though either may have been a plain number."""
    symbolic = [side for side in (equation.left, equation.right) if isinstance(side, Quotient)]
    symbols = symbolic[0].symbols if symbolic else Symbols()
    return symbols.number(equation.left), symbols.number(equation.right)


def difference(equation: Equation) -> Quotient:
    """Left less right, in the form that decides zero."""
    left, right = sides(equation)
    return left - right


def written(quotient: Quotient) -> str:
    """The quotient as plain text, in factors, unless that would be too long to read."""
    terms = len(quotient.numerator)
    if terms <= MOST_TERMS_FACTORED:
        text = str(sympy.factor(quotient.expression())).replace("**", "^").replace("*", "·")
        if len(text) <= MOST_CHARACTERS:
            return text
    return f"a sum of {terms} terms"


def counterexample(equation: Equation) -> Counterexample:
    """Inputs that meet the assumptions and at which the sides differ, as plain as can be found."""
    left, right = sides(equation)
    gap, symbols = left - right, left.symbols
    used = sorted(left.unknowns() | right.unknowns())
    point = _find(gap)
    for i in used:
        for plainer in symbols.examples[i]:
            trial = [*point[:i], plainer, *point[i + 1 :]]
            if plainer == point[i] or _shows(gap, trial):
                point = trial
                break
    values = {symbols.names[i]: point[i] for i in used}
    values |= {name: Fraction(value) for name, value in equation.given.items()}
    return Counterexample(equation.where, values, _at(left, point), _at(right, point), written(gap))


def _find(gap: Quotient) -> list[Fraction]:
    draw = Random(0).random
    for _ in range(ATTEMPTS):
        point = [examples[int(draw() * len(examples))] for examples in gap.symbols.examples]
        if _shows(gap, point):
            return point
    raise Undecided(f"the sides differ by {written(gap)}, but at none of the inputs tried")


def _shows(gap: Quotient, point: Sequence[Fraction]) -> bool:
    try:
        assumed = all(_at(x, point) > 0 for x in gap.symbols.positive.values())
        return assumed and _at(gap, point) != 0
    except ZeroDivisionError:
        return False


def _at(quotient: Quotient, point: Sequence[Fraction]) -> Fraction:
    def value(polynomial: Polynomial) -> Fraction:
        terms = (
            int(coefficient) * prod(point[i] ** k for i, k in enumerate(monomial) if k)
            for monomial, coefficient in polynomial.items()
        )
        return Fraction(sum(terms))

    below = prod(value(factor) ** k for factor, k in quotient.denominator.items())
    return Fraction(value(quotient.numerator), below)
