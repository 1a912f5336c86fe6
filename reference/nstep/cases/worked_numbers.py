"""A number that remembers the arithmetic that made it."""

from collections.abc import Callable
from functools import total_ordering
from operator import add, mul, sub, truediv
from typing import Any

SUM, PRODUCT, ATOM = range(3)
"""How tightly a text binds."""

LONGEST_OPERAND = 60
"""A longer operand goes on a line of its own."""
MOST_EARLIER_LINES = 6


@total_ordering
class Written:
    """A float with its `text`: `Written(1) + Written(0.5) * Written(4)` reads `1 + 0.5 × 4`."""

    def __init__(self, value: Any) -> None:
        self.value = float(value)
        self.text = f"{self.value:.9g}".replace("-", "−", self.value < 0)
        self.binding = ATOM
        self.earlier: tuple[str, ...] = ()
        self.power: tuple[float, int] | None = (self.value, 1)

    def lines(self, name: str) -> list[str]:
        """`name = text = value`, after the lines that its long operands were moved to."""
        result = Written(self).text
        steps = [name, self.text] if self.text == result else [name, self.text, result]
        return [*self.earlier, " = ".join(steps)]

    def __float__(self) -> float:
        return self.value

    def __eq__(self, other: Any) -> bool:
        return self.value == float(other)

    def __lt__(self, other: Any) -> bool:
        return self.value < float(other)

    def __hash__(self) -> int:
        return hash(self.value)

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
        if _is_integer(other, 1):
            return self
        if self.power and isinstance(other, Written) and other.power == (self.power[0], 1):
            return other._raised(self.power[1] + 1)
        return _combine(self, "×", other, mul)

    def __rmul__(self, other: Any) -> "Written":
        return self if _is_integer(other, 1) else _combine(other, "×", self, mul)

    def __truediv__(self, other: Any) -> "Written":
        return _combine(self, "/", other, truediv)

    def __rtruediv__(self, other: Any) -> "Written":
        return _combine(other, "/", self, truediv)

    def __pow__(self, exponent: int) -> Any:
        if exponent in (0, 1):
            return self if exponent else 1
        return self._raised(exponent)

    def _raised(self, exponent: int) -> "Written":
        result = Written(self.value**exponent)
        result.text = f"{_operand(Written(self), ATOM)}^{exponent}"
        result.power = (self.value, exponent)
        return result


def _is_integer(number: Any, integer: int) -> bool:
    return type(number) is int and number == integer


def _combine(
    left: Any, sign: str, right: Any, operation: Callable[[float, float], float]
) -> Written:
    left, right = _shortened(left), _shortened(right)
    result = Written(operation(left.value, right.value))
    result.binding = SUM if sign in "+−" else PRODUCT
    right_binding = result.binding + (sign in "−/")
    left_text = left.text if left.binding >= result.binding else f"({left.text})"
    result.text = f"{left_text} {sign} {_operand(right, right_binding)}"
    result.power = None
    result.earlier = (*left.earlier, *right.earlier)
    if len(result.earlier) > MOST_EARLIER_LINES:
        result.earlier = ("…", *result.earlier[1 - MOST_EARLIER_LINES :])
    return result


def _operand(number: Written, binding: int) -> str:
    bare = number.binding >= binding and not number.text.startswith("−")
    return number.text if bare else f"({number.text})"


def _shortened(number: Any) -> Written:
    if not isinstance(number, Written):
        return Written(number)
    if len(number.text) <= LONGEST_OPERAND:
        return number
    short = Written(number)
    short.earlier = (*number.earlier, f"{number.text} = {short.text}")
    return short
