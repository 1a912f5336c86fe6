"""Faults of ε-greedy policies, schedules and number types."""

from typing import Any

from nstep.arithmetic import convert
from nstep.cases.problem import numbers_in
from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ACTION_VALUES,
    ALL,
    LEARNING,
    LOOPS,
    UPDATE,
    before,
    in_loops,
)

GIVE_EPSILON = "Give every action ε/|A|, and the greedy one 1 − ε more."
POLICY = "EpsilonGreedy.__getitem__"
ALWAYS_SPLIT = Edit("self.split_ties", "True", POLICY)


def _without_schedule(given: dict[str, Any], *names: str) -> dict[str, Any]:
    episodes = [{k: v for k, v in e.items() if k not in names} for e in given["episodes"]]
    return given | {"episodes": episodes}


def _with_lasting_schedule(given: dict[str, Any]) -> dict[str, Any]:
    lasting: dict[str, Any] = {}
    episodes = []
    for episode in given["episodes"]:
        lasting |= {k: v for k, v in episode.items() if k.endswith(("alpha", "epsilon"))}
        episodes.append(lasting | episode)
    return given | {"episodes": episodes}


def _without_zero_settings(given: dict[str, Any]) -> dict[str, Any]:
    episodes = [
        {k: v for k, v in e.items() if v or not k.endswith(("alpha", "epsilon"))}
        for e in given["episodes"]
    ]
    return given | {"episodes": episodes}


def _with_draws_just_below(given: dict[str, Any]) -> dict[str, Any]:
    def lower(draw: float) -> float:
        return max(0.0, draw - 1e-7)

    episodes = [
        e | {k: convert(v, lower) for k, v in e.items() if "draw" in k} for e in given["episodes"]
    ]
    return given | {"episodes": episodes}


def _all_integers(data: Any) -> bool:
    return all(isinstance(number, int) for number in numbers_in(data))


POLICY_FAULTS = (
    Fault(
        "ties-to-last",
        "gives ties to the highest action",
        "The search for the best action compares with ≥, so a later action with an equal value "
        "wins.",
        "Give ties to the lowest action, as `argmax` does.",
        Symptom.POLICY,
        ACTION_VALUES,
        (Edit("Q[state, a] > best", "Q[state, a] >= best", POLICY),),
    ),
    Fault(
        "ties-always-split",
        "splits ties where the lowest action should win them",
        "Sharing the 1 − ε among the tied actions is a sound rule, but another rule was asked for.",
        'Give ties to the lowest action, unless the rule is "split".',
        Symptom.POLICY,
        ACTION_VALUES,
        (ALWAYS_SPLIT,),
    ),
    Fault(
        "ties-never-split",
        "gives ties to the lowest action where they should be split",
        "That is the default rule, but it is not the one that was asked for.",
        'When the rule is "split", share the 1 − ε equally among the best actions.',
        Symptom.POLICY,
        ACTION_VALUES,
        (Edit("self.split_ties", "False", POLICY),),
    ),
    Fault(
        "tied-actions-all-greedy",
        "gives every tied action the whole 1 − ε",
        "Every action whose value equals the best one gets 1 − ε. With a tie, as in a table of "
        "zeros, the probabilities add up to more than 1.",
        "Give the 1 − ε to one action, or share it.",
        Symptom.POLICY,
        ACTION_VALUES,
        (ALWAYS_SPLIT, Edit("(1 - epsilon) / tied", "1 - epsilon", POLICY)),
    ),
    Fault(
        "best-value-starts-at-zero",
        "searches for the best action starting from 0",
        "If every value is negative, as on the cliff, no action is better than 0, and the search "
        "finds none.",
        "Start the search from the first action's value.",
        Symptom.POLICY,
        ACTION_VALUES,
        (Edit("Q[state, 0]", "max(0, Q[state, 0])", POLICY),),
    ),
    Fault(
        "greedy-action-lacks-its-share",
        "gives the greedy action only 1 − ε",
        "A random action can be the greedy one too, so the greedy action also gets ε/|A|. Without "
        "that, the probabilities add up to less than 1.",
        GIVE_EPSILON,
        Symptom.POLICY,
        ACTION_VALUES,
        (Edit("row[$action] += $share", "row[$action] = $share", POLICY),),
    ),
    Fault(
        "epsilon-over-other-actions",
        "spreads ε over the non-greedy actions alone",
        "That is a policy too, but it explores more than the book's ε-greedy one.",
        GIVE_EPSILON,
        Symptom.POLICY,
        ACTION_VALUES,
        (
            before(
                "row = self.new_row()", "epsilon = epsilon * actions / max(1, actions - 1)", POLICY
            ),
        ),
    ),
    Fault(
        "epsilon-ignored",
        "takes an ε-greedy policy to be greedy",
        "The greedy action gets all of the probability, whatever ε is.",
        GIVE_EPSILON,
        Symptom.POLICY,
        ACTION_VALUES,
        (Edit("self.epsilon", "0 * self.epsilon", POLICY),),
    ),
)

