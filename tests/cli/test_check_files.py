"""Functions in scripts, notebooks, packages and other environments."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nstep.checking import implementations
from nstep.cli.main import app
from tests.test_notebooks import write_notebook

RETURNS = """
def returns(rewards):
    G, out = 0, []
    for reward in rewards[::-1]:
        G = reward + GAMMA * G
        out.insert(0, G)
    return out
"""
TRAINING = "for episode in range(10):\n    rewards = open('trained', 'w')\n"


@pytest.fixture(autouse=True)
def in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(*arguments):
    return CliRunner().invoke(app, ["check", *arguments], catch_exceptions=False)


def test_a_script_does_not_start_training():
    Path("my script.py").write_text(f"{RETURNS}\nGAMMA = 0.9\n{TRAINING}")
    assert check("my script.py:returns").exit_code == 0
    assert not Path("trained").exists()


def test_of_a_notebook_only_what_the_function_needs_is_run():
    cells = ["!pip install gym\nimport no_such_gym", "GAMMA = 0.9", "def returns(rewards): 1"]
    write_notebook(Path("a.ipynb"), *cells, TRAINING, RETURNS)
    assert check("a.ipynb:returns").exit_code == 0
    assert not Path("trained").exists()


@pytest.mark.parametrize("target", ["agent/ppo.py:returns", "agent.ppo:returns"])
def test_a_module_of_a_package(target):
    Path("agent").mkdir()
    Path("agent/__init__.py").touch()
    Path("agent/settings.py").write_text("GAMMA = 0.9")
    Path("agent/ppo.py").write_text(f"from .settings import GAMMA\n{RETURNS}")
    assert check(target).exit_code == 0


def test_an_import_that_only_another_environment_has(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "other"], check=True)
    next(Path("other").rglob("site-packages")).joinpath("theirs.py").write_text("GAMMA = 0.9")
    Path("a.py").write_text(f"from theirs import GAMMA\n{RETURNS}")
    alone = check("a.py:returns")
    assert (alone.exit_code, "--python PATH" in alone.stdout) == (1, True)
    assert check("--python", "other", "a.py:returns").exit_code == 0
    assert check("--python", "nowhere", "a.py:returns").exit_code == 2


def test_python_3_9_is_enough():
    installed = sorted(Path.home().glob(".pyenv/versions/3.9*/bin/python"))
    if not (python := os.fspath(installed[0]) if installed else shutil.which("python3.9")):
        pytest.skip("there is no Python 3.9")
    Path("a.py").write_text(RETURNS.replace("GAMMA * G", "GAMMA * GAMMA * G"))
    assert json.loads(check("--json", "--python", python, "a.py:returns").stdout)["formulas"]


@pytest.mark.slow
def test_each_submission_has_a_row_whatever_the_others_do():
    submissions = {
        "a": "import os\ndef returns(rewards, gamma):\n    os._exit(9)",
        "b": RETURNS,
        "c": RETURNS.replace("GAMMA * G", "GAMMA * GAMMA * G"),
        "d": "def other(): pass",
        "e": "def returns(:",
        "f": "def returns(rewards, gamma):\n    while True: pass",
    }
    for name, code in submissions.items():
        Path(f"{name}.py").write_text(code)
    ran = check("--json", "--timeout", "3", "*.py:returns")
    rows = json.loads(ran.stdout)["submissions"]
    assert [row["verdict"] for row in rows] == ["FAIL", "PASS", "FAIL", "ERROR", "FAIL", "FAIL"]
    assert (ran.exit_code, bool(rows[2]["formulas"])) == (1, True)
    lines = check("b.py:returns", "e.py:returns").stdout.splitlines()
    assert lines[0].startswith("b.py:returns  PASS")
    assert "SyntaxError" in lines[1]


def test_only_an_earlier_report_is_overwritten():
    Path("a.py").write_text(RETURNS)
    assert check("--junit", "a.py", "a.py:returns").exit_code == 2
    assert Path("a.py").read_text() == RETURNS
    assert check("--junit", "x", "--write-failures", "x", "a.py:returns").exit_code == 2
    assert [check("--junit", "x", "a.py:returns").exit_code for _ in range(2)] == [0, 0]


def test_a_command_that_cannot_start_gets_the_systems_reason():
    assert "No such file or directory" in check("--", "./missing.py").stderr


def test_a_file_alone_is_told_to_name_its_function():
    Path("a.py").write_text(RETURNS)
    assert "name the function too" in check("a.py").stderr


def test_windows_keeps_its_backslashes_and_its_quotes(monkeypatch):
    monkeypatch.setattr(implementations, "WINDOWS", True)
    words = implementations.as_arguments(r'"C:\My Tools\node.exe" src\adapter.js')
    assert words == ["--", r"C:\My Tools\node.exe", r"src\adapter.js"]
    assert implementations.command_line(words) == r'-- "C:\My Tools\node.exe" src\adapter.js'
