"""Regenerates docs/experiments: `python -m docs.generators.experiments`.

It reruns every experiment, and then fills each table of the pages from the CSV files.
"""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nstep import experiments
from nstep.experiments.cliff import GROUND, START
from nstep.experiments.report import Row, best, select

PAGES = Path(__file__).parents[1] / "experiments"
RESULTS = PAGES / "results"

RUNS: dict[str, tuple[str, Path, dict[str, Any]]] = {
    **{name: (name, RESULTS, {}) for name in experiments.NAMES},
    "fine": ("random-walk", RESULTS / "fine", {"alphas": "0:1:0.01", "runs": 400}),
}

BOOK_MINIMA = {
    1: (0.82, 0.3465),
    2: (0.60, 0.2803),
    4: (0.37, 0.2670),
    8: (0.22, 0.2793),
    16: (0.136, 0.3125),
    32: (0.082, 0.3609),
    64: (0.050, 0.4134),
    128: (0.032, 0.4588),
    256: (0.024, 0.4847),
    512: (0.023, 0.4909),
}
"""For each n, the best α and its error, read off the curves of the book's figure 7.2."""

MARKED_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

Table = Iterator[tuple[Any, ...]]
"""The header, and then the rows."""


def read(path: Path) -> list[Row]:
    def value(text: str) -> float | str:
        try:
            return float(text or "nan")
        except ValueError:
            return text

    lines = path.read_text("utf-8").splitlines()
    return [{name: value(text) for name, text in row.items()} for row in csv.DictReader(lines)]


def results(key: str) -> list[Row]:
    name, folder, _ = RUNS[key]
    return read(folder / f"{name}.csv")


def distinct(rows: list[Row], name: str) -> list[Any]:
    return list(dict.fromkeys(row[name] for row in rows))


def with_margin(row: Row, name: str, margin: str, digits: int) -> str:
    if math.isnan(row[name]):
        return "diverged"
    return f"{row[name]:.{digits}f} ± {row[margin]:.{digits}f}".replace("-", "−")


def minima() -> Table:
    yield "n", "Best α", "In the book", "Least error", "In the book"
    rows = results("fine")
    for n, (alpha, error) in BOOK_MINIMA.items():
        ours = best(select(rows, n=n), "rms")
        yield n, ours["alpha"], alpha, f"{ours['rms']:.3f}", f"{error:.3f}"


def paths() -> Table:
    rows = results("cliff-sarsa")
    lengths = sorted(distinct(rows, "path_length"))
    yield "Runs with a path of", *(f"{length:g} steps" for length in lengths)
    for n in distinct(rows, "n"):
        yield f"n = {n:g}", *(len(select(rows, n=n, path_length=length)) for length in lengths)


def causes() -> Table:
    rows = results("cliff-causes")
    yield "What was changed", *(f"n = {n:g}" for n in distinct(rows, "n"))
    for control in distinct(rows, "control"):
        yield control, *(f"{row['shortest']:g}" for row in select(rows, control=control))


def tree_backup() -> Table:
    yield "Table", "Value of the start", "Largest error of an action value"
    rows = results("cliff-tree-backup")
    assert len(distinct(rows, "state")) == GROUND.stop
    for name in ("exact", "correct", "faulty"):
        start = max(row[name] for row in select(rows, state=START))
        error = max(abs(row[name] - row["exact"]) for row in rows)
        yield name, f"{start:.2f}".replace("-", "−"), f"{error:.2f}"


def off_policy() -> Table:
    yield "Algorithm", "Variance at α = 0.05", "Error at α = 0.05", "Best α", "Error at it"
    rows = select(results("off-policy"), right=0.9)
    for algorithm in distinct(rows, "algorithm"):
        (common,) = select(rows, algorithm=algorithm, alpha=0.05)
        tuned = best(select(rows, algorithm=algorithm), "rms")
        yield (
            f"`{algorithm}`",
            with_margin(common, "variance", "variance_margin", 4),
            with_margin(common, "rms", "rms_margin", 3),
            tuned["alpha"],
            f"{tuned['rms']:.2g}",
        )


def best_scores(world: str, algorithm: str) -> dict[Any, Row]:
    """For each σ, the row of its best α."""
    rows = select(results("q-sigma"), world=world, algorithm=algorithm)
    choose = min if world == "random-walk" else max
    return {s: best(select(rows, sigma=s), "score", choose) for s in distinct(rows, "sigma")}


def q_sigma() -> Table:
    kinds = ("q-sigma", "q-sigma-mixed")
    yield "σ", *(f"{world}, `{kind}`" for world in ("Walk error", "Windy return") for kind in kinds)
    cells = [
        {
            s: with_margin(row, "score", "margin", digits)
            for s, row in best_scores(world, kind).items()
        }
        for world, digits in (("random-walk", 3), ("stochastic-windy", 1))
        for kind in kinds
    ]
    for sigma in cells[0]:
        yield sigma, *(column[sigma] for column in cells)


def error_reduction() -> Table:
    yield "n", "γⁿ", "The worst table", "A table of zeros"
    for n in (1, 9, 10, 50, 200):
        (row,) = select(results("error-reduction"), n=n)
        yield n, *(f"{row[name]:.6f}" for name in ("bound", "worst_table", "zero_table"))


TABLES = {
    table.__name__: table
    for table in (minima, paths, causes, tree_backup, off_policy, q_sigma, error_reduction)
}


def filled(text: str) -> str:
    """The page with every marked table made afresh."""

    def table(match: re.Match[str]) -> str:
        header, *rows = TABLES[match[2]]()
        lines = [
            f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows)
        ]
        return f"{match[1]}\n{''.join(lines)}\n{match[3]}"

    return MARKED_TABLE.sub(table, text)


def main() -> None:
    for name, folder, settings in RUNS.values():
        report = experiments.run(name, **settings)
        report.write(folder, name)
        print(name, *report.notes, sep="\n  ", flush=True)
    for page in PAGES.glob("*.md"):
        page.write_text(filled(page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
