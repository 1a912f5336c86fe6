"""Someone's own formula, put to the same test as the claims."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import nstep.spec
from nstep.errors import InputError
from nstep.proofs.algebra import Number, Quotient, Symbols, Undecided
from nstep.proofs.claim import Counterexample, Equation, prints_anywhere
from nstep.proofs.counterexamples import counterexample
from nstep.proofs.episodes import Episode
from nstep.proofs.report import counterexample_lines, paragraph
from nstep.terminal import printable

SCOPE = (
    "From t = 0, every choice of actions, for n ≤ 4 with 2 actions and n ≤ 2 with 3. "
    "From t = 2, one choice for each n ≤ 6. S_h terminal and not."
)


@dataclass(frozen=True)
class SymbolicEpisode:
    """An episode up to the horizon h, in unknowns. Every sequence is indexed by time, 0 to h.

    Attributes:
        gamma: γ.
        terminal: Whether S_h is terminal. If so, its values are 0.
        R: `R[k]` is R_k, the reward on reaching S_k. There is no `R[0]`.
        V: V(S_k).
        Q: Q(S_k, A_k).
        V_bar: Σ_a π(a|S_k) Q(S_k, a).
        pi: π(A_k|S_k).
        b: b(A_k|S_k).
        rho: ρ_k = π(A_k|S_k) / b(A_k|S_k).
        sigma: σ_k.
        A: A_k, a plain integer.
        Q_all: `Q_all[k][a]` is Q(S_k, a).
        pi_all: `pi_all[k][a]` is π(a|S_k).
    """

    gamma: Number
    terminal: bool
    R: tuple[Number, ...]
    V: tuple[Number, ...]
    Q: tuple[Number, ...]
    V_bar: tuple[Number, ...]
    pi: tuple[Number, ...]
    b: tuple[Number, ...]
    rho: tuple[Number, ...]
    sigma: tuple[Number, ...]
    A: tuple[int, ...]
    Q_all: tuple[tuple[Number, ...], ...]
    pi_all: tuple[tuple[Number, ...], ...]


Formula: TypeAlias = Callable[[SymbolicEpisode, int, int], Number]


@prints_anywhere
@dataclass(frozen=True)
class Comparison:
    """What a formula is. Print it for a report.

    Attributes:
        verdict: Whether it equals one of the returns or weights, on every window of `scope`.
        quantity: Whether `algorithms` name a return or the weight of an update.
        algorithms: Those whose return or weight it equals; or, if it differs, is nearest to.
        counterexample: Where it differs from that. The formula is the left side.
        reason: Why it is undecided.
        against: The one algorithm that it was compared with, or None for all.
    """

    verdict: Literal["equal", "different", "undecided"]
    quantity: str = ""
    algorithms: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    reason: str = ""
    against: str | None = None
    scope: str = SCOPE

    @property
    def ok(self) -> bool:
        """Whether it is equal."""
        return self.verdict == "equal"

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return printable(self._text())

    def _text(self) -> str:
        name = f"the {self.quantity} of {', '.join(self.algorithms)}"
        if self.counterexample:
            lines = counterexample_lines(self.counterexample, ("your formula", self.algorithms[0]))
            nearest = "" if self.against else "every return and weight. The nearest is "
            return "\n".join([f"Different from {nearest}{name}.", *lines])
        if self.ok:
            return f"Equal (bounded): your formula is {name}.\n{paragraph('Scope', self.scope)}"
        return f"Undecided: {self.reason}"

    def to_json(self) -> dict[str, Any]:
        """The same as plain data."""
        example = self.counterexample and self.counterexample.to_json()
        return {**vars(self), "counterexample": example}


class _Candidate(NamedTuple):
    quantity: str
    algorithms: tuple[str, ...]

    def value(self, episode: Episode, t: int) -> Quotient:
        id = self.algorithms[0]
        if self.quantity == "return":
            return episode.x.number(episode.G(nstep.spec, id, t))
        weight = nstep.spec.ALGORITHMS[id].weight
        return episode.x.number(weight(episode.e, t, episode.T, episode.pi))


class _Trial(NamedTuple):
    episode: Episode
    t: int
    value: Quotient


def compare_formula(formula: Formula, against: str | None = None) -> Comparison:
    """Find which of the specification's returns a formula equals, or how it differs.

    Args:
        formula: `formula(e, t, h)` gives G_{t:h} of the `SymbolicEpisode` e. It may instead give
            the product of ratios that weights an update.
        against: The id of the one algorithm to compare with. By default, all.

    Raises:
        InputError: There is no such algorithm, or the formula doesn't take those arguments.
    """
    candidates = _candidates(against)
    try:
        inspect.signature(formula).bind("e", "t", "h")
    except (TypeError, ValueError) as error:
        raise InputError(f"the formula must be a function of (e, t, h): {error}") from None
    trials, alive = [], candidates
    try:
        for episode, t in _windows():
            trials.append(trial := _Trial(episode, t, _run(formula, episode, t)))
            alive = [c for c in alive if (trial.value - c.value(episode, t)).is_zero()]
            if not alive:
                nearest = _nearest(formula, candidates)
                example = _first_difference(nearest, trials)
                return Comparison("different", *nearest, example, against=against)
    except Undecided as error:
        return Comparison("undecided", reason=str(error), against=against)
    return Comparison("equal", *alive[0], against=against)


def _candidates(against: str | None) -> list[_Candidate]:
    algorithms = nstep.spec.ALGORITHMS
    if against is not None and against not in algorithms:
        raise InputError(f"there is no algorithm {against!r}; choose from {', '.join(algorithms)}")
    users: dict[tuple[str, object], list[str]] = {}
    for algorithm in algorithms.values() if against is None else [algorithms[against]]:
        users.setdefault(("return", algorithm.n_step_return), []).append(algorithm.id)
        if algorithm.weighted:
            users["weight", algorithm.weight] = [algorithm.id]
    return [_Candidate(quantity, tuple(ids)) for (quantity, _), ids in users.items()]


def _windows() -> Iterator[tuple[Episode, int]]:
    """Those of `SCOPE`, shortest first."""
    for n, terminal in product(range(1, 7), (False, True)):
        for width in (2, 3) if n <= 2 else (2,) if n <= 4 else ():
            for actions in product(range(width), repeat=n + 1):
                yield Episode(actions, terminal, width), 0
        yield Episode([k % 2 for k in range(n + 3)], terminal, x=Symbols(96)), 2


def _run(formula: Formula, episode: Episode, t: int) -> Quotient:
    """The formula's value. Whatever goes wrong in it leaves the comparison undecided."""
    try:
        return episode.x.number(formula(_as_seen(episode), t, episode.T))
    except (Exception, SystemExit) as error:
        ours = Path(__file__).parent
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if Path(frame.filename).parent != ours]
        file = theirs[0].filename if theirs else None
        lines = [frame.lineno for frame in theirs if frame.filename == file]
        place = f"line {lines[-1]} of your formula" if lines else "your formula's result"
        cause = error if isinstance(error, Undecided) else f"{type(error).__name__}: {error}"
        raise Undecided(f"{place}: {cause}\n{paragraph('Window', episode.describe(t))}") from error


