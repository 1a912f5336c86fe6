"""How far printing may have moved a number, as far as its digits tell."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import numpy as np

from nstep.auditing.run import Floats

SAMPLE = 2000


@dataclass(frozen=True)
class Digits:
    """The most decimals, and the most significant digits, that any of some numbers shows."""

    decimals: int
    significant: int

    @classmethod
    def of(cls, printed: Iterable[str]) -> Self:
        """Count them in the numbers as they were printed."""
        shapes = [number.as_tuple() for number in map(Decimal, printed) if number.is_finite()]
        decimals = max((-int(shape.exponent) for shape in shapes), default=0)
        significant = max((len(shape.digits) for shape in shapes), default=1)
        return cls(min(max(decimals, 0), 300), significant)

    def rounding(self, values: Floats) -> Floats:
        """Half a unit of each value's last digit, whether the decimals or the digits were fixed."""
        with np.errstate(divide="ignore"):
            leading = np.floor(np.log10(np.abs(np.nan_to_num(values, posinf=0, neginf=0))))
        rounding: Floats = 10.0 ** np.maximum(-self.decimals, leading - self.significant + 1) / 2
        return rounding


def rounding_of(values: Floats) -> float:
    """The most that printing can have moved one of them. Those like −1 and 0.25 count as exact."""
    distinct = np.unique(values[np.isfinite(values)])
    sample = distinct[:: len(distinct) // SAMPLE + 1]
    digits = Digits.of(map(repr, sample.tolist()))
    if digits.decimals < 2 or not 2 <= digits.significant <= 12:
        return 0.0
    if not (np.rint(sample * 10.0**digits.decimals) % 5).any():
        return 0.0
    return float(digits.rounding(distinct).max())
