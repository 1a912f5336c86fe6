"""The proofs can fail: every slip of a sign, an index or a factor in a return turns one red."""

import ast
from functools import cache

import pytest

from nstep.faults.patching import Edit, load, patched_spec, spec_sources
from nstep.proofs import CLAIMS, prove
from nstep.proofs.proving import decide

TRUE_CLAIMS = sorted((c for c in CLAIMS.values() if c.holds), key=lambda claim: not claim.general)
SUMS_OVER_ACTIONS = ("expected_value", "other_actions_value")


def slips(node):
    """Wrong versions of one piece of arithmetic."""
    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant()):
            yield "index", node.left
        case ast.BinOp(op=ast.Add()):
            yield "sign", ast.BinOp(node.left, ast.Sub(), node.right)
        case ast.BinOp(op=ast.Sub()):
            yield "sign", ast.BinOp(node.left, ast.Add(), node.right)
        case ast.BinOp(op=ast.Mult() | ast.Div()):
            yield "factor", node.left
        case ast.AugAssign():
            yield "factor", ast.Assign([node.target], node.value, lineno=0)
        case ast.Subscript(slice=ast.Name(id="k" | "h") as time):
            yield "index", ast.Subscript(node.value, ast.BinOp(time, ast.Sub(), ast.Constant(1)))


def mutants(path, function):
    """The specification with one slip in the function, for every slip that it allows."""
    lines = spec_sources()[path].encode().splitlines(keepends=True)
    for node in (node for statement in function.body for node in ast.walk(statement)):
        for kind, wrong in slips(node):
            text = ast.unparse(wrong) if isinstance(wrong, ast.stmt) else f"({ast.unparse(wrong)})"
            before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
            after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
            source = b"".join([*before, text.encode(), *after]).decode()
            yield f"{kind}: {text} for {ast.unparse(node)}", load({**spec_sources(), path: source})


@cache
def functions(path):
    tree = ast.parse(spec_sources()[path])
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def survivors(path, name, claims):
    claims, found = list(claims), []
    for slip, spec in mutants(path, functions(path)[name]):
        red = next((claim for claim in claims if not decide(claim, spec).ok), None)
        if red is None:
            found.append(slip)
        else:
            claims.insert(0, claims.pop(claims.index(red)))  # It may well catch the next one too.
    return found


def with_arithmetic(*paths):
    return [
        (path, name)
        for path in paths
        for name, function in functions(path).items()
        if any(True for node in ast.walk(function) for _ in slips(node))
    ]


@pytest.mark.parametrize(
    ("path", "name"),
    [*with_arithmetic("steps.py", "returns.py"), *(("policies.py", f) for f in SUMS_OVER_ACTIONS)],
)
def test_every_slip_in_a_return_is_caught(path, name):
    about_weights = name == "ratio_product" or name.endswith("_weight")
    claims = [c for c in TRUE_CLAIMS if c.id.startswith("unbiased-off") == about_weights]
    assert survivors(path, name, claims) == []


def test_an_unedited_copy_passes_what_the_slips_fail():
    copy = load(dict(spec_sources()))
    assert all(decide(claim, copy).ok for claim in TRUE_CLAIMS if claim.general)


