"""Which suspects, alone or in pairs, give the answers that an implementation gave."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Generic, NamedTuple, TypeVar

from nstep.faults.suspects import Suspect, both

Answer = TypeVar("Answer")

SCREENED = 40
"""How many answers are used to rule out pairs without running them."""


class Trial(NamedTuple):
    """What a suspect gives in place of one answer."""

    agrees: bool | None
    """Whether it is the implementation's answer. None if that can't be told."""
    is_wrong: bool
    """Whether it differs from the right answer."""


def fitting(
    suspects: Sequence[Suspect],
    answers: Sequence[Answer],
    trial: Callable[[Suspect, Answer], Trial],
) -> list[Suspect]:
    """The suspects that give all the answers, right and wrong. If none does, the pairs that do.

    Put the answers that are quickest to try first.
    """
    search = _Search(answers, trial)
    if alone := [suspect for suspect in suspects if search.fits(suspect)]:
        return alone
    independent = [two for two in combinations(suspects, 2) if search.might_fit(*two)]
    if pairs := search.fitting_pairs(independent):
        return pairs
    # One bug can bring out another, as n + 1 steps do a missing flush at n = 1.
    closest = max(suspects, key=search.wrong_answers_given)
    if not search.wrong_answers_given(closest):
        return []
    return search.fitting_pairs((closest, other) for other in suspects if other is not closest)


class _Search(Generic[Answer]):
    def __init__(
        self, answers: Sequence[Answer], trial: Callable[[Suspect, Answer], Trial]
    ) -> None:
        self._answers, self._trial = answers, trial
        self._trials: dict[tuple[int, int], tuple[Suspect, Trial]] = {}
        self._order = list(range(len(answers)))

    def fits(self, suspect: Suspect) -> bool:
        """Whether it gives a wrong answer that was given, and contradicts none."""
        if self._refuted(self._order, lambda k: self._tried(suspect, k).agrees is False):
            return False
        return any(self._tried(suspect, k) == (True, True) for k in self._order)

    def fitting_pairs(self, twos: Iterable[tuple[Suspect, Suspect]]) -> list[Suspect]:
        """Those that can be combined, and then fit."""
        return [pair for two in twos if (pair := both(*two)) and self.fits(pair)]

    def wrong_answers_given(self, suspect: Suspect) -> int:
        """How many of the first few answers it gives wrong, just as they were given."""
        first = range(min(len(self._answers), SCREENED // 4))
        return sum(self._tried(suspect, k) == (True, True) for k in first)

    def might_fit(self, first: Suspect, second: Suspect) -> bool:
        """Where one of a pair changes nothing, the other must give the answer by itself."""

        def refutes(k: int) -> bool:
            a, b = self._tried(first, k), self._tried(second, k)
            return (a.agrees is False and not b.is_wrong) or (b.agrees is False and not a.is_wrong)

        return not self._refuted([k for k in self._order if k < SCREENED], refutes)

    def _refuted(self, places: list[int], refutes: Callable[[int], bool]) -> bool:
        """An answer that rules out one suspect is tried first on the next."""
        place = next(filter(refutes, places), None)
        if place is not None:
            self._order.remove(place)
            self._order.insert(0, place)
        return place is not None

    def _tried(self, suspect: Suspect, place: int) -> Trial:
        key = id(suspect), place  # The suspect is stored too, so that its id stays its own.
        if key not in self._trials:
            self._trials[key] = suspect, self._trial(suspect, self._answers[place])
        return self._trials[key][1]
