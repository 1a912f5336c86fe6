"""What edits do to the specification, as a diff for a report or a page."""

import io
import tokenize
from collections.abc import Iterable
from difflib import unified_diff

from nstep.faults.edits import Edit, edited_definitions
from nstep.spec import Algorithm
from nstep.syntax.definitions import definitions, functions_run_by


def changed_lines(edits: Iterable[Edit], algorithm: Algorithm | None = None) -> list[str]:
    """What the edits do to each function, as a diff: to all, or to those that `algorithm` runs."""
    edited, lines = edited_definitions(edits), []
    for name in functions_run_by(algorithm) if algorithm else edited:
        if name in edited:
            path, original = definitions()[name]
            diff = unified_diff(_code_lines(original), _code_lines(edited[name]), n=0, lineterm="")
            changes = [line for line in diff if line[0] in "+-"][2:]
            margin = min((len(c[1:]) - len(c[1:].lstrip()) for c in changes), default=0)
            lines.append(f"@@ spec/{path}: {name.rpartition('.')[2]}")
            lines += [f"{change[0]} {change[1 + margin :]}" for change in changes]
    return lines


def _code_lines(text: str) -> list[str]:
    """The lines without their comments, which describe the right code alone."""
    lines = text.splitlines()
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip()
    return [line for line in lines if line.strip()]
