"""The exact error of the expected n-step return, against γⁿ.

This is the error reduction property, equation 7.3, under the uniform policy. Nothing is sampled.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import Field

from nstep import plotting
from nstep.arithmetic import exact
from nstep.experiments import settings
from nstep.experiments.pool import Pool, Task
from nstep.experiments.report import Report, Row, columns
from nstep.plotting import Figure
from nstep.spec.steps import td_step
from nstep.worlds.builtin import WORLDS
from nstep.worlds.exact import state_values
from nstep.worlds.mdp import MDP


class Settings(settings.Base):
    world: Literal["random-walk", "cliff", "windy", "stochastic-windy"] = "random-walk"
    """random-walk, cliff, windy or stochastic-windy."""
    gamma: Annotated[float, Field(gt=0, le=1)] = 0.99
    """The discount."""
    steps: Annotated[int, Field(ge=1, le=1000)] = 200
    """The greatest n."""


def run(given: Settings, pool: Pool) -> Report:
    world, gamma = WORLDS[given.world](), exact(given.gamma)
    truth = state_values(world, world.uniform_policy(), gamma)
    # The expected return's error is a sum of the table's errors with weights of one sign,
    # so no table does worse than one that is off by the same amount everywhere.
    shifted = [value + (state not in world.terminal) for state, value in enumerate(truth)]

    def ratios(V: list[Fraction]) -> Task[list[Fraction]]:
        before, found = _distance(V, truth), []
        for _, G in zip(range(given.steps), expected_returns(world, V, gamma), strict=False):
            found.append(_distance(G, truth) / before)
            yield 1 / given.steps
        return found

    worst, zeros = pool.map(ratios, [shifted, [Fraction(0)] * world.states])
    bounds = [gamma**n for n in range(1, given.steps + 1)]
    rows = [
        {"n": n, "bound": float(bound), "worst_table": float(ratio), "zero_table": float(zero)}
        for n, bound, ratio, zero in zip(count(1), bounds, worst, zeros, strict=False)
    ]
    slack = [bound - ratio for bound, ratio in zip(bounds, worst, strict=True)]
    met, exceeded = sum(gap == 0 for gap in slack), sum(gap < 0 for gap in slack)
    notes = [
        f"Of n = 1 to {given.steps}, the worst table meets the bound exactly at {met} "
        f"and exceeds it at {exceeded}"
    ]
    return Report(rows, notes, partial(draw, given, rows))


def expected_returns(world: MDP, V: list[Fraction], gamma: Fraction) -> Iterator[list[Fraction]]:
    """E[G_{t:t+n} | S_t = s] for every s, for n = 1, 2, … Equation 7.12 is linear in G."""
    G = V

    def expected(state: int) -> Fraction:
        outcomes = [outcome for outcomes in world.transitions[state] for outcome in outcomes]
        total: Any = sum(p * td_step(R, gamma, G[next_state]) for p, next_state, R in outcomes)
        return Fraction(total, world.actions)

    while True:
        G = [Fraction(0) if s in world.terminal else expected(s) for s in range(world.states)]
        yield G


def _distance(first: list[Fraction], second: list[Fraction]) -> Fraction:
    return max(abs(x - y) for x, y in zip(first, second, strict=True))


def draw(given: Settings, rows: list[Row], figure: Figure) -> None:
    axes = figure.subplots()
    n, bound, worst, zeros = columns(rows, "n", "bound", "worst_table", "zero_table")
    axes.plot(n, bound, "k--", label="the bound, γⁿ", zorder=3)
    axes.plot(n, worst, color=plotting.COLOURS[1], label="the worst table")
    axes.plot(n, zeros, "-.", color=plotting.COLOURS[0], label="a table of zeros")
    axes.set(
        title=f"Error reduction on {given.world}, γ = {given.gamma:g}, computed exactly",
        xlabel="n",
        ylabel="Largest error of the expected return ÷ that of the table",
        yscale="log",
    )
    axes.legend()
