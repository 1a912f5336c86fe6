"""The inputs of the golden batch cases: the scenes, with numbers."""

import zlib
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any

from nstep.cases.batch.inputs import ALGORITHMS
from nstep.cases.batch.scenes import BUFFERS, DRAWN, MIXED, SEPARATE, WEIGHTED, WHOLE, Scene
from nstep.cases.format import Draft

Fields = dict[str, Any]

_ON_PAPER = {
    "rewards": [[1, 2]],
    "values": [[4, 16]],
    "next_values": [[16, 32]],
    "action_values": [[4, 10]],
    "next_action_values": [[[8, 16], [32, 24]]],
    "next_actions": [[0, 1]],
    "target": [[0.25, 0.5]],
    "behaviour": [[0.5, 0.25]],
    "gamma": 0.5,
    "sigma": 0.5,
}
_TWO_STEPS = {
    "two-steps-terminal": (".T", "Two steps into a terminal state, whose stored value is unread."),
    "two-steps-truncated": (".X", "Two steps up to a time limit, where both returns bootstrap."),
}


def drafts() -> Iterator[Draft]:
    """Every golden batch case. Its seed comes from its id, so a new case changes no other."""
    for algorithm in ALGORITHMS:
        yield from drafts_of(algorithm)


def drafts_of(algorithm: str) -> Iterator[Draft]:
    """The golden cases of one algorithm."""
    if "mask" not in ALGORITHMS[algorithm].model_fields:
        for name, (row, description) in _TWO_STEPS.items():
            fields = flags([row]) | _parameters(algorithm, n=2, lam=0.5) | _ON_PAPER
            yield Draft(
                name, "batch", algorithm, description, select_fields(algorithm, fields), True
            )
        yield from _fill_scenes(algorithm, MIXED, _mixed_fields)
    yield from _fill_scenes(algorithm, SEPARATE, _separate_fields)


def select_fields(algorithm: str, fields: Fields) -> Fields:
    """Those of the fields that the algorithm takes, in its order."""
    return {name: fields[name] for name in ALGORITHMS[algorithm].model_fields if name in fields}


def flags(rows: list[str]) -> Fields:
    """`terminated`, `truncated` and `mask`, from rows drawn as text."""
    letters = {"terminated": "TB", "truncated": "XB", "mask": ".TXB"}
    return {name: [[step in letters[name] for step in row] for row in rows] for name in letters}


def share_values(rows: list[str], fields: Fields) -> None:
    """Give each state one value: `values` repeats `next_values` wherever they are of one state."""
    for row, values, next_values in zip(rows, fields["values"], fields["next_values"], strict=True):
        for t, step in enumerate(row):
            following = len(row) - len(row[t + 1 :].lstrip("m"))
            if step == "." and following < len(row):
                values[following] = next_values[t]
            elif step in ".X" and following > t + 1:
                values[t + 1] = next_values[t]  # The filler step holds the final observation.


def _fill_scenes(
    algorithm: str, scenes: tuple[Scene, ...], fill: Callable[[str, Scene, Random], Fields]
) -> Iterator[Draft]:
    for scene in scenes:
        wanted = algorithm in scene.only or not scene.only
        if wanted and ALGORITHMS[algorithm].model_fields.keys() >= scene.fields.keys():
            seed = zlib.crc32(f"{algorithm}/{scene.name}".encode())
            fields = select_fields(algorithm, fill(algorithm, scene, Random(seed)))
            yield Draft(scene.name, "batch", algorithm, scene.description, fields, seed=seed)


def _mixed_fields(algorithm: str, scene: Scene, random: Random) -> Fields:
    if scene.fields.get("gamma") == DRAWN:
        scene = scene._replace(fields=scene.fields | {"lam": DRAWN})
    return _draw(algorithm, scene, random)


def _separate_fields(algorithm: str, scene: Scene, random: Random) -> Fields:
    """Terminal states and masked rewards hold 0, unless the scene is about them."""
    if algorithm == "retrace":  # Much code for it takes no λ.
        scene = scene._replace(fields={"lam": 1.0} | scene.fields)
    fields = _draw(algorithm, scene, random)
    for row, steps in enumerate(scene.rows):
        for t, step in enumerate(steps):
            if step in "TB" and "next_values" not in scene.fields:
                fields["next_values"][row][t] = 0.0
                actions = len(fields["next_action_values"][row][t])
                fields["next_action_values"][row][t] = [0.0] * actions
            if step == "m" and "rewards" not in scene.fields:
                fields["rewards"][row][t] = 0.0
    return fields


def _parameters(algorithm: str, n: int, lam: float) -> Fields:
    """The plain form has n or λ, not both; the returns that the book gives no λ have λ = 1."""
    if algorithm in BUFFERS.split():
        return {"n": n}
    clipping = {"rho_max": 1.0, "c_max": 1.0, "advantage_rho_max": 1.0, "leak": 0.0}
    return {"lam": 1.0 if algorithm in WEIGHTED.split() else lam, **clipping}


def _draw(algorithm: str, scene: Scene, random: Random) -> Fields:
    fields = flags(scene.rows) | _parameters(algorithm, n=3, lam=0.8) | {"gamma": 0.9}
    fields |= _random_arrays(scene.rows, random)
    for name, setting in scene.fields.items():
        if setting == WHOLE:
            fields[name] = _grid(scene.rows, lambda: round(2 * _value(random)))
        elif setting != DRAWN:
            fields[name] = deepcopy(setting)
        elif name in ("gamma", "lam"):
            fields[name] = _grid(scene.rows, lambda: _decimal(random, 0.4, 1))
    if "values" not in scene.fields:
        share_values(scene.rows, fields)
    return fields


def _random_arrays(rows: list[str], random: Random) -> Fields:
    value = partial(_value, random)
    names = ("rewards", "values", "next_values", "action_values")
    arrays = {name: _grid(rows, value) for name in names}
    arrays["next_action_values"] = _grid(rows, lambda: [value() for _ in range(3)])
    arrays["next_actions"] = [
        [Q.index(max(Q)) if random.random() < 0.5 else int(3 * random.random()) for Q in row]
        for row in arrays["next_action_values"]
    ]
    arrays["target"] = _grid(rows, lambda: _decimal(random, 0.15, 0.95))
    arrays["behaviour"] = _grid(rows, lambda: _decimal(random, 0.2, 0.8, digits=1))
    arrays["sigma"] = _grid(rows, lambda: _decimal(random, 0.1, 0.9, digits=1))
    return arrays


def _grid(rows: list[str], draw: Callable[[], Any]) -> list[list[Any]]:
    return [[draw() for _ in row] for row in rows]


def _decimal(random: Random, low: float, high: float, digits: int = 2) -> float:
    return round(low + (high - low) * random.random(), digits)


def _value(random: Random) -> float:
    """Away from 0, so that a value that is wrongly used or left out always shows."""
    return _decimal(random, 0.5, 5) * (1 if random.random() < 0.5 else -1)
