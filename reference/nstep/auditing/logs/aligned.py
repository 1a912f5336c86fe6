"""Columns with spaces between them, as `print` and `numpy.savetxt` write them."""

import re
from collections.abc import Iterator

CELL = re.compile(r'"[^"]*"|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|\S+')
"""Spaces within quotes or brackets belong to the cell."""


def rows(header: str, lines: list[str]) -> Iterator[list[str] | None]:
    """The header's cells, then each line's, or None where they can't be matched with columns."""
    names = list(CELL.finditer(re.sub("^#", " ", header)))
    yield [name[0] for name in names]
    columns = [name.span() for name in names]
    padded = "  " in header.strip() or header.startswith(" ")
    for line in lines:
        cells = CELL.findall(line)
        if len(cells) in (0, len(columns)):
            yield cells
        elif padded or line.startswith(" "):
            yield _by_position(line, columns)
        else:  # One space ends each cell, so two stand for an empty one.
            yield re.findall(f"({CELL.pattern}|)(?: |$)", line)


def _by_position(line: str, columns: list[tuple[int, int]]) -> list[str] | None:
    """An empty cell can't be seen, so each of the others must stand below its column's name."""
    cells = [""] * len(columns)
    for cell in CELL.finditer(line):
        above = [i for i, (a, b) in enumerate(columns) if a < cell.end() and cell.start() < b]
        if cell.start() == 0 and cell.end() < columns[0][0] and cell[0].isdigit():
            continue  # The row's number, as pandas prints it.
        if len(above) != 1 or cells[above[0]]:
            return None
        cells[above[0]] = cell[0]
    return cells
