"""The report on a run that no right algorithm gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import indent

import numpy as np

from nstep.auditing.report import Audit
from nstep.auditing.settings import ONE_OVER_N, SYMBOLS, Settings
from nstep.auditing.suspects import headline, ids, named
from nstep.auditing.updates import search
from nstep.auditing.updates.comparison import Comparison
from nstep.auditing.updates.evidence import first_wrong, follows_table, impossible_action
from nstep.auditing.updates.fitting import solve
from nstep.auditing.updates.formula import formulas
from nstep.auditing.updates.history import History
from nstep.auditing.updates.hypotheses import Hypothesis, free_numbers, hypotheses
from nstep.auditing.updates.review import Review, in_order, looks, review
from nstep.faults.suspects import suspects

EFFORT = 5000
"""In updates, for each stage of the search for a name."""
FEW = 10
RELIABLE_SEARCH = 500
"""In a run of fewer steps, ties may hide settings that are right."""


def known_failure(history: History, near: Sequence[Hypothesis]) -> Audit | Review | None:
    """Try the known faults, other settings than the stated ones, and then two at once.

    A `Review` is given if that turns up right settings after all.
    """
    settings = near[0].settings
    found: list[Review] = []
    for hypothesis in near:
        with history.limited(EFFORT):
            found = found or search.faults(history, hypothesis)
    if found and not found[0].settings.suspect:
        return found[0]
    loose = [
        h for stated in _loosened(history.stated) for h in hypotheses(history, stated, every_n=True)
    ]
    with history.limited(EFFORT):
        other = search.right_fit(history, loose, history.learning, plain=bool(found))
    if other and (right := _as_stated(history, other.settings)):
        return right
    if other and other.telling <= 2 * len(free_numbers(history, other.settings)) + 4:
        other = None  # So few updates fit almost any settings.
    with history.limited(3 * EFFORT):
        found = found or list(filter(None, [other])) or search.pairs(history, settings)
        if not found and (own := [h for h in loose if h.settings.id == settings.id]):
            found = search.faults(history, search.nearest(history, own[:2])[0], varying=False)
    return named_failure(history, found, near[0], other) if found else None


def _as_stated(history: History, settings: Settings) -> Review | None:
    """The search without the stated settings may come upon them, with the others that it lacked."""
    stated = history.stated
    if stated.id not in (None, settings.id) or stated.n not in (None, settings.n):
        return None
    numbers = {
        k: x
        for k, x in settings.numbers.items()
        if k not in ONE_OVER_N or "alpha" not in stated.numbers
    }
    found = review(
        history, replace(settings, numbers={**numbers, **stated.numbers}), history.learning
    )
    return None if found.wrong else found.confirmed()


def _loosened(stated: Settings) -> Iterator[Settings]:
    """What is stated, without n and the numbers, and then without the algorithm too."""
    policies = {k: x for k, x in stated.numbers.items() if k.endswith(("epsilon", "sigma"))}
    if stated.n and len(policies) < len(stated.numbers):
        yield replace(stated, numbers=policies)
    if stated.n or len(policies) < len(stated.numbers):
        yield replace(stated, n=None, numbers=policies)
    others = {k: x for k, x in policies.items() if k != "epsilon"}
    if policies:
        yield replace(stated, n=None, numbers=others if "epsilon" in policies else {})
    if stated.id:
        yield replace(stated, id=None, n=None, numbers=others)


def named_failure(
    history: History,
    found: Sequence[Review],
    near: Hypothesis | None = None,
    other: Review | None = None,
) -> Audit:
    """`found` gives every update, with a fault or with other settings, as `other` does."""
    actual = found[0].settings
    faults = [fit.settings.suspect for fit in found if fit.settings.suspect]
    meant = replace(actual, suspect=None)
    if near and not faults:
        meant = near.settings.with_numbers(
            {k: x for k, x in actual.numbers.items() if k in near.free}
        )
    differences = " ".join(_differences(history.stated, actual))
    summary = f"{headline(faults) if faults else ''} {differences}".strip()
    details = list(named(faults))
    if other:
        fits = "This fits as well: every" if faults else "Every"
        details.append(f"{fits} update is right for {other.settings.described()}.")
    elif history.stated.id is None or differences:
        details.append(f"Apart from that, your code is {actual.described()}.")
    diagnoses = ids(faults) + _other_ids(history.stated, other.settings if other else actual)
    audit = _with_evidence(history, meant, Audit.of(history.run, "fail", summary, *details))[0]
    return replace(audit, diagnoses=diagnoses, **actual.as_found())


def _differences(stated: Settings, actual: Settings) -> Iterator[str]:
    if stated.id not in (None, actual.id):
        yours, said = (settings.described().split(",")[0] for settings in (actual, stated))
        yield f"Your code is {yours}, not {said}."
    if stated.n not in (None, actual.n):
        yield f"Your n is {actual.n}, not {stated.n}."
    for name in (k for k in SYMBOLS if k in stated.numbers and k in actual.numbers):
        yours, said = actual.shown(name), stated.shown(name)
        if yours != said:
            yield f"Your {SYMBOLS[name]} is {yours}, not {said}."
        elif not np.allclose(actual.numbers[name], stated.numbers[name], rtol=1e-6, atol=0):
            yield f"Your {SYMBOLS[name]} is not quite the one that you state."


def _other_ids(stated: Settings, actual: Settings) -> list[str]:
    """The ids that other settings have in the catalogue."""
    offset = (actual.n or 0) - (stated.n or actual.n or 0)
    found = [
        suspect.id
        for suspect in suspects(stated.id or actual.algorithm.id)
        if not suspect.faults
        and (suspect.n_offset == offset != 0 or suspect.id == f"is-{actual.id}")
    ]
    for name in ("alpha", "epsilon"):
        if np.ndim(stated.numbers.get(name, 0)) > np.ndim(actual.numbers.get(name, ())):
            found.append(f"{name}-schedule-ignored")
    return found


def _with_evidence(history: History, settings: Settings, audit: Audit) -> tuple[Audit, bool]:
    """Add the first wrong update and the formulas. Say if the middle of episodes has a formula."""
    wrong = in_order(history, settings, history.learning, 1).wrong
    wrong = wrong or in_order(history, settings, history.episodes, 1).wrong
    if not wrong:
        return audit, False
    found, is_linear = formulas(history, settings, looks(history, settings, search.latest(history)))
    evidence = list(first_wrong(history, settings, wrong[0]))
    if found:
        evidence.append("This is what your code computes, with time counted from the updated step:")
        evidence += [indent(str(formula), "  ") for formula in found]
    error = max(abs(error) for error, _ in wrong[0].errors.values())
    return replace(
        audit,
        details=[
            *evidence,
            *audit.details,
            *filter(None, [impossible_action(history, history.stated)]),
        ],
        formulas=[formula.to_json() for formula in found],
        largest_difference=error if np.isfinite(error) else None,
    ), is_linear


def unnamed_failure(history: History, near: Sequence[Hypothesis]) -> Audit:
    """Without a formula, it fails only if nothing that is unknown could account for it."""
    reports = []
    for settings, _ in near:
        summary = f"Your updates are not those of {settings.described()}, and no known bug fits."
        audit, is_linear = _with_evidence(history, settings, Audit.of(history.run, "fail", summary))
        reports.append((settings, audit, is_linear))
        if is_linear:
            break
    settings, audit, is_linear = max(reports, key=lambda r: (r[2], bool(r[1].formulas)))
    seen = in_order(history, settings, history.learning, FEW)
    strays = any(set(c.wrong) - {u.entry for u in c.updates} for c in seen.wrong)
    is_rare = len(seen.wrong) < FEW and seen.telling > FEW * len(seen.wrong)
    varying = [k for k in free_numbers(history, settings) if np.ndim(settings.numbers[k])]
    has_idle = not all(episode.learns for episode in history.episodes)
    if (
        not history.stated.has_target
        and settings.algorithm.needs_target
        and seen.right < RELIABLE_SEARCH
    ):
        is_linear = (
            is_linear and settings.id == "expected-sarsa"
        )  # Else a guessed π is in its terms.
    if not seen.wrong:
        remedy = "Too many updates depend on ties. Start from a random table, or give `ties`."
    elif history.run.gaps:
        remedy = f"Steps may be missing: {history.run.gaps[0]}."
    elif name := _drifting(history, settings, seen.wrong):
        remedy = f"Your {SYMBOLS[name]} seems to change at every step. Keep it fixed in an episode."
    elif "decay" in settings.numbers and has_idle and not (strays or audit.formulas):
        remedy = "N is unknown, since an episode that changes nothing may count visits or not."
    elif varying and not (strays or audit.formulas):
        remedy = f"To settle it, give `{varying[0]}`, which varies."
    elif not (is_linear or strays or is_rare) and (unknown := _unknown(history, seen)):
        remedy = f"To settle it, give {' and '.join(unknown)}."
    else:
        return replace(audit, **settings.as_found())
    summary = f"No n-step method that nstep could try gives your updates. {remedy}"
    nearest = f"The nearest is {settings.described()}. The rest of this report assumes it."
    return replace(
        Audit.of(history.run, "inconclusive", summary, nearest, *audit.details),
        formulas=audit.formulas,
    )


def _unknown(history: History, seen: Review) -> list[str]:
    """What isn't stated, and may be of a form that can't be found."""
    stated = history.stated
    findable = {"`gamma`"}
    hinted = {name for hints in history.sightings.hints.values() for name in hints}
    if sum(e.seen for e in history.learning) >= RELIABLE_SEARCH:
        findable |= {"`alpha`"} if "alpha" in hinted else set()
        if follows_table(history):  # Then it has no fixed policy.
            findable |= {"`algorithm`", "`target` or `epsilon`", "`behaviour`"}
    if history.layout.lag is not None or "n" in hinted:
        findable.add("`n`")
    if stated.has_target and stated.has_behaviour:
        findable.add("`algorithm`")
    unknown = [name for name in stated.lacks() if name not in findable]
    unknown += ["any fixed `target` and `behaviour`"] * ("`algorithm`" in unknown)
    return unknown + ["`start`"] * (
        history.hides_starts and not history.sightings.is_whole and seen.telling < len(seen.wrong)
    )


def _drifting(history: History, settings: Settings, wrong: list[Comparison]) -> str | None:
    """A number that isn't stated, and that gives the first wrong updates if it keeps falling."""
    singles = [look for look in wrong if len(look.updates) == 1]
    for name in {"alpha", "epsilon"} & set(free_numbers(history, settings)):
        constant = settings.with_numbers({name: float(np.ravel(settings.numbers[name])[0])})
        solved = [solve(history, constant, [name], [look]) for look in singles]
        values = [float(found.numbers[name]) for found, misfit in solved if misfit <= 1]
        if len(values) == len(singles) > FEW / 2 and (np.diff(values) < 0).all():
            return name
    return None
