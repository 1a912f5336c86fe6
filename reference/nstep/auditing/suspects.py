"""The known faults that a run can be tried for, and how a report speaks of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import indent
from typing import Any

import numpy as np

from nstep.auditing.run import Run
from nstep.auditing.settings import Settings
from nstep.faults.fault import Symptom
from nstep.faults.suspects import Suspect, suspects

OF_CHOOSING = ("acts-on-target", "action-chosen-after-update")
"""These change which actions are taken, and no update."""

FAULTY_ERRORS = ArithmeticError, IndexError, NameError, ValueError
"""What a copy of the specification with faults in it may raise."""

SAMPLE_LAST_ACTION = ("sarsa", "off-policy-sarsa", "q-sigma-mixed")
CUT_AS_TERMINAL = "truncation-as-termination"
TELL_LAST_ACTION = (
    "To settle it, log `next_action`, or call `env.next_action(a)` after each choice."
)
DEPENDS_ON_LAST_ACTION = (
    "At each time limit your code bootstraps from 0. That is right if the action that it chose "
    f"last, and never took, was worth 0. Otherwise it is the bug {CUT_AS_TERMINAL}.",
    f"{TELL_LAST_ACTION} A longer run, or a random starting table, settles it too.",
)
LEAVINGS = (
    "An episode that your loop left early got all of its updates, as after a time limit.",
    "An episode that your loop left early lost the updates that were still pending.",
    "An episode that your loop left early lost the pending updates and that of its last step.",
)
"""In the order of `playback.FINISHED`, `LEFT` and `LEFT_EARLY`."""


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


def tried_for(stated: Settings) -> Iterator[tuple[Suspect, Settings]]:
    """Each other algorithm, other n and known fault that the settings suffice for."""
    others = [suspect for suspect in suspects(stated.algorithm.id) if not suspect.faults]
    for suspect in (*others, *known_faults(stated)):
        n = (stated.n or 1) + suspect.n_offset
        settings = replace(stated, id=suspect.algorithm, n=n, suspect=suspect)
        if suspect.id == "is-expected-sarsa" and not stated.has_target:
            settings = settings.with_numbers({"epsilon": 0.0})
        if {*settings.lacks()} <= {*stated.lacks()}:
            yield suspect, settings


def joined(suspect: Suspect | None, terminated: Iterable[Any]) -> list[list[int]]:
    """The episodes that a suspect takes for one, by their positions. Empty for most suspects."""
    changes = (
        [fault.change_input for fault in suspect.faults if fault.change_input] if suspect else []
    )
    if not changes:
        return []
    given: Any = {
        "episodes": [{"rewards": [i], "terminated": end} for i, end in enumerate(terminated)]
    }
    for change in changes:
        given = change(given)
    return [episode["rewards"] for episode in given["episodes"]]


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
    """What a run would need to show the bugs that this one couldn't."""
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
    if survivors and (advice := [need for need, is_lacking in lacks.items() if is_lacking]):
        yield f"Some bugs can't show in this run. To test for those, use {', and '.join(advice)}."
