"""The formula that the code computes, by least squares of its changes on the window's terms."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from nstep.auditing.run import Floats
from nstep.auditing.settings import Settings
from nstep.auditing.updates.comparison import Comparison, Update
from nstep.auditing.updates.history import History
from nstep.auditing.updates.shadow import SINGLE_PRECISION
from nstep.auditing.updates.terms import FACTORS, Term, right_change, value_name, watched_values
from nstep.checking.formulas.expressions import written
from nstep.checking.formulas.formula import Formula
from nstep.checking.formulas.naming import Namer

ROWS = 150
SPARE_ROWS = 2
"""A formula must hold for this many more updates than it has weights to fit."""
REWRITES: list[tuple[str, Any]] = [
    (r"ρ_(\d+)", r"π(A_\1|S_\1)"),
    (r"ρ_\d+", ""),
    (r"π\(.*", ""),
    *(
        (rf"(?<={letter}_)\d+", lambda found, shift=shift: str(int(found[0]) + shift))
        for letter in "Rρ"
        for shift in (-1, 1)
    ),
    *(
        (r"(?:V̄|Q)\(S_(\d+).*", value)
        for value in (r"max_a Q(S_\1, a)", r"V̄(S_\1)", r"Q(S_\1, A_\1)")
    ),
    (r"V̄\(S_(\d+)\)", r"mean_a Q(S_\1, a)"),
]


class Window(NamedTuple):
    """A kind of update."""

    ending: str
    rewards: int

    @property
    def where(self) -> str:
        """As a formula's heading begins."""
        if not self.ending:
            return "In the middle of an episode"
        return f"When S_{self.rewards} is {self.ending}"


class _Sample(NamedTuple):
    values: dict[str, float]
    change: float
    """Over α."""
    tolerance: float


def window_of(settings: Settings, look: Comparison, update: Update) -> Window:
    """Which kind an update is."""
    e, n = look.episode, settings.n or 1
    if update.tau + n < e.T or not (e.terminated or e.truncated or update.tau + n > e.T):
        return Window("", n)
    return Window("terminal" if e.terminated else "cut off by a time limit", e.T - update.tau)


def is_writable(settings: Settings, window: Window) -> bool:
    """Whether its formula is short enough to read. With σ it doubles at each step."""
    return window.rewards <= (3 if settings.algorithm.needs_sigma else 16)


def right_terms(settings: Settings, window: Window) -> dict[Term, float]:
    """The right change over α."""
    gamma = float(settings.numbers["gamma"])
    return right_change(settings, window.rewards, window.ending == "terminal", gamma)


def in_symbols(settings: Settings, *sides: dict[Term, float], tolerance: float = 1e-9) -> list[str]:
    """Changes as text, with the same names for the same weights."""
    namer = Namer({"γ": settings.numbers["gamma"]})
    with_alpha: Any = ({("α", *term): w for term, w in side.items()} for side in sides)
    return [written(namer.expression(side, tolerance)) for side in with_alpha]


def formulas(
    history: History, settings: Settings, looks: Sequence[Comparison]
) -> tuple[list[Formula], bool]:
    """For the middle of an episode and for each way to end: one kind of update that is wrong.

    Also says whether they show that no unknown policy is to blame: the middle has constant weights,
    or the last update of Q, which is the same in every algorithm, is wrong.
    """
    found: dict[str, Formula] = {}
    kinds, is_linear = _samples(history, settings, looks), False
    for window in sorted(kinds, key=lambda w: (bool(w.ending), w.rewards == 1, w.rewards)):
        if window.ending in found and window.rewards > 1:
            continue
        right = right_terms(settings, window)
        if (yours := _fitted(kinds[window], right)) is not None:
            texts = in_symbols(settings, right, yours, tolerance=20 * SINGLE_PRECISION)
            is_last = (
                history.by_action and window == ("terminal", 1) and abs(sum(yours.values())) > 1e-4
            )
            is_linear |= is_last or (any(yours.values()) and not window.ending)
            if texts[0] != texts[1]:
                where = f"{window.where}, the change of {value_name(history.by_action, 0)}"
                found.setdefault(window.ending, Formula(where, texts[1], texts[0]))
    return list(found.values()), is_linear


