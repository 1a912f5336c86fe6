"""Times, lengths and indices that are unknown, and the sequences that they index."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from nstep.proofs.algebra import Undecided

Index: TypeAlias = Any
"""An `int` or an `Integer`."""


class Count(NamedTuple):
    """An unknown that is 0, 1, 2 or more, and less than `limit` if there is one."""

    name: str
    limit: Index = None

    def __hash__(self) -> int:
        return hash(self.name)


def count(name: str, limit: Index = None) -> Index:
    """That unknown, as a number."""
    return Integer(0, {Count(name, limit): 1})


class Integer:
    """A constant plus multiples of counts. A comparison that their values could change raises."""

    def __init__(self, constant: int, multiples: Mapping[Count, int]) -> None:
        self.constant, self.multiples = constant, multiples

    def __add__(self, other: Index) -> Index:
        if isinstance(other, int):
            return Integer(self.constant + other, self.multiples)
        mine, theirs = self.multiples, other.multiples
        sums = {c: k for c in {**mine, **theirs} if (k := mine.get(c, 0) + theirs.get(c, 0))}
        constant = self.constant + other.constant
        return Integer(constant, sums) if sums else constant

    def __mul__(self, factor: int) -> Index:
        if not isinstance(factor, int):
            raise Undecided(f"it multiplies {self} by {factor}")
        multiples = {c: k * factor for c, k in self.multiples.items()}
        return Integer(self.constant * factor, multiples) if factor else 0

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Index:
        return self * -1

    def __sub__(self, other: Index) -> Index:
        return self + -other

    def __rsub__(self, other: Index) -> Index:
        return -self + other

    def __mod__(self, modulus: Index) -> Index:
        for rest in self, self - modulus:
            if surely_ascending(0, rest, modulus - 1):
                return rest
        raise Undecided(f"it needs {self} modulo {modulus}")

    def __le__(self, other: Index) -> bool:
        if (holds := surely_ascending(self, other)) or surely_ascending(other + 1, self):
            return holds
        raise Undecided(f"it compares {self} with {other}, and that depends on their values")

    def __lt__(self, other: Index) -> bool:
        return bool(self + 1 <= other)

    def __ge__(self, other: Index) -> bool:
        return not self < other

    def __gt__(self, other: Index) -> bool:
        return not self <= other

    def __eq__(self, other: Index) -> bool:
        return bool(self <= other and self >= other)

    def __bool__(self) -> bool:
        return self != 0

    def __hash__(self) -> int:
        return hash(str(self))

    def __repr__(self) -> str:
        terms = sorted((c.name, k) for c, k in self.multiples.items())
        text = "".join({1: "+", -1: "-"}.get(k, f"{k:+}") + name for name, k in terms)
        return text.removeprefix("+") + (f"{self.constant:+}" if self.constant else "")


def surely_ascending(*indices: Index) -> bool:
    """Whether each is at most the next, whatever the unknowns are."""
    return all(_surely_natural(high - low) for low, high in pairwise(indices))


def _surely_natural(value: Index) -> bool:
    if isinstance(value, int):
        return value >= 0
    for c, k in value.multiples.items():
        if k < 0 and c.limit is not None:  # The value is least where this count is largest.
            return _surely_natural(value + k * (c.limit - 1 - count(*c)))
    return bool(value.constant >= 0 and min(value.multiples.values()) > 0)


@dataclass(eq=False)
class Lookup:
    """A sequence or a table that works out each item when it is asked for."""

    item: Callable[[Any], Any]
    length: Index = None
    shape: tuple[Index, ...] = ()

    def __getitem__(self, key: Any) -> Any:
        if self.length is not None and not surely_ascending(0, key, self.length - 1):
            raise Undecided(f"index {key} may be outside a sequence of length {self.length}")
        return self.item(key)

    def __iter__(self) -> Iterator[Any]:
        raise Undecided("it needs the whole of a sequence of unknown length")

    def __bool__(self, *other: object) -> bool:
        return any(self)

    __eq__ = __bool__


class Span(Lookup):
    """The integers from `low` to just before `high`, upward if `step` is 1 and downward if −1."""

    def __init__(self, low: Index, high: Index, step: int) -> None:
        self.low, self.high, self.step = low, low if high < low else high, step
        first = low if step == 1 else high - 1
        super().__init__(lambda i: first + step * i, self.high - low)
