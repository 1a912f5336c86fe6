"""What an experiment gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from nstep import plotting
from nstep.files import write_csv
from nstep.plotting import Figure

Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Report:
    """The rows of the CSV, the findings in words, and a function that draws the plot."""

    rows: list[Row]
    """A NaN stands where there is no number to give, as when a run diverged."""
    notes: list[str]
    draw: Callable[[Figure], None]

    def write(self, directory: Path, name: str) -> None:
        """Write NAME.csv and NAME.png."""
        self.write_rows(directory / f"{name}.csv")
        plotting.save(self.draw, directory / f"{name}.png")

    def write_rows(self, path: Path) -> None:
        """Write the CSV, with ten digits. A NaN is an empty cell."""
        write_csv(path, self.rows[0], ([_cell(x) for x in row.values()] for row in self.rows))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else f"{value:.10g}"
    return value


def select(rows: list[Row], **wanted: Any) -> list[Row]:
    """The rows that have these values."""
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def columns(rows: list[Row], *names: str) -> list[list[Any]]:
    """The values under each name."""
    return [[row[name] for row in rows] for name in names]


def best(rows: list[Row], name: str, choose: Callable[..., Any] = min) -> Row:
    """The row with the least number under `name`, or the first row if none has a number."""
    numbered = [row for row in rows if not math.isnan(row[name])]
    chosen: Row = choose(numbered, key=lambda row: row[name], default=rows[0])
    return chosen


def divergence_notes(rows: list[Row]) -> list[str]:
    """Says how many settings have no result, if any."""
    count = sum(row["diverged"] > 0 for row in rows)
    if not count:
        return []
    return [f"Runs diverged in {count} of {len(rows)} settings, which are left out of the plot"]
