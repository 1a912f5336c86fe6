"""Checking an implementation against cases."""

import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TypeAlias

from nstep.cases.format import Case
from nstep.cases.golden import Selection, golden_cases, read_cases
from nstep.checking.implementations import Implementation, Target, as_arguments, started
from nstep.checking.known_failures import read_known_failures
from nstep.checking.report import Report
from nstep.checking.results import TOLERANCES, Precision, Result, judge
from nstep.errors import InputError
from nstep.faults.matrix import size

Names: TypeAlias = str | Collection[str]
File: TypeAlias = str | os.PathLike[str]


def check(
    implementation: Target,
    *,
    algorithm: Names = (),
    level: Names = (),
    tag: Names = (),
    skip_tag: Names = (),
    id: Names = (),
    cases: File | None = None,
    known_failures: File | None = None,
    precision: Precision = "float32",
    timeout: float = 10,
    fuzz: int = 0,
    seed: int = 0,
    fuzz_dir: File = ".",
) -> Report:
    """Check an implementation against the golden files, as `nstep check` does.

    Args:
        implementation: A function from a request to its output, `"FILE.py:FUNCTION"`, or a
            command. A function that is given itself runs in this process, with no time-out.
        algorithm: Only these algorithms. Each filter takes one name or several.
        level: Only these levels.
        tag: Only the cases with one of these tags. `"none"` stands for the untagged ones.
        skip_tag: None of the cases with one of these tags.
        id: Only these cases. `*` stands for any text.
        cases: A file of cases to use in place of the golden ones.
        known_failures: A file that lists the cases that must go wrong.
        precision: The least that passes.
        timeout: The seconds that a process has for each answer.
        fuzz: How many generated cases to try as well.
        seed: The seed of those cases.
        fuzz_dir: Where the smallest failing ones are saved.

    Raises:
        InputError: An argument or a file is wrong, or the command can't be started.
    """
    if precision not in TOLERANCES:
        raise InputError(f"precision: should be float32 or float64, got {precision!r}")
    available = golden_cases() if cases is None else read_cases(Path(cases))
    selection = Selection.of(algorithm, level, tag, skip_tag, id)
    chosen = selection.apply(available)
    report = Report([], rerun_arguments=as_arguments(implementation))
    if precision == "float64" and report.rerun_arguments:
        report.rerun_arguments = f"--precision float64 {report.rerun_arguments}"
    if cases is not None:
        report.case_files = {case.id: Path(cases) for case in chosen}
    if known_failures is not None:
        report.known_failures = read_known_failures(Path(known_failures), {c.id for c in available})
    with started(implementation, timeout) as running:
        report.results = run_cases(running, chosen, precision)
        if fuzz:
            from nstep.checking.fuzzing import Fuzzer  # Hypothesis is slow to import.

            Fuzzer(running, selection, precision, seed).extend(report, fuzz, Path(fuzz_dir))
    failed = [result.case for result in report.results if report.outcome(result) == "failed"]
    if failed and not callable(implementation) and not report.diagnoses:
        with started(implementation, timeout) as fresh:
            (again,) = run_cases(fresh, [min(failed, key=size)], precision)
        report.passes_alone = again.case.id if again.status == "passed" else None
    return report


def run_cases(
    implementation: Implementation, cases: list[Case], precision: Precision
) -> list[Result]:
    """The result of each case, in order.

    Cases like one that crashed or hung are put off, so that the others run even if the checker
    has to give up.
    """
    results: dict[int, Result] = {}
    losses: Counter[str] = Counter()
    pending = list(enumerate(cases))[::-1]
    while pending:
        place, case = pending.pop()
        results[place] = judge(case, implementation.ask(case.request()), precision)
        if results[place].reply.lost:
            losses.update(_traits(case))
            pending.sort(key=lambda pair: -sum(losses[trait] for trait in _traits(pair[1])))
    return [results[place] for place in range(len(cases))]


def _traits(case: Case) -> list[str]:
    return [case.level, case.algorithm, case.id.rpartition("/")[2], *case.tags]
