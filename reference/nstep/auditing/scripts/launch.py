"""Starting the process that runs a script, and taking its verdict."""

import json
import pickle
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from nstep.auditing.report import Audit
from nstep.checking.child import Child
from nstep.errors import InputError

_CODE = re.compile(r"(.+\.(?:py|ipynb))(?::(\w+))?")


class Request(NamedTuple):
    """What to run, and what to hold it against."""

    file: Path
    function: str | None
    claim: dict[str, Any]
    """The fields of a `Claim`."""
    table: str | None
    arguments: list[str]
    scratch: Path
    """Where the files go that the code writes."""
    seconds: float
    """How long it may run."""


def is_code(target: str) -> bool:
    """Whether it is FILE.py or FILE.ipynb, with or without :FUNCTION."""
    return bool(_CODE.fullmatch(target))


def audit_code(
    target: str, claim: dict[str, Any], table: str | None, arguments: list[str], timeout: float
) -> Audit:
    """Run the code until enough has been seen."""
    if not (match := _CODE.fullmatch(target)):
        raise InputError(f"{target} isn't a script or a notebook")
    if not (file := Path(match[1])).is_file():
        raise InputError(f"there is no file {file}")
    with TemporaryDirectory(prefix="nstep-", ignore_cleanup_errors=True) as scratch:
        request = Request(
            file.absolute(), match[2], claim, table, arguments, Path(scratch).resolve(), timeout / 2
        )
        child = Child([sys.executable, "-P", "-m", "nstep.auditing.scripts.host"])
        try:
            child.send(pickle.dumps(request))
            line = child.read_line(time.monotonic() + timeout)
        finally:
            child.stop()
    if not line:
        ending = f"gave no verdict in {timeout:g} s" if line is None else "ended abruptly"
        raise InputError(f"{target} {ending}. Its last output:\n{child.stderr_tail()}")
    reply = json.loads(line)
    if "crash" in reply:
        raise RuntimeError(reply["crash"])
    if "error" in reply:
        raise InputError(reply["error"])
    return Audit(**reply)
