"""Showing a report in Jupyter."""

from typing import Any


class Displayed:
    """An object that Jupyter and IPython show as its whole `str`, and not as its short `repr`."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
