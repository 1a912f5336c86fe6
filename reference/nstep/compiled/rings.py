"""What `index_ring` and `number_ring` give in compiled code."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from nstep.compiled.objects import compile_indexing, constructor


class MaskedRing(NamedTuple):
    """A ring whose size is a power of two, so that a mask can take the place of a division.

    The specification never reads a slot that has left its window, so it doesn't mind spare ones.
    """

    slots: Any
    mask: int

    def __getitem__(self, t: Any) -> Any:
        return self.slots[np.uint64(t & self.mask)]

    def __setitem__(self, t: int, item: Any) -> None:
        self.slots[np.uint64(t & self.mask)] = item


compile_indexing(MaskedRing)


def ring_makers(storage: ModuleType, exact: bool) -> dict[Any, Callable[[int], Any]]:
    """What to compile for the two makers of rings. An `exact` ring is the `Ring` of `storage`."""
    dtypes = {storage.index_ring: np.int64, storage.number_ring: np.float64}
    makers = {f: _exact(storage.Ring, t) if exact else _masked(t) for f, t in dtypes.items()}
    for function, maker in makers.items():  # The linker tells functions apart by name.
        maker.__qualname__ = f"{storage.__name__.replace('.', '_')}_{function.__name__}"
    return makers


def _masked(dtype: Any) -> Callable[[int], Any]:
    def make(size: int) -> Any:
        slots = 1
        while slots < size:
            slots *= 2
        return MaskedRing(np.empty(slots, dtype), slots - 1)

    return make


def _exact(cls: type, dtype: Any) -> Callable[[int], Any]:
    ring = constructor(cls, ("slots",), True)

    def make(size: int) -> Any:
        return ring(np.zeros(size, dtype))

    return make
