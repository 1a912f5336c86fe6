"""The columns of a CSV or JSON Lines file, read by DuckDB."""

import csv
import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import duckdb

from nstep.errors import InputError

MOST_TITLE_LINES = 100
LONGEST_LINE = 1 << 20
SURPLUS = "surplus"
"""Stands for a cell beyond the last column of the header."""


def _plain(name: str) -> str:
    """A column's name without case, spaces or punctuation, in the book's spelling."""
    return re.sub("[^a-z0-9]", "", name.lower()).replace("behavior", "behaviour")


class Sheet:
    """A file with named columns. Its rows count from 0, and leave out empty ones."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.path = path
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: must be a regular file")
        self._header_line, header = self._find_header(required)
        self._is_json = header.lstrip().startswith("{")
        self.delimiter = ""
        names = self._open_json() if self._is_json else self._open_csv(header)
        self._positions: dict[str, int] = {}
        for wanted in (*required, *optional):
            found = [i for i, name in enumerate(names) if _plain(name) == _plain(wanted)]
            if len(found) > 1:
                raise InputError(f"{path}: has {len(found)} columns called {wanted}")
            if not found and wanted in required:
                raise InputError(f"{path}: has no column {wanted}. It needs {', '.join(required)}")
            self._positions |= dict.fromkeys([wanted] * len(found), *found)
        self._columns = {name: f"c{i}" for name, i in self._positions.items()}
        self._columns[SURPLUS] = "NULL::VARCHAR" if self._is_json else f"c{len(names)}"

    def __contains__(self, column: str) -> bool:
        return column in self._positions

    def select(self, readers: Mapping[str, str]) -> dict[str, Any]:
        """Arrays of columns, each through an SQL expression in which `{}` is its text."""
        readers = {**readers, SURPLUS: "coalesce(trim({}) <> '', false)"}
        parts = (
            f'{sql.replace("{}", self._columns[name])} AS "{name}"' for name, sql in readers.items()
        )
        arrays = self._query(f"SELECT {', '.join(parts)} FROM {self._rows()}")
        surplus = arrays.pop(SURPLUS)
        if not len(surplus):
            raise InputError(f"{self.path}: has no rows")
        if surplus.any():
            advice = "Numbers with a decimal comma need quotes, or semicolons between them"
            self.refuse(surplus.argmax(), f"has more cells than the header. {advice}")
        return arrays

    def cell(self, row: int, column: str) -> str:
        """The text of one cell."""
        text = f"coalesce(trim({self._columns[column]}), '')"
        return str(
            self._query(f"SELECT {text} AS x FROM {self._rows()} LIMIT 1 OFFSET {row}")["x"][0]
        )

    def refuse(self, row: int, reason: str) -> NoReturn:
        """Raise an error that names the row by its line in the file."""
        line = next(islice(self._line_numbers(), row, None), "?")
        raise InputError(f"{self.path}, line {line}: {reason}")

    def _lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                yield from iter(lambda: file.readline(LONGEST_LINE), "")
        except UnicodeDecodeError:
            raise InputError(f"{self.path}: is not UTF-8 text. Save it as UTF-8") from None

    def _find_header(self, required: Sequence[str]) -> tuple[int, str]:
        """The line that names the most columns. Lines above it are a title."""
        lines = list(enumerate(islice(self._lines(), MOST_TITLE_LINES), 1))
        if not any(text.strip() for _, text in lines):
            raise InputError(f"{self.path}: is empty")

        named = [_plain(name) for name in required]

        def score(line: tuple[int, str]) -> tuple[int, int]:
            cells = {_plain(cell) for cell in re.split("[,;\t:]", line[1])}
            whole = _plain(line[1])
            return sum(name in cells for name in named), sum(name in whole for name in named)

        return max(lines, key=score)

    def _open_csv(self, header: str) -> list[str]:
        # DuckDB's sniffer loses the delimiter if one row is ragged, and then can't name the row.
        try:
            self.delimiter = csv.Sniffer().sniff(header.strip(), ",;\t ").delimiter
            names = next(csv.reader([header], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error:
            return []
        columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(names) + 1))
        self._source = (
            f"read_csv($path, auto_detect=false, header=false, skip={self._header_line}, "
            f"delim='{self.delimiter}', quote='\"', escape='\"', columns={{{columns}}}, "
            "null_padding=true, strict_mode=false)"
        )
        return names

    def _open_json(self) -> list[str]:
        objects = "read_ndjson_objects($path)"
        keys = self._query(f"SELECT DISTINCT unnest(json_keys(json)) AS key FROM {objects}")["key"]
        names = sorted(filter(_plain, keys))
        columns = ", ".join("'{}': 'VARCHAR'".format(name.replace("'", "''")) for name in names)
        aliases = ", ".join(f"c{i}" for i in range(len(names)))
        self._source = f"read_ndjson($path, columns={{{columns}}}) AS sheet({aliases})"
        return names

    def _rows(self) -> str:
        """The first test settles most rows, and is much quicker than the second."""
        cells = [f"c{position}" for position in self._positions.values()]
        filled = f"trim(concat({', '.join(cells)})) <> ''"
        return f"{self._source} WHERE CASE WHEN {cells[0]} > '!' THEN true ELSE {filled} END"

    def _query(self, sql: str) -> dict[str, Any]:
        offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        try:
            with duckdb.connect(config={**offline}) as connection:
                connection.execute("SET enable_progress_bar = false")
                connection.execute(sql, {"path": glob.escape(str(self.path.resolve()))})
                return connection.fetchnumpy()
        except duckdb.Error as error:
            reason = " ".join(str(error).split("Possible")[0].split("\n\n")[0].split())
            raise InputError(f"{self.path}: can't be read. {reason:.400}") from None

    def _line_numbers(self) -> Iterator[int]:
        if self._is_json:
            yield from (
                number for number, text in enumerate(self._lines(), 1) if text.strip(" \t\n{}")
            )
            return
        reader = csv.reader(
            islice(self._lines(), self._header_line, None), delimiter=self.delimiter
        )
        for cells in reader:
            if any(cells[i].strip() for i in self._positions.values() if i < len(cells)):
                yield self._header_line + reader.line_num
