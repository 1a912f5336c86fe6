"""Tables and policies in files."""

from pathlib import Path

from nstep.auditing.cells import TEXT, label, number_text, refuse_cell
from nstep.auditing.files import Sheet
from nstep.auditing.tables import Entries
from nstep.errors import InputError


def read_table(path: Path, by_action: bool, column: str = "value") -> tuple[Entries, list[str]]:
    """The entries of a file with one a row, and their numbers as they were printed."""
    keys = ["state", "action"] if by_action else ["state"]
    sheet = Sheet(path, [*keys, column], [] if by_action else ["action"])
    read = sheet.select(dict.fromkeys(keys, TEXT) | {column: number_text(sheet)})
    entries: Entries = {}
    for row, (*parts, text) in enumerate(zip(*read.values(), strict=True)):
        if "" in parts:
            refuse_cell(sheet, row, keys[parts.index("")], "given")
        key = tuple(map(label, parts))
        if key in entries and "action" in sheet and not by_action:
            raise InputError(f"{path}: holds action values, but the algorithm learns state values")
        if key in entries:
            sheet.refuse(row, f"gives the entry {list(key)} a second time")
        try:
            entries[key] = float(text)
        except ValueError:
            refuse_cell(sheet, row, column, "a number")
    return entries, read[column].tolist()
