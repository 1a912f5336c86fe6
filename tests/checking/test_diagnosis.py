import json

import numpy as np
import pytest

import nstep
from nstep.cases.golden import golden_cases
from nstep.cases.making import as_json
from nstep.cases.problem import Problem
from nstep.cases.tabular import Run
from nstep.faults.catalogue import FAULTS
from nstep.faults.matrix import compute_matrix, faulty_outputs, stored_matrix
from nstep.faults.patching import Edit, patched_spec
from nstep.faults.suspects import of_fault, suspects
from tests.docs.samples import ROOT

CASES = {case.id: case for case in golden_cases()}

TWINS = []
"""The pairs of faults that the golden files are allowed not to tell apart."""


def implementation_with(suspect, number=float):
    def solve(request):
        if not suspect.shows_at(request["level"]):
            return nstep.solve(request)
        with np.errstate(all="ignore"):
            return suspect.output(request["level"], request["input"], number)

    return solve


def edited(*edits):
    def solve(request):
        level, algorithm = request["level"], request["algorithm"]
        given = Problem.parse(level, algorithm, request["input"]).given
        return Run(level, algorithm, given, float, patched_spec(edits)).loop_output()

    return solve


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_the_smallest_case_of_each_fault_exposes_it(fault):
    for algorithm in fault.algorithms:
        case = CASES[stored_matrix()["faults"][fault.id][algorithm]["smallest"]]
        suspect = of_fault(fault, algorithm)
        assert next(faulty_outputs(suspect, [case])) is not None
        report = nstep.check(implementation_with(suspect), id=case.id)
        assert report.counts["failed"] == 1
        assert suspect.diff() or fault.change_input


def test_no_two_faults_look_alike_unless_declared():
    assert stored_matrix()["twins"] == TWINS


def test_the_docs_count_the_faults_rightly():
    pairs = sum(len(fault.algorithms) for fault in FAULTS.values())
    strength = (ROOT / "docs/reference/strength.md").read_text()
    assert f"the {len(FAULTS)} [known faults]" in strength
    assert f"{pairs} pairs" in strength
    assert f"all {len(FAULTS)} known faults" in (ROOT / "README.md").read_text()


@pytest.mark.slow
def test_the_stored_matrix_is_up_to_date():
    assert json.loads(json.dumps(compute_matrix(golden_cases()))) == stored_matrix()


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_every_fault_is_named_in_every_algorithm_even_in_float32(fault):
    for number, algorithm in zip([np.float32, float] * 9, fault.algorithms, strict=False):
        report = nstep.check(
            implementation_with(of_fault(fault, algorithm), number), algorithm=algorithm
        )
        assert [name for name in report.diagnoses if name in FAULTS] == [fault.id], algorithm
        assert fault.id in str(report)


@pytest.mark.parametrize(
    ("algorithm", "name"),
    [
        ("tree-backup", "is-expected-sarsa"),
        ("q-sigma", "is-q-sigma-mixed"),
        ("sarsa", "n-plus-one"),
        ("td", "n-minus-one"),
        ("off-policy-sarsa", "ratio-stops-early"),
        ("td", "window-crosses-episodes"),
        ("sarsa", "flush-dropped"),
    ],
)
def test_the_diagnosis_comes_first(algorithm, name):
    (suspect,) = (suspect for suspect in suspects(algorithm) if suspect.id == name)
    report = nstep.check(implementation_with(suspect), algorithm=algorithm)
    assert report.diagnoses == [name]
    assert str(report).startswith(suspect.headline)


def test_all_that_fit_are_listed():
    solve = implementation_with(of_fault(FAULTS["ratio-omitted"], "off-policy-sarsa"))
    report = nstep.check(solve, algorithm="off-policy-sarsa", level="returns")
    assert report.diagnoses == ["is-sarsa", "ratio-omitted"]


def test_an_unknown_fault_is_not_given_a_name():
    report = nstep.check(edited(Edit("* R[i]", "* abs(R[i])")), algorithm="td")
    assert not report
    assert report.diagnoses == []
    assert str(report).startswith("No known fault")


def test_a_fault_that_explains_only_some_answers_is_not_claimed():
    faulty = implementation_with(of_fault(FAULTS["bootstrap-discount-gamma"], "td"))
    report = nstep.check(
        lambda r: (faulty if r["input"]["n"] != 5 else nstep.solve)(r), algorithm="td"
    )
    assert report.diagnoses == []


def test_of_two_faults_neither_is_claimed_but_the_one_within_the_book_is_hinted():
    edits = (*FAULTS["rewards-undiscounted"].edits, *FAULTS["truncation-as-termination"].edits)
    report = nstep.check(edited(*edits), algorithm="sarsa")
    assert report.diagnoses == []
    assert "untagged cases alone this fits: Your sarsa doesn't discount the rewards" in str(report)


def test_a_fault_of_one_level_is_named_for_that_level():
    faulty = implementation_with(of_fault(FAULTS["rewards-undiscounted"], "td"))
    report = nstep.check(
        lambda r: (faulty if r["level"] == "updates" else nstep.solve)(r), algorithm="td"
    )
    assert [(f["id"], f["levels"]) for f in report.to_json()["findings"]] == [
        ("rewards-undiscounted", ["updates"])
    ]


def in_float32(request):
    return as_json(
        Problem.parse(request["level"], request["algorithm"], request["input"]).solve(np.float32)
    )


def test_float32_passes_and_is_reported_as_such():
    report = nstep.check(in_float32)
    assert (report.ok, report.precision, report.diagnoses) == (True, "float32", [])
    assert "correct to float32 precision" in str(report)
    assert not nstep.check(in_float32, algorithm="td", precision="float64")


def test_another_order_of_summation_passes_as_float64():
    backward = edited(
        Edit("range(tau + 1, h + 1)", "range(h, tau, -1)"),
        Edit("range(Q.shape[1])", "range(Q.shape[1] - 1, -1, -1)"),
        Edit("+= alpha * (G - Q[S[tau], A[tau]])", "= (1 - alpha) * Q[S[tau], A[tau]] + alpha * G"),
    )
    report = nstep.check(backward, level=["returns", "updates", "agent"], precision="float64")
    assert report.counts["passed"] == len(report.results)


def test_an_error_of_one_part_in_ten_thousand_fails():
    assert not nstep.check(edited(Edit("* R[i]", "* R[i] * 1.0001")), algorithm="td")


def test_a_wrong_choice_is_shown_with_its_draw_and_probabilities():
    solve = implementation_with(of_fault(FAULTS["draw-on-edge"], "sarsa"))
    report = str(nstep.check(solve, id="agent/sarsa/paper-draw-on-edge"))
    assert "episodes[0].actions[0]: expected 1, got 0" in report
    assert "The draw 0.5 picks it from the behaviour's [0.5, 0.5]." in report
