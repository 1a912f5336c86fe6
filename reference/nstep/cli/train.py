"""`nstep train`: one algorithm in one world."""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from nstep.cli.progress import progress_bar
from nstep.errors import InputError

if TYPE_CHECKING:
    from nstep.training import Result

DIVERGED = 1
RECENT_EPISODES = 100
OVERSHOOT = 2
"""How many times any possible return a value may be without a warning."""


def _schedule(text: str) -> Any:
    return Option(metavar="SCHEDULE", help=text)


def _policy(text: str) -> Any:
    return Option(metavar="POLICY", help=text)


def train(
    world: Annotated[
        str, Argument(help="random-walk, cliff, windy, stochastic-windy or a Gymnasium id.")
    ],
    algorithm: Annotated[str, Option(help="One of the twelve ids.")] = "sarsa",
    n: Annotated[int, Option("--n", help="The number of steps.")] = 4,
    episodes: Annotated[int, Option(help="How many to learn from.")] = 1000,
    alpha: Annotated[str, _schedule("The step size.")] = "0.1",
    gamma: Annotated[float, Option(help="The discount.")] = 1,
    epsilon: Annotated[
        str | None, _schedule("The ε of an ε-greedy behaviour. For action values, 0.1 if unset.")
    ] = None,
    behaviour: Annotated[
        str | None, _policy("A fixed behaviour instead. For state values, uniform if unset.")
    ] = None,
    target_epsilon: Annotated[
        str | None, _schedule("The ε of an ε-greedy target. For off-policy control, 0 if unset.")
    ] = None,
    target: Annotated[str | None, _policy("A fixed target instead.")] = None,
    sigma: Annotated[str | None, _schedule("σ, for the two Q(σ). 0.5 if unset.")] = None,
    ties: Annotated[
        str | None,
        Option(help="first or split. If unset, split for the behaviour and first for the target."),
    ] = None,
    initial: Annotated[float, Option(help="Fills the starting table.")] = 0,
    step_cap: Annotated[int, Option(help="An episode that lasts this long is truncated.")] = 10_000,
    seed: Annotated[int, Option(help="The same seed gives the same run.")] = 0,
    env_option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="For gymnasium.make, as in is_slippery=false."),
    ] = None,
    log: Annotated[bool, Option("--log", help="Also write every step, for nstep audit.")] = False,
    out: Annotated[
        Path | None, Option(file_okay=False, help="Where the files go. WORLD-ALGORITHM if unset.")
    ] = None,
) -> None:
    """Run one algorithm on a built-in world or a discrete Gymnasium environment.

    Writes table.csv, curve.csv and curve.png. A SCHEDULE is like 0.1, 1/episode, 1..0.05 (linear)
    or 0.99^episode. A POLICY is uniform, or the probabilities of the actions, like 0.3,0.7.
    """
    from nstep import training
    from nstep.files import staged
    from nstep.training.output import write_run

    out = out or Path(re.sub(r"[^\w-]+", "-", f"{world}-{algorithm}"))
    expected = ["table.csv", "curve.csv", "curve.png", *["log.csv"] * log]
    with (
        staged(out, "train", expected) as folder,
        progress_bar(world) as advance,
        ExitStack() as environments,
    ):
        try:
            result = training.train(
                environments.enter_context(_make(world, env_option)) if env_option else world,
                algorithm,
                n=n,
                episodes=episodes,
                alpha=alpha,
                gamma=gamma,
                epsilon=epsilon,
                behaviour=behaviour,
                target_epsilon=target_epsilon,
                target=target,
                sigma=sigma,
                ties=ties,
                initial=initial,
                step_cap=step_cap,
                seed=seed,
                log=log,
                progress=advance,
            )
        except training.DivergenceError as error:
            typer.echo(f"Error: {error}. Nothing was written.", err=True)
            raise typer.Exit(DIVERGED) from None
        write_run(result, folder)
        names = sorted(file.name for file in folder.iterdir())
    _report(result, names, out)


def _report(result: "Result", names: list[str], out: Path) -> None:
    from nstep.training.output import audit_command

    typer.echo(_summary(result))
    if len(strays := result.strays(OVERSHOOT)):
        typer.echo(
            f"Warning: {len(strays)} of the values are beyond any possible return, up to "
            f"{max(strays, key=abs):.3g}. Large ratios make updates overshoot: try a smaller alpha",
            err=True,
        )
    typer.echo(f"Wrote {', '.join(names)} to {out}")
    if "curve.png" not in names:
        typer.echo('For a plot of the curve too, run: pip install "nstep[full]"')
    if "log.csv" in names:
        from nstep.checking.implementations import command_line

        typer.echo(f"To audit it: {command_line(audit_command(result.plan, out))}")


def _make(world: str, options: list[str]) -> Any:
    from nstep.training.trainer import require_gymnasium
    from nstep.worlds.builtin import WORLDS

    if world in WORLDS:
        raise InputError(f"--env-option: {world} is built in, and has no options")
    require_gymnasium(world)
    from nstep.worlds import gym

    return gym.make(world, dict(map(_keyword, options)))


def _keyword(option: str) -> tuple[str, Any]:
    """A value is JSON if it can be, else text. `False` must not become the text, which is true."""
    name, equals, text = (part.strip() for part in option.partition("="))
    if not equals:
        raise InputError(f"--env-option: needs NAME=VALUE, got {option!r}")
    words = {"true": True, "false": False, "none": None}
    try:
        return name, words[text.lower()] if text.lower() in words else json.loads(text)
    except json.JSONDecodeError:
        return name, text


def _summary(result: "Result") -> str:
    recent = slice(-RECENT_EPISODES, None)
    return (
        f"{len(result.lengths):,} episodes ({(~result.terminated).sum():,} truncated), "
        f"{result.lengths.sum():,} steps\n"
        f"Mean of the last {len(result.lengths[recent])}: "
        f"return {result.returns[recent].mean():.4g} in {result.lengths[recent].mean():.4g} steps"
    )
