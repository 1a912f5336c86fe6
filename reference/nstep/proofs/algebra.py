"""The numbers of a proof: quotients of sympy polynomials with integer coefficients.

A quotient is zero just if its expanded numerator has no terms, so zero is always decided. Two
things set it apart from sympy's own fraction field. It takes no greatest common divisors, which
are slow in many variables. And it refuses a comparison that the assumptions don't settle, so
code that branches on a value can't be taken for proved after one branch.
"""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import isfinite, prod
from numbers import Rational, Real
from typing import Any, TypeAlias

import sympy
from sympy.polys.rings import PolyRing

from nstep.arithmetic import exact

Number: TypeAlias = Any
"""An `int`, a `Fraction` or a `Quotient`."""
Polynomial: TypeAlias = Any
Factors: TypeAlias = dict[Polynomial, int]
"""A product, as the power of each factor."""

VALUES = tuple(map(Fraction, (0, 1, 2, -1, 3)))
PROPORTIONS = tuple(map(Fraction, ("1/2", "1/4", "3/4", "1/3", "1/5")))
_LONGEST_FACTOR = 4
"""Cancelling only saves time, so longer polynomials aren't looked for in a denominator."""


class Undecided(TypeError):
    """The algebra can't settle this. Libraries that try `float` on an operand expect this type."""


class Symbols:
    """The unknowns of one proof, made as they are named, and what is assumed of them."""

    def __init__(self, capacity: int = 64) -> None:
        self.ring = _ring(capacity)
        self.by_name: dict[str, Number] = {}
        self.names: list[str] = []
        self.examples: list[Sequence[Fraction]] = []
        """What a counterexample may give to each unknown, plainest first."""
        self.positive: dict[Hashable, Quotient] = {}

    def __call__(self, name: str, examples: Sequence[Fraction] = VALUES) -> Number:
        """The unknown of this name, or what the name was defined as."""
        if name not in self.by_name:
            if len(self.names) == self.ring.ngens:
                raise Undecided(f"it needs more than {self.ring.ngens} unknowns")
            self.by_name[name] = Quotient(self, self.ring.gens[len(self.names)], {})
            self.names.append(name)
            self.examples.append(examples)
        return self.by_name[name]

    def proportion(self, name: str) -> Number:
        """An unknown between 0 and 1."""
        return self(name, PROPORTIONS)

    def distribution(self, names: Sequence[str], remainder: int = -1) -> list[Number]:
        """Probabilities. The one at index `remainder` is 1 less the others."""
        remainder %= len(names)
        examples = [p for p in PROPORTIONS if p * (len(names) - 1) < 1]
        row = [self(name, examples) for i, name in enumerate(names) if i != remainder]
        row.insert(remainder, 1 - sum(row))
        return row

    def ascending(self, names: Sequence[str]) -> list[Number]:
        """Unknowns of which each is above the last."""
        levels = [self(name) for name in names]
        for lower, higher in combinations(levels, 2):
            self.assume_positive(higher - lower)
        return levels

    def assume_positive(self, quotient: "Quotient") -> None:
        """Let comparisons know that this is above 0."""
        self.positive[quotient.key()] = quotient

    def number(self, value: Number) -> "Quotient":
        """Any number as a quotient. A float counts as the decimal that it prints."""
        if isinstance(value, Quotient):
            return value
        if isinstance(value, Rational):
            numerator, denominator = int(value.numerator), int(value.denominator)
            below = {} if denominator == 1 else {self.ring(denominator): 1}
            return Quotient(self, self.ring.ground_new(numerator), below)
        if isinstance(value, Real) and isfinite(value):
            return self.number(exact(float(value)))
        raise TypeError(f"expected a finite number, got {value!r}")


Operator: TypeAlias = Callable[["Quotient", Number], "Quotient"]


def _on_numbers(method: Callable[["Quotient", "Quotient"], "Quotient"]) -> Operator:
    """Let an operator take any number, and leave anything else, such as an array, to itself."""

    def operator(self: "Quotient", other: Number) -> Any:
        if not isinstance(other, (Quotient, int, Real)):
            return NotImplemented
        return method(self, self.symbols.number(other))

    return operator


