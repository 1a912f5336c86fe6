"""The batch level: its inputs, its tags, and the faults that its cases tell apart."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nstep.arithmetic import exact
from nstep.cases.batch import ALGORITHMS, TAGS, drafts, solve, tags
from nstep.cases.batch.strategies import inputs
from nstep.cases.comparison import compare
from nstep.errors import InputError
from nstep.faults.batch import FAULTS
from nstep.faults.suspects import of_fault
from nstep.validation import parse

DRAFTS = {draft.id.removeprefix("batch/"): draft for draft in drafts()}


def model(case, **changes):
    draft = DRAFTS[case]
    return parse(ALGORITHMS[draft.algorithm], draft.input | changes)


def test_a_ring_gives_its_results_and_indices_by_slot():
    flags = [[False] * 3]
    ring = {"rewards": [[4, 1, 2]], "terminated": flags, "truncated": flags, "write_pointer": 1}
    output = solve(
        "n-step-transition", model("n-step-transition/two-steps-terminal", **ring), exact
    )
    assert output == {
        "reward_sums": [[4, 2, 4]],
        "bootstrap_indices": [[0, 2, 0]],
        "discounts": [[0.5, 0.25, 0.25]],
    }
    assert {type(x) for grid in output.values() for x in grid[0]} == {Fraction}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("gae/one-episode", ["terminal-entry"]),
        ("gae/both-flags", ["both-flags", "terminal-entry"]),
        ("n-step-transition/wrap-around-episodes", ["wrap-around"]),
        ("n-step-return/short-open", ["open-end", "short-stream"]),
        ("v-trace/thresholds", ["terminal-entry", "trace-threshold"]),
    ],
)
def test_tags(case, expected):
    assert tags(DRAFTS[case].algorithm, model(case)) == expected


def test_every_tag_has_a_case():
    used = {tag for case, draft in DRAFTS.items() for tag in tags(draft.algorithm, model(case))}
    assert used == TAGS.keys()


@pytest.mark.parametrize(
    ("algorithm", "changes", "message"),
    [
        ("gae", {"values": [[1.0]]}, r"values\[0\]: has length 1 but needs 2"),
        ("gae", {"lam": [[1, 1], [1, 1]]}, "lam: has length 2 but needs 1"),
        ("gae", {"gamma": 1.5}, "gamma.*less than or equal to 1"),
        ("gae", {"rewards": [1, 2]}, r"rewards\[0\]: should be a valid list"),
        ("gae", {"rewards": [[0] * 1025]}, "over the limit"),
        ("gae", {"write_pointer": 1}, "write_pointer: no such field"),
        ("retrace", {"behaviour": [[0.5, 0]]}, r"behaviour\[0\]\[1\]: should be greater than 0"),
        ("n-step-return", {"write_pointer": 2}, "write_pointer: 2 is out of range"),
        ("sarsa-lambda", {"next_actions": [[0, 2]]}, r"next_actions\[0\]\[1\]: 2 is out of range"),
        (
            "peng-q-lambda",
            {"next_action_values": [[[1, 2], [3]]]},
            r"values\[0\]\[1\]: has length 1",
        ),
    ],
)
def test_bad_input_is_refused_by_name(algorithm, changes, message):
    with pytest.raises(InputError, match=message):
        model(f"{algorithm}/two-steps-terminal", **changes)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_cases_expose_every_fault_and_tell_them_apart(algorithm):
    cases = [case for case, draft in DRAFTS.items() if draft.algorithm == algorithm]
    fields = [DRAFTS[case].input for case in cases]
    answers = {"the right answer": [solve(algorithm, model(case), float) for case in cases]}
    for fault in FAULTS:
        if algorithm in fault.algorithms:
            suspect = of_fault(fault, algorithm)
            answers[fault.id] = [suspect.output("batch", one) for one in fields]
    for first, second in combinations(answers, 2):
        comparisons = map(compare, fields, answers[first], answers[second])
        assert any(c.differences for c in comparisons), f"{first} looks like {second}"


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(list(ALGORITHMS)).flatmap(lambda a: st.tuples(st.just(a), inputs(a))))
def test_fuzzed_inputs_are_valid_and_never_accuse_float32(case):
    algorithm, fields = case
    parsed = parse(ALGORITHMS[algorithm], fields)
    single = {
        name: np.array(x, float).tolist()
        for name, x in solve(algorithm, parsed, np.float32).items()
    }
    assert not compare(fields, solve(algorithm, parsed, float), single).differences
