"""`nstep prove`."""

import json
import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from nstep.errors import InputError

Ids = Annotated[
    list[str] | None,
    typer.Argument(metavar="[CLAIM]...", help="Run only these claims, and show each in full."),
]
FormulaOption = Annotated[
    str | None,
    typer.Option(metavar="FILE.py:FUNCTION", help="Test your own formula instead of the claims."),
]
Against = Annotated[
    str | None,
    typer.Option(metavar="ALGORITHM", help="Compare the formula with this algorithm alone."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def prove(
    ids: Ids = None, formula: FormulaOption = None, against: Against = None, as_json: Json = False
) -> None:
    """Prove the algebra on the specification's own code, or test a formula of your own."""
    if formula is None and against is not None:
        raise InputError("--against needs --formula")
    if formula is not None and ids:
        raise InputError("give claims or --formula, not both")
    ok = _claims(ids, as_json) if formula is None else _formula(formula, against, as_json)
    raise typer.Exit(0 if ok else 1)


def _claims(ids: list[str] | None, as_json: bool) -> bool:
    from itertools import tee

    from nstep.proofs import proving, report

    shown, kept = tee(proving.results(ids or None))
    if as_json:
        typer.echo(json.dumps([result.to_json() for result in shown], indent=2))
    elif ids:
        typer.echo("\n\n".join(map(report.details, shown)))
    else:
        for line in report.listing(shown):
            typer.echo(line)
    results = list(kept)
    if not (as_json or ids):
        typer.echo(f"\n{report.summary(results)}\n`nstep prove CLAIM` shows one in full.")
    return all(result.ok for result in results)


def _formula(target: str, against: str | None, as_json: bool) -> bool:
    from nstep.proofs import compare_formula

    with _printing_to_stderr():
        comparison = compare_formula(_load(target), against)
    typer.echo(json.dumps(comparison.to_json(), indent=2) if as_json else comparison)
    return comparison.ok


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """What a formula prints is no part of the report, even if it goes around `sys.stdout`."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        print(end="", file=sys.__stdout__, flush=True)
        os.dup2(stdout, 1)
        os.close(stdout)


def _load(target: str) -> Any:
    file, _, name = target.rpartition(":")
    if not file:
        raise InputError(f"--formula: expected FILE.py:FUNCTION, got {target!r}")
    sys.path.insert(0, str(Path(file).resolve().parent))
    try:
        names = runpy.run_path(file)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file}: {type(error).__name__}: {error}") from None
    if name not in names:
        raise InputError(f"{file} defines no {name!r}")
    return names[name]
