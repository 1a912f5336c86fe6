"""What the names of a function's inputs say, and what else they might mean.

Where two readings differ as a bug differs from correct code, only names may choose between them.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nstep.checking.binding.binding import AUTORESETS, LAYOUTS, TIMINGS
from nstep.checking.binding.roles import (
    CONSTANTS,
    FLAGS,
    ROLES,
    likely_role_of,
    role_of,
    words,
)
from nstep.checking.binding.signature import Input, Signature
from nstep.errors import InputError
from nstep.validation import unknown

OPTIONS = {"timing": [*TIMINGS], "autoreset": [*AUTORESETS], "layout": [*LAYOUTS]}
"""What `--bind` can state beside arguments and results."""


class Unbound(InputError):
    """The function can't be called without more from the user."""


@dataclass(frozen=True)
class Reading:
    """The meaning of each input. What is left open here is a matter of shape, for probing."""

    roles: dict[str, tuple[str, ...]]
    """For each label, the roles that it may have, the likeliest first."""
    constants: dict[str, Any]
    options: dict[str, str]
    results: dict[str, str] = field(default_factory=dict)
    """What the user has said of the results."""

    def labels(self, *roles: str) -> list[str]:
        """The inputs whose likeliest role is one of these."""
        return [label for label, own in self.roles.items() if own[0] in roles]


def read_names(signature: Signature, stated: Mapping[str, Any]) -> Reading:
    """The reading that the names give, with what the user has stated put in."""
    inputs = signature.inputs
    reading = _stated(signature, stated)
    unstated = [item for label, item in inputs.items() if label not in stated]
    named = {item.label: role for item in unstated if (role := _role(item))}
    if named.get("v_t") and named.keys() & {"r_t", "v_tm1"}:
        named["v_t"] = "next-values"  # As in rlax, where v_t comes with r_t.
    for label in ("R", "G"):  # Beside the rewards or γ, this is the return so far.
        if label in named and [*named.values()].count(named[label]) > 1:
            named[label] = "last-value"
    last_of_role = {role: label for label, role in named.items()}
    named = {k: role for k, role in named.items() if inputs[k].required or last_of_role[role] == k}
    named |= {label: roles[0] for label, roles in reading.roles.items()}
    for item in unstated:
        if item.label not in named and item.required:
            _guess(item, signature, named, reading.constants)
    named |= _written_in(signature, named, stated)
    if "rewards" not in named.values() and (first := next(iter(inputs), "")) not in named:
        named |= {first: "rewards"} if first and "gamma" in named.values() else {}
    context = _Context(signature, named)
    roles = {
        label: reading.roles.get(label) or context.roles_of(item)
        for label, item in inputs.items()
        if label in named
    }
    return replace(reading, roles=roles, options=context.options() | reading.options)


def other_readings(reading: Reading) -> Iterator[tuple[str, str, str]]:
    """What the user might state instead: a label, its value, and the meaning in words."""
    flags = reading.labels(*FLAGS)
    for timing in TIMINGS if flags else ("arrival",):
        if timing != reading.options.get("timing", "end"):
            yield "timing", timing, TIMINGS[timing]
    if len(flags) > 1 and not reading.labels("next-values", "final-values"):
        yield "autoreset", "next-step", AUTORESETS["next-step"]
    for label, (role, *_) in reading.roles.items():
        name, others = words(label.rpartition(".")[2]), []
        if name == "mask":
            others += ["mask", "not-done", "done"]
        if role in ("done", "not-done") and reading.labels("truncated", "not-truncated"):
            others.append(role.replace("done", "terminated"))
        if role == "last-value" or (
            role in ("values", "all-values") and len(reading.labels(*_VALUES)) == 1
        ):
            others.append("next-values")
        if role == "gamma" and label[0].isdigit():
            others += ["lambda"] * any(k[0].isdigit() for k in reading.labels("lambda"))
        for other in (other for other in others if other != role):
            yield label, other, f"{label} means “{ROLES[other].format(step='step t')}”"
    yield "layout", "T", "it is given one environment at a time"


_VALUES = ("values", "all-values", "next-values", "last-value")


def _stated(signature: Signature, stated: Mapping[str, Any]) -> Reading:
    reading = Reading({}, {}, {})
    for label, value in stated.items():
        if label in OPTIONS and label not in signature.inputs:
            if value not in OPTIONS[label]:
                raise InputError(f"bind: {unknown(label, value, OPTIONS[label])}")
            reading.options[label] = value
        elif re.match(r"result\b", label):
            reading.results[label] = value
        elif label not in signature.inputs:
            raise InputError(unknown("bind", label, [*signature.inputs, *OPTIONS, "result"]))
        elif isinstance(value, str) and value in ROLES:
            reading.roles[label] = (value,)
        else:
            reading.constants[label] = _literal(label, value)
    return reading


def _literal(label: str, value: Any) -> Any:
    try:
        return ast.literal_eval(value) if isinstance(value, str) else value
    except (ValueError, SyntaxError):
        raise InputError(f"bind: {unknown(label, value, [*ROLES])}") from None


def _role(item: Input) -> str | None:
    """A switch such as `truncate=False` has no role, and nor has an optional `out`."""
    role = role_of(item.name)
    is_switch = re.search(r"= ?(True|False|'.*')$", item.declaration)
    if is_switch and role not in ("done", "terminated", "last-done"):
        return None
    is_optional = item.declaration and not item.required
    return None if is_optional and role in ("output", "index", "envs") else role


