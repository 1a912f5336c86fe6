"""`nstep check`."""

import json
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from nstep.errors import InputError

Names = list[str] | None


class Precision(Enum):
    """The least precision that passes."""

    FLOAT32 = "float32"
    FLOAT64 = "float64"


def check(
    implementation: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE:FUNCTION... | -- COMMAND...",
            help="What to check. FILE is a script, a notebook or a module.",
        ),
    ],
    bind: Annotated[
        Names, Option(metavar="NAME=ROLE", help="What an argument holds, if its name doesn't say.")
    ] = None,
    python: Annotated[
        str | None,
        Option(metavar="PATH", help="Run the function with this Python. It needs no nstep."),
    ] = None,
    algorithm: Annotated[
        Names, Option(metavar="ID", help="Only this algorithm. Filters may be repeated.")
    ] = None,
    level: Annotated[
        Names, Option(metavar="LEVEL", help="Only returns, updates, agent or batch.")
    ] = None,
    tag: Annotated[
        Names, Option(metavar="TAG", help="Only cases with this tag; `none` for the untagged.")
    ] = None,
    skip_tag: Annotated[Names, Option(metavar="TAG", help="No cases with this tag.")] = None,
    id: Annotated[
        Names, Option(metavar="CASE", help="Only this case; `*` stands for any text.")
    ] = None,
    cases: Annotated[
        Path | None, Option(metavar="FILE", help="A file of cases, in place of the golden ones.")
    ] = None,
    known_failures: Annotated[
        Path | None, Option(metavar="FILE", help="A list of the cases that must go wrong.")
    ] = None,
    write_failures: Annotated[
        Path | None, Option(metavar="FILE", help="Write such a list, as a new file.")
    ] = None,
    precision: Annotated[Precision, Option(help="The least that passes.")] = Precision.FLOAT32,
    timeout: Annotated[float, Option(metavar="SECONDS", help="Seconds for each answer.")] = 10,
    fuzz: Annotated[
        int, Option(metavar="N", min=0, help="Try this many generated cases as well.")
    ] = 0,
    seed: Annotated[int, Option(metavar="N", help="The seed of those cases.")] = 0,
    fuzz_dir: Annotated[
        Path, Option(metavar="DIR", file_okay=False, help="Where failing ones are saved.")
    ] = Path(),
    show: Annotated[
        int | None, Option(metavar="N", min=0, help="How many failures to show in full.")
    ] = None,
    junit: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write JUnit XML here.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Check a Python function as it stands, or a process in any language."""
    from nstep.checking import running
    from nstep.checking.implementations import several_functions
    from nstep.checking.junit import junit_xml
    from nstep.submissions import Row, report_each

    run = partial(
        running.check,
        bind=bind or (),
        python=python,
        algorithm=algorithm or (),
        level=level or (),
        tag=tag or (),
        skip_tag=skip_tag or (),
        id=id or (),
        cases=cases,
        known_failures=known_failures,
        precision=precision.value,
        timeout=timeout,
        fuzz=fuzz,
        seed=seed,
        fuzz_dir=fuzz_dir,
    )

    def row(function: str) -> Row:
        report = run([function])
        return Row(report.status, report.summary(), report.to_json())

    if functions := several_functions(implementation):
        if junit or write_failures:
            raise InputError("--junit and --write-failures take one file at a time; use --json")
        raise typer.Exit(report_each(functions, row, as_json))
    _refuse_to_overwrite(junit, write_failures)
    report = run(implementation)
    typer.echo(json.dumps(report.to_json()) if as_json else report.text(show))
    if junit:
        _write(junit, junit_xml(report))
    if write_failures:
        stored = report.results[: len(report.results) - report.fuzzed]
        _write(write_failures, "".join(f"{r.case.id}\n" for r in stored if r.is_wrong).encode())
    raise typer.Exit(report.status)


def _refuse_to_overwrite(junit: Path | None, write_failures: Path | None) -> None:
    """Nothing is replaced but an earlier JUnit report."""
    from nstep.checking.junit import is_junit

    if junit and junit.is_file() and junit.stat().st_size and not is_junit(junit.read_bytes()):
        raise InputError(f"{junit} exists and isn't a JUnit report; name another file")
    if write_failures and write_failures.exists():
        raise InputError(f"{write_failures} exists; remove it, or name another file")
    if junit and write_failures and junit.resolve() == write_failures.resolve():
        raise InputError("--junit and --write-failures name the same file")


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
