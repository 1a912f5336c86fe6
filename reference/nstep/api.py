"""Returns and learning from recorded episodes, with validated input."""

from collections.abc import Iterable, Mapping
from typing import Any

from nstep.arithmetic import convert
from nstep.arithmetic import exact as exactly
from nstep.cases.problem import Problem
from nstep.errors import InputError
from nstep.settings import Schedule, per_episode

Episodes = Mapping[str, Any] | Iterable[Mapping[str, Any]]


def returns(
    algorithm: str,
    episode: Mapping[str, Any],
    values: Any,
    *,
    n: int,
    gamma: float,
    target: Any = None,
    epsilon: float | None = None,
    ties: str = "first",
    sigma: Any = None,
    exact: bool = False,
) -> list[Any]:
    """The return G_{t:t+n} of every step of one episode, on a table that doesn't change.

    `sigma` is a number or a list with one for each action. The other arguments are those of
    `nstep.learn`.
    """
    settings = {"epsilon": epsilon, "sigmas": None if sigma is None else [sigma]}
    given = _input([episode], values, n, gamma, target, ties, settings)
    result: list[Any] = _solve("returns", algorithm, given, "returns", exact)[0]
    return result


def learn(
    algorithm: str,
    episodes: Episodes,
    values: Any,
    *,
    n: int,
    gamma: float,
    alpha: Schedule,
    target: Any = None,
    epsilon: Schedule | None = None,
    ties: str = "first",
    sigma: Schedule | None = None,
    exact: bool = False,
) -> list[Any]:
    """The table after learning from recorded episodes, in order. No argument is changed.

    A schedule is a constant, a list with one item an episode, a function of the episode's number,
    which counts from 1, or text as for `nstep.train`.

    Args:
        algorithm: One of the twelve ids, such as `"tree-backup"`.
        episodes: One episode or several, each a dict as in a case: `states`, `actions`, `rewards`,
            `terminated` and, for the algorithms that use ρ, `behaviour`.
        values: The starting table, `[state]` or `[state][action]`: lists or an array.
        n: The number of steps.
        gamma: The discount.
        alpha: The step size, or its schedule.
        target: A fixed target policy, as `[state][action]` probabilities.
        epsilon: Or the ε of an ε-greedy target, or its schedule. 0 is greedy.
        ties: `"first"` or `"split"`, for that target.
        sigma: σ or its schedule, whose items may be lists with one σ for each action.
        exact: Compute in Fractions, reading each float as the decimal that it prints.

    Raises:
        InputError: An argument is wrong. The message names it.
    """
    listed = [episodes] if isinstance(episodes, Mapping) else list(episodes)
    settings = {"alpha": alpha, "epsilon": epsilon, "sigmas": sigma}
    given = _input(listed, values, n, gamma, target, ties, settings)
    return _solve("updates", algorithm, given, "values", exact)


def _input(
    episodes: list[Any],
    values: Any,
    n: int,
    gamma: float,
    target: Any,
    ties: str,
    settings: dict[str, Any],
) -> dict[str, Any]:
    given = _plain({"n": n, "gamma": gamma, "values": values, "episodes": episodes})
    if not all(isinstance(episode, dict) for episode in given["episodes"]):
        raise InputError(
            "episodes: each should be a dict with states, actions, rewards and terminated"
        )
    for name, schedule in settings.items():
        if schedule is not None:
            _apply(name, _plain(schedule), given)
    epsilon = given.pop("epsilon", 0)
    if target is not None and settings["epsilon"] is not None:
        raise InputError("target: give either a target or the epsilon of an ε-greedy one, not both")
    if settings["epsilon"] is not None:
        given["target"] = {"epsilon": epsilon, "ties": ties}
    elif target is not None:
        given["target"] = _plain(target if isinstance(target, Mapping) else {"table": target})
    return dict(given)


def _apply(name: str, schedule: Any, given: dict[str, Any]) -> None:
    """Put a setting into the input. An episode's own one stands."""
    if name != "sigmas" and not callable(schedule) and not isinstance(schedule, list | str):
        given[name] = schedule
        return
    episodes = given["episodes"]
    scheduled = _plain(per_episode(name.replace("sigmas", "sigma"), schedule, len(episodes)))
    for episode, value in zip(episodes, scheduled, strict=True):
        if name == "sigmas" and not isinstance(value, list):
            actions = episode.get("actions")
            value = [value] * (len(actions) if isinstance(actions, list) else 1)
        episode.setdefault(name, value)


def _plain(data: Any) -> Any:
    """A copy made of dicts, lists and Python's own numbers."""
    if isinstance(data, Mapping):
        return {name: _plain(part) for name, part in data.items()}
    if isinstance(data, list | tuple | range):
        return [_plain(item) for item in data]
    return data.tolist() if hasattr(data, "tolist") else data


def _solve(level: str, algorithm: str, given: dict[str, Any], field: str, exact: bool) -> list[Any]:
    problem = Problem.parse(level, algorithm, given)
    output = problem.solve(exactly) if exact else problem.solve_in_floats()
    result: list[Any] = convert(output[field], exactly if exact else float)
    return result