def estimates(
    history: History, settings: Settings, looks: Sequence[Comparison]
) -> Iterator[dict[str, float]]:
    """Values of α and γ that the weights of a wrong formula suggest, the roundest first."""
    for window, samples in sorted(_samples(history, settings, looks).items())[:2]:
        weights = {
            t[-1]: w for t, w in (_fitted(samples, right_terms(settings, window)) or {}).items()
        }
        if (scale := -weights.pop(value_name(history.by_action, 0), 0)) > 0:
            powers = range(1, window.rewards + 2)
            roots = {(w / scale) ** (1 / k) for w in weights.values() if w > 0 for k in powers}
            gammas = {round(x, 6) for x in roots if x < 1 - 1e-5 and abs(x - round(x, 3)) < 1e-5}
            alpha = round(scale * float(np.ravel(settings.numbers["alpha"])[0]), 6)
            for gamma in sorted(gammas, reverse=True)[:1] or [1.0]:
                yield {"alpha": alpha, "gamma": gamma}


def _samples(
    history: History, settings: Settings, looks: Sequence[Comparison]
) -> dict[Window, list[_Sample]]:
    """The latest updates whose own result was seen."""
    kinds: dict[Window, list[_Sample]] = defaultdict(list)
    for look in reversed(looks):
        entries = [update.entry for update in look.updates]
        for update in look.updates if look.leaving is None else ():
            window = window_of(settings, look, update)
            is_seen = (
                entries.count(update.entry) == 1 and update.alpha and update.entry in look.errors
            )
            if is_seen and is_writable(settings, window) and len(kinds[window]) < ROWS:
                change = (look.observed.get(update.entry, update.old) - update.old) / update.alpha
                tolerance = look.errors[update.entry][1] / update.alpha + SINGLE_PRECISION * abs(
                    change
                )
                if tolerance and math.isfinite(change + tolerance):
                    values = watched_values(history, settings, look, update)
                    kinds[window].append(_Sample(values, change, tolerance))
    return {window: samples for window, samples in kinds.items() if samples}


def _fitted(samples: list[_Sample], right: dict[Term, float]) -> dict[Term, float] | None:
    """The weights nearest to the right ones that give every sample, if some do."""
    if not any(sample.change for sample in samples):
        return {}
    names = list(dict.fromkeys(name for sample in samples for name in sample.values))
    columns = {k: np.array([s.values.get(k, 0.0) for s in samples]) for k in names}
    quantities = [name for name in names if not name.startswith(FACTORS)]
    factors = dict.fromkeys([*(term[:-1] for term in right), (), *_products(right, names)])
    starts = [start for start in _rewritten(right) if all({*term} <= {*names} for term in start)]
    terms = list(
        dict.fromkeys(
            [
                *(term for start in starts for term in start),
                *((*f, q) for f in factors for q in quantities),
            ]
        )
    )
    tolerance = np.array([sample.tolerance for sample in samples])
    x = (
        np.array([math.prod(columns[name] for name in term) for term in terms]).T
        / tolerance[:, None]
    )
    y = np.array([sample.change for sample in samples]) / tolerance
    places = {term: place for place, term in enumerate(terms)}
    for start, search in (*((start, False) for start in starts), (right, True)):
        order = [places[t] for t in dict.fromkeys([*start, *terms])]
        found = _nearest_weights(
            x[:, order], y, np.array([start.get(terms[i], 0.0) for i in order]), len(start), search
        )
        if found is not None:
            weights = {terms[i]: w for i, w in zip(order, found.tolist(), strict=True)}
            return dict(
                sorted(weights.items(), key=lambda item: item[0][-1] == next(reversed(right))[-1])
            )
    return None


