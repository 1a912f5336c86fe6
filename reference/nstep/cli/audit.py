"""`nstep audit`."""

import gc
import json
from pathlib import Path
from typing import Annotated, Any

import typer


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def audit(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="CSV or JSON Lines, one row a step.")],
    table: Annotated[Path, _option("FILE", "The table that the run ended with.")],
    algorithm: Annotated[str, _option("ID", "Such as td, sarsa or tree-backup.")],
    n: Annotated[int, typer.Option("--n", metavar="N", help="The number of steps.")],
    gamma: Annotated[float, _option("X", "The discount.")],
    alpha: Annotated[float | None, _option("X", "The step size, where the log has none.")] = None,
    epsilon: Annotated[
        float | None, _option("X", "The target's ε, where the log has none.")
    ] = None,
    ties: Annotated[str | None, _option("first|split", "By default either is accepted.")] = None,
    target: Annotated[str | None, _option("FILE|uniform", "A fixed target policy.")] = None,
    behaviour: Annotated[str | None, _option("FILE|uniform", "A fixed behaviour policy.")] = None,
    behaviour_epsilon: Annotated[
        float | None, _option("X", "The ε of an ε-greedy behaviour.")
    ] = None,
    sigma: Annotated[float | None, _option("X", "σ, if the log has none.")] = None,
    start: Annotated[str | None, _option("FILE|X", "The starting table. By default 0.")] = None,
    actions: Annotated[int | None, _option("N", "How many, if the files don't show all.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Replay a run's own log, and compare the table that it ended with.

    The log needs the columns episode, state, action, reward, next_state and terminated. The table
    needs state, value and, for action values, action.

    Exit status: 0 pass, 1 fail, 2 bad input, 3 inconclusive.
    """
    gc.set_threshold(100_000)  # Collecting during the imports takes a tenth of a long audit.
    from nstep.auditing.log_audit import audit_log

    result = audit_log(
        log,
        table,
        algorithm=algorithm,
        n=n,
        gamma=gamma,
        alpha=alpha,
        epsilon=epsilon,
        ties=ties,
        target=target,
        behaviour=behaviour,
        behaviour_epsilon=behaviour_epsilon,
        sigma=sigma,
        start=start,
        actions=actions,
    )
    typer.echo(json.dumps(result.to_json()) if as_json else result)
    raise typer.Exit(result.exit_status)
