import numpy as np
import pytest

import nstep
from nstep.cases.format import LEVELS
from nstep.cases.problem import algorithms_of
from nstep.checking.formulas.reading import read_formulas
from nstep.checking.replies import Reply
from nstep.checking.results import judge
from nstep.faults.catalogue import FAULTS
from nstep.faults.suspects import of_fault
from tests.checking.buggy import (
    CASES,
    asking,
    gae,
    implementation_with,
    in_float32,
    results_of,
    suspect_of,
)


def reading_of(solve, algorithm, level="batch", longest=1200):
    (reading,) = read_formulas(asking(solve), results_of(solve, algorithm, level, longest=longest))
    return reading


def sides(reading):
    return [(formula.yours, formula.right) for formula in reading.formulas]


@pytest.mark.parametrize(
    ("level", "algorithm", "bug", "yours", "right"),
    [
        (
            "batch",
            "gae",
            "batch-bootstrap-after-reset",
            "R_2 + γ V(S′_2) − V(S_1)",
            "R_2 + γ V(S_2) − V(S_1)",
        ),
        ("batch", "n-step-transition", "batch-bootstrap-discount-gamma", "γ", "γ²"),
        ("batch", "discounted-return", "batch-reward-weights-from-start", "γ² R_3", "R_3"),
        (
            "batch",
            "n-step-return",
            "batch-crosses-pointer",
            "R_3 + γ R_1 + γ² V(S_1)",
            "R_3 + γ V(S_3)",
        ),
        ("batch", "masked-discounted-return", "batch-mask-ignored", "R_1 + γ² R_3", "R_1 + γ R_3"),
        (
            "batch",
            "masked-gae",
            "batch-padding-bootstrapped",
            "R_2 + γ V(S_2) − V(S_1)",
            "R_2 − V(S_1)",
        ),
        (
            "batch",
            "v-trace",
            "batch-advantage-from-next-episode",
            "min(1, ρ_1) [R_2 + γ (1 − min(1, ρ′_2)) V(S′_2) + γ min(1, ρ′_2) R′_3 − V(S_1)]",
            "min(1, ρ_1) [R_2 + γ V(S_2) − V(S_1)]",
        ),
        (
            "batch",
            "watkins-q-lambda",
            "batch-watkins-never-cuts",
            "R_2 + γ (1 − λ) max_a Q(S_2, a) + γ λ R_3",
            "R_2 + γ max_a Q(S_2, a)",
        ),
        ("returns", "off-policy-sarsa", "ratio-stops-early", "ρ_1", "ρ_1 ρ_2"),
        (
            "returns",
            "q-sigma",
            "control-variate-without-q",
            "R_2 + γ V̄(S_2) + γ (σ_2 ρ_2 + (1 − σ_2) π(A_2|S_2)) R_3",
            "R_2 − γ (σ_2 ρ_2 + (1 − σ_2) π(A_2|S_2)) Q(S_2, A_2) + γ V̄(S_2)"
            " + γ (σ_2 ρ_2 + (1 − σ_2) π(A_2|S_2)) R_3",
        ),
        (
            "updates",
            "td",
            "stale-table",
            "α [γ V(S_0) + R_2 − V(S_1)]",
            "α [(1 − α) γ V(S_0) + α γ R_1 + R_2 + (α γ² − 1) V(S_1)]",
        ),
        (
            "agent",
            "expected-sarsa",
            "bootstrap-from-max",
            "α [R_1 + γ R_2 + γ² max_a Q(S_2, a) − Q(S_0, A_0)]",
            "α [R_1 + γ R_2 + γ² V̄(S_2) − Q(S_0, A_0)]",
        ),
    ],
)
def test_the_smallest_wrong_formula_is_read_from_float32(level, algorithm, bug, yours, right):
    solve = implementation_with(suspect_of(algorithm, bug), np.float32)
    assert sides(reading_of(solve, algorithm, level, 2000))[0] == (yours, right)


def test_the_reading_says_where_the_code_is_right():
    solve = implementation_with(suspect_of("gae", "batch-truncated-step-zeroed"))
    assert reading_of(solve, "gae").lines() == [
        "Your gae is right except at time limits.",
        "",
        "At time limits (the episode is cut off at S_2), advantages[1]:",
        "  yours   0",
        "          ^",
        "  right   R_2 + γ V(S_2) − V(S_1)",
        "          ^^^ ^^^^^^^^^^ ^^^^^^^^",
    ]


def test_padding_is_told_from_a_second_episode():
    solve = implementation_with(suspect_of("masked-gae", "batch-padding-bootstrapped"))
    assert "with padding" in reading_of(solve, "masked-gae").summary


def test_no_pattern_is_claimed_that_a_probe_contradicts():
    solve = implementation_with(suspect_of("off-policy-sarsa", "ratio-stops-early"))
    assert reading_of(solve, "off-policy-sarsa", "agent", 4000).summary == ""


def test_three_bugs_at_once_get_a_formula_each():
    def solve(request):
        given = request["input"]
        if set(request["tags"]) & {"per-step-gamma", "parallel"}:
            raise NotImplementedError
        r, v, ended, cut = (
            given[k][0] for k in ("rewards", "next_values", "terminated", "truncated")
        )
        returns = []
        for t in range(len(r)):
            total = 0
            for i in range(given["n"]):
                k = (t + i) % len(r)
                total += given["gamma"] ** i * r[k] * (not ended[k])
                if ended[k] or cut[k]:
                    break
            returns.append(total + given["gamma"] * v[k] * (not ended[k]))
        return {"returns": [returns]}

    assert sides(reading_of(solve, "n-step-return")) == [
        ("0", "R_3"),
        ("R_1 + γ R_2 + γ V(S_2)", "R_1 + γ R_2 + γ² V(S_2)"),
        ("R_3 + γ R_1 + γ V(S_1)", "R_3 + γ V(S_3)"),
    ]


