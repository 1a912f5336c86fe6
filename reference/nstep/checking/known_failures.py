"""The list of cases that are expected to go wrong: one id a line, and `#` starts a comment."""

from collections.abc import Collection
from pathlib import Path

from nstep.errors import InputError
from nstep.validation import unknown


def read_known_failures(path: Path, case_ids: Collection[str]) -> frozenset[str]:
    """The ids in the file, each of which must be among `case_ids`."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} isn't UTF-8 text; save it in that encoding") from None
    listed = {number: line.partition("#")[0].strip() for number, line in enumerate(lines, 1)}
    for number, case_id in listed.items():
        if case_id and case_id not in case_ids:
            raise InputError(f"{path}, line {number}: {unknown('case', case_id, list(case_ids))}")
    return frozenset(filter(None, listed.values()))
