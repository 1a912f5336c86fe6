"""Faults at masked steps: padding, and observation tokens."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from nstep.faults.batch.places import Input, having
from nstep.faults.fault import Fault, Symptom
from nstep.spec.streams.masks import kept_steps

Row = dict[str, list[Any]]
"""One row of each array of an input."""

SKIP_MASKED_STEPS = "At a masked step, pass on the next value and the running sum unchanged."


def _in_each_row(*changes: Callable[[Row], None]) -> Callable[[Input], Input]:
    def changed(given: Input) -> Input:
        arrays = {n: [*map(list, rows)] for n, rows in given.items() if isinstance(rows, list)}
        for lists in zip(*arrays.values(), strict=True):
            row = dict(zip(arrays, lists, strict=True))
            row.setdefault("values", _implied_values(row))
            for change in changes:
                change(row)
        return given | arrays

    return changed


def _implied_values(row: Row) -> list[Any]:
    """V(S_t) from `next_values`. What a masked step stores there stands for its own value."""
    values = list(row["next_values"])
    for t, following in pairwise(kept_steps(row["mask"])):
        values[following] = row["next_values"][t]
        if row["truncated"][t] and following > t + 1:
            values[t + 1] = row["next_values"][t]
    return values


def _spans(row: Row) -> list[tuple[int, int]]:
    """Each kept step, and where the masked steps that follow it stop."""
    return list(pairwise([*kept_steps(row["mask"]), len(row["mask"])]))


def _padded_ends(row: Row) -> list[tuple[int, int]]:
    return [(t, end) for t, end in _spans(row) if row["terminated"][t] and end > t + 1]


def _zero_masked_steps(row: Row) -> None:
    for name in ("rewards", "values"):
        row[name][:] = [x if keep else 0 for x, keep in zip(row[name], row["mask"], strict=True)]


def _unmask(row: Row) -> None:
    """Every step counts, a next value is `values[t + 1]`, and padding is part of the episode."""
    mask, terminated = row["mask"], row["terminated"]
    for t, end in _padded_ends(row):
        terminated[t], row["truncated"][t], terminated[end - 1] = False, False, True
    for t in range(len(mask) - 1):
        if not (mask[t] and mask[t + 1]):
            row["next_values"][t] = row["values"][t + 1]
    mask[:] = [True] * len(mask)


def _end_at_gaps(row: Row) -> None:
    for t, following in pairwise(kept_steps(row["mask"])):
        row["terminated"][t] |= following > t + 1 and not row["truncated"][t]


def _bootstrap_from_padding(row: Row) -> None:
    for t, _ in _padded_ends(row):
        row["terminated"][t], row["truncated"][t] = False, True
        row["next_values"][t] = row["values"][t + 1]


def _add_masked_rewards(row: Row) -> None:
    for t, following in _spans(row):
        row["rewards"][t] = sum(row["rewards"][t:following])


FAULTS = (
    Fault(
        "batch-mask-ignored",
        "runs over masked steps as if they were real",
        "The mask is unused, or applied only to the results. So the last token bootstraps from "
        "the padding, and observation tokens are discounted and bootstrapped from.",
        SKIP_MASKED_STEPS,
        Symptom.MASK,
        having("mask"),
        change_input=_in_each_row(_unmask),
    ),
    Fault(
        "batch-masked-steps-zeroed",
        "counts masked steps as steps with a reward and a value of 0",
        "The inputs are multiplied by the mask, and the loop runs over every step. That is right "
        "for padding, but each masked step inside an episode discounts all that follows it.",
        SKIP_MASKED_STEPS,
        Symptom.MASK,
        having("mask"),
        change_input=_in_each_row(_zero_masked_steps, _unmask),
    ),
    Fault(
        "batch-mask-ends-episode",
        "ends the episode at a masked step",
        "The mask is used as `1 − done`, so no reward gets back past an observation token.",
        SKIP_MASKED_STEPS,
        Symptom.MASK,
        having("mask"),
        change_input=_in_each_row(_end_at_gaps),
    ),
    Fault(
        "batch-padding-bootstrapped",
        "bootstraps its last token from the value of the padding",
        "The running sum skips the padding, but the last token's next value is `values[t + 1]`.",
        "Let the next value of the last token be 0.",
        Symptom.MASK,
        ("masked-lambda-return", "masked-gae"),
        change_input=_in_each_row(_bootstrap_from_padding),
    ),
    Fault(
        "batch-masked-rewards-added",
        "adds the rewards that are stored at masked steps",
        "A masked step takes no time, but its reward goes to the step before it.",
        "Multiply the rewards by the mask.",
        Symptom.MASK,
        having("mask"),
        change_input=_in_each_row(_add_masked_rewards),
    ),
)
