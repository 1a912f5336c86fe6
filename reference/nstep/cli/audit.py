"""`nstep audit`."""

import json
import re
import shlex
from glob import glob
from pathlib import Path
from typing import Annotated, Any

import typer

from nstep.errors import InputError


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def audit(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="FILE.py, FILE.ipynb or FILE.py:FUNCTION. Or a log: CSV or JSON Lines.",
        ),
    ],
    algorithm: Annotated[str | None, _option("ID", "Such as td, sarsa or q-learning.")] = None,
    n: Annotated[int | None, typer.Option("--n", metavar="N", help="The number of steps.")] = None,
    alpha: Annotated[str | None, _option("X", "The step size, or 1/N, or 1/episode.")] = None,
    gamma: Annotated[float | None, _option("X", "The discount.")] = None,
    epsilon: Annotated[str | None, _option("X", "The ε of an ε-greedy target.")] = None,
    ties: Annotated[str | None, _option("first|split", "By default any rule is accepted.")] = None,
    target: Annotated[str | None, _option("FILE|uniform", "A fixed target policy.")] = None,
    behaviour: Annotated[str | None, _option("FILE|uniform", "A fixed behaviour policy.")] = None,
    behaviour_epsilon: Annotated[
        str | None, _option("X", "The ε of an ε-greedy behaviour.")
    ] = None,
    sigma: Annotated[str | None, _option("X", "σ, for Q(σ).")] = None,
    table: Annotated[
        str | None, _option("NAME|FILE", "A script's variable, or the table that a log ended with.")
    ] = None,
    start: Annotated[str | None, _option("FILE|X", "The table that a log began with.")] = None,
    actions: Annotated[int | None, _option("N", "How many, if a log doesn't show all.")] = None,
    args: Annotated[str, _option("TEXT", "The script's own arguments, in quotes.")] = "",
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For each script.")] = 60,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Judge each update of a tabular learner. This RUNS the script or function that you name.

    The algorithm and its settings are found. Give one, and a difference from it is a failure.

    A log needs the columns episode, state, action, reward, next_state and terminated, and either
    each update or --table. Then a table alone needs the settings too.

    Exit status: 0 pass, 1 fail, 2 bad input, 3 inconclusive.
    """
    from nstep.auditing.report import Audit
    from nstep.auditing.scripts.launch import audit_code, is_code
    from nstep.submissions import Row, report_each

    claim: dict[str, Any] = {
        "algorithm": algorithm,
        "n": n,
        "alpha": alpha,
        "gamma": gamma,
        "epsilon": epsilon,
    }
    claim |= {"ties": ties, "behaviour_epsilon": behaviour_epsilon, "sigma": sigma}
    claim |= {"target": _policy(target), "behaviour": _policy(behaviour)}

    def judged(file: str) -> Audit:
        if is_code(file):
            return audit_code(file, claim, table, shlex.split(args), timeout)
        from nstep.auditing.claim import Claim
        from nstep.auditing.logged_runs import audit_log

        return audit_log(Path(file), Claim(**claim), Path(table) if table else None, start, actions)

    def row(file: str) -> Row:
        result = judged(file)
        return Row(result.exit_status, result.summary, result.to_json())

    if not 0 < timeout < 1e6:
        raise InputError(f"timeout: should be a positive number of seconds, got {timeout}")
    if (names := [name for file in files for name in _matching(file)]) != files[:1]:
        raise typer.Exit(report_each(names, row, as_json))
    result = judged(files[0])
    typer.echo(json.dumps(result.to_json()) if as_json else result)
    raise typer.Exit(result.exit_status)


def _policy(policy: str | None) -> Any:
    """The entries of a file. Other text, such as "uniform" or "0.3,0.7", stays as it is."""
    if policy is None or policy == "uniform" or ("," in policy and not Path(policy).exists()):
        return policy
    from nstep.auditing.logs.tables import read_table

    return read_table(Path(policy), "probability").entries


def _matching(target: str) -> list[str]:
    """The targets that one with a * stands for, where the shell has left it."""
    file = re.sub(r":\w+$", "", target)
    found = sorted(glob(file, recursive=True)) if "*" in file and not Path(file).exists() else []
    return [name + target[len(file) :] for name in found] or [target]
