"""What a loop does when the number of its passes is unknown.

Each pass of the specification's loops maps the numbers that it carries affinely, as in
G ↦ a + c G. So does any run of passes. Its coefficients become new unknowns, named after the
length of the run and what its pass does at an unknown place in it. Two runs that share both are
the same run, and share their unknowns. That is how G_{t+1:h} is found inside G_{t:h}.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, product

from nstep.proofs.algebra import Number, Symbols, Undecided
from nstep.proofs.integers import Index, Span, count, surely_ascending

Place = tuple[int, int]
Pass = Callable[[Index, list[Number]], list[Number]]
"""From the loop's index and the numbers carried into a pass, those carried out of it."""

NOT_AFFINE = "a loop isn't affine in the numbers that it carries"


class Loops:
    """The loops of one proof. They are cut at `landmarks`, the indices that the proof is about."""

    def __init__(self, x: Symbols, landmarks: Sequence[Index]) -> None:
        self.x, self.landmarks = x, landmarks
        self.depth = 0
        self.meanings: dict[Hashable, int] = {}

    def runs(self, span: Span) -> list[Span]:
        """The span in parts, in the order of its passes."""
        cuts = [span.low]
        for landmark in self.landmarks:
            if surely_ascending(cuts[-1], landmark, span.high):
                cuts.append(landmark)
        return [Span(*ends, span.step) for ends in pairwise([*cuts, span.high])][:: span.step]

    @contextmanager
    def anywhere_in(self, length: Index) -> Iterator[Index]:
        """An unknown place in a run. A run within a run gets another name for its own."""
        self.depth += 1
        try:
            yield count(f"i{self.depth}", length)
        finally:
            self.depth -= 1

    def unknown(self, kind: str, numbers: Sequence[Number], *more: Hashable) -> Number:
        """An unknown for some function of the numbers. The same arguments give the same one."""
        numbers = list(map(self.x.number, numbers))
        if any(self.x.names[i].startswith("carried") for x in numbers for i in x.unknowns()):
            raise Undecided(NOT_AFFINE)
        meaning = kind, *(x.key() for x in numbers), *more
        return self.x(f"{kind}#{self.meanings.setdefault(meaning, len(self.meanings))}")

    def after(self, run: Span, one_pass: Pass, carried: list[Number]) -> list[Number]:
        """The carried numbers after a run of any length, even 0."""
        with self.anywhere_in(run.length) as i:
            before = [self.x(f"carried{self.depth}.{j}") for j in range(len(carried))]
            pairs = zip(one_pass(run[i], before), before, strict=True)
            changes = [(new - old).terms(before) for new, old in pairs]
        added = dict(sorted(_coefficients(changes)))
        name = self.unknown("loop", list(added.values()), str(run.length), *added)
        after, sources = list(carried), [*carried, 1]
        for row, column in sorted(_influences(set(added))):
            after[row] += self.x(f"{name}[{row},{column}]") * sources[column]
        return after


def _coefficients(changes: list[dict[tuple[int, ...], Number]]) -> Iterator[tuple[Place, Number]]:
    """At (i, j), the multiple of number j that a pass adds to number i. The last number is 1."""
    for row, terms in enumerate(changes):
        for powers, coefficient in terms.items():
            if sum(powers) > 1 or min(powers) < 0:
                raise Undecided(NOT_AFFINE)
            yield (row, (*powers, 1).index(1)), coefficient


def _influences(places: set[Place]) -> set[Place]:
    """The same places for any number of passes: j reaches i directly or by way of others."""
    wider = places | {(i, k) for (i, j), (via, k) in product(places, places) if j == via}
    return places if wider == places else _influences(wider)
