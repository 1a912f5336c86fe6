"""A function with its binding, as an implementation that answers requests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nstep.cases.batch import CONVENTIONS
from nstep.cases.problem import Problem
from nstep.checking.binding.arguments import Call, as_rows
from nstep.checking.binding.binding import Binding, Quantity
from nstep.checking.binding.signature import Signature
from nstep.checking.binding.steps import Inexpressible, Row, calls_for, rows_of
from nstep.checking.binding.whitening import unwhitened, with_known_steps
from nstep.checking.coverage import FEATURES, listed
from nstep.checking.implementations import Implementation
from nstep.checking.replies import Reply

PAIR = ("result[0]", "result[1]")

_NEEDS = {
    "per-step-gamma": ("discounts",),
    "per-step-lambda": (),
    "wrap-around": (),
    "horizon": ("n",),
    "trace-threshold": ("c-max",),
    "leak": (),
    **dict.fromkeys(CONVENTIONS, ("next-values",)),
}
"""A case with one of these tags needs an argument with one of these roles."""

_FILLED_IN = {"lam": 0.9, "n": None}
"""For a function that has these arguments, in a case of an algorithm that hasn't."""


@dataclass(frozen=True)
class BoundFunction:
    """Turns each request into calls, and their results into its output."""

    host: Implementation
    signature: Signature
    binding: Binding
    float64: bool = False
    left_out: frozenset[str] = frozenset()
    """The tags of what its caller may never give it."""

    def ask(self, request: dict[str, Any]) -> Reply:
        """Its reply to one request."""
        try:
            results = self._results_for(request)
            calls = self.calls(request["input"], request["tags"])
        except Inexpressible as missing:
            return Reply("unsupported", str(missing))
        reply = self.send(calls)
        if reply.kind != "output":
            return reply
        grids: dict[str, list[Any]] = {}
        for label, quantity in results.items():
            grid = gathered(label, calls, reply.content, request, quantity)
            if grid is None:
                return replace(reply, kind="error", content=f"{label} isn't one number a step.")
            values = quantity.values_added and quantity.values_added * values_of(request["input"])
            grids.setdefault(quantity.output, []).append(grid - values)
        output = {name: _worst(own, request, name).tolist() for name, own in grids.items()}
        return replace(reply, content=output, partial=True)

    def calls(self, given: dict[str, Any], tags: list[str]) -> list[Call]:
        """The calls that compute every step's result."""
        binding, settings = self.binding, _FILLED_IN | given
        integers = "integer-rewards" in set(tags) - self.left_out
        calls = []
        for rows in calls_for(rows_of(given), binding, given.get("n")):
            given_rows = with_known_steps(rows, binding) if binding.whitened else rows
            for index in range(len(rows[0]) if binding.has("index") else 1):
                calls.append(Call(binding, given_rows, settings, index, integers, self.float64))
        return calls

    def send(self, calls: list[Call]) -> Reply:
        """Make the calls. The reply has the results of each, by label."""
        filled = [label for label, role in self.binding.roles.items() if role == "output"]
        message = {
            "id": "call",
            "action": "call",
            "calls": [call.message(self.signature) for call in calls],
            "read": [self.signature.inputs[label].path for label in filled],
        }
        return self.host.ask(message)

    def _results_for(self, request: dict[str, Any]) -> dict[str, Quantity]:
        """The results that answer the request, if the arguments can express it."""
        binding, given, algorithm = self.binding, request["input"], request["algorithm"]
        if algorithm not in binding.algorithms:
            raise Inexpressible(f"it computes {listed(binding.algorithms)} only")
        for tag in request["tags"]:
            is_left_out = tag in self.left_out and tag != "integer-rewards"
            if is_left_out or (tag in _NEEDS and not binding.has(*_NEEDS[tag])):
                raise Inexpressible(FEATURES.get(tag, tag))
        for missing in self._settings_it_lacks(given):
            raise Inexpressible(missing)
        # Libraries differ on whether λ, or which threshold, enters V-trace's advantage.
        own = (
            ["lam"] if binding.has("advantage-rho-max") else ["lam", "rho_max", "advantage_rho_max"]
        )
        is_disputed = algorithm == "v-trace" and any(given.get(name, 1) != 1 for name in own)
        results = {
            label: quantity
            for label, quantity in binding.results_for(algorithm).items()
            if not (is_disputed and quantity.output == "advantages")
        }
        if not results:
            raise Inexpressible("advantages at other settings")
        return results

    def _settings_it_lacks(self, given: dict[str, Any]) -> Iterator[str]:
        for role, name, symbol in (("lambda", "lam", "λ"), ("rho-max", "rho_max", "ρ̄")):
            if not self.binding.has(role) and given.get(name, 1) != 1:
                yield f"a {symbol} other than 1"
        if not self.binding.has("n") and given.get("n") not in (None, 1):
            yield "an n other than 1"


def gathered(
    label: str,
    calls: list[Call],
    answers: list[dict[str, Any]],
    request: dict[str, Any],
    quantity: Quantity | None = None,
) -> Any:
    """One result of all the calls, as an array like the request's, or None if it doesn't fit."""
    grid = np.full(np.shape(request["input"]["rewards"]), np.nan)
    is_whitened = quantity and label in calls[0].binding.whitened
    right = right_answer(request, quantity) if quantity and is_whitened else None
    for call, answer in zip(calls, answers, strict=True):
        if (rows := as_rows(_part(answer, label), call)) is None:
            return None
        for row, numbers in zip(call.rows, rows, strict=True):
            raw = numbers if right is None else unwhitened(numbers, row, _at_steps(right, row))
            for step, number in zip(row[call.index :], raw, strict=False):
                if step.place:
                    grid[step.place] = number
    return grid


def right_answer(request: dict[str, Any], quantity: Quantity) -> Any:
    """What the quantity is in a request, with NaN at masked steps."""
    output = Problem.parse("batch", request["algorithm"], request["input"]).solve()
    values = values_of(request["input"])
    if quantity.output not in output:  # GAE's `returns`.
        return np.array(output["advantages"], float) + values
    return np.array(output[quantity.output], float) + quantity.values_added * values


def values_of(given: dict[str, Any]) -> Any:
    """V(S_t), as the function is given it."""
    return np.array([[step.value for step in row] for row in rows_of(given)], float)


def _worst(grids: list[Any], request: dict[str, Any], output: str) -> Any:
    """Of results that give one output, such as returns and those less V(S_t), all must be right."""
    if len(grids) == 1:
        return grids[0]
    right = right_answer(request, Quantity(output, request["algorithm"], output))
    judged = ~np.isnan(right)
    return max(grids, key=lambda grid: np.nan_to_num(abs(grid - right)[judged], nan=np.inf).max())


def _part(answer: dict[str, Any], label: str) -> Any:
    """A result. A list of two arrays is labelled like a tuple."""
    if label in answer or label not in PAIR:
        return answer.get(label)
    pair = answer.get("result")
    return pair[PAIR.index(label)] if isinstance(pair, list) and len(pair) == len(PAIR) else None


def _at_steps(grid: Any, row: Row) -> Any:
    return np.array([grid[step.place] if step.place else np.nan for step in row])
