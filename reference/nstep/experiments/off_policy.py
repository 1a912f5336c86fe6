"""Four off-policy methods as π moves away from b.

They predict the walk's values for a π that leans to the right, from the same uniform walks.
"""

from functools import partial
from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from nstep import plotting
from nstep.arithmetic import exact
from nstep.experiments import settings
from nstep.experiments.pool import Pool, Task
from nstep.experiments.report import Report, Row, best, columns, divergence_notes, select
from nstep.experiments.statistics import mean_and_margin, rms
from nstep.experiments.walks import INNER, WALK, Walks, discard_diverged
from nstep.plotting import Figure
from nstep.spec import ALGORITHMS
from nstep.validation import Unit
from nstep.worlds.exact import state_values

METHODS = {
    "off-policy-td": "whole-return ratios (7.9)",
    "per-decision-td": "per-decision ratios",
    "control-variate-td": "control variates (7.13)",
    "tree-backup": "tree backup (7.16)",
}


class Settings(settings.Base):
    n: settings.Steps = 4
    right: settings.Several[Unit] = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
    """The target's probabilities of a step to the right. The behaviour's is 0.5."""
    alpha: Unit = 0.05
    """The step size at which errors and variances are compared."""
    alphas: settings.Several[Unit] = (0.0125, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8)
    """The step sizes among which each method also gets its best."""
    episodes: settings.Episodes = 50
    runs: Annotated[settings.Runs, Field(ge=2)] = 200
    seed: settings.Seed = 0


def run(given: Settings, pool: Pool) -> Report:
    walks = Walks(given.runs, given.episodes, given.seed)
    policies = {right: np.tile([1 - right, right], (WALK.states, 1)) for right in given.right}
    truths = {right: _true_values(right) for right in given.right}

    def score(setting: tuple[str, float, float]) -> Task[Row]:
        algorithm, right, alpha = setting
        history = yield from walks.estimates(algorithm, given.n, alpha, policies[right])
        diverged, V = discard_diverged(history), history[:, -1]
        if not ALGORITHMS[algorithm].state_values:
            V = (V * policies[right][INNER]).sum(axis=-1)
        row = {"algorithm": algorithm, "right": right, "alpha": alpha}
        return row | _measures(V, truths[right]) | {"diverged": diverged}

    alphas = sorted({given.alpha, *given.alphas})
    rows = pool.map(score, list(product(METHODS, given.right, alphas)))
    notes = [f"With π(right) = {given.right[-1]:g}, each method at its best α:"]
    for algorithm in METHODS:
        row = best(select(rows, algorithm=algorithm, right=given.right[-1]), "rms")
        found = "RMS error {rms:.3g} at α = {alpha:g}".format(**row)
        notes.append(f"  {algorithm}: {'diverged at every α' if row['diverged'] else found}")
    return Report(rows, notes + divergence_notes(rows), partial(draw, given, rows))


def _true_values(right: float) -> Any:
    chance = exact(right)
    return np.array(state_values(WALK, [[1 - chance, chance]] * WALK.states, 1), float)[INNER]


def _measures(V: Any, truth: Any) -> Row:
    """The error of the runs' last estimates, and their variance about their own mean."""
    spreads = np.square(V - V.mean(axis=0)).mean(axis=1) * len(V) / (len(V) - 1)
    values = (*mean_and_margin(rms(V - truth)), *mean_and_margin(spreads))
    return dict(zip(("rms", "rms_margin", "variance", "variance_margin"), values, strict=True))


def draw(given: Settings, rows: list[Row], figure: Figure) -> None:
    figure.set_size_inches(12, 4.4)
    error, variance, tuned = figure.subplots(1, 3)
    for place, (algorithm, label) in enumerate(METHODS.items()):
        style = {"color": plotting.COLOURS[place], "marker": plotting.MARKERS[place]}
        own = select(rows, algorithm=algorithm)
        common = select(own, alpha=given.alpha)
        bests = [best(select(own, right=right), "rms") for right in given.right]
        plotting.curve(error, *columns(common, "right", "rms", "rms_margin"), label=label, **style)
        plotting.curve(variance, *columns(common, "right", "variance", "variance_margin"), **style)
        plotting.curve(tuned, *columns(bests, "right", "rms", "rms_margin"), **style)
    error.set(title=f"Error at α = {given.alpha:g}", ylabel="RMS error")
    variance.set(title=f"Variance at α = {given.alpha:g}", ylabel="Variance between runs")
    tuned.set(title="Error at each method's best α", ylabel="RMS error")
    for axes in (error, variance, tuned):
        axes.set_xlabel("π(right), where b(right) = 0.5")
    for axes in (variance, tuned):
        if any(np.any(np.greater(line.get_ydata(), 0)) for line in axes.lines):
            axes.set_yscale("log")
    figure.legend(loc="outside lower center", ncols=len(METHODS))
    figure.suptitle(
        f"Off-policy prediction on the walk, n = {given.n}, after {given.episodes} episodes: "
        f"{given.runs} runs, with 95% bands"
    )
