"""Generated cases against an implementation, with each failure shrunk and saved."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, find, reject, settings
from hypothesis.errors import NoSuchExample, Unsatisfiable

from nstep.cases import strategies
from nstep.cases.file_text import case_file_text
from nstep.cases.format import Draft, Level
from nstep.cases.golden import Selection
from nstep.cases.making import make_case
from nstep.checking.implementations import Implementation
from nstep.checking.results import COMPARED, Precision, Result, judge
from nstep.checking.verdict import Verdict
from nstep.errors import InputError

MAX_CASES = 100_000
MOST_FAILURES = 3
"""Fuzzing stops at this many, since shrinking is what takes time."""
SHRINK_SECONDS = 20


@dataclass
class Fuzzer:
    """Makes up cases for the levels and algorithms that an implementation has answered."""

    implementation: Implementation
    selection: Selection
    precision: Precision
    seed: int

    def extend(self, verdict: Verdict, count: int, directory: Path) -> None:
        """Add `count` cases to the verdict, shared among those levels and algorithms."""
        if not 0 < count <= MAX_CASES:
            raise InputError(f"fuzz: should be from 1 to {MAX_CASES:,}, got {count}")
        answered = (r.case for r in verdict.results if r.status in COMPARED)
        kinds = list(dict.fromkeys((case.level, case.algorithm) for case in answered))
        failures: list[Result] = []
        for number, (level, algorithm) in enumerate(kinds):
            share = count // len(kinds) + (number < count % len(kinds))
            if share and len(failures) < MOST_FAILURES:
                results = self._search(level, algorithm, share)
                failures += [result for result in results if result.is_wrong]
                verdict.results += results
                verdict.fuzzed += len(results)
        for failure in failures:
            file = directory / f"nstep-{failure.case.id.replace('/', '-')}.json"
            directory.mkdir(parents=True, exist_ok=True)
            if not file.exists():  # Its name comes from its input, so it would be the same case.
                file.write_bytes(case_file_text([failure.case]).encode())
            verdict.case_files[failure.case.id] = file

    def _search(self, level: Level, algorithm: str, count: int) -> list[Result]:
        """The results before the first failure, and then that failure at its smallest."""
        tried: dict[str, Result] = {}
        before_failure: list[Result] = []
        deadline = float("inf")

        def is_wrong(given: dict[str, Any]) -> bool:
            nonlocal deadline
            if (name := _name(given)) not in tried:
                if time.monotonic() > deadline:
                    return False
                tried[name] = self._try(
                    Draft(name, level, algorithm, "Found by fuzzing.", given, seed=self.seed)
                )
                if deadline == float("inf"):
                    if tried[name].is_wrong:
                        deadline = time.monotonic() + SHRINK_SECONDS
                    else:
                        before_failure.append(tried[name])
            return tried[name].is_wrong and not tried[name].message.startswith("Not run")

        options = settings(
            max_examples=count,
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.shrink),
            suppress_health_check=list(HealthCheck),
        )
        random = Random(f"{self.seed}/{level}/{algorithm}")
        with suppress(NoSuchExample, Unsatisfiable):
            smallest = find(
                strategies.inputs(level, algorithm), is_wrong, settings=options, random=random
            )
            return [*before_failure, tried[_name(smallest)]]
        return before_failure

    def _try(self, draft: Draft) -> Result:
        case = make_case(draft)
        if case is None or not self.selection.allows_tags(case.tags):
            reject()
        result = judge(case, self.implementation.ask(case.request()), self.precision)
        if result.status == "unsupported":
            reject()
        return result


def _name(given: dict[str, Any]) -> str:
    return "fuzz-" + sha256(json.dumps(given).encode()).hexdigest()[:8]