def _nearest_weights(
    x: Floats, y: Floats, weights: Floats, first: int, search: bool
) -> Floats | None:
    """From the rows in which all that the formula needs was seen."""
    weights[np.isnan(x).all(axis=0)] = 0
    rows = np.flatnonzero(
        np.isfinite(x[:, weights != 0]).all(axis=1) & (x[:, weights != 0].any(axis=1) | (y != 0))
    )
    rows = rows[
        np.unique(
            np.nan_to_num(np.column_stack([x[rows, :first], y[rows]])), axis=0, return_index=True
        )[1]
    ]
    x, y = x[rows], y[rows]
    x[:, ~np.isfinite(x).all(axis=0)] = 0
    changes = _fewest_changes(x, y - x @ weights, first, search)
    return None if changes is None else weights + changes


def _rewritten(right: dict[Term, float]) -> Iterator[dict[Term, float]]:
    """The right formula, and then with one kind of symbol read as another throughout."""
    yield right
    own = next(reversed(right))[-1]
    for pattern, replacement in REWRITES:
        weights: dict[Term, float] = defaultdict(float)
        for term, weight in right.items():
            symbols = (name if name == own else re.sub(pattern, replacement, name) for name in term)
            weights[tuple(filter(None, symbols))] += weight
        if weights.keys() != right.keys():
            yield weights


def _products(right: dict[Term, float], names: list[str]) -> Iterator[Term]:
    """Products of ρ or of π that begin or end elsewhere."""
    for letter in {factor[0] for term in right for factor in term[:-1]} & {"ρ", "π"}:
        factors = [name for name in names if name[0] == letter][:8]
        yield from (tuple(factors[i:j]) for i, j in combinations(range(len(factors) + 1), 2))


def _fewest_changes(x: Floats, y: Floats, first: int, search: bool) -> Floats | None:
    """Weights with x @ weights within 1 of y: on few columns, or on the `first` and some more."""

    def solved(columns: Sequence[int]) -> tuple[Floats, Floats]:
        weights = np.zeros(x.shape[1])
        weights[list(columns)] = np.linalg.lstsq(x[:, columns], y, rcond=None)[0]
        return weights, y - x @ weights

    def holds(columns: Sequence[int]) -> bool:
        return len(columns) + SPARE_ROWS <= len(y) and bool(np.abs(solved(columns)[1]).max() <= 1)

    def pruned(chosen: list[int]) -> Floats:
        for column in chosen[::-1]:
            chosen = fewer if holds(fewer := [c for c in chosen if c != column]) else chosen
        return solved(chosen)[0]

    singles = ([i] for i in range(first))
    if (chosen := next(filter(holds, [[], *singles, list(range(first))]), None)) is not None:
        return pruned(chosen)
    return next(map(pruned, filter(holds, _pursued(x, y, first))), None) if search else None


def _pursued(x: Floats, y: Floats, first: int) -> Iterator[list[int]]:
    """Orthogonal matching pursuit: ever more columns, from none and then from the `first`."""
    norms = np.linalg.norm(x, axis=0)
    for forced in (0, first):
        rest = x.copy()
        chosen: list[int] = []
        for turn in range(min(3 * first + 4 if forced else 4, len(y) - SPARE_ROWS)):
            sizes = np.linalg.norm(rest, axis=0)
            gains = np.abs(y @ rest) / np.where(sizes > 1e-6 * norms, sizes, np.inf)
            column = turn if turn < forced else int(np.argmax(gains >= gains.max() * (1 - 1e-9)))
            if sizes[column] > 1e-6 * norms[column]:
                chosen = [*chosen, column]
                rest -= np.outer(rest[:, column], rest[:, column] @ rest) / sizes[column] ** 2
                yield chosen