def _as_seen(episode: Episode) -> SymbolicEpisode:
    e, times, zero = episode.e, range(episode.T + 1), episode.x.number(0)
    V, Q_all = episode.V.to_lists(), episode.Q.to_lists()
    V_bar = [episode.expected(k) for k in times]
    if episode.terminal:
        V[-1], V_bar[-1], Q_all[-1] = zero, zero, [zero] * episode.width
    return SymbolicEpisode(
        gamma=episode.gamma,
        terminal=episode.terminal,
        R=tuple(e.R),
        V=tuple(V),
        Q=tuple(Q_all[k][e.A[k]] for k in times),
        V_bar=tuple(V_bar),
        pi=tuple(map(episode.taken, times)),
        b=tuple(e.b),
        rho=tuple(episode.taken(k) / e.b[k] for k in times),
        sigma=tuple(e.sigma),
        A=tuple(e.A),
        Q_all=tuple(map(tuple, Q_all)),
        pi_all=tuple(map(tuple, episode.pi)),
    )


def _nearest(formula: Formula, candidates: list[_Candidate]) -> _Candidate:
    """The candidate that shares the most terms and unknowns with the formula."""
    probes = [Episode([0] * (n + 1), terminal) for n in (1, 2, 3) for terminal in (False, True)]
    values = [_run(formula, episode, 0) for episode in probes]

    def distance(candidate: _Candidate) -> Fraction:
        total = Fraction(0)
        for episode, theirs in zip(probes, values, strict=True):
            ours = candidate.value(episode, 0)
            terms = len(theirs.numerator) + len(ours.numerator)
            total += Fraction(len((theirs - ours).numerator), terms)
            used = theirs.unknowns(), ours.unknowns()
            total += Fraction(len(used[0] ^ used[1]), len(used[0] | used[1]) or 1)
        return total

    return min(candidates, key=distance)


def _first_difference(candidate: _Candidate, trials: list[_Trial]) -> Counterexample:
    equations = (Equation(e.describe(t), value, candidate.value(e, t)) for e, t, value in trials)
    first = next(each for each in equations if not (each.left - each.right).is_zero())
    return counterexample(first)