SCHEDULE_FAULTS = (
    Fault(
        "alpha-schedule-ignored",
        "ignores an episode's own α",
        "The step size of the whole run is used throughout.",
        "Use the episode's `alpha` where it has one.",
        Symptom.TIMING,
        ALL,
        change_input=lambda given: _without_schedule(given, "alpha"),
        levels=LEARNING,
    ),
    Fault(
        "epsilon-schedule-ignored",
        "ignores an episode's own ε",
        "The ε of the whole run is used throughout.",
        "Use the episode's `epsilon`, and its `behaviour_epsilon`, where it has them.",
        Symptom.POLICY,
        ACTION_VALUES,
        change_input=lambda given: _without_schedule(given, "epsilon", "behaviour_epsilon"),
    ),
    Fault(
        "schedule-lasts",
        "keeps an episode's own α or ε for the episodes after it",
        "An episode's own α or ε is for that episode alone. Here it overwrites the setting of the "
        "whole run.",
        "Go back to the run's α and ε in each episode that has none of its own.",
        Symptom.TIMING,
        ALL,
        change_input=_with_lasting_schedule,
    ),
    Fault(
        "zero-setting-ignored",
        "treats an episode's α or ε of 0 as missing",
        "`or` in Python and `||` in JavaScript treat 0 like a missing value, and take the default.",
        "Test whether the episode has the field, not whether its value is true.",
        Symptom.NUMBERS,
        ALL,
        change_input=_without_zero_settings,
    ),
)

NUMBER_FAULTS = (
    Fault(
        "draw-on-edge",
        "picks the earlier item when a draw equals a cumulative probability",
        "A draw is in [0, 1). So each item's interval includes its lower end, but not its upper "
        "end.",
        "Pick the first item whose cumulative probability is strictly above the draw.",
        Symptom.NUMBERS,
        ALL,
        change_input=_with_draws_just_below,
        levels=("agent",),
    ),
    Fault(
        "integer-returns",
        "cuts returns to whole numbers when the rewards are integers",
        "An array with the type of the rewards, as from `zeros_like(rewards)`, holds integers if "
        "the rewards are integers. It drops every fraction.",
        "Make the array of returns a float one, whatever the rewards are.",
        Symptom.NUMBERS,
        ALL,
        (before(UPDATE, "G = int(G)", LOOPS),),
        when=lambda given: _all_integers([e.get("rewards", 0.0) for e in given["episodes"]]),
    ),
    Fault(
        "integer-table",
        "cuts entries to whole numbers when the starting table is of integers",
        "An array made from integers holds integers, and drops the fraction of every update.",
        "Make the table a float one, as with `np.array(values, dtype=float)`.",
        Symptom.NUMBERS,
        ALL,
        in_loops(UPDATE, "$table[$entry] = int($table[$entry] + $change)"),
        when=lambda given: _all_integers(given["values"]),
        levels=LEARNING,
    ),
)

FAULTS = (*POLICY_FAULTS, *SCHEDULE_FAULTS, *NUMBER_FAULTS)
