"""Why Sarsa's path along the cliff grows with n.

Repeats cliff-sarsa with one thing changed at a time: the lag, the falls, the exploration and α.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nstep import plotting
from nstep.experiments import cliff
from nstep.experiments.cliff import CLIFF
from nstep.experiments.cliff_sarsa import Settings, learn
from nstep.experiments.pool import Pool
from nstep.experiments.report import Report, Row, columns, select
from nstep.experiments.statistics import mean_and_margin
from nstep.faults.edits import Edit
from nstep.faults.patching import patched_spec
from nstep.plotting import Figure
from nstep.worlds.array_mdp import ArrayMDP
from nstep.worlds.mdp import MDP, Outcome

__all__ = ["Settings", "run"]

LONGER = 5
BOX = "n_step_sarsa"
LAG_ALONE = Edit("h = min(tau + n, T)", "h = min(tau + 1, T)", BOX)
"""Each update still comes n steps late, but its return has one step."""
ANY_FIRST_ACTION = Edit("A[0] = b.choose(S[0])", "A[0] = int(b.b.draws.next() * Q.shape[1])", BOX)
"""`b.b` is the run's `Sampler`."""


class Control(NamedTuple):
    """The experiment with one thing changed."""

    name: str
    world: MDP = CLIFF
    changes: tuple[tuple[str, Any], ...] = ()
    edits: tuple[Edit, ...] = ()


def _with_falls(instead: Callable[[int], Outcome]) -> MDP:
    transitions = [
        [[instead(state) if outcome.reward < -1 else outcome] for (outcome,) in row]
        for state, row in enumerate(CLIFF.transitions)
    ]
    return replace(CLIFF, transitions=transitions)


def controls(given: Settings) -> list[Control]:
    ground = cliff.GROUND.stop
    anywhere = replace(CLIFF, start=[(state < ground) / ground for state in range(CLIFF.states)])
    longer = (("episodes", LONGER * given.episodes),)
    return [
        Control("unchanged"),
        Control("the lag alone", edits=(LAG_ALONE,)),
        Control("a wall for the cliff", _with_falls(lambda state: Outcome(1, state, -1))),
        Control("a fall costs only 1", _with_falls(lambda state: Outcome(1, cliff.START, -1))),
        Control("no exploration", changes=(("epsilon", 0.0),)),
        Control(f"{LONGER} times as long", changes=longer),
        Control(
            f"{LONGER} times as long with exploring starts", anywhere, longer, (ANY_FIRST_ACTION,)
        ),
        Control(
            f"{LONGER} times as long with α ÷ {LONGER}",
            changes=(*longer, ("alpha", given.alpha / LONGER)),
        ),
        Control("α × 10", changes=(("alpha", min(10 * given.alpha, 1)),)),
    ]


def run(given: Settings, pool: Pool) -> Report:
    variants = {c.name: given.model_copy(update=dict(c.changes)) for c in controls(given)}
    episodes = len(given.n) * sum(variant.episodes for variant in variants.values())
    rows = []
    for control in controls(given):
        world, variant = ArrayMDP(control.world), variants[control.name]
        for n in given.n:
            task = partial(learn, world, replace(variant.plan(n), spec=patched_spec(control.edits)))
            tables = pool.map(task, range(given.runs), share=variant.episodes / episodes)
            rows.append({"control": control.name, "n": n} | _summary(tables, control.world))
    notes = [f"Runs of {given.runs} that find the shortest path, at n = {_joined(given.n)}:"]
    for name in variants:
        notes.append(f"  {name}: {_joined(*columns(select(rows, control=name), 'shortest'))}")
    return Report(rows, notes, partial(draw, given, rows))


def _summary(tables: list[Any], world: MDP) -> Row:
    lengths = [cliff.path_length(Q, world) for Q in tables]
    mean, margin = mean_and_margin(lengths)
    return {
        "shortest": lengths.count(cliff.SHORTEST),
        "mean_length": mean,
        "margin": margin,
        "lengths": cliff.tally(lengths),
    }


def _joined(numbers: Any) -> str:
    return ", ".join(map(str, numbers))


def draw(given: Settings, rows: list[Row], figure: Figure) -> None:
    figure.set_size_inches(9, 6)
    axes, names = figure.subplots(), [control.name for control in controls(given)]
    offsets = np.linspace(-0.45, 0.45, len(given.n) + 2)[1:-1]
    for n, offset, style in zip(
        given.n, offsets, plotting.series_styles(len(given.n)), strict=True
    ):
        mean, margin = columns(select(rows, n=n), "mean_length", "margin")
        y = np.arange(len(names)) + offset
        style.update(ls="", markersize=6)
        axes.errorbar(mean, y, xerr=margin, label=f"n = {n}", **style)
    axes.set_yticks(range(len(names)), names)
    axes.set_yticks(np.arange(len(names) + 1) - 0.5, minor=True)
    axes.grid(False, axis="y")
    axes.grid(True, "minor", "y", color="0.8")
    axes.axvline(cliff.SHORTEST, color="0.4", linestyle="--", zorder=0.9)
    axes.set(
        title=f"n-step Sarsa on the cliff: mean of {given.runs} runs, with 95% bars",
        xlabel="Steps of the greedy path",
        ylabel="What was changed",
        ylim=(len(names) - 0.5, -0.5),
    )
    figure.legend(loc="outside right center")
