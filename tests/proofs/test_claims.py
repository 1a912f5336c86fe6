"""Every claim comes out as it should, and is complete as data."""

import io
import json
import re
from contextlib import redirect_stdout
from dataclasses import replace
from fractions import Fraction

import pytest

from nstep import spec
from nstep.errors import InputError
from nstep.proofs import CLAIMS, FAMILY, Claim, compare_formula, prove
from nstep.proofs.claim import Equation
from nstep.proofs.proving import decide
from nstep.proofs.report import details
from nstep.proofs.windows import STEPS, Window
from nstep.worlds.recording import RecordingTable
from nstep.worlds.replay import Replay


@pytest.fixture
def lemmas_used(monkeypatch):
    """The lemmas that justify the shortcuts which a proof has taken."""
    used = set()

    def watch(method, lemma):
        original = getattr(Window, method)

        def watched(w, *arguments):
            used.update(filter(None, [lemma(w, arguments[0])]))
            return original(w, *arguments)

        monkeypatch.setattr(Window, method, watched)

    watch("_expected_value", lambda w, Q: "sums-over-actions")
    watch("weight", lambda w, id: not w.single and "recursive-weight")
    watch("step", lambda w, id: "step-functions" if id in STEPS else "recursive-return")
    return used


def is_costly(claim):
    return "v_trace" in claim.functions and claim.id != "v-trace-recursion"


@pytest.mark.parametrize(
    "claim",
    [pytest.param(c, id=c.id, marks=[pytest.mark.slow] * is_costly(c)) for c in CLAIMS.values()],
)
def test_claim(claim, lemmas_used):
    result = decide(replace(claim, cross_check=None), spec)
    assert lemmas_used <= {claim.id, *claim.rests_on}
    assert result.ok, details(result)
    if result.claim.holds:
        assert result.identities > 0
    else:
        assert result.counterexample.left != result.counterexample.right
    assert not re.search(r"[\\$]", details(result))
    assert json.loads(json.dumps(result.to_json()))["verdict"] == result.verdict


@pytest.mark.slow
def test_every_claim_holds_with_its_lemmas_and_its_cross_check():
    assert [details(result) for result in prove() if not result.ok] == []


def test_the_central_results_hold_for_every_n_and_keep_their_enumerations():
    central = [c for id, c in CLAIMS.items() if id.startswith(("unbiased-", "fixed-point-"))]
    assert len(central) == 18
    for claim in [*central, CLAIMS["error-reduction"]]:
        assert (claim.general, claim.lemma, bool(claim.cross_check)) == (True, False, True)


def test_every_general_claim_is_written_out():
    for claim in CLAIMS.values():
        labels = [label for label, _ in claim.proof]
        forms = [["Proof"], ["Hypothesis", "Step", "Conclusion"]] if claim.general else [[]]
        assert labels in forms, claim.id


def test_results_print_where_there_is_no_gamma():
    (result,) = prove("q-sigma-is-sarsa")
    comparison = compare_formula(lambda e, t, h: e.gamma)
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as stream:
        print([result], result.claim, result.counterexample, comparison, [comparison], flush=True)
    assert b"gamma" in stream.buffer.getvalue()


def test_claims_name_only_what_exists():
    for claim in CLAIMS.values():
        assert all([claim.title, claim.statement, claim.scope, claim.method]), claim.id
        assert set(claim.algorithms) <= spec.ALGORITHMS.keys(), claim.id
        assert set(claim.functions) <= set(spec.streams.__all__), claim.id


def test_a_general_claim_rests_on_no_bounded_one():
    for claim in CLAIMS.values():
        assert not claim.general or all(CLAIMS[id].general for id in claim.rests_on), claim.id


def test_every_algorithm_has_one_row_in_the_family():
    assert sorted(id for member in FAMILY for id in member.algorithms) == sorted(spec.ALGORITHMS)
    assert all(CLAIMS[member.claim].general for member in FAMILY)


def test_every_equation_of_an_algorithm_has_a_proof():
    proved = {number for claim in CLAIMS.values() if claim.holds for number in claim.equations}
    for algorithm in spec.ALGORITHMS.values():
        assert set(algorithm.equations.split(", ")) <= proved


@pytest.mark.parametrize(
    ("id", "n"), [("sigma-mixes-returns", 3), ("tree-backup-mean-is-sarsa", 2)]
)
def test_a_refutation_finds_the_first_n_that_fails(id, n):
    (result,) = prove(id)
    assert f"n = {n}," in result.counterexample.setting
    assert result.identities == n - 1


def test_a_counterexample_comes_out_the_same_on_fractions():
    example = prove("sigma-mixes-returns")[0].counterexample

    def given(pattern):
        return [example.values.get(pattern.format(k), Fraction(1, 2)) for k in range(4)]

    sigma, gamma = example.values["σ"], example.values["γ"]
    Q = RecordingTable(list(zip(given("Q(S_{},0)"), given("Q(S_{},1)"), strict=True)))
    pi = [[p, 1 - p] for p in given("π(0|S_{})")]
    e = Replay(range(4), [0] * 4, given("R_{}")[1:], False, given("b(0|S_{})"), [sigma] * 4)
    mixed, sampled, expected = (
        spec.ALGORITHMS[id].n_step_return(e.experience(), 0, 3, Q, pi, gamma)
        for id in ("q-sigma", "control-variate-sarsa", "tree-backup")
    )
    assert (mixed, sigma * sampled + (1 - sigma) * expected) == (example.left, example.right)


@pytest.mark.parametrize(
    ("check", "reason"),
    [(lambda spec: [], "nothing was checked"), (lambda spec: [Equation("", 1 / 0, 0)], "Zero")],
)
@pytest.mark.parametrize("holds", [True, False])
def test_a_check_that_is_empty_or_crashes_settles_nothing(check, reason, holds):
    texts = dict.fromkeys(("id", "topic", "title", "statement", "scope", "method"), "")
    result = decide(Claim(**texts, assumptions=(), holds=holds, check=check), spec)
    assert (result.verdict, result.ok) == ("undecided", False)
    assert reason in result.reason


def test_an_unknown_id_is_refused_with_the_nearest():
    with pytest.raises(InputError, match=r"no claim 'sigma-on'.*sigma-one"):
        prove(["sigma-on"])
