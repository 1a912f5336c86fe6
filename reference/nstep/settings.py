"""The settings of learning, as Python callers give them: algorithms, schedules and policies.

A single number is checked with `nstep.validation.checked`, by the same types as in a case.
"""

import re
from collections.abc import Callable, Sized
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nstep.errors import InputError
from nstep.spec import ALGORITHMS, Algorithm
from nstep.validation import require_distribution, unknown

Floats = NDArray[np.float64]

Schedule: TypeAlias = float | Sized | Callable[[int], Any]
"""A constant, a list with one item an episode, a function of the episode's number from 1, or text
in one of the `FORMS`."""
FORMS = "0.1, 1/episode, 1..0.05 (linear) or 1*0.99^episode"

FixedPolicy: TypeAlias = str | ArrayLike
"""`"uniform"`, one row of probabilities for every state, or `[state][action]`."""


class Greedy(NamedTuple):
    """The ε-greedy policy of the table as it stands, with one ε or one for each episode."""

    epsilon: ArrayLike
    split_ties: bool = False


def algorithm_called(name: str) -> Algorithm:
    """The algorithm with this id."""
    if name not in ALGORITHMS:
        raise InputError(unknown("algorithm", name, list(ALGORITHMS)))
    return ALGORITHMS[name]


def per_episode(name: str, schedule: Schedule, episodes: int) -> Any:
    """The items of the schedule called `name` for the first `episodes` episodes, unchecked."""
    if isinstance(schedule, str):
        return _from_text(name, schedule, episodes)
    if callable(schedule):
        try:
            return [schedule(number) for number in range(1, episodes + 1)]
        except TypeError as error:
            raise InputError(f"{name}: must take the episode's number alone: {error}") from error
    if not isinstance(schedule, Sized):
        return [schedule] * episodes
    if len(schedule) != episodes:
        raise InputError(f"{name}: has {len(schedule)} items, for {episodes} episodes")
    return schedule


def unit_schedule(name: str, schedule: Schedule, episodes: int) -> Floats:
    """A setting from 0 to 1, such as α, ε or σ, in each episode."""
    return unit_numbers(name, per_episode(name, schedule, episodes), "episode")


def unit_numbers(name: str, given: Any, each: str = "item") -> Floats:
    """The numbers, which must be from 0 to 1."""
    try:
        values = np.fromiter(given, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name}: needs one number for each {each}") from None
    for place in np.flatnonzero(~((values >= 0) & (values <= 1)))[:1]:
        when = f" in {each} {place + 1}" if place else ""
        raise InputError(f"{name}: must be from 0 to 1, got {values[place]:g}{when}")
    return values


def fixed_policy(name: str, policy: FixedPolicy, shape: tuple[int, int]) -> Floats:
    """The policy as `[state, action]`. A row may also be text, as in `0.3,0.7`."""
    if isinstance(policy, str):
        policy = [1 / shape[1]] * shape[1] if policy == "uniform" else policy.split(",")
    rows = filled(name, policy, shape)
    for state in (rows.min(axis=1).argmin(), np.abs(rows.sum(axis=1) - 1).argmax()):
        require_distribution(f"{name}[{state}]", rows[state].tolist())
    return rows


def filled(name: str, given: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """A new table of this shape, from one number, one row or a whole table."""
    try:
        array = np.array(np.broadcast_to(np.asarray(given, np.float64), shape), order="C")
    except (TypeError, ValueError):
        size = f"{shape[0]} states" + (f" of {shape[1]} actions" if len(shape) > 1 else "")
        raise InputError(f"{name}: needs numbers that fit {size}, got {given!r:.40}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name}: needs finite numbers")
    return array


def _from_text(name: str, text: str, episodes: int) -> Floats:
    episode, compact = np.arange(1, episodes + 1), text.replace(" ", "").lower()
    try:
        if match := re.fullmatch(r"([^/]+)/episode", compact):
            return np.minimum(float(match[1]) / episode, 1)
        if match := re.fullmatch(r"(?:([^*]+)\*)?([^*]+)(?:\^|\*\*)episode", compact):
            with np.errstate(over="ignore", invalid="ignore"):
                return float(match[1] or 1) * np.power(float(match[2]), episode)
        if compact.count("..") == 1 and "..." not in compact:
            first, last = compact.split("..")
            return np.linspace(float(first), float(last), episodes)
        return np.full(episodes, float(compact))
    except ValueError:
        raise InputError(f"{name}: can't read {text!r:.40}. Write it like {FORMS}") from None