def _guess(
    item: Input, signature: Signature, named: dict[str, str], constants: dict[str, Any]
) -> None:
    """Give something for a required input whose whole name is unknown, if its name allows."""
    for pattern, value in CONSTANTS.items():
        if re.fullmatch(pattern, words(item.name)):
            constants[item.label] = value
            return
    if item.declaration and not signature.uses(item):
        constants[item.label] = None
    elif (role := likely_role_of(item.name)) and role not in named.values():
        named[item.label] = role


def _written_in(
    signature: Signature, named: dict[str, str], stated: Mapping[str, Any]
) -> dict[str, str]:
    """The numbers that stand for a γ or a λ which no input holds. Unless named, γ is the larger."""
    held = {"gamma" if role == "discounts" else role for role in named.values()}
    missing = [role for role in ("gamma", "lambda") if role not in held]
    numbers = {number: role for number, role in signature.numbers.items() if number not in stated}
    found = {number: role for number, role in numbers.items() if role and role in missing}
    unnamed = [number for number, role in numbers.items() if not role]
    missing = [role for role in missing if role not in found.values()]
    if held.isdisjoint(_VALUES):
        missing = [role for role in missing if role != "lambda"]
    return found | dict(zip(unnamed, missing, strict=False))


@dataclass
class _Context:
    """Settles the names whose meaning depends on the other arguments."""

    signature: Signature
    named: dict[str, str]

    def has(self, *roles: str) -> bool:
        return any(role in roles for role in self.named.values())

    def labels(self, *roles: str) -> list[str]:
        return [label for label, role in self.named.items() if role in roles]

    @property
    def is_by_state(self) -> bool:
        """`is_last` or `is_first` beside `is_terminal` are flags of states, as in Dreamer."""
        names = {words(self.signature.inputs[label].name) for label in self.named}
        return self.has("terminated") and bool(names & {"last", "first"})

    def options(self) -> dict[str, str]:
        if self.is_by_state:
            return {"timing": "arrival", "autoreset": "next-step"}
        has_last_flag = self.has(*(f"last-{flag}" for flag in FLAGS))
        return {"timing": "start"} if self.has("starts") or has_last_flag else {}

    def roles_of(self, item: Input) -> tuple[str, ...]:
        role = self.named[item.label]
        if role == "final-values" and not self.has("truncated", "not-truncated", "terminated"):
            return ("last-value",)
        if role in ("values", "next-values", "last-value"):
            return self._value_roles(item, role)
        if role in FLAGS:
            return self._flag_roles(item, role)
        if role == "gamma" and words(item.name).startswith("disc"):
            if len(self.labels("gamma")) > 1:
                return ("not-terminated",)
            return ("gamma", "discounts")
        if role == "n" and not self.has("values", "lambda"):
            return ("n", "steps") if self.has("next-values") else ("steps", "n")
        if role == "n" and item.name != "n" and not self._has_windows():
            return ("steps",)
        if role == "steps" and item.name == "horizon" and self._has_windows():
            return ("n",)
        if role == "log-target" and any("target" in label for label in self.labels(role)):
            return (role,) if "target" in item.label else ("log-behaviour",)
        return (role,)

    def _has_windows(self) -> bool:
        """Otherwise `n_steps` is the length of a rollout."""
        if re.search(r"\bn ?step", words(self.signature.name)):
            return True
        return not self.has("lambda") and len(self.labels("values", "next-values")) == 1

    def _value_roles(self, item: Input, role: str) -> tuple[str, ...]:
        values = self.labels("values")
        if role == "values":
            if self.is_by_state:
                return ("all-values",)
            if self.has("next-values", "last-value"):
                return ("values",)
            if self.has("mask"):
                return ("values", "all-values")
            is_one_number = not item.name.endswith("s") and not self.has("lambda")
            return ("all-values", "values", *["last-value"] * is_one_number)
        if role == "last-value" and not self.has("next-values") and "boot" in item.name:
            return (role, "next-values") if item.name.endswith("s") else (role,)
        if role == "next-values" and "target" in item.name and not values:
            return ("next-values", "all-values")
        if role == "next-values":
            is_plural = item.name.endswith(("s", "_t"))
            is_singular = not is_plural and any(label.endswith("s") for label in values)
            return ("last-value",) if is_singular else ("next-values", "last-value")
        return (role,)

    def _flag_roles(self, item: Input, role: str) -> tuple[str, ...]:
        if words(item.name) == "mask":
            has_other_flags = len(self.labels("done", "terminated", "not-done", "discounts")) > 1
            is_bootstrapped = self.has("next-values", "last-value")
            if has_other_flags or not (item.name.endswith("s") or is_bootstrapped):
                return ("mask",)
        if role == "done" and words(item.name).endswith("mask"):
            return ("done", "not-done")  # Both are common. A pass under the second is questioned.
        if role == "discounts" and self.has("gamma"):
            return ("not-terminated",)
        if role == "not-done" and "cont" in item.name and not self.has("gamma"):
            return ("discounts",)
        if self.has("starts") and not self.is_by_state:
            return (f"last-{role}",)
        return (role,)
