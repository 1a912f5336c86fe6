"""The proofs can fail, and fail only on a change of meaning."""

import ast
from dataclasses import replace

import pytest

from nstep import spec
from nstep.faults.edits import Edit
from nstep.faults.patching import load, patched_spec
from nstep.proofs import CLAIMS, prove
from nstep.proofs.averages import NEXT_ACTION, Chance
from nstep.proofs.proving import decide
from nstep.syntax.definitions import spec_sources

V_TRACE, GAE = "streams.v_trace", "streams.gae"


def table(*rows):
    parameters = [(Edit(*edit), id) for *edit, id in rows]
    return pytest.mark.parametrize(("edit", "id"), parameters, ids=[id for *_, id in rows])


def without_small_cases(id, edit):
    return decide(replace(CLAIMS[id], cross_check=None), patched_spec((edit,)))


@table(
    ("range(tau + 1, h + 1)", "range(tau + 1, h)", "n_step_td", "box-td"),
    ("h < T or not terminal", "h < T", "n_step_sarsa", "box-sarsa"),
    ("sigma[k] * rho[k]", "rho[k]", "n_step_q_sigma", "box-q-sigma"),
    ("alpha * rho", "alpha", "state_value_loop", "box-off-policy-td"),
    ("tau == T - 1", "t == T - 1", "action_value_loop", "box-expected-sarsa"),
    ("$x > best", "$x >= best", "EpsilonGreedy", "epsilon-greedy"),
    ("u < $x", "u <= $x", "pick", "pick-intervals"),
)
def test_a_bounded_claim_is_refuted_by_an_example(edit, id):
    (result,) = prove(id, patched_spec((edit,)))
    assert (result.verdict, result.ok, result.kind) == ("refuted", False, None)
    assert result.counterexample.left != result.counterexample.right


@table(
    ("gamma * V_bar", "V_bar", "q_sigma_step", "fixed-point-q-sigma"),
    ("1 - rho", "1 + rho", "control_variate_td_step", "unbiased-control-variate-td"),
    ("t + 1", "t", "off_policy_sarsa_weight", "unbiased-off-policy-sarsa"),
    ("gamma ** (h - t)", "1", "td_return", "error-reduction"),
    ("$a or $b", "$a", "streams.Stream.ends_episode", "stream-horizon"),
    ("pi / b", "b / pi", "streams.ratios", "stream-horizon"),
    ("(1 - lam) * V_next", "V_next", "streams.lambda_step", "stream-lambda-return"),
    ("gamma * lam", "gamma", "streams.gae_step", "stream-gae"),
    ("traces[k + 1]", "traces[k]", "streams.off_policy_returns", "stream-off-policy"),
    ("min(1, $x)", "$x", "streams.retrace_returns", "retrace-recursion"),
    ("stream.gamma[k]", "stream.gamma[t]", GAE, "stream-step-discounts"),
    ("lam[t] if $x else 0", "lam[t]", "streams.watkins_returns", "stream-q-lambda"),
    ("values[t] + $x", "0", V_TRACE, "v-trace-recursion"),
    ("weight * $x", "$x", V_TRACE, "v-trace-recursion"),
    ("clipping.c_max", "clipping.rho_max", V_TRACE, "stream-v-trace-clipped"),
    ("kept(mask, lam)", "lam", "streams.masked_gae", "stream-masks"),
)
def test_the_induction_and_its_cross_check_each_catch_a_bug(edit, id):
    assert without_small_cases(id, edit).verdict == "undecided"
    small = replace(CLAIMS[id], cross_check=None, general=False, check=CLAIMS[id].cross_check.check)
    assert not decide(small, patched_spec((edit,))).ok


@table(
    ("range($k, t, -1)", "range(min($k, t + 50), t, -1)", "q_sigma_return", "step-functions"),
    ("e.sigma[k]", "e.sigma[k] * (h - k < 50)", "q_sigma_return", "step-functions"),
    ("e.sigma[k]", "e.sigma[k] if k - t < 50 else 0", "q_sigma_return", "step-functions"),
    ("range(t, h)", "range(t, min(h, t + 50))", "discounted_rewards", "recursive-return"),
    ("last + 1", "min(last + 1, 50)", "ratio_product", "recursive-weight"),
    ("a != taken", "a != taken and a < 50", "other_actions_value", "sums-over-actions"),
    ("G - Q", "G - Q if rho != 7 else 0", "control_variate_sarsa_step", "sigma-one"),
    ("h < limit", "h < limit and h < 50", "streams.horizon", "stream-horizon"),
    ("lam[k]", "lam[k] if k < 50 else 0", GAE, "gae-recursion"),
    ("lam[k]", "lam[k] if len(stream) < 50 else 0", GAE, "gae-recursion"),
    ("lam[k]", "lam[k] if h - t < 50 else 0", GAE, "gae-recursion"),
    ("mask[t]", "mask[t] or t > 50", "streams.kept_steps", "stream-masks"),
    ("len(mask)", "min(len(mask), 50)", "streams.put_back", "stream-masks"),
    ("range(rows)", "range(min(rows, 50))", "streams.buffer_streams", "stream-buffer"),
)
def test_a_general_claim_fails_on_a_bug_that_no_small_case_shows(edit, id):
    assert without_small_cases(id, edit).verdict == "undecided"


def test_a_failed_step_of_an_induction_shows_its_difference():
    result = without_small_cases("sigma-one", Edit("(1 - sigma) * pi", "pi", "q_sigma_step"))
    assert result.reason.startswith("the sides differ by")
    assert result.reason.endswith("(h − t = 2, S_h not terminal)")


@pytest.mark.parametrize("id", ["one-step-expected-sarsa", "sigma-one", "fixed-point-tree-backup"])
def test_a_claim_falls_with_the_lemma_that_it_rests_on(id):
    edit = Edit("range($n)", "range(min($n, 50))", "expected_value")
    (result,) = prove(id, patched_spec((edit,)))
    assert not result.ok
    assert result.reason.endswith("sums-over-actions, which isn't proved")


def test_a_false_claim_that_comes_out_true_is_a_failure():
    edit = Edit("Q[state, a]", "0", "expected_value")
    (result,) = prove("transposed-table", patched_spec((edit,)))
    assert (result.verdict, result.ok) == ("proved", False)


@pytest.mark.parametrize(
    ("algorithm", "policy", "other"),
    [("sarsa", "b", "sarsa"), ("tree-backup", "π", "sarsa"), ("q-sigma-mixed", "π", "sarsa")],
)
def test_one_step_of_expectation_tells_different_means_apart(algorithm, policy, other):
    c = Chance(spec, n_is_one=False, given_action=True)
    M = c.unknown("M", NEXT_ACTION)
    assert not (c.update(algorithm, policy, M) - c.update(other, "π", M)).is_zero()


def test_the_mixed_return_needs_a_sigma_that_ignores_the_action():
    c = Chance(spec, n_is_one=False, given_action=True)
    Q = c.x("Q(S_{t+1},A_{t+1})")
    assert not (c.update("q-sigma-mixed", "π", Q) - c.update("sarsa", "π", Q)).is_zero()


def with_other_locals_and_no_comments(source):
    tree = ast.parse(source)
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        parameters = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)} - parameters
        for node in (node for node in names if node.id in own):
            node.id = f"{node.id[::-1]}_"
    return ast.unparse(tree)


@pytest.mark.slow
def test_comments_layout_and_local_names_change_no_verdict():
    copy = load({path: with_other_locals_and_no_comments(s) for path, s in spec_sources().items()})
    assert [result.claim.id for result in prove(spec=copy) if not result.ok] == []
