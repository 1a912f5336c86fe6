"""The arguments of one call, as recipes from which the host builds them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nstep.checking.binding.binding import Binding
from nstep.checking.binding.roles import FLAGS
from nstep.checking.binding.signature import Input, Signature
from nstep.checking.binding.steps import Row, Step

Recipe = dict[str, Any]

SETTINGS = {
    "gamma": "gamma",
    "lambda": "lam",
    "n": "n",
    "rho-max": "rho_max",
    "c-max": "c_max",
    "advantage-rho-max": "advantage_rho_max",
}
"""The roles that hold one number, and the request's field for each."""

_OF_STEP: dict[str, Callable[[Step], float]] = {
    "rewards": lambda step: step.reward,
    "values": lambda step: step.value,
    "next-values": lambda step: step.next_value,
    "final-values": lambda step: step.next_value,
    "action-values": lambda step: step.action_value,
    "done": lambda step: step.done,
    "terminated": lambda step: step.terminated,
    "truncated": lambda step: step.truncated,
    "discounts": lambda step: step.gamma * (not step.terminated),
    "mask": lambda step: step.kept,
    "ratios": lambda step: step.target / step.behaviour,
    "target": lambda step: step.target,
    "behaviour": lambda step: step.behaviour,
    "output": lambda step: 0,
}


@dataclass(frozen=True)
class Call:
    """One call of a function."""

    binding: Binding
    rows: list[Row]
    settings: dict[str, Any]
    index: int = 0
    integer_rewards: bool = False
    float64: bool = False
    """Whether tensors hold float64, as NumPy's arrays always do."""

    def message(self, signature: Signature) -> dict[str, Any]:
        """What the host is sent."""
        recipes = {label: {"value": value} for label, value in self.binding.constants.items()}
        recipes |= {label: self._recipe(signature.inputs[label]) for label in self.binding.roles}
        tree: dict[str, Any] = {"self": {"fields": {}}} if "self" in signature.parameters else {}
        for label, recipe in recipes.items():
            *parents, name = signature.inputs[label].path
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {"fields": {}})["fields"]
            branch[name] = recipe
        arguments = {name: tree.pop(name) for name in signature.parameters if name in tree}
        return {"arguments": arguments, "globals": tree}

    def _recipe(self, item: Input) -> Recipe:
        role, steps = self.binding.roles[item.label], len(self.rows[0])
        counts = {"steps": steps, "envs": len(self.rows), "index": self.index}
        if role == "states":
            return {"value": list(range(steps + 1))}
        if role in counts:
            return {"value": counts[role]}
        if role == "n":
            return {"value": self.settings.get("n") or steps}
        if role in SETTINGS:
            return {"value": float(self.settings.get(SETTINGS[role], 1))}
        is_integer = role == "rewards" and self.integer_rewards
        dtype = "int32" if is_integer else self.binding.dtypes.get(item.label, "float64")
        array = np.array([self._series(role, row) for row in self.rows], dtype)
        return self._contained(array, role, item.library)

    def _series(self, role: str, row: Row) -> list[float]:
        binding, blank = self.binding, Step(row[0].gamma)
        if role == "all-values" or (role == "values" and binding.timing == "arrival"):
            return [*(step.value for step in row), row[-1].next_value]
        if role == "output":
            return [0] * (len(row) + binding.has("all-values") * binding.has("last-value"))
        if role.startswith("last-"):
            of_last = "next-values" if role == "last-value" else role.removeprefix("last-")
            return [self._number(of_last, row[-1])]
        if role == "starts":
            starts = [
                True,
                *(s.done if binding.autoreset == "same-step" else not s.kept for s in row),
            ]
            return (
                [*starts] if binding.timing == "arrival" or binding.extra_flag else [*starts[:-1]]
            )
        if binding.timing == "arrival":
            row = [blank, *row] if role in (*FLAGS, "rewards") else [*row, blank]
        elif binding.timing == "start" and role in FLAGS:
            row = [blank, *(row if binding.extra_flag else row[:-1])]
        return [self._number(role, step) for step in row]

    def _number(self, role: str, step: Step) -> float:
        if role.startswith("not-"):
            return not self._number(role.removeprefix("not-"), step)
        if role.startswith("log-"):
            with np.errstate(divide="ignore"):
                return float(np.log(self._number(role.removeprefix("log-"), step)))
        if role == "truncated" and not self.binding.has("terminated", "not-terminated"):
            return step.truncated and not step.terminated  # It says which kind of end this is.
        return _OF_STEP[role](step)

    def _contained(self, array: Any, role: str, annotation: str | None) -> Recipe:
        """The recipe for an array `[N, T]`, in the layout and the container of the binding."""
        layout, (library, in_list, annotated, only_values) = (
            self.binding.layout,
            self.binding.container,
        )
        library = annotation if annotated and annotation is not None else library
        array = {"TN": array.T, "NT": array}.get(layout[:2], array[0])
        array = array[..., None] if "1" in layout else array
        is_last = role.startswith("last-")
        if is_last and self.binding.last_step != "axis":
            array = array.take(0, layout.index("T"))
        is_plain = (is_last and self.binding.last_step == "number") or (
            only_values and "value" not in role
        )
        if is_plain or not library:
            return {"value": array.tolist()}
        is_narrow = array.dtype == float and library != "numpy" and not self.float64
        kind = {"library": library, "dtype": "float32" if is_narrow else array.dtype.name}
        if in_list and not is_last:
            return {"items": [kind | {"value": part.tolist()} for part in array]}
        return kind | {"value": array.tolist()}


def as_rows(result: Any, call: Call) -> Any:
    """A result as an array `[N, T]`, or None unless it has one number for each step."""
    binding, count = call.binding, len(call.rows)
    steps = 1 if binding.one_return else len(call.rows[0])
    try:
        array = np.array(result, float)
    except (TypeError, ValueError):
        return None
    has_extra = binding.has("all-values") or binding.timing == "arrival"
    if result is None or array.size not in (count * steps, count * (steps + has_extra)):
        return None
    rows = array.reshape(count, -1) if binding.layout[0] == "N" else array.reshape(-1, count).T
    return rows[:, :steps]
