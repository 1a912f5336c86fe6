"""The rules that tie the fields of a tabular input to each other and to its algorithm."""

from dataclasses import replace
from typing import Any, TypeAlias

from nstep.cases.inputs import (
    AgentInput,
    DrawnEpisode,
    MDPInput,
    PolicyInput,
    RecordedEpisode,
    RecordedInput,
    input_model,
)
from nstep.errors import InputError
from nstep.spec import Algorithm
from nstep.validation import parse, require_distribution, require_indices, require_length

MAX_STEPS = 5_000_000
"""The most steps in one input."""
MAX_TERMS = 300_000_000
"""The most terms in all its returns: the sum of T × min(n, T) over the episodes."""

Input: TypeAlias = RecordedInput[Any] | AgentInput[Any]


def parse_tabular(level: str, algorithm: Algorithm, data: Any) -> Input:
    """Validate an input in full, or raise an `InputError` that names the field."""
    given: Input = parse(input_model(level, algorithm.state_values), data)
    _check_size(given)
    states, actions = len(given.values), _action_count(algorithm, given)
    if not algorithm.state_values:
        for s, row in enumerate(given.values):
            require_length(f"values[{s}]", row, len(given.values[0]), "like the first row")
    if algorithm.needs_target:
        _require("target", given.target, algorithm)
        _check_policy("target", given.target, algorithm, states, actions)
    if isinstance(given, AgentInput):
        _check_mdp(given.mdp, states, actions)
        _check_policy("behaviour", given.behaviour, algorithm, states, actions)
    for number, episode in enumerate(given.episodes):
        field = f"episodes[{number}]"
        if level != "returns" and episode.alpha is None:
            _require("alpha", given.alpha, algorithm)
        if algorithm.needs_sigma:
            _require(f"{field}.sigmas", episode.sigmas, algorithm)
        if algorithm.needs_target or level == "agent":
            _check_epsilon(f"{field}.epsilon", episode.epsilon, "target", given.target)
        if isinstance(episode, RecordedEpisode):
            _check_recorded(field, episode, algorithm, states, actions)
        elif isinstance(episode, DrawnEpisode) and isinstance(given, AgentInput):
            _check_drawn(field, episode, given.behaviour)
    return given


def _check_size(given: Input) -> None:
    lengths = [episode.max_steps for episode in given.episodes]
    if sum(lengths) > MAX_STEPS:
        raise InputError(f"episodes: {sum(lengths):,} steps are over the limit of {MAX_STEPS:,}")
    terms = sum(T * min(given.n, T) for T in lengths)
    if terms > MAX_TERMS:
        raise InputError(f"n: steps × n comes to {terms:,}, over the limit of {MAX_TERMS:,}")


def _action_count(algorithm: Algorithm, given: Input) -> int | None:
    """None if nothing in the input says how many actions there are."""
    if not algorithm.state_values:
        return len(given.values[0])
    if isinstance(given, AgentInput):
        return len(given.mdp.transitions[0])
    if algorithm.needs_target and given.target and given.target.table:
        return len(given.target.table[0])
    return None


def _require(field: str, value: object, algorithm: Algorithm) -> None:
    if value is None:
        raise InputError(f"{field}: missing; {algorithm.id} needs it")


def _check_policy(
    field: str, policy: PolicyInput | None, algorithm: Algorithm, states: int, actions: int | None
) -> None:
    if policy is None or policy.table is None:
        if algorithm.state_values:
            raise InputError(
                f"{field}.epsilon: {algorithm.id} has no Q to be greedy on; give a table"
            )
        return
    require_length(f"{field}.table", policy.table, states, "one for each state of values")
    for s, row in enumerate(policy.table):
        require_length(f"{field}.table[{s}]", row, actions or len(row), "one for each action")
        require_distribution(f"{field}.table[{s}]", row)


def _check_epsilon(
    field: str, epsilon: float | None, name: str, policy: PolicyInput | None
) -> None:
    if epsilon is not None and (policy is None or policy.epsilon is None):
        raise InputError(f"{field}: sets the ε of the {name}, but there is no ε-greedy {name}")


def _check_mdp(mdp: MDPInput, states: int, actions: int | None) -> None:
    require_length("mdp.transitions", mdp.transitions, states, "one for each state of values")
    first = mdp.transitions[0]
    require_length("mdp.transitions[0]", first, actions or len(first), "one for each action")
    process = mdp.to_mdp()
    process.check("mdp.")
    replace(process, terminal=frozenset()).check("mdp.")  # A case fills in the unused rows too.


def _check_recorded(
    field: str, episode: RecordedEpisode, algorithm: Algorithm, states: int, actions: int | None
) -> None:
    T = len(episode.rewards)
    require_length(f"{field}.states", episode.states, T + 1, "one more than rewards")
    require_indices(f"{field}.states", episode.states, states, "states")
    if algorithm.id != "td":
        _require(f"{field}.actions", episode.actions, algorithm)
    if algorithm.needs_behaviour:
        _require(f"{field}.behaviour", episode.behaviour, algorithm)
    choices, reason = T, "as many as rewards, since the episode terminated"
    if not episode.terminated:
        choices, reason = T + 1, "one more than rewards, since a truncated episode includes A_T"
    for name in ("actions", "behaviour", "sigmas"):
        if (items := getattr(episode, name)) is not None:
            require_length(f"{field}.{name}", items, choices, reason)
    if actions and episode.actions:
        require_indices(f"{field}.actions", episode.actions, actions, "actions")


def _check_drawn(field: str, episode: DrawnEpisode, behaviour: PolicyInput) -> None:
    _check_epsilon(f"{field}.behaviour_epsilon", episode.behaviour_epsilon, "behaviour", behaviour)
    for name in ("action_draws", "sigmas"):
        if (items := getattr(episode, name)) is not None:
            reason = "one more than transition_draws"
            require_length(f"{field}.{name}", items, episode.max_steps + 1, reason)
