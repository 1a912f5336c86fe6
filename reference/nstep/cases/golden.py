"""Reading and copying files of cases: the golden ones, and anyone's own."""

import fnmatch
import json
import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from nstep.cases.comparison import compare
from nstep.cases.format import LEVELS, Case, CaseFile
from nstep.cases.problem import Problem, algorithms_of
from nstep.cases.survey import TAGS
from nstep.errors import InputError
from nstep.validation import field_path, parse, unknown

SCHEMA_FILE = "schema.json"


def golden_files() -> Iterator[tuple[str, Traversable]]:
    """Each golden file with its name, `level/algorithm.json`, in the order of the book."""
    for level in LEVELS:
        for algorithm in algorithms_of(level):
            name = f"{level}/{algorithm}.json"
            yield name, files("nstep_golden").joinpath(level).joinpath(f"{algorithm}.json")


def golden_cases() -> list[Case]:
    """Every golden case."""
    return list(_golden_cases())


@cache
def _golden_cases() -> tuple[Case, ...]:
    contents = (json.loads(file.read_bytes()) for _, file in golden_files())
    return tuple(case for content in contents for case in parse(CaseFile, content).cases)


def read_cases(path: Path) -> list[Case]:
    """The cases of a file in the format of the golden ones, with their inputs validated."""
    try:
        cases = parse(CaseFile, json.loads(path.read_bytes())).cases
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a file of cases: {error}") from None
    for case_id, count in Counter(case.id for case in cases).items():
        if count > 1:
            raise InputError(f"{path}: {count} cases have the id {case_id}")
    for case in cases:
        try:
            _validate(case)
        except InputError as error:
            raise InputError(f"{path}: case {case.id}: {error}") from None
    return cases


def _validate(case: Case) -> None:
    problem = Problem.of(case)
    case.input = _with_integers(case.input, problem.given.model_dump())
    output = problem.solve_in_floats()
    for path, _, _, flaw in compare(case.input, output, case.expected, math.inf).differences:
        raise InputError(f"{field_path(['expected', *path])} {flaw or 'is wrong'}")
    case.expected = {name: case.expected[name] for name in output if case.expected.get(name)}


def _with_integers(data: Any, validated: Any) -> Any:
    """The data as written, but with 2 for an index or count that was saved as 2.0."""
    if isinstance(data, dict):
        return {name: _with_integers(part, validated[name]) for name, part in data.items()}
    if isinstance(data, list):
        return list(map(_with_integers, data, validated))
    return validated if isinstance(validated, int) else data


@dataclass(frozen=True)
class Selection:
    """Filters on cases. An empty one lets every case through."""

    algorithms: Collection[str] = ()
    levels: Collection[str] = ()
    tags: Collection[str] = ()
    """`none` stands for the untagged cases."""
    skip_tags: Collection[str] = ()
    ids: Collection[str] = ()
    """These may hold `*`, as in a shell."""

    @classmethod
    def of(cls, *filters: str | Collection[str]) -> "Selection":
        """The same, where one name may stand for a list of it."""
        return cls(*([names] if isinstance(names, str) else list(names) for names in filters))

    def apply(self, cases: list[Case]) -> list[Case]:
        """The cases that pass every filter. A filter that names nothing known is refused."""
        tags = sorted({*TAGS, *(tag for case in cases for tag in case.tags)})
        for field, names, known in (
            ("algorithm", self.algorithms, list(dict.fromkeys(case.algorithm for case in cases))),
            ("level", self.levels, [*LEVELS]),
            ("tag", self.tags, [*tags, "none"]),
            ("tag", self.skip_tags, tags),
        ):
            for name in names:
                if name not in known:
                    raise InputError(unknown(field, name, known))
        ids = self._matching_ids([case.id for case in cases])
        chosen = [
            case
            for case in cases
            if (not self.algorithms or case.algorithm in self.algorithms)
            and (not self.levels or case.level in self.levels)
            and (not self.ids or case.id in ids)
            and self.allows_tags(case.tags)
        ]
        if not chosen:
            raise InputError("no case passes all of the filters")
        return chosen

    def allows_tags(self, tags: list[str]) -> bool:
        """Whether a case with these tags passes the two filters on tags."""
        wanted = not self.tags or any(tag in self.tags for tag in tags or ["none"])
        return wanted and not any(tag in self.skip_tags for tag in tags)

    def _matching_ids(self, ids: list[str]) -> set[str]:
        matching: set[str] = set()
        for pattern in self.ids:
            if not (found := [pattern] if pattern in ids else fnmatch.filter(ids, pattern)):
                raise InputError(unknown("id", pattern, ids))
            matching.update(found)
        return matching


def export(directory: Path) -> int:
    """Copy the golden files and their schema, and count them. Other contents are never replaced."""
    sources = [*golden_files(), (SCHEMA_FILE, files("nstep_golden").joinpath(SCHEMA_FILE))]
    contents = {directory / name: file.read_bytes() for name, file in sources}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs; remove it or export to another directory")
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return len(contents)
