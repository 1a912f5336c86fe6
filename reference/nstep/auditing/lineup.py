"""The suspects of a diagnosis, as programs and histories to replay."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nstep.auditing.history import TERMINATED, History, each_array
from nstep.auditing.readings import behaviours, readings
from nstep.auditing.replayer import Program
from nstep.auditing.subject import Subject
from nstep.faults.fault import Fault, Symptom
from nstep.faults.suspects import Suspect, suspects

BEYOND_AUDITS = frozenset({"acts-on-target", "action-chosen-after-update"})
"""An audit takes the actions as it finds them."""
OTHER_TIE_RULES = frozenset({"ties-always-split", "ties-never-split"})
"""These are faults only where a rule is stated."""


@dataclass(frozen=True)
class Candidate:
    """A suspect with its readings of the run."""

    suspect: Suspect
    program: Program
    readings: list[History]

    def seconds(self) -> float:
        """Roughly how long the interpreter takes for them all."""
        return len(self.readings) * self.program.seconds(self.readings[0])


def lineup(subject: Subject, settled: History | None = None) -> list[Candidate]:
    """Every suspect that the settings suffice for, with all readings or with a `settled` one."""
    candidates = []
    for suspect in suspects(subject.program.algorithm):
        fault, n = suspect.fault, subject.program.n + suspect.n_offset
        program = Program(suspect.algorithm, n, fault.edits if fault else ())
        # A fault that shows in the closed loop alone reads the behaviour policy.
        needs_behaviour = not suspect.shows_at("updates")
        if settled is None:
            histories = readings(subject, program, needs_behaviour)
        else:
            histories = list(behaviours(settled)) if needs_behaviour else [settled]
        if fault and fault.symptom is Symptom.POLICY and not subject.has_greedy_policy:
            continue
        if suspect.id in OTHER_TIE_RULES and subject.settings.ties is None:
            continue
        if histories and n >= 1 and (fault is None or is_auditable(fault)):
            candidates.append(
                Candidate(suspect, program, [_as_seen_by(suspect, h) for h in histories])
            )
    return candidates


def is_auditable(fault: Fault) -> bool:
    """Most changes of input are misreadings of a case, which an audited program never sees."""
    return fault.id in INPUT_CHANGES if fault.change_input else fault.id not in BEYOND_AUDITS


def _as_seen_by(suspect: Suspect, history: History) -> History:
    """The history after the change to its input that a fault consists of, if it does."""
    changes_input = suspect.fault and suspect.fault.change_input
    return INPUT_CHANGES[suspect.id](history) if changes_input else history


def _joined(history: History, also_terminated: bool) -> History:
    ends = (history.episodes.endings == TERMINATED) & (not also_terminated)
    ends[-1] = True
    episodes = each_array(history.episodes, lambda array: array[ends])
    episodes.first[:] = history.episodes.first[0], *episodes.stop[:-1]
    return history.with_episodes(**vars(episodes))


def _unscheduled(history: History, *names: str) -> History:
    schedules = {name: getattr(history.episodes, name) for name in names}
    return history.with_episodes(**{name: np.full_like(x, x[0]) for name, x in schedules.items()})


INPUT_CHANGES: dict[str, Callable[[History], History]] = {
    "window-crosses-episodes": partial(_joined, also_terminated=True),
    "window-crosses-truncation": partial(_joined, also_terminated=False),
    "alpha-schedule-ignored": lambda history: _unscheduled(history, "alphas"),
    "epsilon-schedule-ignored": lambda history: _unscheduled(
        history, "epsilons", "behaviour_epsilons"
    ),
}
"""The catalogue changes a case's input; these do the same to a history."""
