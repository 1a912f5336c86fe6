"""Moving numbers between arithmetics."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from nstep.spec.interfaces import Number

Arithmetic: TypeAlias = Callable[[Any], Number]
"""Turns an input number into the kind to compute with: `float`, `exact`, `numpy.float32`, …"""


def exact(number: Any) -> Fraction:
    """The number as a Fraction. A float counts as the decimal that it prints: 0.1 is 1/10."""
    return Fraction(str(number)) if isinstance(number, float) else Fraction(number)


def convert(data: Any, number: Arithmetic) -> Any:
    """Apply `number` to every number in nested lists."""
    return [convert(item, number) for item in data] if isinstance(data, list) else number(data)
