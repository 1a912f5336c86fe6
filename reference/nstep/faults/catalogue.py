"""Every known fault."""

from nstep.faults import (
    backups,
    batch,
    control_variates,
    discounts,
    ends,
    ratios,
    settings,
    timing,
    windows,
)

_THEMES = (ends, discounts, windows, ratios, backups, control_variates, timing, settings, batch)

FAULTS = {fault.id: fault for theme in _THEMES for fault in theme.FAULTS}
