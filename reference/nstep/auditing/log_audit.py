"""Auditing a run, in any language, from the log and the table that it printed."""

import sys
from pathlib import Path
from typing import Any

from nstep.auditing.log_files import read_log
from nstep.auditing.progress import Progress
from nstep.auditing.report import Audit
from nstep.auditing.settings import UNIFORM, Settings, algorithm_called
from nstep.auditing.subject import subject_of
from nstep.auditing.table_files import read_table
from nstep.auditing.tables import Entries
from nstep.auditing.verdict import judge
from nstep.errors import InputError

LONG_FILE = 50_000_000
"""In bytes."""
MOST_ACTIONS = 100_000


def audit_log(
    log: Path,
    table: Path,
    *,
    algorithm: str,
    start: str | None = None,
    target: str | None = None,
    behaviour: str | None = None,
    actions: int | None = None,
    **numbers: Any,
) -> Audit:
    """What `nstep audit` does. `start` is a number or a path, and a policy "uniform" or a path.

    `numbers` are the other fields of `Settings`.
    """
    progress, claimed = Progress(sys.stderr), algorithm_called(algorithm)
    by_action = not claimed.state_values
    listed_start, unlisted_start = _start(start, by_action)
    settings = Settings(
        claimed,
        target=_policy(target),
        behaviour=_policy(behaviour),
        start=listed_start,
        unlisted_start=unlisted_start,
        **numbers,
    )
    entries, printed = read_table(table, by_action)
    if actions is not None and not 1 <= actions <= MOST_ACTIONS:
        raise InputError(f"actions: must be from 1 to {MOST_ACTIONS:,}, got {actions}")
    sources = [settings.target, settings.behaviour, *((entries, listed_start) if by_action else ())]
    known = [key[-1] for source in sources if isinstance(source, dict) for key in source]
    progress(f"Reading {log}", slow=log.stat().st_size > LONG_FILE)
    record = read_log(log, claimed, [*known, *range(actions or 0)])
    if actions not in (None, len(record.actions)):
        raise InputError(f"actions: the files have some that aren't from 0 to {actions - 1}")
    return judge(subject_of(record, settings, entries, printed), progress)


def _start(start: str | None, by_action: bool) -> tuple[Entries | None, float]:
    if start is None:
        return None, 0.0
    try:
        return {}, float(start)
    except ValueError:
        return read_table(Path(start), by_action)[0], 0.0


def _policy(policy: str | None) -> Entries | str | None:
    if policy is None or policy == UNIFORM:
        return policy
    return read_table(Path(policy), True, "probability")[0]
