"""Finding the known bug that gives a loop's results, on short excerpts of its rollout.

The specification is too slow for whole rollouts. So each excerpt is a few steps, around a wrong
step or a right one of each kind. All that follows an excerpt is put into its last reward, which is
set so that the last step gets the loop's own result.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nstep.batch.libraries import Array
from nstep.cases.batch import ALGORITHMS
from nstep.cases.comparison import compare
from nstep.checking.diagnosis import Diagnosis, in_both_styles
from nstep.checking.rollouts.rollout import Rollout
from nstep.faults.fitting import Trial, fitting
from nstep.faults.suspects import Suspect

AROUND = 3
"""The steps on each side of the one that an excerpt is about."""
OF_EACH_KIND = 3


@dataclass(frozen=True)
class Excerpt:
    """The same number of steps from one stream, or from its end and the start of the next.

    Attributes:
        given: the input of a batch case, with a mask.
        yours: the loop's results for the first row, and None where they aren't compared.
        ends: for each row that is cut short, the loop's result at its last step.
    """

    given: dict[str, Any]
    yours: list[float | None]
    ends: dict[int, float]
    _right: dict[str, list[float | None]] = field(default_factory=dict)

    def right(self, algorithm: str) -> list[float | None]:
        """What correct code for this algorithm gives."""
        if algorithm not in self._right:
            self._right[algorithm] = self.results(Suspect("", algorithm, "", "", "", algorithm))
        return self._right[algorithm]

    def results(self, suspect: Suspect) -> list[float | None]:
        """What code with this bug gives."""
        fields = ALGORITHMS[suspect.claims].model_fields
        given = {name: x for name, x in self.given.items() if name in fields}
        [rows] = suspect.output("batch", given).values()
        if self.ends:
            rewards = [list(row) for row in given["rewards"]]
            for row, result in self.ends.items():
                rewards[row][-1] += result - rows[row][-1]
            [rows] = suspect.output("batch", given | {"rewards": rewards}).values()
        return [None if y is None else x for x, y in zip(rows[0], self.yours, strict=True)]

    def agree(self, first: list[float | None], second: list[float | None]) -> bool:
        """Whether two results are equal within the tolerance of a golden case."""
        terms = {name: x for name, x in self.given.items() if name.endswith(("values", "rewards"))}
        return not compare(terms, {"results": first}, {"results": second}).differences


def diagnose(rollout: Rollout, yours: Array, groups: list[Array]) -> Diagnosis:
    """The bugs that give the loop's results around a few steps of each group."""
    spread = (place for group in groups for place in _spread(np.argwhere(group)))
    excerpts = [_excerpt(rollout, yours, *place) for place in spread]
    plain = rollout.algorithm
    # Code that takes no notice of a mask, as none has to after an episode's end, has plain bugs.
    fits = fitting(in_both_styles(plain), excerpts, _trial)
    if "mask" in rollout.fields and not any(len(fit.parts) == 1 for fit in fits):
        masked = f"masked-{'lambda-return' if plain == 'n-step-return' else plain}"
        fits += fitting(in_both_styles(masked), excerpts, _trial)
    fewest = min((len(fit.faults) or 1 for fit in fits), default=0)
    simplest = [fit for fit in fits if len(fit.faults) <= fewest]
    return Diagnosis(plain, simplest, ["batch"], len(excerpts))


def _spread(places: Array) -> Array:
    count = min(OF_EACH_KIND, len(places))
    return places[np.linspace(0, len(places) - 1, count).astype(int)]


def _excerpt(rollout: Rollout, yours: Array, stream: int, t: int) -> Excerpt:
    (streams, steps), n = rollout.kept.shape, rollout.fields.get("n", 0)
    kept = np.flatnonzero(rollout.kept[stream]).tolist()
    place = kept.index(t)
    start = max(0, kept[max(0, place - AROUND - n)] - 1)  # A bug may read the step before.
    compared = kept[max(0, place - AROUND) : place + AROUND]
    last = place + AROUND + n
    stop = kept[last] + 1 if last + 1 < len(kept) else steps
    pieces = [(stream, start, stop)]
    if stop == steps and stream + 1 < streams:
        pieces.append((stream + 1, 0, stop - start))
    given = {"lam": 1.0, "mask": rollout.kept} | rollout.fields
    for name, x in given.items():
        if np.ndim(x):
            given[name] = [
                np.nan_to_num(x[row, a:b], posinf=0, neginf=0).tolist() for row, a, b in pieces
            ]
    ends = {
        k: float(yours[row, b - 1])
        for k, (row, _, b) in enumerate(pieces)
        if b < steps and rollout.kept[row, b - 1] and not n
    }
    results = [float(yours[stream, k]) if k in compared else None for k in range(start, stop)]
    return Excerpt(given, results, ends)


def _trial(suspect: Suspect, excerpt: Excerpt) -> Trial:
    try:
        right = excerpt.right(suspect.claims)
    except ValueError:  # It is too long, or what follows it isn't finite.
        return Trial(None, False)
    try:
        predicted = excerpt.results(suspect)
    except (ArithmeticError, ValueError, LookupError, NameError, TypeError):
        return Trial(False, True)
    return Trial(excerpt.agree(predicted, excerpt.yours), not excerpt.agree(right, predicted))
