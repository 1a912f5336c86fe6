"""Known faults of returns over arrays."""

from nstep.faults.batch.catalogue import FAULTS

__all__ = ["FAULTS"]
