"""The known faults that a run can be tried for, and how a report speaks of them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from textwrap import fill, indent
from typing import Any

import numpy as np

from nstep.auditing.claim import SYMBOLS, Settings
from nstep.auditing.report import WIDTH
from nstep.auditing.run import Run
from nstep.faults.fault import Symptom
from nstep.faults.suspects import Suspect, suspects

OF_CHOOSING = ("acts-on-target", "action-chosen-after-update")
"""These change which actions are taken, and no update."""


def known_faults(settings: Settings) -> list[Suspect]:
    """Those that the settings suffice for."""
    return [s for s in suspects(settings.algorithm.id) if s.fault and _can_show(s, settings)]


def _can_show(suspect: Suspect, settings: Settings) -> bool:
    (fault,) = suspect.faults
    if fault.change_input:  # The others are misreadings of a case.
        return fault.symptom in (Symptom.EPISODE_END, Symptom.TRUNCATION)
    if fault.symptom is Symptom.POLICY:
        algorithm, numbers = settings.algorithm, settings.numbers
        reads = (algorithm.needs_target and "epsilon" in numbers) or (
            algorithm.needs_behaviour and "behaviour_epsilon" in numbers
        )
        return reads and bool(settings.ties or not fault.id.startswith("ties-"))
    return fault.id not in OF_CHOOSING and (
        suspect.shows_at("updates") or settings.has_behaviour_policy
    )


def joined(suspect: Suspect | None, terminated: Sequence[bool]) -> list[list[int]]:
    """The episodes that a suspect takes for one, by their positions."""
    given = {"episodes": [{"rewards": [i], "terminated": end} for i, end in enumerate(terminated)]}
    for fault in suspect.faults if suspect else ():
        given = fault.change_input(given) if fault.change_input else given
    return [episode["rewards"] for episode in given["episodes"]]  # type: ignore[misc]


def described(settings: Settings, hidden: Sequence[str] = ()) -> str:
    """As in "n-step Sarsa, n = 4, α = 0.25, γ = 0.95"."""
    algorithm, numbers = settings.algorithm, dict(settings.numbers)
    name = algorithm.name
    if algorithm.id == "expected-sarsa" and "epsilon" in numbers and not np.any(numbers["epsilon"]):
        name, hidden = "n-step Q-learning", [*hidden, "epsilon"]
    needs = {"epsilon": algorithm.needs_target, "behaviour_epsilon": algorithm.needs_behaviour}
    needs["sigma"] = algorithm.needs_sigma
    shown = [k for k in SYMBOLS if k in numbers and k not in hidden and needs.get(k, True)]
    parts = [f"n = {settings.n}"] * ("n" not in hidden)
    return ", ".join([name, *parts, *(f"{SYMBOLS[k]} = {shown_value(settings, k)}" for k in shown)])


def as_found(settings: Settings | None, untold: Collection[str] = ()) -> dict[str, Any]:
    """The fields of an `Audit` that say what the code is."""
    if settings is None:
        return {}
    alpha, gamma = settings.numbers["alpha"], settings.numbers["gamma"]
    varies = np.ndim(alpha) or "decay" in settings.numbers
    found = {
        "algorithm": settings.id,
        "n": settings.n,
        "alpha": None if varies else alpha,
        "gamma": gamma,
    }
    return {name: value for name, value in found.items() if name not in untold}


def shown_value(settings: Settings, name: str) -> str:
    """A number, the ends of a schedule, or a step size that falls with the visits N."""
    value = settings.numbers[name]
    if name == "alpha" and "decay" in settings.numbers:
        decay, power = (float(settings.numbers[k]) for k in ("decay", "power"))
        offset = round(1 / decay - 1, 3) if decay else 0
        count = f"(N + {offset:g})" if offset else "N"
        scale = float(value) / abs(decay or 1) ** power
        return f"{scale:.3g}/{count}" + (f"^{power:.3g}" if round(power, 3) != 1 else "")
    return f"{value:.4g}" if isinstance(value, float) else f"{value[0]:.4g} … {value[-1]:.4g}"


def headline(found: Sequence[Suspect]) -> str:
    """The first suspect, or the first pair."""
    return " ".join(f"{part.headline} [{part.id}]" for part in found[0].parts)


def named(found: Sequence[Suspect]) -> Iterator[str]:
    """Each suspect that fits, with its fix. The first headline is left to the summary."""
    for place, suspect in enumerate(found):
        if place:
            yield f"This fits as well. {headline([suspect])}"
        for part in suspect.parts:
            yield f"{part.explanation} Fix: {part.fix}"
        if not place and (lines := suspect.diff()):
            yield indent("\n".join(lines), "    ", lambda line: True)


def ids(found: Sequence[Suspect]) -> list[str]:
    """Both of a pair are named."""
    return list(dict.fromkeys(part.id for suspect in found for part in suspect.parts))


def weakness(survivors: Sequence[Suspect], run: Run, settings: Settings) -> Iterator[str]:
    """The faults that a pass doesn't rule out, by symptom, and what would expose more of them."""
    if not survivors:
        return
    groups = defaultdict(list)
    for suspect in survivors:
        groups[suspect.fault.symptom if suspect.fault else Symptom.WINDOW].append(suspect.id)
    yield "This run can't rule out these known faults:"
    lines = (f"  {symptom.value}: {', '.join(names)}" for symptom, names in groups.items())
    yield "\n".join(fill(x, WIDTH, subsequent_indent="    ", break_on_hyphens=False) for x in lines)
    n = settings.n or 1
    lacks = {
        "episodes longer than n": (run.stop - run.first).max() <= n,
        "n ≥ 3": n < 3,
        "γ between 0 and 1": settings.numbers["gamma"] in (0, 1),
        "a time limit that cuts some episodes off": not run.truncated.any(),
        "episodes that terminate": not run.terminated.any(),
        "rewards that vary": not np.ptp(run.reward),
        "a random starting table": "terminal-entry-read" in ids(survivors),
    }
    if advice := [remedy for remedy, is_lacking in lacks.items() if is_lacking]:
        yield f"To expose more, audit a short run with {'; '.join(advice)}."
