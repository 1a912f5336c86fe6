"""The estimates of n-step TD as they near the walk's values."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from nstep import plotting
from nstep.experiments import settings
from nstep.experiments.pool import Pool
from nstep.experiments.report import Report, Row, columns, select
from nstep.experiments.statistics import mean_and_margin, rms
from nstep.experiments.walks import TRUE_VALUES, Walks
from nstep.plotting import Figure

STATES = range(1, len(TRUE_VALUES) + 1)


class Settings(settings.Base):
    n: settings.Steps = 32
    alpha: settings.Alpha = 0.1
    after: settings.Several[Annotated[int, Field(ge=0)]] = (0, 1, 10, 100)
    """After how many episodes to show the estimates."""
    runs: settings.Runs = 100
    seed: settings.Seed = 0


def run(given: Settings, pool: Pool) -> Report:
    walks = Walks(given.runs, max(1, *given.after), given.seed)
    (history,) = pool.map(lambda n: walks.estimates("td", n, given.alpha), [given.n])
    rows, notes = [], []
    for episodes in given.after:
        tables = history[:, episodes - 1] if episodes else np.zeros_like(history[:, 0])
        mean, margin = mean_and_margin(tables)
        table = {"true": TRUE_VALUES, "first_run": tables[0], "mean": mean, "margin": margin}
        rows += [
            {"episodes": episodes, "state": s} | {name: x[s - 1] for name, x in table.items()}
            for s in STATES
        ]
        notes.append(f"Episode {episodes}: RMS error {rms(tables - TRUE_VALUES).mean():.4f}")
    return Report(rows, notes, partial(draw, given, rows))


def draw(given: Settings, rows: list[Row], figure: Figure) -> None:
    figure.set_size_inches(10, 4.5)
    one, many = figure.subplots(1, 2, sharey=True)
    for episodes, style in zip(given.after, plotting.series_styles(len(given.after)), strict=True):
        first, mean, margin = columns(
            select(rows, episodes=episodes), "first_run", "mean", "margin"
        )
        one.plot(STATES, first, label=str(episodes), **style)
        plotting.curve(many, STATES, mean, margin, **style)
    for axes in (one, many):
        axes.plot(STATES, TRUE_VALUES, "k--", label="true values")
        axes.set(xlabel="State", xticks=STATES[::3])
    one.set(title="One run", ylabel="Estimated value")
    one.legend(title="Episodes")
    many.set(title=f"Mean of {given.runs} runs, with 95% bands")
    figure.suptitle(f"n-step TD on the 19-state walk: n = {given.n}, α = {given.alpha:g}")
