"""Which known faults a run was too weak to expose."""

from typing import NamedTuple

from nstep.auditing.fits import Bench, Fit, apart
from nstep.auditing.history import TERMINATED, History
from nstep.auditing.lineup import Candidate, lineup
from nstep.auditing.replayer import Program
from nstep.faults.suspects import Suspect

# Effort for all faults together, in seconds of interpreting as `Program.seconds` estimates them.
WHOLE_RUN = 2.0
"""Up to this, the faults that survive a glance are tried on the whole run."""
END_OF_RUN = 0.4
GLANCE = 0.08


class Survivors(NamedTuple):
    """The faults that might have given the same table, and how many steps they were tried on."""

    suspects: list[Suspect]
    steps: int


def not_ruled_out(bench: Bench, reference: Fit) -> Survivors:
    """A fault is ruled out if it would have left another table, had it set in near the end."""
    history, program = reference.history, reference.program
    everyone = lineup(bench.subject, history)
    candidates = [c for c in everyone if c.program.algorithm == program.algorithm]
    seconds = sum(candidate.seconds() for candidate in candidates)
    longer = history
    if seconds > WHOLE_RUN:
        longer = _ending(bench, program, history, history.start_of_last(END_OF_RUN / seconds))
    shorter = _ending(bench, program, longer, history.start_of_last(GLANCE / seconds))
    for stretch in (shorter, longer) if shorter.size < longer.size else (longer,):
        base = bench.fit(program, stretch)
        candidates = [c for c in candidates if not is_exposed(bench, base, c)]
    return Survivors([candidate.suspect for candidate in candidates], longer.size)


def is_exposed(bench: Bench, base: Fit, candidate: Candidate) -> bool:
    """Whether a candidate departs from `base` over its stretch of the run, on every reading."""
    first, start = int(base.history.episodes.first[0]), base.history.start
    stretches = (history.since(first, start) for history in candidate.readings)
    tables = (bench.replayer.replay(candidate.program, stretch)[0] for stretch in stretches)
    return all((apart(table, base.values) > 2 * base.tolerance).any() for table in tables)


def remedies(history: History, n: int, survivors: Survivors) -> list[str]:
    """What another run could do to expose more."""
    cut_off = history.episodes.endings != TERMINATED
    outlasts_n = history.lengths.max() > n
    blind_to_n = any(suspect.n_offset > 0 for suspect in survivors.suspects)
    lacks = {
        "a table that is still changing at its end": blind_to_n and outlasts_n,
        "episodes longer than n": not outlasts_n,
        "n ≥ 3": n < 3,
        "γ between 0 and 1": history.gamma in (0, 1),
        "a time limit that cuts some episodes off": not cut_off.any(),
        "episodes that terminate": cut_off.all(),
        "rewards that vary": history.steps.rewards.min() == history.steps.rewards.max(),
        "a random starting table": history.start.min() == history.start.max(),
    }
    return [remedy for remedy, is_lacking in lacks.items() if is_lacking]


def _ending(bench: Bench, program: Program, history: History, first: int) -> History:
    """The run from a step on, starting from the table as it then stood."""
    if first == history.episodes.first[0]:
        return history
    return history.since(first, bench.replayer.replay(program, history.until(first))[0])
