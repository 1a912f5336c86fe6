"""Every known fault."""

from nstep.faults import backups, batch, ends, ratios, settings, timing, windows

_THEMES = (ends, windows, ratios, backups, timing, settings, batch)

FAULTS = {fault.id: fault for theme in _THEMES for fault in theme.FAULTS}
