"""Moved to `file_text`."""

from nstep.cases.file_text import case_file_text

__all__ = ["case_file_text"]
