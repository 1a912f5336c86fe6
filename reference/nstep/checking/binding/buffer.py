"""Driving a replay buffer: a class with `add`, for a step, and `held`, for its transitions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from nstep.checking.binding.readings import Unbound
from nstep.checking.binding.signature import Signature
from nstep.checking.binding.steps import UNKNOWN_VALUE, Row, Step, rows_of
from nstep.checking.coverage import FEATURES
from nstep.checking.implementations import Implementation
from nstep.checking.replies import Reply

ALGORITHM = "n-step-return"
SETTINGS = ("n", "gamma", "capacity", "envs")
STEP = ("obs", "action", "reward", "next_obs", "terminated", "truncated", "done", "env")

TEMPLATE = """\
class Adapter:
    def __init__(self, n, gamma, capacity, envs):  # `capacity` steps for each environment
        self.buffer = {name}(...)

    def add(self, obs, reward, next_obs, terminated, truncated):  # arrays of length `envs`
        ...  # Or take `env` too, and get one environment's numbers at a time.

    def held(self):  # each transition that it would hand out
        return [(obs, reward_sum, next_obs, discount) for ... in ...]"""


@dataclass(frozen=True)
class BoundBuffer:
    """Gives each state a number as its observation, and reads the n-step returns from those."""

    host: Implementation
    settings: list[str]
    step: list[str]
    """The names of the arguments of `add`."""

    @classmethod
    def of(cls, host: Implementation, signature: Signature) -> "BoundBuffer":
        """The driver of a class, if it has the methods and the arguments that one needs."""
        add, held = (
            host.ask({"id": method, "action": "describe", "method": method})
            for method in ("add", "held")
        )
        if add.kind == held.kind == "output":
            settings, step = _known(signature, SETTINGS), _known(Signature(add.content), STEP)
            if settings and step and {"n", "gamma"} <= set(settings):
                return cls(host, settings, step)
        raise Unbound(
            f"{signature.name} is a class. To check one of its methods, give "
            f"FILE:{signature.name}.METHOD. To check it as a replay buffer, fill this in and give "
            f"FILE:Adapter:\n\n{TEMPLATE.format(name=signature.name)}"
        )

    def ask(self, request: dict[str, Any]) -> Reply:
        """Fill a new buffer with the request's steps, and read it."""
        if missing := next(self._inexpressible(request), None):
            return Reply("unsupported", missing)
        given = request["input"]
        rows, pointer = rows_of(given), given.get("write_pointer", 0)
        states = _States()
        lanes = [states.numbered(_in_order_added(row, pointer)) for row in rows]
        settings = given | {"capacity": len(rows[0]), "envs": len(rows)}
        message = {
            "id": "fill",
            "action": "fill",
            "settings": {name: {"value": settings[name]} for name in self.settings},
            "steps": list(self._additions(lanes)),
        }
        reply = self.host.ask(message)
        if reply.kind != "output":
            return reply
        try:
            return replace(reply, content={"returns": states.returns(reply.content, rows)})
        except (TypeError, ValueError):
            shape = "(obs, reward_sum, next_obs, discount), with the numbers that `add` was given"
            return replace(reply, kind="error", content=f"`held` should give a list of {shape}.")

    def _inexpressible(self, request: dict[str, Any]) -> Iterator[str]:
        if request["algorithm"] != ALGORITHM:
            yield f"it computes {ALGORITHM} only"
        tells_ends = len({"terminated", "truncated", "done"}.intersection(self.step)) > 1
        expresses = {
            "per-step-gamma": False,
            "truncation": tells_ends,
            "both-flags": tells_ends,
            "parallel": "env" in self.step or "envs" in self.settings,
            "wrap-around": "capacity" in self.settings,
        }
        yield from (FEATURES[tag] for tag in request["tags"] if not expresses.get(tag, True))

    def _additions(self, lanes: list[list[dict[str, Any]]]) -> Iterator[dict[str, Any]]:
        if "envs" in self.settings and "env" not in self.step:
            for steps in zip(*lanes, strict=True):
                yield {name: _array([step[name] for step in steps]) for name in self.step}
            return
        for t, env in product(range(len(lanes[0])), range(len(lanes))):
            step = lanes[env][t] | {"env": env}
            if "terminated" not in self.step:
                step["truncated"] &= not step["terminated"]
            yield {name: {"value": step[name]} for name in self.step}


class _States:
    """The observations: whole numbers from 1, so that a blank entry is none of them."""

    def __init__(self) -> None:
        self.count = 0
        self.steps: dict[float, Step] = {}
        self.values: dict[float, float] = {}

    def numbered(self, row: Row) -> list[dict[str, Any]]:
        added, is_first = [], True
        for step in row:
            obs = self.count + is_first
            self.count, is_first = obs + 1, step.done
            self.steps[obs], self.values[obs + 1] = step, step.next_value
            numbers = (obs, 0, float(step.reward), obs + 1, step.terminated, step.truncated)
            added.append(dict(zip(STEP, (*numbers, step.done), strict=False)))
        return added

    def returns(self, transitions: list[Any], rows: list[Row]) -> list[list[float | None]]:
        grid: list[list[float | None]] = [[None] * len(row) for row in rows]
        for transition in transitions:
            obs, reward_sum, next_obs, discount = map(_number, transition)
            if obs in self.steps and (place := self.steps[obs].place):
                row, slot = place
                G = reward_sum + discount * self.values.get(next_obs, UNKNOWN_VALUE)
                earlier = grid[row][slot]  # Two targets for one step can't both be right.
                grid[row][slot] = G if earlier in (None, G) else float("inf")
        return grid


def _in_order_added(row: Row, pointer: int) -> Row:
    """A ring's steps from the oldest on, after a whole episode for the newest ones to replace."""
    replaced = [Step(row[0].gamma, reward=1, terminated=t == pointer - 1) for t in range(pointer)]
    return replaced + row[pointer:] + row[:pointer]


def _known(signature: Signature, names: tuple[str, ...]) -> list[str] | None:
    """The parameters that have these names, if no other is required."""
    parameters = [p for p in signature.parameters.values() if p.name != "self"]
    if any(p.required and p.name not in names for p in parameters):
        return None
    return [p.name for p in parameters if p.name in names]


def _array(items: list[Any]) -> dict[str, Any]:
    dtype = {bool: "bool", int: "int64", float: "float64"}[type(items[0])]
    return {"value": items, "library": "numpy", "dtype": dtype}


def _number(item: Any) -> float:
    """A number, or an array that holds just one."""
    while isinstance(item, list):
        (item,) = item
    return 0 if item is None else float(item)
