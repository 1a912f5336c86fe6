"""What a batch case needs beyond the plain form: one row of whole episodes, a scalar γ and λ."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import Any

from nstep.cases.batch.inputs import Steps
from nstep.spec.streams.masks import kept
from nstep.spec.streams.stream import buffer_streams

Step = dict[str, Any]

TAGS = {
    "truncation": "An episode is cut off, and its last return bootstraps.",
    "both-flags": "A step is both terminated and truncated.",
    "open-end": "A row's newest step ends no episode.",
    "terminal-entry": "The value stored for a terminal state isn't 0.",
    "parallel": "There is more than one row.",
    "wrap-around": "`write_pointer` isn't 0.",
    "short-stream": "A row has fewer than n steps.",
    "integer-rewards": "Every reward is a whole number.",
    "per-step-gamma": "`gamma` is an array.",
    "per-step-lambda": "`lam` is an array.",
    "horizon": "A return that has a λ is also given an n.",
    "stale-values": "Inside an episode, `next_values[t]` differs from `values[t + 1]`.",
    "ties": "Several actions are greedy in a next state.",
    "trace-threshold": "V-trace's `c_max` isn't 1.",
    "leak": "V-trace's `leak` isn't 0.",
    "left-padding": "A row starts with a masked step.",
    "masked-gap": "A step inside an episode is masked, as an observation token is.",
    "autoreset": "A masked step stands between two episodes.",
    "masked-reward": "The reward stored at a masked step isn't 0.",
}

CONVENTIONS = frozenset({"stale-values"})
"""Correct code differs on a case with one of these tags, so another answer to it is no failure."""


def tags(algorithm: str, model: Steps) -> list[str]:
    """The tags that apply, in the order of `TAGS`."""
    fields = dict(model)
    found = {tag for row in range(len(model.rewards)) for tag in _row_tags(algorithm, model, row)}
    n = fields.get("n")
    whole_case = {
        "parallel": len(model.rewards) > 1,
        "wrap-around": fields.get("write_pointer"),
        "short-stream": n and n > len(model.rewards[0]),
        "integer-rewards": all(int(R) == R for row in model.rewards for R in row),
        "per-step-gamma": isinstance(model.gamma, list),
        "per-step-lambda": isinstance(fields.get("lam"), list),
        "horizon": n and "lam" in fields,
        "trace-threshold": fields.get("c_max", 1) != 1,
        "leak": fields.get("leak"),
    }
    return [tag for tag in TAGS if tag in found or whole_case.get(tag)]


def _row_tags(algorithm: str, model: Steps, row: int) -> Iterator[str]:
    arrays = model.arrays()
    slots = buffer_streams(1, len(model.rewards[0]), getattr(model, "write_pointer", 0))[0]
    steps = [{name: array[row][slot] for name, array in arrays.items()} for _, slot in slots]
    if "mask" in arrays:
        yield from _mask_tags(steps)
        steps = kept(arrays["mask"][row], steps)
    for step, following in zip_longest(steps, steps[1:]):
        yield from _step_tags(algorithm, step, following)


def _step_tags(algorithm: str, step: Step, following: Step | None) -> Iterator[str]:
    stored = step.get("next_action_values", [step.get("next_values", 0)])
    if step["terminated"]:
        if step["truncated"]:
            yield "both-flags"
        if any(stored):
            yield "terminal-entry"
    elif step["truncated"]:
        yield "truncation"
    elif following is None:
        yield "open-end"
    elif "values" in step and step["next_values"] != following["values"]:
        yield "stale-values"
    elif algorithm == "watkins-q-lambda" and stored.count(max(stored)) > 1:
        yield "ties"


def _mask_tags(steps: list[Step]) -> Iterator[str]:
    if not steps[0]["mask"]:
        yield "left-padding"
    if any(step["rewards"] and not step["mask"] for step in steps):
        yield "masked-reward"
    for t, following in pairwise(t for t, step in enumerate(steps) if step["mask"]):
        if following > t + 1:
            yield "autoreset" if steps[t]["terminated"] or steps[t]["truncated"] else "masked-gap"