class Quotient:
    """A rational function of the unknowns. Its denominator is kept as a product."""

    __slots__ = ("denominator", "numerator", "symbols")

    def __init__(self, symbols: Symbols, numerator: Polynomial, denominator: Factors) -> None:
        self.symbols = symbols
        self.numerator = numerator
        self.denominator = denominator if numerator else {}

    @_on_numbers
    def __add__(self, other: "Quotient") -> "Quotient":
        if not (self.numerator and other.numerator):
            return self if self.numerator else other
        mine, theirs = self.denominator, other.denominator
        common = {f: max(mine.get(f, 0), theirs.get(f, 0)) for f in mine | theirs}
        return Quotient(self.symbols, self._over(common) + other._over(common), common)

    @_on_numbers
    def __mul__(self, other: "Quotient") -> "Quotient":
        if other._is_one() or self._is_one():
            return self if other._is_one() else other
        mine, theirs = self.denominator, other.denominator
        below = {f: mine.get(f, 0) + theirs.get(f, 0) for f in mine | theirs}
        for factor, rest in (self.numerator, other.numerator), (other.numerator, self.numerator):
            if below and len(factor) <= _LONGEST_FACTOR and factor in below:
                below[factor] -= 1
                return Quotient(self.symbols, rest, {f: k for f, k in below.items() if k})
        return Quotient(self.symbols, self.numerator * other.numerator, below)

    def __neg__(self) -> "Quotient":
        return Quotient(self.symbols, -self.numerator, self.denominator)

    def __pos__(self) -> "Quotient":
        return self

    @_on_numbers
    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + -other

    @_on_numbers
    def __rsub__(self, other: "Quotient") -> "Quotient":
        return -self + other

    @_on_numbers
    def __truediv__(self, other: "Quotient") -> "Quotient":
        return self * other._inverse()

    @_on_numbers
    def __rtruediv__(self, other: "Quotient") -> "Quotient":
        return self._inverse() * other

    __radd__ = __add__
    __rmul__ = __mul__

    @_on_numbers
    def __pow__(self, exponent: "Quotient") -> "Quotient":
        times = exponent.__index__()
        return prod([self if times > 0 else 1 / self] * abs(times), start=self.symbols.number(1))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Quotient | Real):
            return NotImplemented
        return self._compare(other) == 0

    def __lt__(self, other: Number) -> bool:
        return self._compare(other) < 0

    def __le__(self, other: Number) -> bool:
        return self._compare(other) <= 0

    def __gt__(self, other: Number) -> bool:
        return self._compare(other) > 0

    def __ge__(self, other: Number) -> bool:
        return self._compare(other) >= 0

    def __bool__(self) -> bool:
        return self != 0

    def __abs__(self) -> "Quotient":
        return self if self >= 0 else -self

    def __index__(self) -> int:
        value = self.constant()
        if value is None:
            raise Undecided(f"it needs {self} as a plain number, but that is an unknown")
        if value.denominator != 1:
            raise Undecided(f"it needs {value} to be an integer")
        return value.numerator

    def __repr__(self) -> str:
        if self.numerator.is_generator and not self.denominator:
            return self.symbols.names[int(self.numerator.LM.index(1))]
        return str(self.expression())

    def is_zero(self) -> bool:
        """Whether it is 0 at every value of the unknowns."""
        return not self.numerator

    def constant(self) -> Fraction | None:
        """Its value, if no unknown is written in it."""
        if not all(part.is_ground for part in (self.numerator, *self.denominator)):
            return None
        below = prod(int(factor.LC) ** k for factor, k in self.denominator.items())
        return Fraction(int(self.numerator.LC), below)

    def unknowns(self) -> set[int]:
        """The places, in `symbols.names`, of the unknowns that are written in it."""
        parts = self.numerator, *self.denominator
        return {i for part in parts for term in part for i, power in enumerate(term) if power}

    def terms(self, unknowns: Sequence["Quotient"]) -> dict[tuple[int, ...], "Quotient"]:
        """The coefficient of each product of powers of these unknowns. Powers may be negative."""
        places = [min(unknown.unknowns()) for unknown in unknowns]
        below, ring = dict(self.denominator), self.symbols.ring
        lowered = [below.pop(unknown.numerator, 0) for unknown in unknowns]
        if Quotient(self.symbols, ring.one, below).unknowns().intersection(places):
            raise Undecided(f"{self} divides by a sum")
        groups: dict[tuple[int, ...], dict[tuple[int, ...], int]] = {}
        for term, coefficient in self.numerator.items():
            powers = tuple(term[i] - k for i, k in zip(places, lowered, strict=True))
            rest = tuple(0 if i in places else k for i, k in enumerate(term))
            groups.setdefault(powers, {})[rest] = coefficient
        return {k: Quotient(self.symbols, ring.from_dict(v), below) for k, v in groups.items()}

    def key(self) -> Hashable:
        """The same for quotients that are written the same."""
        return self.numerator, frozenset(self.denominator.items())

    def expression(self) -> Any:
        """The same as an ordinary sympy expression."""
        named = [sympy.Symbol(name) for name in self.symbols.names]
        named += self.symbols.ring.symbols[len(named) :]
        below = [factor.as_expr(*named) ** k for factor, k in self.denominator.items()]
        return self.numerator.as_expr(*named) / sympy.Mul(*below)

    def _is_one(self) -> bool:
        return len(self.numerator) == 1 and not self.denominator and self.numerator == 1

    def _over(self, common: Factors) -> Polynomial:
        numerator = self.numerator
        for factor, power in common.items():
            if missing := power - self.denominator.get(factor, 0):
                numerator = numerator * factor**missing
        return numerator

    def _inverse(self) -> "Quotient":
        if self.is_zero():
            raise ZeroDivisionError("division by zero")
        above = prod((f**k for f, k in self.denominator.items()), start=self.symbols.ring.one)
        return Quotient(self.symbols, above, _factors(self.numerator))

    def _compare(self, other: Number) -> Fraction | int:
        """A number with the sign of `self - other`."""
        difference: Quotient = self - other
        if (value := difference.constant()) is not None:
            return value
        for sign in 1, -1:
            if (difference * sign).key() in self.symbols.positive:
                return sign
        raise Undecided(f"it compares {self} with {other}, and that depends on their values")


def _factors(polynomial: Polynomial) -> Factors:
    """A product of unknowns as its factors, and anything else whole."""
    if not polynomial.is_monomial:
        return {polynomial: 1}
    return {x: k for x, k in zip(polynomial.ring.gens, polynomial.LM, strict=True) if k}


@cache
def _ring(size: int) -> Any:
    return PolyRing(sympy.symbols(f"x:{size}"), sympy.ZZ)
