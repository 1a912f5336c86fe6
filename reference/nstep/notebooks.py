"""The Python code of a script or of a Jupyter notebook."""

import ast
import json
import re
import textwrap
import warnings
from importlib.util import decode_source
from pathlib import Path

from nstep.errors import InputError

_IPYTHON_LINE = re.compile(
    r"^([ \t]*)(?:(?:[\w, ]+= *)?(?:!(?!=)|%[a-zA-Z])(?:.*\\\n)*.*|\?.*|[\w.]+\?\??)$", re.MULTILINE
)
_TIMED_LINE = re.compile(r"^([ \t]*)%time +", re.MULTILINE)
_MAGIC_AROUND_PYTHON = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*")


def source_of(path: Path) -> str:
    """A script's text, or a notebook's code cells in order, without magics and shell commands."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    try:
        if path.suffix != ".ipynb":
            return decode_source(path.read_bytes())
        cells = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, SyntaxError, LookupError, TypeError) as error:
        kind = "a Jupyter notebook" if path.suffix == ".ipynb" else "Python source"
        raise InputError(f"{path} can't be read as {kind}: {error}") from None
    return "".join(f"{_as_python(cell)}\n\n" for cell in code)


def _as_python(cell: str) -> str:
    """The cell as plain Python. One that Python can't run, such as `%%bash`, becomes a comment."""
    plain = _TIMED_LINE.sub(r"\1", textwrap.dedent(_MAGIC_AROUND_PYTHON.sub("", cell)))
    for code in (plain, _IPYTHON_LINE.sub(r"\1pass", plain)):
        if parsed(code):
            return code
    return textwrap.indent(cell, "# ")


def parsed(code: str) -> ast.Module | None:
    """The syntax tree of the code, if it is valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError):
        return None
