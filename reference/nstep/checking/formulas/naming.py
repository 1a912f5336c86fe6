"""From measured weights to symbols: 0.2407 is γ (1 − λ) when γ = 0.83 and λ = 0.71.

A weight is sought as a product of the constants, as a product, quotient, sum or difference of two
such, and as any of these times a weight that already has a name. The shortest form wins. A match
that could well be chance is refused, and the weight stays a number.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations_with_replacement
from typing import Any, NamedTuple, TypeAlias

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


class _Operation(NamedTuple):
    """a × b, a / b, a + b or a − b. Between logarithms, the first two are sums as well."""

    scales: bool
    sign: int

    def symbols(self, a: Product, b: Product) -> Product:
        if self.scales:
            return a * b if self.sign > 0 else a / b
        shared = common_factor([a, b])
        return shared * Product(1, (((a / shared, Product(self.sign) * b / shared), 1),))

    def numbers(self, a: Array, b: Array) -> Array:
        return np.asarray(a * b**self.sign if self.scales else a + self.sign * b)


_SCALINGS = [_Operation(True, 1), _Operation(True, -1)]
_SUMS = [_Operation(False, 1), _Operation(False, -1)]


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
        self._picks = _picks(len(self.constants))
        table = np.array(np.broadcast_arrays(*self.constants.values(), np.ones(1)))
        self._values = table[self._picks].prod(axis=1)
        self._indexes = {scales: _index(self._values, scales) for scales in (True, False)}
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
        for known in (Product(sign) * base for base in self._named for sign in (1, -1)):
            if (abs(known.value(self.constants) - weight) <= tolerance).all():
                return known
        evidence = weight if np.ptp(weight) > 2 * tolerance else weight[:1]
        luck = np.prod(tolerance / np.maximum(abs(evidence), tolerance)) * len(self._named)
        found = [
            Product(sign) * base * operation.symbols(self._product(i), self._product(j))
            for base in self._named
            for sign in (1, -1)
            for operation in operations
            for i, j in self._pairs(weight, sign * base.value(self.constants), tolerance, operation)
            if (i + 1) * (j + 1) * luck < CHANCE and (i != j or operation.scales)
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
        values, (order, keys) = self._values, self._indexes[operation.scales]
        with np.errstate(all="ignore"):
            key = _key(weight / base, operation.scales)
            slack = np.mean(tolerance / abs(weight if operation.scales else base))
        if not np.isfinite(key) or (operation.scales and slack > 1):
            return iter(())
        wanted = operation.sign * (key - keys)
        starts, stops = np.searchsorted(keys, [wanted - slack, wanted + slack])
        counts = np.minimum(stops - starts, 16)  # More would be too many to choose among.
        i = np.repeat(order, counts)
        j = order[np.arange(len(i)) + np.repeat(starts + counts - counts.cumsum(), counts)]
        errors = base * operation.numbers(values[i], values[j]) - weight
        i, j = (k[(abs(errors) <= tolerance).all(axis=1)] for k in (i, j))
        return ((i[k], j[k]) for k in np.lexsort((i, (i + 1) * (j + 1)))[:3])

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
        names = list(self.constants)
        factors = Counter(names[k] for k in self._picks[index] if k < len(names))
        return Product(1, tuple(factors.items()))

    def _ordered(self, product: Product) -> Product:
        def place(power: tuple[Any, int]) -> int:
            return self._order.get(power[0], len(self._order))

        return Product(product.number, tuple(sorted(product.powers, key=place)))


@cache
def _picks(count: int) -> Array:
    """The factors of the shortest products of `count` constants. The index `count` is a 1."""
    longest = max(d for d in range(HIGHEST_POWER + 1) if math.comb(count + d, d) <= MOST_PRODUCTS)
    picks = np.array(list(combinations_with_replacement(range(count + 1), longest)))
    return picks[np.argsort((picks < count).sum(axis=1), kind="stable")]


def _key(values: Array, scales: bool) -> Any:
    """One number for all the settings, which adds up as the values multiply, or as they add."""
    return (np.log(values) if scales else values).mean(axis=-1)


def _index(values: Array, scales: bool) -> tuple[Array, Array]:
    """The order of the products by their keys, and the keys in that order."""
    keys = _key(abs(values) if scales else values, scales)
    return np.argsort(keys, kind="stable"), np.sort(keys)


def _rounded(number: float, tolerance: float) -> float:
    """The number with the fewest digits that the tolerance allows."""
    roundings = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next((x for x in roundings if abs(x - number) <= tolerance), float(number))
