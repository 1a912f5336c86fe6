"""The files of a run: its table, its learning curve, and its log in the form that audits take."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nstep import extras, plotting
from nstep.files import write_csv
from nstep.plotting import Figure
from nstep.settings import Floats, Greedy
from nstep.training.plan import Plan
from nstep.training.result import Result
from nstep.worlds.episodes import Episodes

CURVE_POINTS = 100
ROWS_AT_ONCE = 2**16


def write_run(result: Result, directory: Path) -> None:
    """Write table.csv and curve.csv, the log if there is one, and curve.png if it can be drawn."""
    _write_table(directory / "table.csv", result.table, "value")
    curve = {
        "episode": np.arange(1, len(result.lengths) + 1),
        "return": result.returns,
        "steps": result.lengths,
        "truncated": (~result.terminated).astype(int),
    }
    write_csv(directory / "curve.csv", curve, _rows(curve))
    if extras.available("matplotlib"):
        plotting.save(partial(_draw, result), directory / "curve.png")
    if result.log is not None:
        columns = _log_columns(result.log, result.plan)
        write_csv(directory / "log.csv", columns, _rows(columns))
        for name, (table, column) in _audit_files(result.plan).items():
            _write_table(directory / f"{name}.csv", table, column)


def audit_command(plan: Plan, directory: Path) -> list[str]:
    """The command that audits the run written to `directory`."""
    words = ["nstep", "audit", str(directory / "log.csv"), "--table", str(directory / "table.csv")]
    words += ["--algorithm", plan.algorithm.id, "--n", str(plan.n), "--gamma", str(plan.gamma)]
    for name in _audit_files(plan):
        words += [f"--{name}", str(directory / f"{name}.csv")]
    if isinstance(plan.target, Greedy) and plan.target.split_ties:
        words += ["--ties", "split"]
    return words


def _audit_files(plan: Plan) -> dict[str, tuple[Floats, str]]:
    """What an audit needs beside the log and the table, by the name of its option."""
    files = {"start": (plan.initial, "value")} if plan.initial.any() else {}
    if isinstance(plan.target, np.ndarray):
        files["target"] = (plan.target, "probability")
    return files


def _write_table(path: Path, table: Floats, column: str) -> None:
    places = np.indices(table.shape).reshape(table.ndim, -1)
    columns = dict(zip(("state", "action"), places, strict=False)) | {column: table.ravel()}
    write_csv(path, columns, _rows(columns))


def _rows(columns: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    for first in range(0, len(next(iter(columns.values()))), ROWS_AT_ONCE):
        part = (column[first : first + ROWS_AT_ONCE].tolist() for column in columns.values())
        yield from zip(*part, strict=True)


def _log_columns(log: Episodes, plan: Plan) -> dict[str, Any]:
    """One row a step. The columns of A_T are filled only on the last row of a truncated episode."""
    slot = np.delete(np.arange(len(log.states)), log.starts[1:] - 1)
    episode = np.repeat(np.arange(len(log)), log.lengths)
    last = slot + 2 == log.starts[episode + 1]
    truncated = last & ~log.terminated[episode]
    columns = {
        "episode": episode + 1,
        "state": log.states[slot],
        "action": log.actions[slot],
        "reward": log.rewards[slot],
        "next_state": log.states[slot + 1],
        "terminated": (last & ~truncated).astype(np.int8),
        "truncated": truncated.astype(np.int8),
        "alpha": plan.alphas[episode],
    }
    if isinstance(plan.target, Greedy):
        columns["epsilon"] = np.asarray(plan.target.epsilon)[episode]
    choices: dict[str, Any] = {"action": log.actions}
    choices |= {"behaviour": log.behaviour} if plan.algorithm.needs_behaviour else {}
    choices |= {"sigma": log.sigmas} if plan.algorithm.needs_sigma else {}
    columns |= {name: values[slot] for name, values in choices.items()}
    if not plan.algorithm.state_values:
        for name, values in choices.items():
            columns[f"next_{name}"] = np.ma.masked_where(~truncated, values[slot + 1])
    return columns


def _draw(result: Result, figure: Figure) -> None:
    episodes = np.arange(1, len(result.lengths) + 1)
    blocks = min(CURVE_POINTS, len(episodes))
    middles = [block.mean() for block in np.array_split(episodes, blocks)]
    above, below = figure.subplots(2, sharex=True)
    for axes, values in ((above, result.returns), (below, result.lengths)):
        parts = np.array_split(values, blocks)
        low, high = np.transpose([np.percentile(part, [25, 75]) for part in parts])
        colour = plotting.COLOURS[0]
        axes.plot(middles, [part.mean() for part in parts], ".-", color=colour, label="mean")
        axes.fill_between(middles, low, high, color=colour, alpha=0.2, lw=0, label="middle half")
    usual = max(1, np.median(np.abs(result.returns)))
    if np.abs(result.returns).max() > 100 * usual:  # A few episodes would flatten all the rest.
        above.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(usual)))
    above.set(title=f"{result.plan.algorithm.name}, n = {result.plan.n}", ylabel="Sum of rewards")
    above.legend()
    below.set(xlabel=f"Episode, in {blocks} blocks", ylabel="Steps", yscale="log")
