"""Auditing a run, in any language, from the log that it printed."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nstep.auditing import final_table
from nstep.auditing.claim import Claim
from nstep.auditing.logs.digits import rounding_of
from nstep.auditing.logs.steps import read_log
from nstep.auditing.logs.tables import read_table
from nstep.auditing.replaying import FinalTable
from nstep.auditing.report import Audit
from nstep.auditing.run import Run, Updates
from nstep.auditing.tables import Entries, as_key, by_action, by_state
from nstep.auditing.updates import verdict
from nstep.auditing.updates.layout import layout_of
from nstep.auditing.watching.tracker import Sightings
from nstep.errors import InputError

LOG_THE_UPDATES = "log each update in the columns `updated_state`, `updated_action` and `new_value`"
MOST_ACTIONS = 100_000
DOUBLE, SINGLE = (float(np.finfo(kind).eps) for kind in (np.float64, np.float32))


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
        has_actions = bool((run.updates.action >= 0).any())
        seen = _sightings(run, run.updates, has_actions, final)
        return verdict.judge(run, [layout_of(run, seen, has_actions)], claim)[0]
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
    precision = _precision([*entries.values()], [*rounding.values()]) if entries else DOUBLE
    try:
        return FinalTable(entries, precision, None if start is None else float(start), rounding)
    except ValueError:
        starts, digits = read_table(Path(str(start)))
    extra = rounding_of(np.array([*starts.values()])) and max(digits.values())
    return FinalTable(
        entries, precision, _flat(starts), {k: x + extra for k, x in rounding.items()}
    )


def _precision(values: Any, rounding: Any) -> float:
    """That of float32, if every value could be one."""
    with np.errstate(all="ignore"):
        return (
            DOUBLE if (np.abs(np.float32(values) - np.array(values)) > rounding).any() else SINGLE
        )


def _sightings(run: Run, updates: Updates, has_actions: bool, final: FinalTable) -> Sightings:
    """An entry's start is its first `old_value`, or if it is never updated its final value."""
    key_of = by_action if has_actions else by_state
    changes: dict[int, Entries] = {}
    first_olds: Entries = {}
    for step, state, action, old, new in zip(*(column.tolist() for column in updates), strict=True):
        key = key_of(run.states[state], run.actions[action])
        first_olds.setdefault(key, old)
        changes.setdefault(step + 1, {})[key] = new
    start = {key: value for key, value in final.entries.items() if key not in first_olds}
    if isinstance(final.start, float):
        start = {key_of(s, a): final.start for s in run.states for a in run.actions} | start
    start |= final.start if isinstance(final.start, dict) else {}
    start |= {key: old for key, old in first_olds.items() if not np.isnan(old)}
    precision = _precision(updates.new, run.rounding)
    return Sightings(
        "the logged table",
        start,
        precision,
        run.rounding,
        changes,
        [[0, len(run.reward)]],
        is_whole=False,
    )
