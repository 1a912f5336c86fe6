"""Known faults of returns over buffers."""

from nstep.faults.batch import ends, weights, windows
from nstep.faults.fault import Fault

FAULTS: tuple[Fault, ...] = (*ends.FAULTS, *windows.FAULTS, *weights.FAULTS)
