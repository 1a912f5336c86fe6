"""Turning what callers pass into arrays of one library, and refusing the rest by name."""

from collections.abc import Callable, Sequence
from math import inf, prod
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from array_api_compat import device, is_array_api_obj

from nstep.batch.libraries import Array, known, namespace, without_gradient
from nstep.errors import InputError


class _Unstated(int):
    """A default that can be told from the same number when a caller states it."""


LAST: int = _Unstated(-1)
_NUMPY = (np.ndarray, np.generic)


def is_unit(x: Any) -> Any:
    """Whether x can be a probability, γ, λ or σ."""
    return (x >= 0) & (x <= 1)


def is_weight(x: Any) -> Any:
    """Whether x can be a density or a trace."""
    return (x >= 0) & (x < inf)


def is_divisor(x: Any) -> Any:
    """Whether x can be b(A_t|S_t)."""
    return (x > 0) & (x < inf)


class Range(NamedTuple):
    """The numbers that an argument may hold. No range holds NaN."""

    holds: Callable[[Any], Any]
    words: str

    def require(self, name: str, array: Array, mask: Array) -> None:
        """Name the first item that counts and is out of range."""
        xp, valid = namespace(array), self.holds(array)
        if mask is not None:
            valid = valid | ~mask
        if known(xp.all(valid)) == 0:
            place = tuple(int(indices[0]) for indices in xp.nonzero(~valid))
            item = f"{name}[{', '.join(map(str, place))}] is {known(array[place]):.7g}"
            raise InputError(f"{item}, but must be {self.words}")


UNIT = Range(is_unit, "from 0 to 1")
WEIGHT = Range(is_weight, "at least 0 and finite")
DIVISOR = Range(is_divisor, "above 0 and finite")
THRESHOLD = Range(lambda x: x > 0, "above 0")
_FLAG = Range(lambda x: (x == 0) | (x == 1), "0 or 1")


class Reader:
    """Reads one call's arguments. The first tensor among them sets the library and the device."""

    def __init__(self, rewards: Any, mask: Any, *others: Any) -> None:
        tensors = (x for x in (rewards, *others, mask) if _is_tensor(x))
        first = next(tensors, np.empty(0))
        self.xp, self.device = namespace(first), device(first)
        self.in_numpy = isinstance(first, np.ndarray)
        self.shape: tuple[int, ...] = tuple(self.array("rewards", rewards).shape)
        if not self.shape:
            raise InputError("rewards must have a time axis, but is a single number")
        self.mask: Array = None
        if mask is not None:
            self.mask = self.flags("mask", mask)

    def array(self, name: str, given: Any) -> Array:
        """Real numbers or booleans of any shape, with no gradient. It needn't be a copy."""
        if not _is_tensor(given) or namespace(given) is not self.xp:
            array = _through_numpy(name, given)
            return array if self.in_numpy else self.xp.asarray(array.copy(), device=self.device)
        if self.xp.isdtype(given.dtype, "complex floating"):
            raise InputError(f"{name} must hold real numbers or booleans, got dtype {given.dtype}")
        return without_gradient(given)

    def steps(self, name: str, given: Any) -> Array:
        """One item a step. Nothing is broadcast: a stray axis would give wrong returns silently."""
        return self._shaped(name, self.array(name, given))

    def floats(self, names: Sequence[str], given: Sequence[Any]) -> list[Array]:
        """Arrays of one float type, which is float32 if no float among them is wider."""
        xp, arrays = self.xp, list(map(self.steps, names, given))
        # Beside tensors, a list of Python's floats has no width of its own.
        typed = (x for x, raw in zip(arrays, given, strict=True) if self._is_typed(raw))
        dtypes = [x.dtype for x in typed if xp.isdtype(x.dtype, "real floating")]
        dtypes = dtypes or [xp.asarray(0.0).dtype]
        dtype = xp.float64 if any(dtype == xp.float64 for dtype in dtypes) else xp.float32
        return [x if x.dtype == dtype else xp.astype(x, dtype) for x in arrays]

    def flags(self, name: str, given: Any) -> Array:
        """Booleans, from booleans or from numbers that are 0 or 1."""
        array = self.steps(name, given)
        if array.dtype == self.xp.bool:
            return array
        _FLAG.require(name, array, self.mask)
        return array != 0

    def parameter(self, name: str, given: Any, dtype: Any) -> Any:
        """γ, λ or σ: one number, or one a step."""
        if isinstance(given, Real) or (array := self.array(name, given)).ndim == 0:
            return as_number(name, given, UNIT)
        return self.xp.astype(self._shaped(name, array), dtype, copy=False)

    def _shaped(self, name: str, array: Array) -> Array:
        if (shape := tuple(array.shape)) != self.shape:
            raise InputError(f"{name} has shape {shape}, but rewards has shape {self.shape}")
        return array

    def _is_typed(self, given: Any) -> bool:
        return self.in_numpy or hasattr(given, "dtype")


def as_number(name: str, given: Any, allowed: Range) -> Any:
    """A float, from any single real number. One that is only traced stays as it is."""
    number: float | None = given
    if type(given) is not float:
        array = without_gradient(given) if _is_tensor(given) else _through_numpy(name, given)
        if array.ndim:
            raise InputError(f"{name} must be a single number, but has shape {tuple(array.shape)}")
        if (number := known(array)) is None:
            return array
    if not allowed.holds(number):
        raise InputError(f"{name} must be {allowed.words}, got {number}")
    return number


def as_horizon(n: Any) -> int:
    """A whole number of steps, from 1 on."""
    if not _is_integer(n) or n < 1:
        raise InputError(f"n must be an integer of at least 1, or None for no limit, got {n!r}")
    return int(n)


def as_axis(time_axis: Any, shape: tuple[int, ...]) -> int:
    """The axis of time, counted from 0."""
    if time_axis is LAST and shape[-1] == 1 and prod(shape) > 1:
        raise InputError(
            f"rewards has shape {shape}, and time runs along the last axis, so each stream "
            "would have one step. Say which axis is time: time_axis=0 for [T, N, 1], "
            "time_axis=1 for [N, T, 1], or time_axis=-1 if one step is what you mean."
        )
    axes = len(shape)
    if not (_is_integer(time_axis) and -axes <= time_axis < axes):
        raise InputError(f"time_axis must be an axis of rewards, {shape}, got {time_axis!r}")
    return int(time_axis % axes)


def _is_integer(given: Any) -> bool:
    return isinstance(given, Integral) and not isinstance(given, bool)


def _is_tensor(given: Any) -> bool:
    return not isinstance(given, _NUMPY) and is_array_api_obj(given)


def _through_numpy(name: str, given: Any) -> Array:
    """Booleans, integers, float32 or float64, from anything that NumPy can read."""
    for part in given if isinstance(given, list | tuple) else [given]:
        if isinstance(part, np.ma.MaskedArray) and np.ma.getmaskarray(part).any():
            raise InputError(
                f"{name} is a masked array with hidden items. To leave steps out, pass its `.data` "
                "and `mask=`, which is True at the steps that count (the opposite of NumPy's)."
            )
    try:
        array = np.asarray(given)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} can't be read as an array: {error}") from error
    if array.dtype.kind in "biu":
        return array
    if not np.can_cast(array.dtype, np.longdouble):
        found = "None" if given is None else f"dtype {array.dtype}"
        raise InputError(f"{name} must hold real numbers or booleans, got {found}")
    return array.astype(np.float32 if array.itemsize <= 4 else np.float64, copy=False)