@pytest.mark.parametrize(
    ("edit", "id"),
    [
        (Edit("range(tau + 1, h + 1)", "range(tau + 1, h)", "boxes/td"), "box-td"),
        (Edit("h < T or not terminal", "h < T", "boxes/sarsa"), "box-sarsa"),
        (Edit("index_ring(n + 1)", "index_ring(n)", "boxes/sarsa"), "box-sarsa"),
        (Edit("last_action + 1", "last_action", "boxes/off"), "box-off-policy-sarsa"),
        (Edit("range(h - 1, tau, -1)", "range(h - 1, tau + 1, -1)", "boxes/"), "box-tree-backup"),
        (Edit("sigma[k] * rho[k]", "rho[k]", "boxes/"), "box-q-sigma"),
        (Edit("alpha * rho *", "alpha *", "loops"), "box-off-policy-td"),
        (Edit("tau == T - 1", "t == T - 1", "loops"), "box-expected-sarsa"),
        (Edit("b.choose(S[t + 1])", "b.choose(S[t])", "loops"), "box-q-sigma-mixed"),
        (Edit("gamma * V_bar", "V_bar", "steps"), "fixed-point-q-sigma"),
        (Edit("(1 - rho) * V", "(1 + rho) * V", "steps"), "unbiased-control-variate-td"),
        (Edit("gamma ** (h - t)", "gamma", "returns"), "error-reduction"),
        (Edit("gamma ** (h - t)", "gamma", "returns"), "error-reduction-tight"),
        (Edit(" or self.truncated[t]", "", "streams/"), "stream-n-step"),
        (Edit("(1 - lam) * V_next", "V_next", "streams/"), "stream-lambda-return"),
        (Edit("lam * advantage", "advantage", "streams/"), "stream-gae"),
        (Edit("traces[k + 1]", "traces[k]", "streams/"), "stream-off-policy"),
        (Edit("minimum(1, ratio)", "ratio", "streams/"), "stream-retrace"),
        (Edit("stream.gamma[k]", "stream.gamma[t]", "streams/"), "stream-step-discounts"),
        (Edit("lam[t] if greedy[t] else 0", "lam[t]", "streams/"), "stream-q-lambda"),
        (Edit("rho * delta", "delta", "streams/"), "stream-v-trace-unclipped"),
        (Edit("lam[t], later)", "lam[t], error)", "streams/"), "stream-v-trace-on-policy"),
        (Edit("clipping.c_max", "clipping.rho_max", "streams/"), "stream-v-trace-clipped"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bounded_claim_is_refuted_by_an_example(edit, id):
    (result,) = prove(id, patched_spec((edit,)))
    assert (result.verdict, result.ok, result.kind) == ("refuted", False, None)
    assert result.counterexample.left != result.counterexample.right


@pytest.mark.parametrize(
    ("old", "new", "id"),
    [
        ("range(last, t, -1)", "range(min(last, t + 50), t, -1)", "sigma-one"),
        ("range(last, t, -1)", "range(last, max(t, last - 50), -1)", "sigma-one"),
        ("e.sigma[k], ratio", "e.sigma[k] * (h - k < 50), ratio", "sigma-one"),
        ("for k in range(t, h):", "for k in range(t, min(h, t + 50)):", "recursive-return"),
        ("if a != taken:", "if a != taken and a < 50:", "sums-over-actions"),
        ("rho * (G - Q)", "(rho if rho != 7 else 0) * (G - Q)", "sigma-one"),
    ],
)
def test_a_general_claim_fails_on_a_fault_that_no_small_case_shows(old, new, id):
    (result,) = prove(id, patched_spec((Edit(old, new, ("returns", "steps", "policies")),)))
    assert (result.verdict, result.ok) == ("undecided", False)


def test_a_failed_step_of_an_induction_shows_its_difference():
    (result,) = prove("sigma-one", patched_spec((Edit("(1 - sigma) * pi", "pi", "steps"),)))
    assert result.reason.startswith("the sides differ by")
    assert result.reason.endswith("(step, S_h not terminal)")


def test_a_claim_falls_with_the_lemma_that_it_rests_on():
    spec = patched_spec((Edit("if a != taken:", "if a == taken:", "policies"),))
    (result,) = prove("tree-backup-as-control-variate", spec)
    assert not result.ok
    assert "rests on sums-over-actions" in result.reason


def test_a_false_claim_that_comes_out_true_is_a_failure():
    spec = patched_spec((Edit("Q[state, a]", "0 * Q[state, a]", "policies"),))
    (result,) = prove("transposed-table", spec)
    assert (result.verdict, result.ok) == ("proved", False)
