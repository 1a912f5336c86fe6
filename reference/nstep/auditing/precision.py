"""How exactly numbers were kept and printed, as far as their digits tell."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

import numpy as np

from nstep.auditing.history import Floats

SAMPLE = 5000


@dataclass(frozen=True)
class Precision:
    """The most decimals and significant digits that any of some numbers shows."""

    decimals: int
    digits: int
    single: bool
    """Whether every one of them could be a float32."""

    def rounding(self, values: Floats) -> Floats:
        """How far printing may have moved each value, to fixed decimals or to fixed digits."""
        with np.errstate(divide="ignore"):
            leading = np.floor(np.log10(np.abs(np.nan_to_num(values, posinf=0, neginf=0))))
        rounding: Floats = 10.0 ** np.maximum(-self.decimals, leading - self.digits + 1) / 2
        return rounding


def precision_of(printed: Iterable[str]) -> Precision:
    """Judge by a sample of the numbers as they are printed."""
    finite = [
        number
        for number in map(Decimal, islice(dict.fromkeys(printed), SAMPLE))
        if number.is_finite()
    ]
    shapes = [number.as_tuple() for number in finite]
    exponents = np.array([shape.exponent for shape in shapes], float).clip(-300, 300)
    values = np.array(finite, float)
    with np.errstate(over="ignore"):
        single = (np.abs(values.astype(np.float32) - values) <= 10**exponents * 0.5001).all()
    digits = max((len(shape.digits) for shape in shapes), default=1)
    return Precision(-int(exponents.min(initial=0)), digits, bool(single))


def shortest(values: Floats) -> Iterable[str]:
    """The distinct values, printed as briefly as keeps them, in a sample spread over them all."""
    distinct = np.unique(values)
    return map(repr, distinct[:: len(distinct) // SAMPLE + 1].tolist())
