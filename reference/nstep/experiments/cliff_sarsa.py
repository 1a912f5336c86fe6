"""The paths that n-step Sarsa finds along the cliff.

The shortest has 13 steps. cliff-causes looks into why a larger n finds longer ones.
"""

import math
from collections import Counter
from functools import partial
from statistics import mode

import numpy as np

from nstep import plotting
from nstep.experiments import cliff, settings
from nstep.experiments.compiling import compiled_run
from nstep.experiments.pool import Pool, Task
from nstep.experiments.report import Report, Row, columns, select
from nstep.experiments.statistics import mean_and_margin
from nstep.plotting import Figure
from nstep.settings import Floats
from nstep.training.plan import Plan, make_plan
from nstep.worlds.array_mdp import ArrayMDP

MOST_MAPS = 8


class Settings(settings.Base):
    n: settings.StepsList = (1, 2, 4, 8)
    alpha: settings.Alpha = 0.01
    epsilon: str | float = "1/episode"
    """The schedule of ε, like 0.1, 1/episode, 1..0.05 or 0.99^episode."""
    episodes: settings.Episodes = 20_000
    runs: settings.Runs = 30
    seed: settings.Seed = 0

    def plan(self, n: int) -> Plan:
        """One run of Sarsa."""
        shared = self.model_dump(include={"alpha", "epsilon", "episodes", "seed"})
        return make_plan(cliff.SHAPE, "sarsa", n=n, **shared)


def learn(world: ArrayMDP, plan: Plan, number: int) -> Task[Floats]:
    """The table that a run ends with."""
    run = compiled_run(world, plan, number)
    yield from run.chunks()
    return run.table


def run(given: Settings, pool: Pool) -> Report:
    world, rows, typical = ArrayMDP(cliff.CLIFF), [], {}
    notes = [f"The greedy paths of {given.runs} runs:"]
    for n in given.n:
        task = partial(learn, world, given.plan(n))
        tables = pool.map(task, range(given.runs), share=1 / len(given.n))
        lengths = [cliff.path_length(Q) for Q in tables]
        typical[n] = tables[lengths.index(mode(lengths))]
        notes.append(f"  n = {n}: {cliff.tally(lengths)}")
        rows += [
            {"n": n, "run": number, "path_length": length, "start_value": Q[cliff.START].max()}
            for number, (length, Q) in enumerate(zip(lengths, tables, strict=True))
        ]
    return Report(rows, notes, partial(draw, given, rows, typical))


def draw(given: Settings, rows: list[Row], typical: dict[int, Floats], figure: Figure) -> None:
    shown = given.n[:MOST_MAPS]
    map_rows = math.ceil(len(shown) / 2)
    figure.set_size_inches(11, 2.6 * map_rows + 3)
    grid = figure.add_gridspec(map_rows + 1, 2, height_ratios=[1] * map_rows + [1.3])
    for place, n in enumerate(shown):
        cliff.draw_map(figure.add_subplot(grid[divmod(place, 2)]), typical[n], f"n = {n}")
    axes = figure.add_subplot(grid[-1, :])
    for x, n in enumerate(given.n):
        (lengths,) = columns(select(rows, n=n), "path_length")
        for length, count in Counter(x for x in lengths if not math.isnan(x)).items():
            axes.scatter(x, length, 100 + 500 * count / given.runs, plotting.COLOURS[5])
            axes.annotate(str(count), (x, length), ha="center", va="center")
        axes.errorbar(x + 0.15, *mean_and_margin(lengths), fmt="ko", capsize=3)
    axes.axhline(cliff.SHORTEST, color="0.4", linestyle="--", zorder=0.9)
    axes.set_xticks(np.arange(len(given.n)), map(str, given.n))
    axes.locator_params("y", integer=True)
    axes.margins(0.15)
    axes.set(xlabel="n", ylabel="Steps of the greedy path")
    axes.set_title(f"Of {given.runs} runs, how many end with each length; the mean with 95% bars")
    figure.suptitle("n-step Sarsa on the cliff: the greatest action values of a typical run")
