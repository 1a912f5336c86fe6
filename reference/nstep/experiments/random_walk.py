"""The error of n-step TD against α on the 19-state walk.

This is figure 7.2 of the book. Every setting learns from the same walks.
"""

from functools import partial
from itertools import product
from typing import Literal

from nstep import plotting
from nstep.experiments import settings
from nstep.experiments.pool import Pool, Task
from nstep.experiments.report import Report, Row, best, columns, select
from nstep.experiments.statistics import mean_and_margin, rms
from nstep.experiments.walks import TRUE_VALUES, Walks
from nstep.plotting import Figure


class Settings(settings.Base):
    n: settings.StepsList = tuple(2**k for k in range(10))
    alphas: settings.Alphas = tuple(k / 10 for k in range(11))
    runs: settings.Runs = 100
    episodes: settings.Episodes = 10
    measure: Literal["mean", "last"] = "mean"
    """mean, of the errors after each episode, as in the book; or last, after the last one."""
    seed: settings.Seed = 0


def run(given: Settings, pool: Pool) -> Report:
    walks = Walks(given.runs, given.episodes, given.seed)

    def score(setting: tuple[int, float]) -> Task[Row]:
        n, alpha = setting
        errors = rms((yield from walks.estimates("td", n, alpha)) - TRUE_VALUES)
        by_run = errors.mean(axis=1) if given.measure == "mean" else errors[:, -1]
        mean, margin = mean_and_margin(by_run)
        return {"n": n, "alpha": alpha, "rms": mean, "margin": margin}

    scores = pool.map(score, list(product(given.n, given.alphas)))
    lengths, least = walks.lengths, best(scores, "rms")
    notes = [
        f"{len(lengths):,} walks: mean length {lengths.mean():.1f}, "
        f"least {lengths.min()}, greatest {lengths.max()}",
        "Least error: {rms:.4f}, at n = {n} and α = {alpha:g}".format(**least),
    ]
    rows = [{name: row[name] for name in ("n", "alpha", "rms")} for row in scores]
    return Report(rows, notes, partial(draw, given, scores))


def draw(given: Settings, scores: list[Row], figure: Figure) -> None:
    axes = figure.subplots()
    for n, style in zip(given.n, plotting.series_styles(len(given.n)), strict=True):
        points = columns(select(scores, n=n), "alpha", "rms", "margin")
        plotting.curve(
            axes, *points, label=f"n = {n}", markevery=max(1, len(given.alphas) // 10), **style
        )
    least, unlearnt = best(scores, "rms")["rms"], rms(TRUE_VALUES)
    if least < unlearnt:  # As in the book, the plot ends where learning is worse than none.
        axes.set_ylim(max(0, least - 0.02), unlearnt + 0.01)
    when = "mean over the first" if given.measure == "mean" else "after"
    axes.set(
        title=f"n-step TD on the 19-state walk: mean of {given.runs} runs, with 95% bands",
        xlabel="Step size α",
        ylabel=f"RMS error, {when} {given.episodes} episodes",
    )
    figure.legend(loc="outside right center")
