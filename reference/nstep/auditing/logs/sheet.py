"""The named columns of a CSV or JSON Lines file. DuckDB parses it."""

import csv
import glob
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import duckdb
import numpy as np

from nstep.auditing.logs import aligned, cells
from nstep.auditing.run import Floats, Indices
from nstep.errors import InputError

MOST_TITLE_LINES = 100
OFFLINE: Any = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class Sheet:
    """A file with named columns. Its rows count from 0, and leave out empty ones."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.path = path
        try:
            self._text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8") from None
        if re.match(r"\s*\[\s*\{", self._text):
            raise InputError(f"{path}: is one JSON array. Write one object on each line")
        self._lines_above, header = self._find_header(required)
        self._delimiter = ""
        self._database = duckdb.connect(config=OFFLINE)
        self._database.execute("SET enable_progress_bar = false")
        with TemporaryDirectory() as folder:
            copy = Path(folder) / "rows"  # DuckDB reads only files, with one kind of line ending.
            if header.lstrip().startswith("{"):
                names, source = self._as_json_lines(copy)
            else:
                names, source = self._as_csv(copy, header)
            self._positions = self._find_columns(names, required, optional)
            self._load(source, copy, len(names))

    def __contains__(self, column: str) -> bool:
        return column in self._positions

    def __len__(self) -> int:
        return int(self._column("SELECT count(*) FROM sheet")[0])

    def words(self, column: str) -> tuple[list[str], Indices]:
        """The distinct texts of a column, and for each row its position among them."""
        cell = f"coalesce(\"{column}\", '')"
        self._database.execute("DROP TYPE IF EXISTS word")
        self._database.execute(f"CREATE TYPE word AS ENUM (SELECT {cell} FROM sheet)")
        texts = self._column("SELECT unnest(enum_range(NULL::word))")
        positions = self._column(f"SELECT enum_code({cell}::word)::INTEGER FROM sheet")
        return [text.strip() for text in texts], positions

    def numbers(self, column: str) -> Floats:
        """NaN for a blank cell, and infinity for one that is no number."""
        parsed = self._column(
            f"SELECT try_cast(coalesce(\"{column}\", 'nan') AS DOUBLE) FROM sheet"
        )
        if np.ma.is_masked(parsed):
            texts, positions = self.words(column)
            parsed = np.array([cells.number(text, self.comma_is_decimal) for text in texts])
            return parsed[positions]
        return np.asarray(parsed)

    @property
    def comma_is_decimal(self) -> bool:
        """Whether `1,250` can only mean 1.25."""
        return self._delimiter == ";"

    def refuse(self, row: int, reason: str) -> NoReturn:
        """Raise an error that names the row by its line in the file."""
        line = next(islice(self._line_numbers(), row, None), "?")
        raise InputError(f"{self.path}, line {line}: {reason}")

    def refuse_cell(self, row: int, column: str, wanted: str) -> NoReturn:
        """Raise an error that shows the cell."""
        texts, positions = self.words(column)
        text = texts[positions[row]]
        advice = ". Write a decimal point, and no separator of thousands" if "," in text else ""
        found = f"is {text!r:.60}" if text else "is empty"
        self.refuse(row, f"{column} {found}, but must be {wanted}{advice}")

    def _find_header(self, required: Sequence[str]) -> tuple[int, str]:
        """The line that names the most columns, and its number. Lines above it are a title."""
        lines = self._text[:10_000_000].split("\n", MOST_TITLE_LINES)[:MOST_TITLE_LINES]
        if not any(map(str.strip, lines)):
            raise InputError(f"{self.path}: is empty")
        names = [_plain(name) for name in required]

        def score(line: tuple[int, str]) -> tuple[int, int, int]:
            parts = [_plain(part) for part in re.split("[,;\t:|]", line[1])]
            whole = _plain(line[1])
            named, mentioned = (sum(name in text for name in names) for text in (parts, whole))
            return named, mentioned, 0 if line[1].lstrip().startswith("{") else -len(whole)

        return max(enumerate(lines, 1), key=score)

    def _as_csv(self, copy: Path, header: str) -> tuple[list[str], str]:
        # DuckDB's sniffer loses the delimiter if one row is ragged, and then can't name the row.
        self._delimiter = max(",;\t|", key=header.count)
        self._text = "".join(self._text.split("\n", self._lines_above)[self._lines_above :])
        if self._delimiter not in header:
            header = self._with_commas(header)
        names = next(csv.reader([header], delimiter=self._delimiter, skipinitialspace=True))
        text = self._text.replace(f'{self._delimiter} "', f'{self._delimiter}"')
        copy.write_text(text, encoding="utf-8", newline="\n")
        columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(names) + 1))
        return names, (
            f"read_csv($path, auto_detect=false, header=false, delim='{self._delimiter}', "
            f"quote='\"', escape='\"', columns={{{columns}}}, null_padding=true, "
            "strict_mode=false, hive_partitioning=false)"
        )

    def _with_commas(self, header: str) -> str:
        """Rewrite the rows that have spaces between their cells, and give the new header."""
        lines: list[str] = []
        for row in aligned.rows(header, self._text.split("\n")):
            if row is None:
                raise InputError(
                    f"{self.path}, line {self._lines_above + len(lines)}: its cells don't match "
                    "the columns of the header. Write NA in an empty cell, or use commas"
                )
            lines.append(",".join(f'"{c}"' if "," in c and c[0] != '"' else c for c in row))
        self._text = "\n".join(lines[1:])
        return lines[0]

    def _as_json_lines(self, copy: Path) -> tuple[list[str], str]:
        copy.write_text(self._text, encoding="utf-8", newline="\n")
        objects = "read_ndjson_objects($path, hive_partitioning=false)"
        keys = self._column(f"SELECT DISTINCT unnest(json_keys(json)) FROM {objects}", copy)
        names = sorted(filter(_plain, keys))
        columns = ", ".join("'{}': 'VARCHAR'".format(name.replace("'", "''")) for name in names)
        aliases = ", ".join(f"c{i}" for i in range(len(names)))
        source = f"read_ndjson($path, columns={{{columns}}}, hive_partitioning=false)"
        return names, f"(SELECT *, NULL::VARCHAR AS c{len(names)} FROM {source} AS j({aliases}))"

    def _find_columns(
        self, names: list[str], required: Sequence[str], optional: Sequence[str]
    ) -> dict[str, int]:
        positions = {}
        for wanted in (*required, *optional):
            found = [i for i, name in enumerate(names) if _plain(name) == _plain(wanted)]
            if len(found) > 1:
                raise InputError(f"{self.path}: has {len(found)} columns called {wanted}")
            if found:
                positions[wanted] = found[0]
            elif wanted in required:
                needs = ", ".join(required)
                raise InputError(f"{self.path}: has no column {wanted}. It needs {needs}")
        return positions

    def _load(self, source: str, copy: Path, width: int) -> None:
        named = ", ".join(f'c{i} AS "{name}"' for name, i in self._positions.items())
        used = [f"c{i}" for i in self._positions.values()]
        # The first test settles most rows, and is much quicker than the second.
        filled = (
            f"CASE WHEN {used[0]} > '!' THEN true ELSE trim(concat({', '.join(used)})) > '' END"
        )
        rows = f"SELECT {named}, trim(c{width}) > '' AS surplus FROM {source} WHERE {filled}"
        self._column(f"CREATE TABLE sheet AS {rows}", copy)
        if not len(self):
            raise InputError(f"{self.path}: has no rows")
        for row in self._column("SELECT rowid FROM sheet WHERE surplus LIMIT 1"):
            advice = "Put quotes around a cell that holds a comma, or use semicolons between cells"
            self.refuse(row, f"has more cells than the header. {advice}")

    def _column(self, query: str, file: Path | None = None) -> Any:
        try:
            self._database.execute(query, {"path": glob.escape(str(file))} if file else None)
            return next(iter(self._database.fetchnumpy().values()))
        except duckdb.Error as error:
            reason = " ".join(str(error).split("Possible")[0].split("\n\n")[0].split())
            reason = reason.replace(str(file), str(self.path))
            raise InputError(f"{self.path}: can't be read. {reason:.400}") from None

    def _line_numbers(self) -> Iterator[int]:
        lines = io.StringIO(self._text)
        if not self._delimiter:
            yield from (number for number, line in enumerate(lines, 1) if line.strip(" \t\n{}"))
            return
        reader = csv.reader(lines, delimiter=self._delimiter)
        for row in reader:
            if any(row[i].strip() for i in self._positions.values() if i < len(row)):
                yield self._lines_above + reader.line_num


def _plain(name: str) -> str:
    """A column's name without case, spaces or punctuation, in the book's spelling."""
    return re.sub("[^a-z0-9]", "", name.lower()).replace("behavior", "behaviour")
