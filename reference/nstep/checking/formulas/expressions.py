"""Weighted sums in symbols, such as R_1 + γ R_2 + γ² V(S_2)."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

Factor: TypeAlias = "str | tuple[Product, ...]"
"""The name of a constant, or a sum of products."""

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Product:
    """A number times some factors, each to a whole power."""

    number: float = 1
    powers: tuple[tuple[Factor, int], ...] = ()

    def __mul__(self, other: "Product") -> "Product":
        powers = Counter(dict(self.powers))
        powers.update(dict(other.powers))
        return Product(self.number * other.number, tuple(p for p in powers.items() if p[1]))

    def __truediv__(self, other: "Product") -> "Product":
        return self * Product(1 / other.number, tuple((f, -power) for f, power in other.powers))

    def value(self, constants: Mapping[str, Any]) -> Any:
        """Its value. The constants may be numbers or arrays."""
        return self.number * math.prod(_value(f, constants) ** power for f, power in self.powers)

    def length(self) -> int:
        """How many constants it multiplies and adds. A division counts for two."""
        return sum(
            max(power, -2 * power) * (1 if isinstance(f, str) else sum(p.length() + 1 for p in f))
            for f, power in self.powers
        )


class Term(NamedTuple):
    """A weight times a quantity. The quantity "" is the number 1."""

    weight: Product
    quantity: str = ""


Expression: TypeAlias = Sequence[Term]


def evaluate(expression: Expression, values: Mapping[str, Any]) -> Any:
    """The value of an expression, given that of each constant and quantity."""
    return sum(weight.value(values) * (values[name] if name else 1) for weight, name in expression)


def common_factor(products: Sequence[Product]) -> Product:
    """The factors that all of the products have."""
    powers = [dict(product.powers) for product in products]
    shared = []
    for factor, first in powers[0].items():
        each = [own.get(factor, 0) for own in powers]
        if all(power * first > 0 for power in each):
            shared.append((factor, min(each, key=abs)))
    return Product(1, tuple(shared))


def written(expression: Expression) -> str:
    """The expression as text. What all its terms share stands before square brackets."""
    if len(expression) > 1 and (shared := common_factor([w for w, _ in expression])).powers:
        inside = _sum([Term(weight / shared, quantity) for weight, quantity in expression])
        return f"{_term(Term(shared))} [{inside}]"
    return _sum(expression)


def _value(factor: Factor, constants: Mapping[str, Any]) -> Any:
    return constants[factor] if isinstance(factor, str) else sum(p.value(constants) for p in factor)


def _sum(terms: Expression) -> str:
    text = "".join(f" {'−' if term.weight.number < 0 else '+'} {_term(term)}" for term in terms)
    return (text[1].strip("+") + text[3:]) if terms else "0"


def _term(term: Term) -> str:
    """Without its sign."""
    size = abs(term.weight.number)
    factors = [
        (f if isinstance(f, str) else f"({_sum([Term(product) for product in f])})")
        + (str(power).translate(_SUPERSCRIPTS) if power != 1 else "")
        for f, power in term.weight.powers
    ]
    words = [f"{size:.9g}" if size != 1 else "", *factors, term.quantity]
    return " ".join(filter(None, words)) or "1"
