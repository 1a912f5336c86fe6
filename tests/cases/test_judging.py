"""Which numbers of a batch output are judged."""

from copy import deepcopy
from math import nan

import numpy as np
import pytest

import nstep
from nstep.cases.comparison import compare
from nstep.cases.golden import golden_cases

CASES = {case.id.removeprefix("batch/"): case for case in golden_cases()}


def with_answer(case, row, slot, answer):
    output = deepcopy(case.expected)
    for grid in output.values():
        grid[row][slot] = answer
    return compare(case.input, case.expected, output)


@pytest.mark.parametrize("not_sampled", [None, nan])
@pytest.mark.parametrize(
    ("name", "waiting"),
    [
        ("n-step-return/open-end", {(0, 6), (0, 7)}),
        ("n-step-return/short-open", {(0, 0), (0, 1), (0, 2)}),
        ("n-step-return/wrap-around", {(0, 1), (0, 2)}),
        ("n-step-return/n-1", set()),
        ("n-step-return/short-terminal", set()),
        ("n-step-transition/parallel", {(0, 4), (0, 5), (1, 4), (1, 5), (2, 5)}),
        ("discounted-return/open-end", set()),
        ("gae/horizon", set()),
    ],
)
def test_a_buffer_may_hold_back_incomplete_windows_and_no_others(name, waiting, not_sampled):
    case = CASES[name]
    places = np.ndindex(np.shape(case.input["rewards"]))
    comparisons = {place: with_answer(case, *place, not_sampled) for place in places}
    assert {place for place, c in comparisons.items() if not c.differences} == waiting
    assert {place for place, c in comparisons.items() if c.held_back} == waiting


def test_a_number_for_an_incomplete_window_is_judged():
    assert with_answer(CASES["n-step-return/open-end"], 0, 7, 99).differences


@pytest.mark.parametrize("answer", [None, nan, 99])
def test_only_masked_steps_may_have_any_answer(answer):
    case = CASES["masked-gae/gap-undiscounted"]
    judged = [bool(with_answer(case, 0, t, answer).differences) for t in range(8)]
    assert judged == case.input["mask"][0]


@pytest.mark.parametrize("name", ["masked-gae/gap-parallel", "masked-gae/autoreset-parallel"])
def test_nothing_at_a_masked_step_is_read(name):
    request = deepcopy(CASES[name].request())
    right, given = nstep.solve(request), request["input"]
    for row, t in np.argwhere(np.logical_not(given["mask"])):
        given["rewards"][row][t] = given["values"][row][t] = given["next_values"][row][t] = 1e300
        given["terminated"][row][t] = given["truncated"][row][t] = True
    assert nstep.solve(request) == right


@pytest.mark.parametrize("name", ["gae/plain", "masked-gae/padded"])
def test_the_returns_beside_advantages_are_judged(name):
    case = CASES[name]
    values = np.array(case.input["values"])

    def wrong_fields(returns):
        comparison = compare(case.input, case.expected, case.expected | {"returns": returns})
        return [difference.path[0] for difference in comparison.differences]

    assert wrong_fields((np.array(case.expected["advantages"], float) + values).tolist()) == []
    assert wrong_fields(values.tolist()) == ["returns"]


def test_a_field_that_cannot_be_judged_is_named():
    case = CASES["lambda-return/plain"]
    comparison = compare(case.input, case.expected, case.expected | {"advantages": [[1]]})
    assert (comparison.differences, comparison.ignored) == ([], ["advantages"])


@pytest.mark.parametrize("algorithm", ["discounted-return", "masked-discounted-return"])
def test_a_long_row_exposes_float32_underflow(algorithm):
    def solve(request):
        given = request["input"]
        rewards = np.float32(given["rewards"])
        powers = np.float32(given["gamma"]) ** np.arange(rewards.size, dtype=np.float32)
        with np.errstate(all="ignore"):
            return {"returns": np.cumsum((rewards * powers)[:, ::-1], 1)[:, ::-1] / powers}

    assert nstep.check(solve, id=f"batch/{algorithm}/plain")
    report = nstep.check(solve, id=[f"batch/{algorithm}/plain", f"batch/{algorithm}/plain-long"])
    assert report.diagnoses == ["batch-discount-underflow"]
