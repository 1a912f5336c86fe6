"""Running the claims."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from types import ModuleType

import nstep.spec
from nstep.errors import InputError
from nstep.proofs.algebra import Undecided
from nstep.proofs.catalogue import CLAIMS
from nstep.proofs.claim import Check, Claim, Result
from nstep.proofs.counterexamples import counterexample, difference, written


def prove(ids: Iterable[str] | str | None = None, spec: ModuleType = nstep.spec) -> list[Result]:
    """Prove or refute claims.

    Args:
        ids: Which claims. By default, all.
        spec: The specification to run, or an edited copy of it.

    Raises:
        InputError: An id is no claim's.
    """
    return list(results(ids, spec))


def results(ids: Iterable[str] | str | None, spec: ModuleType = nstep.spec) -> Iterator[Result]:
    """The same, giving each result as it comes."""
    wanted = list(CLAIMS if ids is None else [ids] if isinstance(ids, str) else ids)
    for id in wanted:
        if id not in CLAIMS:
            near = get_close_matches(id, CLAIMS)
            hint = f"; the nearest: {', '.join(near)}" if near else ""
            raise InputError(f"there is no claim {id!r}{hint}")
    known: dict[str, Result] = {}

    def result(id: str) -> Result:
        if id not in known:
            claim = CLAIMS[id]
            missing = [lemma for lemma in claim.rests_on if not result(lemma).ok]
            known[id] = decide(claim, spec)
            if missing and known[id].verdict != "refuted":
                reason = f"it rests on {', '.join(missing)}, which isn't proved"
                known[id] = Result(claim, "undecided", 0, reason=reason)
        return known[id]

    return map(result, wanted)


def decide(claim: Claim, spec: ModuleType) -> Result:
    """Check the claim's equations, up to the first that fails. Small cases come first."""
    if claim.cross_check:
        small = _check(claim, claim.cross_check.check, False, spec)
        if small.verdict != "proved":
            return small
    return _check(claim, claim.check, claim.general, spec)


def _check(claim: Claim, check: Check, general: bool, spec: ModuleType) -> Result:
    held = 0
    try:
        for equation in check(spec):
            gap = difference(equation)
            if gap.is_zero():
                held += 1
            elif general:
                # A step of an induction can fail though what it was to show is true.
                raise Undecided(f"the sides differ by {written(gap)} ({equation.where})")
            else:
                return Result(claim, "refuted", held, counterexample(equation))
    except Undecided as error:
        return Result(claim, "undecided", held, reason=str(error))
    except Exception as error:  # An edited specification can fail in any way.
        return Result(claim, "undecided", held, reason=f"it raised {error!r}")
    if not held:
        return Result(claim, "undecided", 0, reason="nothing was checked")
    return Result(claim, "proved", held)
