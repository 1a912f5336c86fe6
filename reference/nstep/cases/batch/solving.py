"""Running the specification on a batch case."""

from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

import nstep.spec
from nstep.arithmetic import Arithmetic, convert
from nstep.cases.batch.inputs import Steps

Places = list[tuple[int, int]]
"""The (row, slot) of each step of one stream."""

_NOT_NUMBERS = ("terminated", "truncated", "mask", "next_actions", "n", "write_pointer")
_PER_STEP = ("gamma", "lam", "sigma")
_CLIPPING = ("rho_max", "c_max", "advantage_rho_max", "leak")

_CALLS = {
    "n-step-return": ("n_step_returns", "next_values n"),
    "discounted-return": ("discounted_returns", "next_values"),
    "lambda-return": ("lambda_returns", "next_values lam n"),
    "sarsa-lambda": ("sarsa_lambda_returns", "next_action_values next_actions lam n"),
    "peng-q-lambda": ("peng_returns", "next_action_values lam n"),
    "watkins-q-lambda": ("watkins_returns", "next_action_values next_actions lam n"),
    "gae": ("gae", "values next_values lam n"),
    "per-decision-return": ("per_decision_returns", "next_values rho lam n"),
    "control-variate-return": ("control_variate_returns", "values next_values rho lam n"),
    "tree-backup-return": ("tree_backup_returns", "action_values next_values target lam n"),
    "q-sigma-return": ("q_sigma_returns", "action_values next_values target rho sigma lam n"),
    "retrace": ("retrace_returns", "action_values next_values rho lam n"),
    "masked-discounted-return": ("masked_discounted_returns", "mask next_values"),
    "masked-lambda-return": ("masked_lambda_returns", "mask next_values lam n"),
    "masked-gae": ("masked_gae", "mask values next_values lam n"),
}
"""For each algorithm that has one output: its function, and what follows the stream."""


def solve(
    algorithm: str, model: Steps, number: Arithmetic, spec: ModuleType = nstep.spec
) -> dict[str, list[list[Any]]]:
    """The output, in the arithmetic of `number`. Each field has the shape of `rewards`.

    A masked step has None.
    """
    output: dict[str, list[list[Any]]] = {}
    for places, given in _streams(model, number, spec):
        for field, results in _run(algorithm, given, places, spec.streams).items():
            grid = output.setdefault(field, [[None] * len(row) for row in model.rewards])
            for (row, slot), result in zip(places, results, strict=True):
                grid[row][slot] = number(result) if isinstance(result, int) else result
    return output


def _streams(
    model: Steps, number: Arithmetic, spec: ModuleType
) -> Iterator[tuple[Places, dict[str, Any]]]:
    """Each stream's places in the arrays, and its fields in order of time."""
    fields = {
        name: value if name in _NOT_NUMBERS else convert(value, number) for name, value in model
    }
    shape = len(model.rewards), len(model.rewards[0])
    for places in spec.streams.buffer_streams(*shape, fields.get("write_pointer", 0)):
        given = dict(fields)
        for name, value in fields.items():
            if isinstance(value, list):
                given[name] = [value[row][slot] for row, slot in places]
            elif name in _PER_STEP:
                given[name] = [value] * len(places)
        if "behaviour" in given:
            given["rho"] = spec.streams.ratios(given["target"], given["behaviour"])
        yield places, given


def _run(
    algorithm: str, given: dict[str, Any], places: Places, streams: ModuleType
) -> dict[str, Sequence[Any]]:
    stream = streams.Stream(*(given[name] for name in Steps.model_fields))

    def call(function: str, arguments: str) -> Any:
        return getattr(streams, function)(stream, *(given[name] for name in arguments.split()))

    if algorithm == "n-step-transition":
        sums, indices, discounts = zip(*call("n_step_transitions", "n"), strict=True)
        slots = [places[index][1] for index in indices]
        return {"reward_sums": sums, "bootstrap_indices": slots, "discounts": discounts}
    if algorithm == "v-trace":
        given["clipping"] = streams.Clipping(*(given[name] for name in _CLIPPING))
        returns, advantages = call("v_trace", "values next_values rho lam clipping n")
        return {"returns": returns, "advantages": advantages}
    return {"advantages" if algorithm.endswith("gae") else "returns": call(*_CALLS[algorithm])}
