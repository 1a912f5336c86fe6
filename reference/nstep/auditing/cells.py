"""What the cells of a sheet mean: numbers, flags, and labels of states, actions and episodes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

import numpy as np

from nstep.auditing.files import Sheet
from nstep.auditing.history import Indices

# Each kind of cell is read by one SQL expression, which gives special values for odd cells.
EMPTY, UNREADABLE = -(2**31) + 1, -(2**31) + 2
BLANK = "lower(trim(coalesce({}, ''))) IN ('', 'na', 'n/a', 'nan', 'none', 'null', 'nil')"
TEXT = "trim(coalesce({}, ''))"
LABEL = (
    f"CASE WHEN {{}} IS NULL THEN {EMPTY} "
    "WHEN try_cast({} AS INTEGER) = try_cast({} AS DOUBLE) THEN try_cast({} AS INTEGER) "
    f"WHEN {BLANK} THEN {EMPTY} ELSE {UNREADABLE} END"
)
# Spreadsheets save flags in their own language.
TRUE_WORDS = ("true", "t", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
FALSE_WORDS = ("false", "f", "no", "n", "falsch", "faux", "falso", "onwaar")
FLAG = (
    "CASE WHEN {} = '0' THEN 0 WHEN {} = '1' THEN 1 "
    "ELSE coalesce(try_cast({} AS BOOLEAN)::INTEGER, "
    f"CASE WHEN {BLANK} OR lower(trim({{}})) IN {FALSE_WORDS} THEN 0 "
    f"WHEN lower(trim({{}})) IN {TRUE_WORDS} THEN 1 "
    "ELSE CASE try_cast(replace({}, ',', '.') AS DOUBLE) WHEN 0 THEN 0 WHEN 1 THEN 1 ELSE -1 END "
    "END) END::TINYINT"
)
NUMERAL = re.compile(r"[-+]?\d+([.,]\d*([eE][-+]\d\d)?)?")
THOUSANDS = r"-?[1-9]\d{0,2},\d\d\d"


def number_text(sheet: Sheet) -> str:
    """SQL for a number's text with a decimal point. 1,234 is left as it is if it may mean 1234."""
    cell = f"replace({TEXT}, '−', '-')"
    pointed = f"replace({cell}, ',', '.')"
    if sheet.delimiter == ";":
        return pointed
    return f"CASE WHEN regexp_full_match({cell}, '{THOUSANDS}') THEN {cell} ELSE {pointed} END"


def number(sheet: Sheet) -> str:
    """SQL for a number. An empty cell gives NaN, and an unreadable one infinity."""
    return (
        "coalesce(try_cast({} AS DOUBLE), CASE WHEN {} IS NULL THEN 'nan'::DOUBLE "
        f"WHEN {BLANK} THEN 'nan'::DOUBLE "
        f"ELSE coalesce(try_cast({number_text(sheet)} AS DOUBLE), 'inf'::DOUBLE) END)"
    )


def refuse_cell(sheet: Sheet, row: int, column: str, wanted: str) -> NoReturn:
    """Raise an error that shows the cell."""
    text = sheet.cell(row, column)
    advice = ". Write a decimal point, and no separator of thousands" if "," in text else ""
    found = f"is {text!r:.60}" if text else "is empty"
    sheet.refuse(row, f"{column} {found}, but must be {wanted}{advice}")


def label(text: str) -> int | str:
    """A whole number however it is written, or else the text."""
    if not NUMERAL.fullmatch(text):
        return text
    value = Decimal(text.replace(",", "."))
    return int(value) if value == int(value) else text


@dataclass
class Labels:
    """Some columns that share their labels. Each holds positions in `names`, or −1 where empty."""

    names: list[Any]
    columns: dict[str, Indices]


def labels(sheet: Sheet, read: Mapping[str, Any], columns: Sequence[str]) -> Labels:
    """The labels of the columns, which were read as `LABEL`. Text takes a second reading."""
    arrays = {column: read[column] for column in columns if column in read}
    if not any((array == UNREADABLE).any() for array in arrays.values()):
        names = np.unique(np.concatenate([np.unique(array) for array in arrays.values()]))
        names = names[names != EMPTY]
        positions = {
            c: np.searchsorted(names, x, "right").astype(np.int32) - 1 for c, x in arrays.items()
        }
        return Labels(names.tolist(), positions)
    known: dict[Any, int] = {}
    for column, texts in sheet.select(dict.fromkeys(arrays, TEXT)).items():
        by_text = {
            text: known.setdefault(label(text), len(known))
            for text in dict.fromkeys(texts[arrays[column] != EMPTY])
        }
        arrays[column] = np.fromiter((by_text.get(text, -1) for text in texts), np.int32)
    return Labels(list(known), arrays)
