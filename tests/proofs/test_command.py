"""`nstep prove`."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from nstep.cli.main import app
from nstep.proofs import CLAIMS, proving

FEW = ("one-step-td", "pick-intervals", "q-sigma-is-sarsa", "sums-over-actions")
FORMULAS = """
def weight(e, t, h):
    print("working")
    return e.rho[t] * weight(e, t + 1, h) if t < h else 1

def reward(e, t, h):
    return e.R[t + 1]

def beyond(e, t, h):
    return e.R[h + 1]
"""
NOISY = """
import os, sys
print("loading")

def f(e, t, h):
    print("around", file=sys.__stdout__)
    return os.write(1, b"below")
"""


def run(*arguments):
    return CliRunner().invoke(app, ["prove", *arguments])


@pytest.fixture
def few_claims(monkeypatch):
    claims = {id: CLAIMS[id] for id in FEW}
    monkeypatch.setattr(proving, "CLAIMS", claims)
    return claims


@pytest.fixture
def formulas(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(FORMULAS, encoding="utf-8")
    (tmp_path / "noisy.py").write_text(NOISY, encoding="utf-8")
    (tmp_path / "broken.py").write_text("def f(:", encoding="utf-8")
    (tmp_path / "script.py").write_text("raise SystemExit(0)", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_every_claim_gets_a_verdict_and_its_kind(few_claims):
    result = run()
    assert result.exit_code == 0
    assert "proved (general)  one-step-td" in result.stdout
    assert "proved (bounded)  pick-intervals" in result.stdout
    assert "proved (lemma)    sums-over-actions" in result.stdout
    assert "1 proved in general, 1 lemmas, 1 proved within bounds, 1 refuted as" in result.stdout


def test_json_is_a_list_with_exact_counterexamples(few_claims):
    rows = json.loads(run("--json").stdout)
    assert [row["id"] for row in rows] == list(FEW)
    assert [row["verdict"] for row in rows] == ["proved", "proved", "refuted", "proved"]
    assert [row["kind"] for row in rows] == ["general", "bounded", None, "general"]
    assert [row["lemma"] for row in rows] == [False, False, False, True]
    assert rows[2]["counterexample"]["left"] == "1/4"


def test_a_claim_that_comes_out_wrong_fails_the_run_and_says_why(few_claims):
    few_claims[FEW[2]] = replace(CLAIMS[FEW[2]], holds=True)
    result = run()
    assert result.exit_code == run("--json").exit_code == 1
    assert "FAILED: refuted" in result.stdout
    assert "q-sigma: 1/4; sarsa: 0" in result.stdout


@pytest.mark.parametrize(
    ("function", "status", "verdict"),
    [("weight", 0, "equal"), ("reward", 1, "different"), ("beyond", 1, "undecided")],
)
def test_a_formula_sets_the_exit_status(formulas, function, status, verdict):
    result = run("--formula", f"mine.py:{function}", "--json")
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (status, verdict)


def test_what_a_formula_prints_stays_out_of_the_json(formulas):
    command = [sys.executable, "-m", "nstep", "prove", "--formula", "noisy.py:f", "--json"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert json.loads(result.stdout)["verdict"] == "different"
    assert all(word in result.stderr for word in ("loading", "around", "below"))


def test_a_formula_that_fails_is_given_its_line(formulas):
    assert "line 10 of your formula: IndexError" in run("--formula", "mine.py:beyond").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nothing-of-the-kind", "no claim"),
        ("--against td", "needs --formula"),
        ("sigma-one --formula mine.py:reward", "not both"),
        ("--formula mine.py", "FILE.py:FUNCTION"),
        ("--formula absent.py:f", "absent.py"),
        ("--formula broken.py:f", "broken.py"),
        ("--formula script.py:f", "script.py"),
        ("--formula mine.py:absent", "absent"),
        ("--formula mine.py:reward --against q", "no algorithm"),
    ],
)
def test_a_wrong_call_exits_with_2(formulas, arguments, cause):
    result = run(*arguments.split())
    assert result.exit_code == 2
    assert cause in result.stderr
