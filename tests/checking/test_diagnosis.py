import json

import numpy as np
import pytest

import nstep
from nstep.cases.golden import golden_cases
from nstep.cases.problem import Problem
from nstep.cases.tabular import Run
from nstep.checking.diagnosis import diagnose, paragraphs
from nstep.checking.replies import Reply
from nstep.checking.results import judge
from nstep.faults.catalogue import FAULTS
from nstep.faults.edits import Edit
from nstep.faults.matrix import compute_matrix, faulty_outputs, stored_matrix
from nstep.faults.patching import patched_spec
from nstep.faults.suspects import of_fault
from tests.checking.buggy import gae, implementation_with, in_float32, results_of, suspect_of
from tests.docs.samples import ROOT

CASES = {case.id: case for case in golden_cases()}

TWINS = []
"""The pairs of faults that the golden files are allowed not to tell apart."""


def named(results):
    return [fit.id for diagnosis in diagnose(results) for fit in diagnosis.fits]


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
        (output,) = faulty_outputs(suspect, [case])
        assert judge(case, Reply("output", output)).status == "failed"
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
        results = results_of(implementation_with(of_fault(fault, algorithm), number), algorithm)
        assert [name for name in named(results) if name in FAULTS] == [fault.id], algorithm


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
def test_a_bug_is_named_with_its_fix(algorithm, name):
    suspect = suspect_of(algorithm, name)
    diagnoses = diagnose(results_of(implementation_with(suspect), algorithm, "updates"))
    (paragraph,) = paragraphs(diagnoses)
    assert paragraph.startswith(f"{suspect.headline} [{name}]")
    assert f"Fix: {suspect.fix}" in " ".join(paragraph.split())


def test_all_that_fit_are_listed():
    solve = implementation_with(suspect_of("off-policy-sarsa", "ratio-omitted"))
    results = results_of(solve, "off-policy-sarsa", "returns")
    assert named(results) == ["is-sarsa", "ratio-omitted"]
    assert "can't tell it from ratio-omitted" in " ".join(paragraphs(diagnose(results))[0].split())


def test_an_unknown_bug_is_not_given_a_name():
    results = results_of(edited(Edit("R[i]", "abs(R[i])", "n_step_td")), "td", "updates")
    assert [diagnosis.fits for diagnosis in diagnose(results)] == [[]]


def test_a_fault_that_explains_only_some_answers_is_not_claimed():
    faulty = implementation_with(suspect_of("td", "bootstrap-discount-gamma"))
    results = results_of(lambda r: (faulty if r["input"]["n"] != 5 else nstep.solve)(r), "td")
    assert named(results) == []


@pytest.mark.parametrize(
    ("algorithm", "level", "pair"),
    [
        ("sarsa", "updates", {"rewards-undiscounted", "truncation-as-termination"}),
        ("sarsa", "updates", {"flush-dropped", "n-plus-one"}),
        ("tree-backup", "returns", {"is-expected-sarsa", "epsilon-ignored"}),
        ("n-step-return", "batch", {"batch-crosses-pointer", "batch-bootstrap-discount-gamma"}),
    ],
)
def test_two_bugs_at_once_are_both_named(algorithm, level, pair):
    solve = implementation_with(suspect_of(algorithm, *sorted(pair)))
    assert set(named(results_of(solve, algorithm, level))) == pair


def test_a_bug_is_named_from_the_untagged_cases_if_an_unknown_one_spoils_others():
    known = implementation_with(suspect_of("gae", "batch-gae-trace-undiscounted"))

    def solve(request):
        return {"advantages": np.add(known(request)["advantages"], "parallel" in request["tags"])}

    diagnoses = diagnose(results_of(solve, "gae"))
    assert [fit.id for fit in diagnoses[0].fits] == ["batch-gae-trace-undiscounted"]
    assert "Some other cases still differ" in " ".join(paragraphs(diagnoses)[0].split())


def test_wrong_advantages_are_named_beside_right_returns():
    wrong = implementation_with(suspect_of("gae", "batch-advantage-without-lambda"))

    def solve(request):
        right = np.add(nstep.solve(request)["advantages"], request["input"]["values"])
        return wrong(request) | {"returns": right}

    assert named(results_of(solve, "gae")) == ["batch-advantage-without-lambda"]


def test_a_pair_that_would_never_stop_is_stopped():
    pair = suspect_of("sarsa", "flush-dropped", "flush-repeats-update")
    output = pair.output("updates", CASES["updates/sarsa/paper-n2"].input)
    assert len(output["updates"][0]) < 20


def test_a_bug_has_the_same_name_in_code_that_reads_the_next_item_of_values():
    def ignoring_time_limits(request):
        never = np.zeros_like(request["input"]["truncated"])
        return gae()(request | {"input": request["input"] | {"truncated": never}})

    assert named(results_of(ignoring_time_limits, "gae")) == ["batch-crosses-truncation"]


def test_a_convention_is_no_evidence():
    assert diagnose(results_of(gae(one_flag=True), "gae")) == []
    undiscounted = gae(carry=lambda later, goes_on, gamma, lam: lam * goes_on * later)
    assert named(results_of(undiscounted, "gae")) == ["batch-gae-trace-undiscounted"]


def test_a_fault_of_one_level_is_named_for_that_level():
    faulty = implementation_with(of_fault(FAULTS["rewards-undiscounted"], "td"))
    report = nstep.check(
        lambda r: (faulty if r["level"] == "updates" else nstep.solve)(r), algorithm="td"
    )
    assert [(f["id"], f["levels"]) for f in report.to_json()["findings"]] == [
        ("rewards-undiscounted", ["updates"])
    ]


def test_float32_passes_and_is_reported_as_such():
    report = nstep.check(in_float32)
    assert (report.ok, report.precision, report.diagnoses) == (True, "float32", [])
    assert "correct to float32 precision" in str(report)
    assert not nstep.check(in_float32, algorithm="td", precision="float64")


def test_another_order_of_summation_passes_as_float64():
    backward = edited(
        Edit("range(tau + 1, h + 1)", "range(h, tau, -1)", ("n_step_td", "n_step_sarsa")),
        Edit("range(Q.shape[1])", "range(Q.shape[1] - 1, -1, -1)", "expected_value"),
        Edit("$q += alpha * (G - $q)", "$q = (1 - alpha) * $q + alpha * G", "n_step_sarsa"),
    )
    report = nstep.check(backward, level=["returns", "updates", "agent"], precision="float64")
    assert report.counts["passed"] == len(report.results)


def test_an_error_of_one_part_in_ten_thousand_fails():
    assert not nstep.check(edited(Edit("R[i]", "R[i] * 1.0001", "n_step_td")), algorithm="td")
