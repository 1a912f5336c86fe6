"""Telling what a long audit is doing."""

from time import monotonic
from typing import TextIO

PATIENCE = 4.0
"""In seconds."""


class Progress:
    """Prints stages as lines, at most one in `PATIENCE` seconds. A quick audit prints none."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._last = monotonic()

    def __call__(self, stage: str, slow: bool = False) -> None:
        """Note the stage that begins. One that is known to be `slow` is always printed."""
        if slow or monotonic() - self._last > PATIENCE:
            print(f"{stage} …", file=self._stream, flush=True)
            self._last = monotonic()
