"""Running the specification line by line, on numbers that show their working."""

import linecache
import re
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from docs.generators.pseudocode import shown_for
from docs.generators.worked_numbers import Written
from nstep.spec import Algorithm, loops
from nstep.worlds.recording import Entry, RecordingTable

WHOLE = (loops.expected_value, loops.other_actions_value)
"""These sums are shown in the line that asks for them."""


class Line(NamedTuple):
    """A line that has just run."""

    module: str
    number: int
    code: str
    t: int | None
    """The clock of the loop."""
    k: int | None
    """The time within the window that the line is at, if any."""
    working: dict[str, str]
    """The arithmetic of each number that it worked out. A result goes by its function's name."""


class Tracer:
    """Lists the lines that an algorithm runs within `run`."""

    def __init__(self, algorithm: Algorithm) -> None:
        functions = shown_for(algorithm)
        self._codes = {function.__code__ for function in functions if function not in WHOLE}
        self._stack: list[tuple[int, dict[str, Any]]] = []
        self._latest: Written | None = None
        self.lines: list[Line] = []

    def run(self, function: Callable[[], Any]) -> list[Line]:
        """Call the function, and give the lines."""
        earlier = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            function()
        finally:
            sys.settrace(earlier)
        return self.lines

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code not in self._codes:
            return None
        self._stack.append((frame.f_lineno, dict(frame.f_locals)))
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, result: Any) -> Any:
        number, before = self._stack.pop()
        now = dict(frame.f_locals)
        changed = {name: x for name, x in now.items() if x is not before.get(name)}
        if event == "return" and _has_working(result):
            changed[frame.f_code.co_name] = result
        for table in (x for x in now.values() if isinstance(x, RecordingTable)):
            changed |= {_name(entry): x for entry, x in table.items() if _has_working(x)}
        working = {}
        for name, x in changed.items():
            if isinstance(x, Written) and x is not self._latest:  # Else it was only handed on.
                working[name], self._latest = x.settle(), x
        scopes = [*(variables for _, variables in self._stack), now]
        code = linecache.getline(frame.f_code.co_filename, number)
        indices = [i for i in ("i", "k", "h", "tau") if re.search(rf"\b{i}\b", code)] or ["k"]
        k = next((scope[i] for scope in scopes[::-1] for i in indices if i in scope), None)
        self.lines.append(
            Line(frame.f_globals["__name__"], number, code, scopes[0].get("t"), k, working)
        )
        if event != "return":
            self._stack.append((frame.f_lineno, now))
        return self._on_line


def _has_working(value: object) -> bool:
    return isinstance(value, Written) and " " in value.text


def _name(entry: Entry) -> str:
    return f"V({entry})" if isinstance(entry, int) else f"Q({entry[0]},{entry[1]})"
