import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from nstep.cases.golden import golden_cases
from nstep.cli.main import app

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
RIGHT, BUGGY = (f"{EXAMPLES / name}.py:solve" for name in ("tree_backup", "tree_backup_buggy"))
FEW = ("--id", "updates/tree-backup/n?")


@pytest.fixture(autouse=True)
def in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def nstep(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.slow
def test_the_reference_passes_everything_as_a_process():
    ran = nstep("check", "--json", "--precision", "float64", "--", "nstep", "solve")
    assert (ran.exit_code, json.loads(ran.stdout)["passed"]) == (0, len(golden_cases()))


def test_a_failure_shows_its_formula_and_a_command_that_reruns_it():
    ran = nstep("check", BUGGY)
    assert ran.exit_code == 1
    assert ran.stdout.index("  yours   α [") < ran.stdout.index("skips the step k = τ+1.")
    _, *rerun = shlex.split(ran.stdout.partition("Rerun: ")[2].splitlines()[0])
    assert "0 passed, 1 failed, 0 errors" in nstep(*rerun).stdout


def test_nothing_compared_is_no_pass():
    ran = nstep("check", "--algorithm", "td", "--junit", "out.xml", RIGHT)
    assert (ran.exit_code, "no case was compared" in ran.stdout) == (1, True)
    assert ElementTree.parse("out.xml").find("testsuite").get("failures") == "1"


def test_known_failures_are_strict():
    assert nstep("check", *FEW, "--write-failures", "known.txt", BUGGY).exit_code == 1
    known = Path("known.txt")
    ids = known.read_text().split()
    known.write_text("# mine\r\n" + "".join(f" {i}  # why\r\n" for i in ids), "utf-8-sig")
    options = ("check", *FEW, "--known-failures", "known.txt")
    assert nstep(*options, BUGGY).exit_code == 0
    mended = nstep(*options, RIGHT)
    assert (mended.exit_code, "no longer fail" in mended.stdout) == (1, True)
    known.write_text(ids[0])
    assert nstep(*options, BUGGY).exit_code == 1
    assert nstep("check", "--write-failures", "known.txt", BUGGY).exit_code == 2
    assert known.read_text() == ids[0]


def test_junit_keeps_any_text_as_text():
    Path("mine.py").write_text(
        "def f(request):\n    print('hello')\n    raise ValueError('<a>\\0')"
    )
    assert nstep("check", *FEW, "--junit", "out/junit.xml", "mine.py:f").exit_code == 1
    errors = ElementTree.parse("out/junit.xml").findall(".//error")
    assert len(errors) == 4
    assert "ValueError: <a>\\x00" in errors[0].get("message")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--algorithm", "sarssa", RIGHT], "did you mean sarsa?"),
        (["--tag", "truncated", RIGHT], "did you mean truncation?"),
        (["--id", "nothing", RIGHT], "id: there is no"),
        (["--algorithm", "td", "--tag", "ties", RIGHT], "no case passes"),
        (["--timeout", "0", RIGHT], "timeout"),
        (["--known-failures", "typo.txt", RIGHT], "typo.txt, line 1: case: there is no"),
        (["--known-failures", "absent.txt", RIGHT], "absent.txt"),
        (["--cases", "typo.txt", RIGHT], "typo.txt is not a file of cases"),
        (["absent.py:solve"], "there is no file absent.py"),
        ([RIGHT + "r"], "has no function solver"),
        (["--", "no-such-program"], "can't run 'no-such-program'"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, message):
    Path("typo.txt").write_text("updates/td/n0")
    ran = nstep("check", *arguments)
    assert (ran.exit_code, message in ran.stderr) == (2, True), ran.output


def test_exported_files_are_case_files_and_nothing_is_overwritten():
    assert nstep("golden", "export", "out").exit_code == 0
    assert nstep("check", "--cases", "out/updates/tree-backup.json", RIGHT).exit_code == 0
    Path("out/schema.json").write_text("mine")
    assert nstep("golden", "export", "out").exit_code == 2
    assert Path("out/schema.json").read_text() == "mine"


def own_case_file(change):
    (case,) = (c for c in golden_cases() if c.id == "updates/tree-backup/paper-n2")
    content = {"format": 1, "cases": [case.model_dump()]}
    change(content["cases"])
    Path("own.json").write_text(json.dumps(content))
    return nstep("check", "--cases", "own.json", RIGHT)


def test_an_index_saved_with_a_point_is_sent_as_an_integer():
    def change(cases):
        cases[0]["input"]["episodes"][0]["states"] = [0.0, 1.0, 2.0, 3.0]

    assert own_case_file(change).exit_code == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda cases: cases.append(cases[0]), "2 cases have the id"),
        (lambda cases: cases[0]["expected"].clear(), "expected.values is missing"),
        (lambda cases: cases[0]["expected"].update(values=[["1"]]), "should be a number"),
        (lambda cases: cases[0]["input"].update(n=0), "paper-n2: n: should be"),
    ],
)
def test_a_wrong_case_file_is_refused(change, message):
    ran = own_case_file(change)
    assert (ran.exit_code, message in ran.stderr) == (2, True)
