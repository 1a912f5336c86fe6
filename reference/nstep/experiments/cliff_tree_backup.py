"""Tree backup learns the cliff's q_* from random actions.

Beside it runs the same box with a known fault, a backward loop that ends one step early, on the
same episodes.
"""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

import nstep.spec
from nstep import plotting
from nstep.experiments import cliff, settings
from nstep.experiments.compiling import compiled_run
from nstep.experiments.pool import Pool, Task
from nstep.experiments.report import Report, Row
from nstep.experiments.statistics import mean_and_margin
from nstep.faults.catalogue import FAULTS
from nstep.plotting import Figure
from nstep.settings import Floats
from nstep.training.plan import make_plan
from nstep.worlds.array_mdp import ArrayMDP
from nstep.worlds.exact import optimal_action_values

VERSIONS = {"faulty": FAULTS["tree-backup-skips-last-step"].spec, "correct": nstep.spec}
"""The slower one first, so that the threads finish together."""
TITLES = {"correct": "Tree backup", "faulty": "The faulty loop"}
CHECKPOINTS = 40


class Settings(settings.Base):
    n: settings.Steps = 2
    alpha: settings.Alpha = 0.01
    epsilon: str | float = "1/episode"
    """The schedule of the target's ε, like 0.1, 1/episode, 1..0.05 or 0.99^episode."""
    episodes: settings.Episodes = 10_000
    runs: settings.Runs = 3
    seed: settings.Seed = 0


def run(given: Settings, pool: Pool) -> Report:
    world, exact = ArrayMDP(cliff.CLIFF), np.array(optimal_action_values(cliff.CLIFF, 1), float)
    shared = given.model_dump(include={"n", "alpha", "episodes", "seed"})
    plan = make_plan(
        cliff.SHAPE, "tree-backup", behaviour="uniform", target_epsilon=given.epsilon, **shared
    )
    checkpoints = np.unique(np.geomspace(1, given.episodes, CHECKPOINTS).round().astype(int))

    def learn(setting: tuple[str, int]) -> Task[tuple[Floats, Floats]]:
        version, number = setting
        run, tables = compiled_run(world, replace(plan, spec=VERSIONS[version]), number), []
        for episode in checkpoints.tolist():
            yield from run.chunks(episode)
            tables.append(run.table.copy())
        return np.array(tables), run.result().lengths.astype(float)

    tables, lengths = zip(*pool.map(learn, list(product(VERSIONS, range(given.runs)))), strict=True)
    histories = dict(zip(VERSIONS, np.split(np.array(tables), len(VERSIONS)), strict=True))
    final = {version: histories[version][:, -1].mean(axis=0) for version in TITLES}
    errors = {v: np.abs(histories[v] - exact)[:, :, cliff.GROUND].max(axis=(2, 3)) for v in TITLES}
    notes = [
        f"{np.sum(lengths) / len(lengths):,.0f} steps a run; "
        f"the longest episode has {np.max(lengths):,.0f}"
    ]
    for version, title in TITLES.items():
        paths = cliff.tally([cliff.path_length(Q) for Q in histories[version][:, -1]])
        notes.append(f"{title}: largest error {errors[version][:, -1].mean():.3g}; paths: {paths}")
    rows = _rows({"exact": exact} | final)
    return Report(rows, notes, partial(draw, given, exact, final, checkpoints, errors))


def _rows(tables: dict[str, Floats]) -> list[Row]:
    return [
        {"state": state, "action": action} | {name: Q[state, action] for name, Q in tables.items()}
        for state, action in product(range(cliff.GROUND.stop), range(cliff.CLIFF.actions))
    ]


def draw(
    given: Settings,
    exact: Floats,
    final: dict[str, Floats],
    checkpoints: Floats,
    errors: dict[str, Floats],
    figure: Figure,
) -> None:
    figure.set_size_inches(11, 5.6)
    (optimal, curves), maps = figure.subplots(2, 2)
    cliff.draw_map(optimal, exact, "Exact optimal values")
    for axes, (version, title), colour in zip(maps, TITLES.items(), plotting.COLOURS, strict=False):
        cliff.draw_map(axes, final[version], title)
        line = "--" if version == "faulty" else "-"
        points = mean_and_margin(errors[version])
        plotting.curve(curves, checkpoints, *points, color=colour, ls=line, label=title)
    curves.set(xscale="log", xlabel="Episode", ylabel="Largest error of an action value")
    curves.set_title(f"Mean of {given.runs} runs, with 95% bands")
    curves.legend()
    figure.suptitle(
        f"The cliff under uniform behaviour, n = {given.n}: "
        "greatest action values of the mean table"
    )
