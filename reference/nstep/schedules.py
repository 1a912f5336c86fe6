"""Moved to `nstep.settings`."""

from nstep.settings import Schedule, per_episode

__all__ = ["Schedule", "per_episode"]
