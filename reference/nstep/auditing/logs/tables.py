"""A table or a policy in a file, with one entry a row."""

from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from nstep.auditing.logs.cells import label, numeral
from nstep.auditing.logs.digits import Digits
from nstep.auditing.logs.sheet import Sheet

Entry: TypeAlias = tuple[Hashable, ...]
"""(state,) or (state, action)."""


class TableFile(NamedTuple):
    """The entries, in the file's order."""

    entries: dict[Entry, float]
    rounding: dict[Entry, float]
    """How far printing may have moved each."""


def read_table(path: Path, column: str = "value") -> TableFile:
    """It holds action values if it has an `action` column that isn't empty."""
    sheet = Sheet(path, ["state", column], ["action"])
    by_action = "action" in sheet and any(sheet.words("action")[0])
    names = [_labels(sheet, key) for key in ["state", *["action"] * by_action]]
    texts, positions = sheet.words(column)
    printed = [numeral(text, sheet.comma_is_decimal) for text in texts]
    entries: dict[Entry, float] = {}
    for row, entry in enumerate(zip(*names, strict=True)):
        if entry in entries:
            hint = "" if by_action else ". Action values need a column called action"
            sheet.refuse(row, f"gives the entry {list(entry)} a second time{hint}")
        try:
            entries[entry] = float(printed[positions[row]])
        except ValueError:
            sheet.refuse_cell(row, column, "a number")
    rounding = Digits.of(printed).rounding(np.array([*entries.values()]))
    return TableFile(entries, dict(zip(entries, rounding.tolist(), strict=True)))


def _labels(sheet: Sheet, column: str) -> list[Hashable]:
    texts, positions = sheet.words(column)
    if "" in texts:
        sheet.refuse_cell(int(np.argmax(np.equal(texts, "")[positions])), column, "given")
    names = list(map(label, texts))
    return [names[position] for position in positions.tolist()]
