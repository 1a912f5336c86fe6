"""Judging several files, with one row for each."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from nstep.errors import InputError

PASSED, FAILED, WRONG_CALL, INCONCLUSIVE = range(4)
VERDICTS = {PASSED: "PASS", FAILED: "FAIL", WRONG_CALL: "ERROR", INCONCLUSIVE: "INCONCLUSIVE"}


@dataclass(frozen=True)
class Row:
    """The verdict on one file."""

    status: int
    """The exit status that the file would get alone."""
    summary: str
    """One line."""
    fields: dict[str, Any] = field(default_factory=dict)
    """What `--json` would print for the file alone."""


def report_each(names: Sequence[str], judge: Callable[[str], Row], as_json: bool) -> int:
    """Judge the files in turn, print a row for each or one JSON object, and give the exit status.

    `judge` runs the file's code in a process of its own, so that no file touches another.
    """
    rows, width = [], max(map(len, names))
    for name in names:
        rows.append(row := _row(name, judge))
        if not as_json:
            line = f"{name:{width}}  {VERDICTS[row.status]:5}  {' '.join(row.summary.split())}"
            print(escaped(line), flush=True)
    statuses = Counter(row.status for row in rows)
    if as_json:
        submissions = [
            row.fields | {"name": name, "verdict": VERDICTS[row.status], "summary": row.summary}
            for name, row in zip(names, rows, strict=True)
        ]
        print(json.dumps({"ok": statuses.keys() == {PASSED}, "submissions": submissions}))
    else:
        print("\n" + ", ".join(f"{statuses[s]} {VERDICTS[s]}" for s in sorted(statuses)))
    return FAILED if statuses[FAILED] or statuses[WRONG_CALL] else max(statuses)


def escaped(text: str) -> str:
    """The text with its control characters escaped, so that it can't drive a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in text)


def _row(name: str, judge: Callable[[str], Row]) -> Row:
    try:
        return judge(name)
    except (InputError, OSError) as error:
        return Row(WRONG_CALL, str(error).partition("\n")[0], {"ok": False, "error": str(error)})
