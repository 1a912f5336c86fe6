"""The reference behind the protocol: one JSON object a line in, one a line out."""

import json
import traceback
from collections.abc import Iterator
from typing import IO, Any

from nstep.cases.problem import solve
from nstep.errors import InputError

MAX_REQUEST_BYTES = 2**28


def serve(requests: IO[bytes], replies: IO[str]) -> None:
    """Answer every line until the input ends. A line that fails gets an error, and no more."""
    for line in _lines(requests):
        print(json.dumps(_reply(line)), file=replies, flush=True)


def _reply(line: bytes | None) -> dict[str, Any]:
    request = {}
    try:
        request = _request(line)
        return {"id": request.get("id"), "output": solve(request)}
    except InputError as error:
        return {"id": request.get("id"), "error": str(error)}
    except Exception:
        return {"id": request.get("id"), "error": traceback.format_exc(limit=-3).strip()}


def _lines(requests: IO[bytes]) -> Iterator[bytes | None]:
    """Each line that isn't blank, or None in place of one that is over the limit."""
    while line := requests.readline(MAX_REQUEST_BYTES):
        if len(line) == MAX_REQUEST_BYTES and not line.endswith(b"\n"):
            yield None
            while line and not line.endswith(b"\n"):
                line = requests.readline(2**20)
        elif line.strip():
            yield line


def _request(line: bytes | None) -> dict[str, Any]:
    if line is None:
        raise InputError(f"the line is over the limit of {MAX_REQUEST_BYTES // 2**20} MiB")
    try:
        request = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"the line is not JSON, which must be one object a line: {error}"
        ) from None
    if not isinstance(request, dict):
        raise InputError("a request is an object with id, level, algorithm and input")
    return request
