"""Judging a log that carries each update."""

from dataclasses import replace
from typing import Any

import numpy as np

from nstep.auditing.claim import Claim
from nstep.auditing.replaying import FinalTable, Replayer, precision_of_printed
from nstep.auditing.report import Audit
from nstep.auditing.run import Floats, Run, Updates
from nstep.auditing.tables import by_action, by_state
from nstep.auditing.updates import verdict
from nstep.auditing.updates.layout import layout_of
from nstep.auditing.updates.review import Review
from nstep.auditing.updates.shadow import SINGLE_PRECISION
from nstep.auditing.watching.tracker import Sightings
from nstep.auditing.watching.watcher import FIRST_STEPS
from nstep.worlds.playback import ArrayTable


def judge(run: Run, updates: Updates, claim: Claim, final: FinalTable) -> Audit:
    """The start of a long log gives the settings, and a quick replay checks the rest by them."""

    def judged(*spans: list[int]) -> tuple[Audit, Review | None]:
        seen = _sightings(run, updates, final, list(spans))
        return verdict.judge(run, [layout_of(run, seen, bool(updates.action[0] >= 0))], claim)

    steps = len(run.reward)
    if steps > 3 * FIRST_STEPS:
        head = [0, int(run.stop[np.searchsorted(run.stop, FIRST_STEPS)])]
        audit, right = judged(head)
        if audit.verdict == "fail":
            return audit
        if right and (doubtful := _doubtful(right, updates)) is not None:
            if not len(doubtful):
                summary = audit.summary.rpartition(": ")[0]
                return replace(
                    audit, summary=f"{summary}: all {steps:,} updates are right.", details=[]
                )
            episode = np.searchsorted(run.stop, doubtful[0], side="right")
            span = [int(run.first[episode]), int(run.stop[episode])]
            if span[0] > head[1] and (audit := judged(head, span)[0]).verdict == "fail":
                return audit
    return judged([0, steps])[0]


class _Following(ArrayTable):
    """Notes each update, and stores the logged value in its place."""

    def __init__(self, values: Floats, logged: Floats) -> None:
        super().__init__(values)
        self.logged, self.proposed, self.count = (
            logged,
            np.full(len(logged), np.nan),
            np.zeros(1, np.int64),
        )

    def __setitem__(self, entry: Any, value: float) -> None:
        self.proposed[self.count[0]] = value
        self.values[entry] = self.logged[self.count[0]]
        self.count[0] += 1


def _doubtful(right: Review, updates: Updates) -> Any:
    """The steps whose updates the replay doesn't give. None if the log can't be checked so."""
    history, settings, run = right.history, right.settings, right.history.run
    one_each: Any = (
        np.array_equal(updates.state, run.state) and (run.terminated | run.truncated).all()
    )
    one_each = one_each and (not history.by_action or np.array_equal(updates.action, run.action))
    unseen = settings.numbers.get("start", 0.0)
    if not one_each or settings.lacks() or "decay" in settings.numbers or np.isnan(unseen):
        return None
    start = {
        key: history.starts.get(entry, float(unseen)) for entry, key in enumerate(history.keys)
    }
    replayer = Replayer(run, settings, FinalTable(start, 0, start), history.layout.key_of)
    table = _Following(
        replayer.start if history.by_action else replayer.start.ravel(), updates.new.copy()
    )
    replayer.replay(settings, next(replayer.readings(settings)), table=table)
    tolerance = SINGLE_PRECISION * np.abs(updates.new) / 10 + run.rounding
    return np.flatnonzero(~(np.abs(table.proposed - updates.new) <= tolerance + 1e-12))


def _sightings(run: Run, updates: Updates, final: FinalTable, spans: list[list[int]]) -> Sightings:
    """An entry's start is its first `old_value`, or if it is never updated its final value."""
    key_of = by_action if updates.action[0] >= 0 else by_state
    entries = updates.state.astype(np.int64) * (len(run.actions) + 1) + updates.action

    def keyed(places: Any, values: Floats) -> list[tuple[Any, float]]:
        columns = (column[places].tolist() for column in (updates.state, updates.action, values))
        return [
            (key_of(run.states[s], run.actions[a]), x) for s, a, x in zip(*columns, strict=True)
        ]

    first_olds = dict(keyed(np.unique(entries, return_index=True)[1], updates.old))
    start = {key: value for key, value in final.entries.items() if key not in first_olds}
    if isinstance(final.start, float):
        start = {key_of(s, a): final.start for s in run.states for a in run.actions} | start
    start |= final.start if isinstance(final.start, dict) else {}
    start |= {key: old for key, old in first_olds.items() if not np.isnan(old)}
    precision = precision_of_printed(updates.new, run.rounding)
    seen = Sightings(
        "the logged table", start, precision, run.rounding, spans=spans, is_whole=False
    )
    for span in spans:
        first, stop = np.searchsorted(updates.step, span)
        if first:  # The table as the span begins.
            latest = first - 1 - np.unique(entries[:first][::-1], return_index=True)[1]
            seen.changes[span[0]] = dict(keyed(latest, updates.new))
        own = keyed(slice(first, stop), updates.new)
        for step, (key, new) in zip(updates.step[first:stop].tolist(), own, strict=True):
            seen.changes.setdefault(step + 1, {})[key] = new
    return seen
