"""Every experiment, at a small size."""

import math
from fractions import Fraction

import numpy as np
import pytest
from typer.testing import CliRunner

from docs.generators.experiments import BOOK_MINIMA
from nstep import experiments
from nstep.cli.main import app
from nstep.errors import InputError
from nstep.experiments import cliff
from nstep.experiments.pool import Pool
from nstep.experiments.report import best, select
from nstep.experiments.statistics import mean_and_margin, student_t
from nstep.experiments.walks import INNER, TRUE_VALUES, WALK
from nstep.worlds.exact import state_values

SMALL = {
    "random-walk": {"n": "1,8", "runs": 5},
    "walk-values": {"runs": 1},
    "cliff-sarsa": {"n": "1,2,4", "episodes": 300, "runs": 3},
    "cliff-causes": {"n": "1,4", "episodes": 50, "runs": 2},
    "cliff-tree-backup": {"episodes": 5, "runs": 2},
    "off-policy": {"right": "0.5,1", "alphas": "0.8", "runs": 4},
    "q-sigma": {"sigmas": 1, "walk_alphas": 0.4, "windy_alphas": "0.2,1", "runs": 2},
    "error-reduction": {"steps": 12},
}


QUICK = ("random-walk", "error-reduction")


@pytest.mark.parametrize(
    "name",
    [x if x in QUICK else pytest.param(x, marks=pytest.mark.slow) for x in experiments.NAMES],
)
def test_the_command_writes_the_same_numbers_as_any_number_of_threads(name, tmp_path):
    options = [f"--{key.replace('_', '-')}={value}" for key, value in SMALL[name].items()]
    words = ["experiment", name, "--out", str(tmp_path), "--threads=1", *options]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    assert sorted(file.name for file in tmp_path.glob("[!.]*")) == [f"{name}.csv", f"{name}.png"]
    shares = []
    report = experiments.run(name, threads=3, progress=shares.append, **SMALL[name])
    report.write_rows(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / f"{name}.csv").read_bytes()
    assert sum(shares) == pytest.approx(1, abs=0.2)  # A run that overflows stops early.


@pytest.mark.parametrize("n", BOOK_MINIMA)
def test_the_minima_are_the_books(n):
    alpha, error = BOOK_MINIMA[n]
    grid = [alpha * factor for factor in (0.6, 0.8, 0.9, 1, 1.1, 1.2)]
    least = best(experiments.run("random-walk", n=n, alphas=grid, runs=400).rows, "rms")
    # Two standard deviations of the difference: the book's 100 runs have up to 0.006, ours 0.003.
    assert least["rms"] == pytest.approx(error, abs=2 * math.hypot(0.006, 0.003))
    assert least["alpha"] not in (grid[0], grid[-1])


def test_the_two_measures_of_the_walk():
    def errors(**settings):
        rows = experiments.run("random-walk", n=4, alphas="0,0.4", runs=1, **settings).rows
        assert list(rows[0]) == ["n", "alpha", "rms"]
        return [row["rms"] for row in rows]

    after = [errors(episodes=episodes, measure="last") for episodes in (1, 2, 3)]
    assert errors(episodes=3) == pytest.approx(np.mean(after, axis=0))
    assert after[2][0] == pytest.approx(math.sqrt(0.3))


def test_the_seed_changes_the_walks():
    first, other = (experiments.run("walk-values", runs=2, seed=seed).notes for seed in (0, 1))
    assert first != other


def test_the_walks_true_values_are_the_exact_ones():
    assert pytest.approx(state_values(WALK, WALK.uniform_policy(), 1)[INNER]) == TRUE_VALUES


@pytest.mark.slow
def test_on_policy_the_three_ratio_methods_are_one():
    rows = experiments.run("off-policy", right=0.5, alphas=0.05, runs=3).rows
    assert [row["rms"] for row in rows[:3]] == pytest.approx([rows[0]["rms"]] * 3)


@pytest.mark.slow
def test_diverged_settings_are_reported_and_have_no_number():
    report = experiments.run("off-policy", **SMALL["off-policy"])
    (row,) = select(report.rows, algorithm="per-decision-td", right=1, alpha=0.8)
    assert row["diverged"] == 4
    assert math.isnan(row["rms"])
    assert "diverged in" in report.notes[-1]


def test_the_bound_is_met_until_an_end_can_be_reached_from_everywhere():
    rows = experiments.run("error-reduction", gamma=0.5, steps=10).rows
    assert [row["worst_table"] for row in rows[:9]] == [0.5**n for n in range(1, 10)]
    assert rows[9]["worst_table"] == 0.5**10 * (1 - Fraction(2, 2**10))


def test_a_greedy_path_that_loops_has_no_length():
    lengths = [cliff.path_length(np.zeros(cliff.SHAPE)), 13, 13]
    assert cliff.tally(lengths) == "2 of 13 steps, 1 without a path"


def test_intervals_are_students():
    assert [student_t(df) for df in (1, 2, 29, 10**5)] == pytest.approx(
        [12.706, 4.303, 2.045, 1.960], abs=1e-3
    )
    assert mean_and_margin([1, 3]) == pytest.approx((2, 12.706), abs=1e-3)


def test_a_range_of_step_sizes_is_exact():
    given = experiments.load("random-walk").Settings(alphas="0.1:0.35:0.1", n="4, 1,4")
    assert (given.alphas, given.n) == ((0.1, 0.2, 0.3), (1, 4))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("walk", {}, "none of random-walk"),
        ("random-walk", {"alpha": 0.1}, "alpha: no such field"),
        ("random-walk", {"alphas": "0.5,2"}, r"alphas\[1\]"),
        ("random-walk", {"alphas": "0:1:0"}, "first:last:step"),
        ("random-walk", {"alphas": "1:0:0.1"}, "at least one"),
        ("random-walk", {"alphas": "0:1:1e-12"}, "at most 1000"),
        ("random-walk", {"episodes": 10**6}, "at most 100,000"),
        ("random-walk", {"threads": 0}, "threads: "),
        ("cliff-sarsa", {"epsilon": "2"}, "epsilon: must be from 0 to 1"),
    ],
)
def test_bad_settings_are_named_and_leave_nothing(name, settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        experiments.run(name, tmp_path / "new", **settings)
    assert not list(tmp_path.iterdir())


def test_a_failure_stops_the_other_tasks():
    def task(fails):
        while not fails:
            yield 0
        raise RuntimeError("stop")

    with pytest.raises(RuntimeError, match="stop"):
        Pool(threads=2).map(task, [True, False, False])
