"""Edits match the syntax tree, keep the text around them, and say so when they no longer apply."""

import inspect
from dataclasses import replace

import pytest

from nstep.faults.catalogue import FAULTS
from nstep.faults.diffs import changed_lines
from nstep.faults.edits import Edit, EditError, edits_for
from nstep.faults.patching import patched_spec
from nstep.spec import ALGORITHMS
from nstep.syntax.patterns import Source, filled, pattern


def rewritten(text, old, new):
    source = Source(text)
    found = source.find(pattern(old), {})
    return source.replaced([(place, filled(new, bindings)) for place, bindings in found])


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("x = a * b  # a", "a", "c + d", "x = (c + d) * b  # a"),
        ("x = f(a) + a", "a", "c + d", "x = f(c + d) + (c + d)"),
        ("x = ab + a.a + 'γa' + a", "a", "c", "x = ab + c.a + 'γa' + c"),
        ("x = (a  # one\n  + 1)", "a + 1", "b", "x = (b)"),
        ("x = f(a + b)", "f($y)", "2 * $y", "x = 2 * (a + b)"),
        ("x = a - a + (a - b)", "$y - $y", "0", "x = 0 + (a - b)"),
        ("x = f(f(a))", "f($y)", "g($y)", "x = g(f(a))"),
        ("Q[s, a] += 1", "Q[$e] += 1", "Q[$e] = f($e)", "Q[s, a] = f((s, a))"),
        ("if a:\n    x: int = 0", "x = 0", "y = 1\nx = y", "if a:\n    y = 1\n    x = y"),
        ("if a: x = 0", "x = 0", "y = 1\nx = y", "if a: y = 1; x = y"),
        ("a = 1\n# why\nb = 2\nc = 3", "a = 1\nb = 2", "d = 4", "d = 4\nc = 3"),
    ],
)
def test_a_replacement_keeps_its_meaning_and_the_text_around_it(text, old, new, expected):
    assert rewritten(text, old, new) == expected


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Edit("tau > 9", "True", "n_step_td"), "that code is no longer there"),
        (Edit("A[tau]", "0", ("n_step_sarsa", "n_step_td")), "that code is no longer there"),
        (Edit("self.Q", "0", "EpsilonGreedy.old_row"), "no such function"),
        (Edit("tau >= 0", "True", "n_step_dt"), "no such function"),
        (Edit("S[tau]", "S[horizon]", "n_step_td"), "`horizon`, which isn't defined"),
    ],
)
def test_an_edit_that_does_not_apply_names_the_fault_the_function_and_the_pattern(edit, cause):
    fault = replace(FAULTS["flush-dropped"], edits=(edit,))
    with pytest.raises(EditError, match=cause) as raised:
        patched_spec(edits_for(fault.edits, "td") or fault.edits)
    assert all(part in str(raised.value) for part in (fault.id, edit.functions[-1], edit.old))


def test_an_edit_to_a_method_leaves_the_other_methods_alone():
    edit = Edit("self.Q.shape[1]", "2", "EpsilonGreedy.new_row")
    assert changed_lines([edit])[1:] == ["- return [0] * self.Q.shape[1]", "+ return [0] * 2"]


def test_a_diff_shows_the_code_that_one_algorithm_runs():
    assert changed_lines(FAULTS["leaves-undiscounted"].edits, ALGORITHMS["tree-backup"]) == [
        "@@ spec/boxes/tree_backup.py: n_step_tree_backup",
        "- G = R[k] + gamma * others + gamma * pi[S[k]][A[k]] * G",
        "+ G = R[k] + others + gamma * pi[S[k]][A[k]] * G",
    ]


def test_every_fault_changes_the_code_of_each_of_its_algorithms():
    for fault in (fault for fault in FAULTS.values() if fault.edits):
        for algorithm in fault.algorithms:
            assert changed_lines(edits_for(fault.edits, algorithm)), (fault.id, algorithm)


def test_a_patched_function_has_its_patched_source():
    spec = patched_spec((Edit("R[i]", "abs(R[i])", "n_step_td"),))
    assert "* abs(R[i])" in inspect.getsource(spec.ALGORITHMS["td"].box)
    assert "abs" not in inspect.getsource(ALGORITHMS["td"].box)
