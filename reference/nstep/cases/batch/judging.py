"""Which numbers of a batch output are judged."""

import math
from collections.abc import Mapping
from typing import Any

from nstep.spec.streams.stream import buffer_streams

Place = tuple[int, int]
"""A row and a slot."""


def judged_output(
    given: Mapping[str, Any], expected: dict[str, Any], actual: dict[str, Any]
) -> tuple[dict[str, Any], bool]:
    """What `actual` must equal, with None where it needn't, and whether it held back any step."""
    if expected.keys() == {"advantages"} and actual.get("returns") is not None:
        expected = expected | {"returns": _critic_targets(expected["advantages"], given["values"])}
    masked, incomplete = _masked_steps(given), _incomplete_windows(given)
    judged, any_held_back = {}, False
    for name, grid in expected.items():
        held_back = {place for place in incomplete if _is_not_sampled(actual.get(name), *place)}
        any_held_back |= bool(held_back)
        judged[name] = _blanked(grid, masked | held_back)
    return judged, any_held_back


def _critic_targets(advantages: list[list[Any]], values: list[list[Any]]) -> list[list[Any]]:
    """What GAE code gives as `returns`, beside its advantages."""
    return [
        [None if A is None else A + V for A, V in zip(*rows, strict=True)]
        for rows in zip(advantages, values, strict=True)
    ]


def _masked_steps(given: Mapping[str, Any]) -> set[Place]:
    rows = enumerate(given.get("mask", []))
    return {(row, slot) for row, mask in rows for slot, keep in enumerate(mask) if not keep}


def _incomplete_windows(given: Mapping[str, Any]) -> set[Place]:
    """A buffer's newest steps, which wait for more steps: n − 1 at most, and none after an end."""
    if "lam" in given or "n" not in given:
        return set()
    shape = len(given["rewards"]), len(given["rewards"][0])
    waiting = set()
    for places in buffer_streams(*shape, given.get("write_pointer", 0)):
        for row, slot in places[::-1][: given["n"] - 1]:
            if given["terminated"][row][slot] or given["truncated"][row][slot]:
                break
            waiting.add((row, slot))
    return waiting


def _is_not_sampled(grid: Any, row: int, slot: int) -> bool:
    """Null says so, and so does NaN, since an array of floats can hold no null."""
    try:
        return grid[row][slot] is None or math.isnan(grid[row][slot])
    except (LookupError, TypeError, OverflowError):
        return False


def _blanked(grid: list[list[Any]], places: set[Place]) -> list[list[Any]]:
    return [
        [None if (row, slot) in places else number for slot, number in enumerate(numbers)]
        for row, numbers in enumerate(grid)
    ]
