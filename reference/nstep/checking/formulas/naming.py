"""From measured weights to symbols: 0.2407 is γ (1 − λ) when γ = 0.83 and λ = 0.71.

A weight is sought as a product of the constants, as a product, quotient, sum or difference of two
such, and as any of these times a weight that already has a name. The shortest form wins. A match
that could well be chance is refused, and the weight stays a number.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nstep.checking.formulas.expressions import Product, Term, common_factor

Array: TypeAlias = np.ndarray[Any, Any]
Weights: TypeAlias = Mapping[str | tuple[str, ...], ArrayLike] | Mapping[str, ArrayLike]
"""The weight of each quantity. A key such as ("ρ_1", "R_2") has factors before the quantity."""

MOST_PRODUCTS = 5000
HIGHEST_POWER = 32
CHANCE = 0.01
"""The greatest risk that a name fits a weight by accident."""


def _added(a: Product, b: Product) -> Product:
    shared = common_factor([a, b])
    return shared * Product(1, (((a / shared, b / shared), 1),))


_Operation: TypeAlias = tuple[
    Callable[[Product, Product], Product],
    Callable[[Array, Array], Array],
    Callable[[Array, Array], Array],
]
"""How a and b combine in symbols and in numbers, and which b gives w with a."""

_SCALINGS: list[_Operation] = [
    (Product.__mul__, np.multiply, np.divide),
    (Product.__truediv__, np.divide, lambda w, a: a / w),
]
_SUMS: list[_Operation] = [
    (_added, np.add, np.subtract),
    (lambda a, b: _added(a, b * Product(-1)), np.subtract, lambda w, a: a - w),
]


class Namer:
    """Names weights that were measured at one or more settings of the constants.

    Args:
        constants: The value of each constant, or an array with its value at each setting. They
            are written in this order. Give a sum in parentheses, as in "(1 − λ)".
    """

    def __init__(self, constants: Mapping[str, ArrayLike]) -> None:
        arrays = {name: np.atleast_1d(np.asarray(x, float)) for name, x in constants.items()}
        self.constants = {name: x for name, x in arrays.items() if x.all() and (x != 1).any()}
        self._order = {name: place for place, name in enumerate(constants)}
        self._factors, self._values = _products(self.constants)
        self._ascending = np.argsort(self._values[:, 0])
        self._named = [Product()]

    def expression(self, weights: Weights, tolerance: float) -> list[Term]:
        """The terms, in the order of `weights`. `tolerance` bounds the error of each weight.

        A weight with no name is its number at the first setting.
        """
        measured = {key: np.atleast_1d(np.asarray(w, float)) for key, w in weights.items()}
        measured = {key: w for key, w in measured.items() if (abs(w) > tolerance).any()}
        names: dict[Any, Product | None] = dict.fromkeys(measured)
        for operations in (_SCALINGS, *[_SCALINGS + _SUMS] * 2):  # Each builds on the one before.
            for key, weight in measured.items():
                names[key] = names[key] or self._name(weight, tolerance, operations)
        terms = []
        for key, weight in measured.items():
            *factors, quantity = (key,) if isinstance(key, str) else key
            name = names[key] or self._multiple(weight, tolerance)
            terms.append(Term(name * Product(1, tuple(Counter(factors).items())), quantity))
        return terms

    def _name(
        self, weight: Array, tolerance: float, operations: list[_Operation]
    ) -> Product | None:
        luck = np.prod(tolerance / np.maximum(abs(weight), tolerance)) * len(self._named)
        found = [
            Product(sign) * base * operation[0](self._product(i), self._product(j))
            for base in self._named
            for sign in (1, -1)
            for operation in operations
            for i, j in self._pairs(weight, sign * base.value(self.constants), tolerance, operation)
            if (i + 1) * (j + 1) * luck < CHANCE and (i != j or operation in _SCALINGS)
        ]
        if not found:
            return None
        name = self._ordered(min(found, key=lambda p: (p.length(), p.number < 0)))
        for base in (Product(1, name.powers[:1]), Product(1, name.powers)):
            if base not in self._named:
                self._named.append(base)
        return name

    def _pairs(
        self, weight: Array, base: Any, tolerance: float, operation: _Operation
    ) -> Iterator[tuple[int, int]]:
        """The simplest few pairs of products that, combined and times `base`, give the weight."""
        _, combine, solve = operation
        values, ascending = self._values, self._ascending
        with np.errstate(all="ignore"):
            ends = [solve(((weight + e) / base)[0], values[:, 0]) for e in (-tolerance, tolerance)]
            starts, stops = np.searchsorted(values[ascending, 0], np.sort(ends, axis=0))
            counts = np.minimum(stops - starts, 16)  # More would be too many to choose among.
            i = np.repeat(np.arange(len(values)), counts)
            j = ascending[np.arange(len(i)) + np.repeat(starts + counts - counts.cumsum(), counts)]
            fits = (abs(base * combine(values[i], values[j]) - weight) <= tolerance).all(axis=1)
        i, j = i[fits], j[fits]
        return ((i[k], j[k]) for k in np.argsort((i + 1) * (j + 1), kind="stable")[:3])

    def _multiple(self, weight: Array, tolerance: float) -> Product:
        """A number times the simplest product that leaves the same number at every setting."""
        for base in self._named:
            values = self._values * base.value(self.constants)
            numbers = weight[0] / values[:, :1]
            fits = (abs(numbers * values - weight) <= 2 * tolerance).all(axis=1)
            if fits.any():
                i = int(fits.argmax())
                number = _rounded(numbers[i, 0], tolerance / abs(values[i]).max())
                return self._ordered(Product(number) * base * self._product(i))
        return Product(_rounded(weight[0], tolerance))

    def _product(self, index: int) -> Product:
        return Product(1, tuple(Counter(self._factors[index]).items()))

    def _ordered(self, product: Product) -> Product:
        def place(power: tuple[Any, int]) -> int:
            return self._order.get(power[0], len(self._order))

        return Product(product.number, tuple(sorted(product.powers, key=place)))


def _products(constants: Mapping[str, Array]) -> tuple[list[tuple[str, ...]], Array]:
    """The shortest products of the constants, in order of length, and their values."""
    names, count = list(constants), len(constants)
    table = np.array(np.broadcast_arrays(*constants.values(), np.ones(1)))
    longest = max(d for d in range(HIGHEST_POWER + 1) if math.comb(count + d, d) <= MOST_PRODUCTS)
    # A shorter product is filled up with the 1 in the table's last row.
    picks = np.array(list(combinations_with_replacement(range(count + 1), longest)))
    picks = picks[np.argsort((picks < count).sum(axis=1), kind="stable")]
    return [tuple(names[k] for k in p if k < count) for p in picks.tolist()], table[picks].prod(1)


def _rounded(number: float, tolerance: float) -> float:
    """The number with the fewest digits that the tolerance allows."""
    roundings = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next((x for x in roundings if abs(x - number) <= tolerance), float(number))
