"""Cases as text that reads well in a diff."""

import json
from collections.abc import Iterable
from typing import Any

from nstep.cases.format import FORMAT, Case

WIDTH = 100
FIELD_ORDER = (
    "id",
    "level",
    "algorithm",
    "description",
    "tags",
    "seed",
    "input",
    "expected",
    "exact",
)


def case_file_text(cases: Iterable[Case]) -> str:
    """The text of a file of cases."""
    objects = [
        {name: getattr(case, name) for name in FIELD_ORDER if getattr(case, name) is not None}
        for case in cases
    ]
    return layout({"format": FORMAT, "cases": objects}) + "\n"


def layout(data: Any, indent: str = "") -> str:
    """JSON with one line for whatever is short or is a list of numbers."""
    line = json.dumps(data, ensure_ascii=False, allow_nan=False)
    flat = not isinstance(data, dict | list) or (
        isinstance(data, list) and not any(isinstance(item, dict | list) for item in data)
    )
    if flat or len(indent + line) <= WIDTH:
        return line
    inner = indent + " "
    if isinstance(data, list):
        return "[\n" + ",\n".join(inner + layout(item, inner) for item in data) + f"\n{indent}]"
    fields = (f"{inner}{json.dumps(name)}: {layout(part, inner)}" for name, part in data.items())
    return "{\n" + ",\n".join(fields) + f"\n{indent}}}"
