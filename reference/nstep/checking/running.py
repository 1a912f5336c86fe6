"""Checking an implementation against cases."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from nstep.cases.format import Case
from nstep.cases.golden import Selection, golden_cases, read_cases
from nstep.checking.binding.choosing import Subject, subject_of
from nstep.checking.formulas.reading import read_formulas
from nstep.checking.implementations import (
    Hosted,
    Implementation,
    InProcess,
    Target,
    Unusable,
    as_arguments,
    started,
)
from nstep.checking.known_failures import read_known_failures
from nstep.checking.replies import Reply
from nstep.checking.report import Report
from nstep.checking.results import TOLERANCES, Precision, Result, judge
from nstep.errors import InputError
from nstep.faults.matrix import size

Names: TypeAlias = str | Collection[str]
File: TypeAlias = str | os.PathLike[str]


def check(
    implementation: Target,
    *,
    bind: Names | Mapping[str, Any] = (),
    python: File | None = None,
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
        implementation: A function with its own signature, a function from a request to its
            output, a buffer's class, `"FILE:FUNCTION"` for one of those, or a command. A function
            that is given itself runs in this process, with no time-out.
        bind: What some arguments hold, as in `{"dones": "terminated"}`, where names don't tell.
        python: The Python that runs `"FILE:FUNCTION"`. It needs no nstep.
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
        InputError: An argument or a file is wrong, the function can't be bound, or the command
            can't be started.
    """
    if precision not in TOLERANCES:
        raise InputError(f"precision: should be float32 or float64, got {precision!r}")
    available = golden_cases() if cases is None else read_cases(Path(cases))
    selection = Selection.of(algorithm, level, tag, skip_tag, id)
    chosen = selection.apply(available)
    stated, interpreter = _statements(bind), os.fspath(python) if python else None
    ids = {case.id for case in available}
    listed = read_known_failures(Path(known_failures), ids) if known_failures else frozenset()
    with started(implementation, timeout, interpreter) as running:
        subject = _subject(running, stated, selection, precision)
        own = [case for name in subject.algorithms for case in chosen if case.algorithm == name]
        if isinstance(subject.implementation, Unusable):
            own = chosen[:1]
        report = Report(
            run_cases(subject.implementation, own or chosen, precision),
            subject,
            available,
            asked_for=[*selection.algorithms, *selection.levels],
            known_failures=listed,
            rerun_arguments=_rerun(implementation, stated, interpreter, selection, precision),
            case_files={case.id: Path(cases) for case in chosen} if cases else {},
        )
        if fuzz:
            from nstep.checking.fuzzing import Fuzzer  # Hypothesis is slow to import.

            fuzzer = Fuzzer(subject.implementation, selection, precision, seed)
            fuzzer.extend(report, fuzz, Path(fuzz_dir))
        if failed := [r.case for r in report.results if report.outcome(r) == "failed"]:
            ask = partial(_ask_each, subject.implementation, selection)
            report.readings = read_formulas(ask, report.to_explain)
    is_explained = not failed or report.formulas or report.diagnoses
    if not (is_explained or callable(implementation) or subject.algorithms):
        with started(implementation, timeout, interpreter) as fresh:
            (again,) = run_cases(fresh, [min(failed, key=size)], precision)
        report.passes_alone = again.case.id if again.status == "passed" else None
    return report


def _subject(
    running: Implementation, stated: dict[str, Any], selection: Selection, precision: Precision
) -> Subject:
    if isinstance(running, Hosted | InProcess):
        return subject_of(running, stated, frozenset(selection.tags), precision)
    if stated:
        raise InputError("bind: this option needs a Python function")
    return Subject(running)


def _statements(bind: Names | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(bind, Mapping):
        return dict(bind)
    items = re.findall(r"[^\s,]+", bind if isinstance(bind, str) else " ".join(bind))
    for item in items:
        if "=" not in item:
            raise InputError(f"bind: should be NAME=ROLE, such as dones=terminated, got {item!r}")
    return {name: value for name, _, value in (item.partition("=") for item in items)}


def _rerun(
    target: Target,
    stated: dict[str, Any],
    python: str | None,
    selection: Selection,
    precision: Precision,
) -> list[str] | None:
    """The options that change how a case is run, and the target."""
    options = [("--bind", f"{name}={value}") for name, value in stated.items()]
    options += [("--tag", tag) for tag in selection.tags]
    options += [("--python", python)] if python else []
    options += [("--precision", precision)] if precision == "float64" else []
    words = as_arguments(target)
    return words and [*chain.from_iterable(options), *words]


def _ask_each(
    implementation: Implementation, selection: Selection, requests: list[dict[str, Any]]
) -> list[Reply]:
    """Send requests of our own making, but none with a tag that the user has skipped."""
    return [
        Reply("unsupported", "skipped")
        if set(request["tags"]) & set(selection.skip_tags)
        else implementation.ask(request | {"id": f"probe-{number}"})
        for number, request in enumerate(requests)
    ]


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
