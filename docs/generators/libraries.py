"""The results on real libraries, from what `make libraries` stored."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from docs.generators.markup import blocks, table

RESULTS = Path(__file__).parents[2] / "tests" / "libraries" / "results.json"


@cache
def results() -> dict[str, Any]:
    """What was found in each library, by its key."""
    stored: dict[str, Any] = json.loads(RESULTS.read_bytes())
    return stored


def part(name: str = "") -> str:
    """The verdicts, or what `name` is the name of: a library, a finding, or `nan`."""
    if not name:
        return verdicts()
    if name == "nan":
        return nan_leaks()
    return functions(name) if name in results() else reproduction(name)


def verdicts() -> str:
    """One verdict and version for each library."""
    rows = (
        [f"[{library['name']}](#{key}) {library['version']}", _verdict(library)]
        for key, library in results().items()
    )
    return table(["Library", "Verdict"], rows)


def _verdict(library: dict[str, Any]) -> str:
    links = [
        f"[{finding['title']}](#{name.replace('_', '-')})"
        for name, finding in library["findings"].items()
    ]
    return f"**Differs:** {'; '.join(links)}" if links else "**Agrees**"


def functions(key: str) -> str:
    """What was checked in a library, and how many cases each function passed."""
    rows = (
        [
            subject["function"] + ("" if subject["has_adapter"] else " (no adapter)"),
            f"{subject['passed']} of {subject['passed'] + len(subject['wrong'])}",
        ]
        for subject in results()[key]["subjects"].values()
    )
    return _folded("What was checked", table(["Function", "Cases passed"], rows))


def reproduction(name: str) -> str:
    """A finding's script and its output."""
    finding = results()[name.partition("_")[0]]["findings"][name]
    # `py`, not `python`: the tests of the samples don't have these libraries.
    code, output = f"```py\n{finding['code']}```", f"```text\n{finding['output']}```"
    return _folded("Reproduce it", blocks(code, output))


def nan_leaks() -> str:
    """In how many functions of each library a NaN reaches the episode before it."""
    rows = (
        [library["name"], f"{sum(leaks.values())} of {len(leaks)}"]
        for library in results().values()
        if (leaks := library["nan_leaks"])
    )
    return table(["Library", "Functions that let it through"], rows)


def _folded(title: str, text: str) -> str:
    return blocks(f"/// details | {title}", text, "///")
