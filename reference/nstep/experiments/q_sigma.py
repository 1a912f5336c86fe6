"""Both kinds of Q(σ), from tree backup to sampling.

On-policy prediction on the 19-state walk and on-policy control in the stochastic windy gridworld,
for constant values of σ and a decaying one.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from nstep import plotting
from nstep.experiments import settings
from nstep.experiments.compiling import compiled_run
from nstep.experiments.pool import Pool, Task
from nstep.experiments.report import Report, Row, best, columns, divergence_notes, select
from nstep.experiments.statistics import mean_and_margin, rms
from nstep.experiments.walks import INNER, WALK, Walks, discard_diverged
from nstep.plotting import Figure
from nstep.settings import Floats
from nstep.training.plan import RunLength, make_plan
from nstep.validation import Unit
from nstep.worlds.array_mdp import ArrayMDP
from nstep.worlds.builtin import windy_gridworld
from nstep.worlds.exact import action_values

KINDS = {"q-sigma": "q-sigma (7.17)", "q-sigma-mixed": "q-sigma-mixed"}
DECAYING = "decaying"
WINDY_STEP_CAP = 10_000


class Settings(settings.Base):
    n: settings.Steps = 3
    sigmas: settings.Several[Unit] = (0.0, 0.25, 0.5, 0.75, 1.0)
    """The constant values of σ."""
    decay: Unit = 0.95
    """The decaying σ starts at 1, and is multiplied by this after each episode."""
    walk_alphas: settings.Several[Unit] = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
    """The step sizes on the walk."""
    windy_alphas: settings.Several[Unit] = (0.1, 0.2, 0.3, 0.45, 0.6)
    """The step sizes in the gridworld."""
    walk_episodes: RunLength = 50
    """The episodes of a run on the walk."""
    windy_episodes: RunLength = 100
    """The episodes of a run in the gridworld."""
    epsilon: Unit = 0.1
    """The ε of the policy in the gridworld."""
    runs: settings.Runs = 100
    seed: settings.Seed = 0

    def schedule(self, sigma: float | str, episodes: int) -> Floats:
        """σ in each episode."""
        if sigma == DECAYING:
            return np.power(self.decay, np.arange(episodes), dtype=np.float64)
        return np.full(episodes, sigma)


class Trial(NamedTuple):
    algorithm: str
    sigma: float | str
    alpha: float


def run(given: Settings, pool: Pool) -> Report:
    def trials(alphas: tuple[float, ...]) -> list[Trial]:
        return list(map(Trial._make, product(KINDS, (*given.sigmas, DECAYING), alphas)))

    rows = pool.map(_on_the_walk(given), trials(given.walk_alphas), share=0.2)
    rows += pool.map(_in_the_wind(given), trials(given.windy_alphas), share=0.8)
    notes = []
    for world, choose, measure in (
        ("random-walk", min, "error"),
        ("stochastic-windy", max, "return"),
    ):
        for algorithm in KINDS:
            row = best(select(rows, world=world, algorithm=algorithm), "score", choose)
            found = "{score:.4g} at σ = {sigma} and α = {alpha:g}".format(**row)
            found = "always diverged" if row["diverged"] else f"best {measure} {found}"
            notes.append(f"{world}, {algorithm}: {found}")
    return Report(rows, notes + divergence_notes(rows), partial(draw, given, rows))


def _row(world: str, trial: Trial, scores: Any, diverged: int) -> Row:
    mean, margin = mean_and_margin(scores)
    return {
        "world": world,
        **trial._asdict(),
        "score": mean,
        "margin": margin,
        "diverged": diverged,
    }


def _on_the_walk(given: Settings) -> Callable[[Trial], Task[Row]]:
    """Scores a run by the RMS error of its action values, averaged over its episodes."""
    walks, uniform = Walks(given.runs, given.walk_episodes, given.seed), WALK.uniform_policy()
    truth, pi = np.array(action_values(WALK, uniform, 1), float)[INNER], np.array(uniform, float)

    def score(trial: Trial) -> Task[Row]:
        sigmas = given.schedule(trial.sigma, given.walk_episodes)
        history = yield from walks.estimates(trial.algorithm, given.n, trial.alpha, pi, sigmas)
        diverged = discard_diverged(history)
        return _row("random-walk", trial, rms(history - truth, (2, 3)).mean(axis=1), diverged)

    return score


def _in_the_wind(given: Settings) -> Callable[[Trial], Task[Row]]:
    """Scores a run by the mean return of its episodes."""
    world = ArrayMDP(windy_gridworld(stochastic=True))

    def score(trial: Trial) -> Task[Row]:
        plan = make_plan(
            (world.states, world.actions),
            trial.algorithm,
            episodes=given.windy_episodes,
            alpha=trial.alpha,
            sigma=given.schedule(trial.sigma, given.windy_episodes),
            target_epsilon=given.epsilon,
            ties="split",
            step_cap=WINDY_STEP_CAP,
            **given.model_dump(include={"n", "epsilon", "seed"}),
        )
        scores = []
        for number in range(given.runs):
            run = compiled_run(world, plan, number)
            yield from (share / given.runs for share in run.chunks())
            result = run.result()
            scores.append(np.nan if result.diverged else result.returns.mean())
        return _row("stochastic-windy", trial, scores, int(np.isnan(scores).sum()))

    return score


def draw(given: Settings, rows: list[Row], figure: Figure) -> None:
    figure.set_size_inches(10, 7.5)
    panels = figure.subplots(2, 2, sharey="row")
    styles = dict(zip(given.sigmas, plotting.series_styles(len(given.sigmas)), strict=True))
    decaying = {"color": "black", "marker": "*", "markersize": 7, "ls": "--"}
    worlds = ("random-walk", "stochastic-windy")
    for axes, (world, algorithm) in zip(panels.flat, product(worlds, KINDS), strict=True):
        for sigma, style in (*styles.items(), (DECAYING, decaying)):
            own = select(rows, world=world, algorithm=algorithm, sigma=sigma)
            plotting.curve(axes, *columns(own, "alpha", "score", "margin"), label=sigma, **style)
        axes.set(title=f"{KINDS[algorithm]} on {world}", xlabel="Step size α")
    panels[0, 0].set_ylabel(f"RMS error, mean over {given.walk_episodes} episodes")
    panels[1, 0].set_ylabel(f"Return, mean over {given.windy_episodes} episodes")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), title="σ", loc="outside right center")
    figure.suptitle(f"Q(σ) with n = {given.n}: mean of {given.runs} runs, with 95% bands")
