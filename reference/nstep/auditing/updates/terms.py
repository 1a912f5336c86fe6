"""One update as a sum of terms: the right formula in symbols, and the symbols' watched values.

Time is counted from the updated step, so the entry is always V(S_0) or Q(S_0, A_0).
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

from nstep.auditing.settings import Settings
from nstep.auditing.updates.choices import epsilon_greedy, greedy_candidates
from nstep.auditing.updates.comparison import Comparison, Indexed, Update
from nstep.auditing.updates.history import History
from nstep.spec.loops import Experience
from nstep.spec.storage import INFINITY

Term: TypeAlias = tuple[str, ...]
"""Factors such as ρ_1, and last a reward or a value."""

FACTORS = ("σ", "ρ", "π")


class _Sum:
    """A polynomial, for the specification to compute with."""

    def __init__(self, weights: Mapping[Term, float]) -> None:
        self.weights = {term: w for term, w in weights.items() if abs(w) > 1e-14}

    def __add__(self, other: Any) -> "_Sum":
        total = defaultdict(float, self.weights)
        for term, weight in _weights(other).items():
            total[term] += weight
        return _Sum(total)

    def __mul__(self, other: Any) -> "_Sum":
        products = (
            _Sum({tuple(sorted(a + b, key=_place)): v * w})
            for a, v in self.weights.items()
            for b, w in _weights(other).items()
        )
        return sum(products, _Sum({}))

    def __sub__(self, other: Any) -> "_Sum":
        return self.__add__(other * -1)

    def __rsub__(self, other: Any) -> "_Sum":
        return self.__mul__(-1).__add__(other)

    def __truediv__(self, time: int) -> "_Sum":
        """The only division is of π by b, and b is given as its time."""
        return _symbol(f"ρ_{time}")

    __radd__, __rmul__ = __add__, __mul__


def _weights(number: Any) -> Mapping[Term, float]:
    return number.weights if isinstance(number, _Sum) else {(): number}


def _place(symbol: str) -> tuple[bool, str]:
    return not symbol.startswith(FACTORS), symbol


def _symbol(name: str) -> _Sum:
    return _Sum({(name,): 1.0})


def value_name(by_action: bool, k: int) -> str:
    """The entry that was visited at time k."""
    return f"Q(S_{k}, A_{k})" if by_action else f"V(S_{k})"


def right_change(settings: Settings, h: int, terminal: bool, gamma: float) -> dict[Term, float]:
    """The change of the entry over α, in a window of h rewards. Its own old value comes last."""
    algorithm, times = settings.algorithm, range(h + 1)
    values = [_symbol(value_name(not algorithm.state_values, k)) for k in times]
    pi = [[_symbol(f"π(A_{k}|S_{k})"), 1] for k in times]
    # Action 0 is the one taken, and action 1 stands for all the others.
    rows = [[values[k], _symbol(f"V̄(S_{k})") - pi[k][0] * values[k]] for k in times]
    table: Any = Indexed(
        lambda at: rows[at[0]][at[1]] if isinstance(at, tuple) else values[at], (h + 1, 2)
    )
    R, sigma = ([_symbol(f"{letter}_{k}") for k in times] for letter in "Rσ")
    parts: Any = times, [0] * (h + 1), R, times, sigma, h if terminal else INFINITY
    e, policy = Experience(*parts), Indexed(pi.__getitem__)
    G: Any = algorithm.n_step_return(e, 0, h, table, policy, gamma)
    change = (G - values[0]) * algorithm.weight(e, 0, h, policy)
    own = values[0].weights
    return dict(
        sorted(change.weights.items(), key=lambda item: (item[0][-1:] in own, _time(item[0])))
    )


def _time(term: Term) -> tuple[int, bool, int]:
    quantity = term[-1]
    return int(quantity.split("_")[1].split(",")[0].rstrip(")")), quantity[0] != "R", len(term)


def watched_values(
    history: History, settings: Settings, look: Comparison, update: Update
) -> dict[str, float]:
    """What each symbol stood for. NaN if that wasn't seen, as between two updates of one entry."""
    e, tau, width = look.episode, update.tau, history.width
    numbers = settings.in_episode(e.number)
    done = {u.entry for u in look.updates if u.tau < tau}
    pending = {u.entry for u in look.updates if u.tau >= tau}

    def value(state: int, action: int) -> float:
        entry = state * width + action * history.by_action
        if (entry in done and entry in pending) or (action < 0 and history.by_action):
            return math.nan
        clock = e.first + (look.look if entry in done else look.since)
        return history.value(entry, clock, numbers.get("start", 0.0))

    def probabilities(fixed: Any, epsilon: str, state: int, row: dict[int, float]) -> Any:
        if fixed is not None or epsilon not in numbers or not history.by_action:
            return [math.nan] * len(history.run.actions) if fixed is None else fixed[state]
        greedy = greedy_candidates(row, (), settings.ties or "first")[0]
        return epsilon_greedy(settings.spec, (*row.items(),), numbers[epsilon], greedy, width)

    found = {"R_0": e.R[tau - 1] if tau else 0.0}
    for k in range(min((settings.n or 1) + 1, e.T - tau) + 1):
        t, s, a = tau + k, e.S[tau + k], e.A[tau + k]
        row = {x: value(s, x) for x in history.available[s]}
        if k:
            found[f"R_{k}"] = e.R[t - 1]
        found[value_name(history.by_action, k)] = value(s, a)
        pi = probabilities(settings.target, "epsilon", s, row)
        if history.by_action:
            found[f"max_a Q(S_{k}, a)"] = max(row.values()) + 0 * sum(row.values())
            found[f"V̄(S_{k})"] = sum(pi[x] * row[x] for x in row)
            found[f"mean_a Q(S_{k}, a)"] = sum(row.values()) / len(row)
            for j in (k - 1, 0) if k else ():
                found[f"Q(S_{k}, A_{j})"] = value(s, e.A[tau + j])
        tied = settings.target is None and greedy_candidates(row, [a], settings.ties or "drawn")[1:]
        then = history.row(s, e.first + max(t - 1, 0), 0)
        b = (
            e.b[t]
            if e.b[t] > 0
            else probabilities(settings.behaviour, "behaviour_epsilon", s, then)[a]
        )
        found[f"π(A_{k}|S_{k})"] = chance = math.nan if tied or a < 0 else float(pi[a])
        found[f"ρ_{k}"] = chance / b if b else math.nan
        found[f"σ_{k}"] = e.sigma[t] if e.sigma[t] >= 0 else numbers.get("sigma", math.nan)
    return found
