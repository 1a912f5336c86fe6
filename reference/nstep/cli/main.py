"""The entry point: every command, and the exit statuses that aren't verdicts."""

import atexit
import gc
import signal
import sys
import traceback
from io import TextIOWrapper
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import nstep
from nstep.cli import experiments, golden
from nstep.cli.audit import audit
from nstep.cli.check import check
from nstep.cli.prove import prove
from nstep.cli.solve import solve
from nstep.cli.train import train
from nstep.errors import InputError

WRONG_CALL = 2
OUR_CRASH = 70
CLOSED_PIPE = 141


class Commands(TyperGroup):
    """Reports bad input and unusable files in one line, with no traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise typer.Exit(CLOSED_PIPE) from None
        except (InputError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(WRONG_CALL) from None


app = typer.Typer(
    cls=Commands,
    help="The executable specification of n-step bootstrapping.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (check, audit, solve, prove, train):
    app.command()(command)
app.add_typer(experiments.app, name="experiment")
app.add_typer(golden.app, name="golden")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"nstep {nstep.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run as a process."""
    gc.set_threshold(100_000)  # Spend little time looking for garbage among the libraries' objects.
    atexit.register(gc.freeze)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):  # A pipe's own encoding may have no γ or τ.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
        # As an exit, these stop child processes and remove half-written files on their way out.
        signal.signal(getattr(signal, name), lambda number, frame: sys.exit(128 + number))
    try:
        app(prog_name="nstep")
    except Exception:
        traceback.print_exc()
        typer.echo("nstep itself has crashed, so there is no verdict on your code.", err=True)
        sys.exit(OUR_CRASH)
