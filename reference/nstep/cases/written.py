"""Moved to `worked_numbers`."""

from nstep.cases.worked_numbers import Written

__all__ = ["Written"]
