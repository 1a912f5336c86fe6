"""Auditing a run, in any language, from the log that it printed."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nstep.auditing import final_table, logged_updates
from nstep.auditing.claim import Claim
from nstep.auditing.logs.digits import rounding_of
from nstep.auditing.logs.steps import read_log
from nstep.auditing.logs.tables import read_table
from nstep.auditing.replaying import FinalTable, precision_of_printed
from nstep.auditing.report import Audit
from nstep.auditing.tables import Entries, as_key
from nstep.errors import InputError

LOG_THE_UPDATES = "log each update in the columns `updated_state`, `updated_action` and `new_value`"
MOST_ACTIONS = 100_000


def audit_log(
    log: Path, claim: Claim, table: Path | None, start: str | None, actions: int | None
) -> Audit:
    """What `nstep audit LOG` does. `start` is a number or a path."""
    if actions is not None and not 1 <= actions <= MOST_ACTIONS:
        raise InputError(f"actions: must be from 1 to {MOST_ACTIONS:,}, got {actions}")
    final = _final_table(table, start)
    policies = [policy for policy in (claim.target, claim.behaviour) if isinstance(policy, dict)]
    run = read_log(
        log, [*(key[-1] for p in policies for key in p), *range(actions or 0)], _needed(claim)
    )
    if not run.actions and claim.algorithm not in (None, "td"):
        raise InputError(f"{log}: needs the column action for {claim.algorithm}")
    if actions not in (None, len(run.actions)):
        raise InputError(f"actions: the files have some that aren't from 0 to {actions - 1}")
    run = replace(run, actions=run.actions or [0])
    if run.updates:
        return logged_updates.judge(run, run.updates, claim, final)
    if table is None:
        raise InputError(f"give --table, the table that the run ended with, or {LOG_THE_UPDATES}")
    for name in run.per_step.keys() & {"alpha", "epsilon"} & {*_needed(claim)}:
        raise InputError(
            f"{log}: {name} changes within an episode. To audit that, {LOG_THE_UPDATES}"
        )
    return final_table.judge(run, claim, final, LOG_THE_UPDATES)


def _needed(claim: Claim) -> list[str]:
    """The optional columns that the algorithm reads."""
    if not (a := claim.named):
        return []
    needs = {"behaviour": a.needs_behaviour, "sigma": a.needs_sigma, "alpha": True}
    needs["epsilon"] = a.needs_target and not a.state_values
    return [name for name, is_needed in needs.items() if is_needed]


def _flat(entries: dict[Any, float]) -> Entries:
    return {as_key(entry): value for entry, value in entries.items()}


def _final_table(path: Path | None, start: str | None) -> FinalTable:
    """The rounding of a starting table counts for every entry."""
    entries, rounding = map(_flat, read_table(path)) if path else ({}, {})
    precision = precision_of_printed([*entries.values()], [*rounding.values()])
    try:
        return FinalTable(entries, precision, None if start is None else float(start), rounding)
    except ValueError:
        starts, digits = read_table(Path(str(start)))
    extra = rounding_of(np.array([*starts.values()])) and max(digits.values())
    return FinalTable(
        entries, precision, _flat(starts), {k: x + extra for k, x in rounding.items()}
    )
