"""Cutting a request into the rows of steps that a function can be given."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nstep.checking.binding.binding import Binding

UNKNOWN_VALUE = 1.0
"""For the value of a state that a request has none for, and that no right return reads."""


class Inexpressible(Exception):
    """The function's arguments can't say what a request does. The message names what that is."""


@dataclass(frozen=True)
class Step:
    """One step. One that the request doesn't have, and that only fills a place, has no `place`."""

    gamma: float
    place: tuple[int, int] | None = None
    reward: float = 0
    terminated: bool = False
    truncated: bool = False
    value: float = 0
    next_value: float = 0
    action_value: float = 0
    target: float = 1
    behaviour: float = 1
    kept: bool = True

    @property
    def done(self) -> bool:
        """Whether it ends its episode."""
        return self.terminated or self.truncated


Row = list[Step]

_FIELDS = {
    "rewards": "reward",
    "values": "value",
    "next_values": "next_value",
    "action_values": "action_value",
    "mask": "kept",
    **{name: name for name in ("terminated", "truncated", "target", "behaviour", "gamma")},
}


def rows_of(given: dict[str, Any]) -> list[Row]:
    """The steps of a request."""
    arrays = {_FIELDS[name]: given[name] for name in _FIELDS if isinstance(given.get(name), list)}
    rows = [
        [
            Step(
                **{"gamma": given["gamma"]} | {k: a[r][t] for k, a in arrays.items()}, place=(r, t)
            )
            for t in range(len(rewards))
        ]
        for r, rewards in enumerate(given["rewards"])
    ]
    return rows if "values" in given else [list(_with_values(row)) for row in rows]


def calls_for(rows: list[Row], binding: Binding, n: int | None) -> list[list[Row]]:
    """The rows of each call."""
    if len(binding.ends) == 1 and any(
        step.truncated > step.terminated for row in rows for step in row
    ):
        raise Inexpressible("time limits")
    if not binding.has_flags or binding.one_return:
        rows = [episode for row in rows for episode in _episodes(row)]
    rows = [_ended(row, binding) for row in rows]
    if binding.autoreset == "next-step":
        rows = [list(_with_final_states(row)) for row in rows]
    if binding.one_return and not binding.has("index"):
        window = n if binding.has("last-value") and not binding.has("values") else None
        rows = [row[t:][:window] for row in rows for t in range(len(row))]
    if "N" not in binding.layout or binding.one_return:
        return [[row] for row in rows]
    calls = [[row for row in rows if len(row) == length] for length in sorted({*map(len, rows)})]
    # A lone step is given twice, since code that whitens may refuse a batch of one number.
    return [c * 2 if sum(step.kept for row in c for step in row) == 1 else c for c in calls]


def _with_values(row: Row) -> Iterator[Step]:
    """V(S_t) is the next value of the step before, as it is in one array of T + 1 values."""
    value = 0.0
    for step in row:
        yield replace(step, value=value if step.kept else step.next_value)
        if step.kept:
            value = UNKNOWN_VALUE if step.truncated else step.next_value


def _episodes(row: Row) -> Iterator[Row]:
    """Each episode, with the masked steps that follow it."""
    start, has_ended = 0, False
    for t, step in enumerate(row):
        if has_ended and step.kept:
            yield row[start:t]
            start, has_ended = t, False
        has_ended |= step.done and step.kept
    yield row[start:]


def _ended(row: Row, binding: Binding) -> Row:
    """The row, with an end that the arguments can express."""
    last = next((step for step in reversed(row) if step.kept), row[-1])
    if not last.terminated and not (binding.has_bootstrap and last is row[-1]):
        raise Inexpressible("time limits" if last.truncated else "unfinished episodes")
    is_told = binding.has_flags and (binding.timing != "start" or binding.extra_flag)
    if last.terminated and not is_told and not binding.has("last-done", "last-terminated"):
        return [*row[:-1], replace(row[-1], next_value=0)]  # As its caller would have to.
    return row


def _with_final_states(row: Row) -> Iterator[Step]:
    """A step from each episode's final state to the next one's first, as some resets make."""
    for step, following in zip(row, [*row[1:], None], strict=True):
        yield step
        if step.done and following and following.kept:
            yield Step(step.gamma, value=step.next_value, next_value=following.value, kept=False)
