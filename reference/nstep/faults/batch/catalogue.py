"""Every known fault of the level `batch`."""

from nstep.faults.batch import bootstraps, buffers, ends, masks, results, weights, windows

_THEMES = (ends, bootstraps, buffers, masks, windows, results, weights)

FAULTS = tuple(fault for theme in _THEMES for fault in theme.FAULTS)