def test_numbers_written_into_the_code_stay_numbers():
    solve = gae(delta=lambda r, v, ahead, alive, gamma: r + 0.99 * alive * ahead - v + 7 * gamma)
    yours = [yours for yours, _ in sides(reading_of(solve, "gae"))]
    assert yours[0] == "R_3 − V(S_2) + 7 γ"


def test_a_setting_that_the_bug_needs_is_kept_and_stated():
    solve = gae(carry=lambda later, goes_on, gamma, lam: gamma * (lam or 1) * goes_on * later)
    reading = reading_of(solve, "gae")
    assert reading.summary == "right except when λ = 0"
    assert "λ = 0" in reading.formulas[0].where
    assert sides(reading)[0] == ("R_2 + γ R_3 − V(S_1)", "R_2 + γ V(S_2) − V(S_1)")


@pytest.mark.parametrize(
    ("delta", "reason"),
    [
        (lambda r, v, ahead, alive, g: np.clip(r, -1, 1) + g * alive * ahead - v, "isn't linear"),
        (lambda r, v, ahead, alive, g: np.clip(2 * r, -9, 9) - v, "not on all"),
        (lambda r, v, ahead, alive, g: r * np.nan, "no finite number"),
    ],
)
def test_no_formula_is_given_that_fresh_inputs_refute(delta, reason):
    reading = reading_of(gae(delta=delta), "gae")
    assert reading.formulas == []
    assert reason in " ".join(reading.lines())


def test_an_underflow_is_put_down_to_long_rows():
    solve = implementation_with(suspect_of("discounted-return", "batch-discount-underflow"))
    reading = reading_of(solve, "discounted-return", longest=np.inf)
    assert (reading.summary, reading.formulas) == ("right except with 100 steps or more", [])
    assert "underflows" in reading.obstacle


def test_slow_code_is_asked_for_no_more_than_the_first_formula(monkeypatch):
    solve = implementation_with(suspect_of("gae", "batch-flags-early"))
    assert len(reading_of(solve, "gae").formulas) > 1
    monkeypatch.setattr("nstep.checking.formulas.reading.PATIENCE", 0)
    assert len(reading_of(solve, "gae").formulas) == 1


def test_probing_stops_at_the_first_crash():
    sent = []

    def crashing(requests):
        sent.append(requests)
        return [Reply("error", "It crashed.", lost=True)] * len(requests)

    solve = implementation_with(suspect_of("gae", "batch-gae-gives-returns"))
    (reading,) = read_formulas(crashing, results_of(solve, "gae", longest=600))
    assert "crashed" in reading.obstacle
    assert len(sent) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("level", "algorithm"), [(level, name) for level in LEVELS for name in algorithms_of(level)]
)
def test_right_code_gets_no_formula_even_if_it_is_accused(level, algorithm):
    cases = [case for case in CASES if (case.level, case.algorithm) == (level, algorithm)]
    accused = [judge(case, Reply("output", {})) for case in cases]
    for solve in (nstep.solve, in_float32):
        (reading,) = read_formulas(asking(solve), accused)
        assert reading.formulas == []
        assert reading.obstacle.startswith("is right on the small inputs")


WITHOUT_FORMULA = {
    fault: words
    for words, faults in {
        "right except with tied actions": "ties-to-last ties-always-split "
        "ties-never-split tied-actions-all-greedy batch-watkins-cuts-at-ties",
        "right except with policies that change inside a window": "ratio-recomputed",
        "is right on the small inputs": "ratio-stored behaviour-read-late td-errors-stored "
        "action-chosen-after-update",
        "right except with an α or ε for each episode": "alpha-schedule-ignored schedule-lasts "
        "epsilon-schedule-ignored zero-setting-ignored",
        "doesn't take the actions that the draws pick": "acts-on-target epsilon-over-other-actions",
        "right except with an ε-greedy policy": "best-value-starts-at-zero",
        "draw-on-edge": "draw-on-edge",
        "integer": "integer-returns integer-table batch-integer-results",
        "underflows": "batch-discount-underflow",
    }.items()
    for fault in faults.split()
}
"""For the faults that no weighted sum on small inputs shows: what is said in its place."""


@pytest.mark.slow
@pytest.mark.parametrize(("turn", "fault"), list(enumerate(FAULTS.values())), ids=FAULTS)
def test_every_fault_gets_a_formula_or_the_reason_why_not(turn, fault):
    algorithm = fault.algorithms[sum(fault.id.encode()) % len(fault.algorithms)]
    solve = implementation_with(of_fault(fault, algorithm), [float, np.float32][turn % 2])
    (reading,) = read_formulas(asking(solve), results_of(solve, algorithm, longest=8000))
    assert all(formula.yours != formula.right for formula in reading.formulas)
    if fault.id in WITHOUT_FORMULA:
        assert WITHOUT_FORMULA[fault.id] in " ".join(reading.lines())
        assert reading.formulas == []
    else:
        assert reading.formulas, (reading.summary, reading.obstacle[:50])
