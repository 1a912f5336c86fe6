"""Moved to `nstep.validation`."""

from nstep.validation import *  # noqa: F403
