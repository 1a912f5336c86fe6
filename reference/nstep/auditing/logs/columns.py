"""Some rows of a sheet, read as labels, flags and numbers."""

from collections.abc import Hashable
from typing import Any, NoReturn

import numpy as np

from nstep.auditing.logs import cells
from nstep.auditing.logs.sheet import Sheet
from nstep.auditing.run import Flags, Floats, Indices

EMPTY = -1


class Columns:
    """The chosen rows, counted from 0. A column that the sheet lacks is empty."""

    def __init__(self, sheet: Sheet, chosen: Flags) -> None:
        self.sheet = sheet
        self.rows = np.flatnonzero(chosen)

    def __len__(self) -> int:
        return len(self.rows)

    def labels(self, column: str, known: dict[Hashable, int]) -> Indices:
        """Each cell's position in `known`, or `EMPTY`. New labels join it in order of their use."""
        texts, positions = self._words(column)
        first_use = np.full(len(texts), len(self))
        first_use[positions[::-1]] = np.arange(len(self))[::-1]
        numbers = np.full(len(texts), EMPTY, np.int32)
        for word in np.argsort(first_use)[: np.count_nonzero(first_use < len(self))].tolist():
            if texts[word]:
                numbers[word] = known.setdefault(cells.label(texts[word]), len(known))
        return numbers[positions]

    def given_labels(self, column: str, known: dict[Hashable, int]) -> Indices:
        """The same, for a column that has no empty cell."""
        labels = self.labels(column, known)
        self.demand(labels != EMPTY, column, "given")
        return labels

    def numbers(self, column: str) -> Floats:
        """NaN for a blank cell, and infinity for one that is no number."""
        if column not in self.sheet:
            return np.full(len(self), np.nan)
        return self.sheet.numbers(column)[self.rows]

    def flags(self, columns: list[str], false: Flags) -> list[Flags]:
        """Columns of flags, all of which are known to be false in the rows `false`."""
        words = [self._words(column) for column in columns]
        meaning = {text: cells.flag(text) for texts, _ in words for text in texts}
        if None in meaning.values() and True not in meaning.values():
            known_false = {texts[i] for texts, at in words for i in np.unique(at[false])}
            meaning |= _translated(meaning, known_false)
        flags = []
        for column, (texts, positions) in zip(columns, words, strict=True):
            readable = np.array([meaning[text] is not None for text in texts])
            self.demand(readable[positions], column, "true or false, 1 or 0")
            flags.append(np.array([bool(meaning[text]) for text in texts])[positions])
        return flags

    def demand(self, sound: Flags, column: str, wanted: str) -> None:
        """Refuse the first cell that isn't sound."""
        if not sound.all():
            self.sheet.refuse_cell(self.rows[sound.argmin()], column, wanted)

    def refuse(self, row: Any, reason: str) -> NoReturn:
        """Raise an error that names the row by its line in the file."""
        self.sheet.refuse(self.rows[row], reason)

    def _words(self, column: str) -> tuple[list[str], Indices]:
        if column not in self.sheet:
            return [""], np.zeros(len(self), np.int32)
        texts, positions = self.sheet.words(column)
        return texts, positions[self.rows]


def _translated(meaning: dict[str, bool | None], known_false: set[str]) -> dict[str, bool]:
    """A spreadsheet saves flags in its own language: one word for false, and the other for true."""
    foreign = {text for text, flag in meaning.items() if flag is None}
    if len(foreign & known_false) > 1 or len(foreign - known_false) > 1:
        return {}
    if any(text and flag is False for text, flag in meaning.items()):
        return {}
    return {text: text not in known_false for text in foreign}
