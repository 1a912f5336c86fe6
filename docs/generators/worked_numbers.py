"""A number that remembers the arithmetic that made it."""

from collections.abc import Callable
from operator import add, mul, sub, truediv
from typing import Any

from docs.generators.markup import number

SUM, PRODUCT, ATOM = range(3)
"""How tightly a text binds."""


class Written:
    """A float with its `text`: `Written(1) + Written(0.5) * Written(4)` reads `1 + 0.5 × 4`."""

    def __init__(self, value: Any, text: str = "", binding: int = ATOM) -> None:
        self.value = float(value)
        self.text = text or number(self.value)
        self.binding = binding

    def settle(self) -> str:
        """Give `text = value` and forget the text, so that the next line reads by itself."""
        working, self.text, self.binding = self.text, number(self.value), ATOM
        return working if working == self.text else f"{working} = {self.text}"

    def __float__(self) -> float:
        return self.value

    # The integers 0 and 1 start sums and products in the specification, and aren't shown.
    def __add__(self, other: Any) -> "Written":
        return self if _is_integer(other, 0) else _combine(self, "+", other, add)

    def __radd__(self, other: Any) -> "Written":
        return self if _is_integer(other, 0) else _combine(other, "+", self, add)

    def __sub__(self, other: Any) -> "Written":
        return _combine(self, "−", other, sub)

    def __rsub__(self, other: Any) -> "Written":
        return _combine(other, "−", self, sub)

    def __mul__(self, other: Any) -> "Written":
        return self if _is_integer(other, 1) else _combine(self, "×", other, mul)

    def __rmul__(self, other: Any) -> "Written":
        return self if _is_integer(other, 1) else _combine(other, "×", self, mul)

    def __truediv__(self, other: Any) -> "Written":
        return _combine(self, "/", other, truediv)

    def __pow__(self, exponent: int) -> "Written":
        if exponent == 1:
            return self
        return Written(self.value**exponent, f"{_operand(self, ATOM)}^{exponent}")


def _is_integer(value: Any, integer: int) -> bool:
    return type(value) is int and value == integer


def _combine(
    left: Any, sign: str, right: Any, operation: Callable[[float, float], float]
) -> Written:
    left, right = (x if isinstance(x, Written) else Written(x) for x in (left, right))
    binding = SUM if sign in "+−" else PRODUCT
    left_text = left.text if left.binding >= binding else f"({left.text})"
    text = f"{left_text} {sign} {_operand(right, binding + (sign in '−/'))}"
    return Written(operation(left.value, right.value), text, binding)


def _operand(written: Written, binding: int) -> str:
    bare = written.binding >= binding and not written.text.startswith("−")
    return written.text if bare else f"({written.text})"
