"""The pages of docs/experiments say what the committed results show, and those are current."""

import math

import numpy as np
import pytest

from docs.generators import experiments as pages
from docs.generators.experiments import best_scores, distinct, results
from nstep import experiments
from nstep.experiments import cliff
from nstep.experiments.report import best, columns, select


def one(key, **wanted):
    (row,) = select(results(key), **wanted)
    return row


def roughly(cell):
    return cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-6, nan_ok=True)


def test_every_table_is_drawn_from_the_results():
    texts = [page.read_text("utf-8") for page in pages.PAGES.glob("*.md")]
    assert [pages.filled(text) for text in texts] == texts
    used = {match[2] for text in texts for match in pages.MARKED_TABLE.finditer(text)}
    assert used == set(pages.TABLES)


QUICK = ("random-walk", "walk-values", "error-reduction")


@pytest.mark.parametrize(
    "key",
    [key if key in QUICK else pytest.param(key, marks=pytest.mark.slow) for key in pages.RUNS],
)
def test_the_results_are_current(key, tmp_path):
    name, _, settings = pages.RUNS[key]
    report = experiments.run(name, **settings)
    report.write_rows(tmp_path / "now.csv")
    assert pages.read(tmp_path / "now.csv") == [
        {name: roughly(cell) for name, cell in row.items()} for row in results(key)
    ]
    if key == "cliff-tree-backup":
        assert round(int(report.notes[0].split()[0].replace(",", "")), -6) == 65_000_000


def test_what_is_said_of_the_walk():
    minima = [best(select(results("fine"), n=n), "rms") for n in pages.BOOK_MINIMA]
    assert best(minima, "rms")["n"] == best(results("random-walk"), "rms")["n"] == 4
    (alphas,) = columns(minima, "alpha")
    assert alphas == sorted(alphas, reverse=True)
    assert all(0 < pages.BOOK_MINIMA[row["n"]][1] - row["rms"] < 0.007 for row in minima)
    last = select(results("walk-values"), episodes=100)
    assert max(abs(row["mean"] - row["true"]) for row in last) < 0.15
    assert max(abs(row["first_run"] - row["true"]) for row in last) > 0.5


def test_what_is_said_of_the_cliff():
    rows = results("cliff-causes")
    found = {c: columns(select(rows, control=c), "shortest")[0] for c in distinct(rows, "control")}
    assert found["unchanged"][1:] == [0, 0, 0]
    assert found["the lag alone"] == [found["unchanged"][0]] * 4
    assert found["a wall for the cliff"] == [30, 30, 30, pytest.approx(15, abs=3)]
    assert found["5 times as long"] == found["unchanged"]
    assert min(found["5 times as long with exploring starts"]) >= 28
    for control in ("a fall costs only 1", "no exploration", "5 times as long with α ÷ 5"):
        assert found[control][0] == 30
        assert max(found[control][1:]) <= 5
    for larger, usual in zip(select(rows, control="α × 10"), rows, strict=False):
        assert larger["mean_length"] > usual["mean_length"]


def test_the_faulty_loop_still_finds_a_path():
    Q = np.reshape(columns(results("cliff-tree-backup"), "faulty"), (-1, 4))
    assert cliff.path_length(Q) == 15


def test_what_is_said_of_off_policy_prediction():
    def variance(algorithm, right):
        return one("off-policy", algorithm=algorithm, right=right, alpha=0.05)["variance"]

    assert variance("per-decision-td", 0.9) > 50 * variance("per-decision-td", 0.5)
    assert math.isnan(variance("per-decision-td", 1))
    assert variance("control-variate-td", 0.9) < 1.5 * variance("off-policy-td", 0.9)
    assert variance("control-variate-td", 1) > variance("off-policy-td", 1)
    rows = results("off-policy")
    assert not any(row["diverged"] for row in select(rows, algorithm="tree-backup"))
    for right in distinct(rows, "right"):
        assert best(select(rows, right=right, alpha=0.05), "rms", max)["algorithm"] == "tree-backup"
        assert best(select(rows, right=right), "rms")["algorithm"] == "tree-backup"


def test_what_is_said_of_q_sigma():
    mixed = best_scores("random-walk", "q-sigma-mixed")
    assert mixed[1]["score"] / mixed[0]["score"] == pytest.approx(2, abs=0.1)
    (errors,) = columns(list(best_scores("random-walk", "q-sigma").values()), "score")
    assert max(errors) < 1.25 * min(errors)
    for kind in ("q-sigma", "q-sigma-mixed"):
        rows = best_scores("stochastic-windy", kind)
        scores = [row["score"] for row in rows.values()]
        assert scores == sorted(scores)
        assert rows["decaying"]["score"] - rows[1]["score"] < rows[1]["margin"]
    windy = {"world": "stochastic-windy", "algorithm": "q-sigma"}
    assert one("q-sigma", sigma=1, alpha=0.6, **windy)["diverged"]
