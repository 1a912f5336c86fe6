import io
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import nstep
from nstep import extras
from nstep.terminal import printable


def run(*arguments, before="", **environment):
    code = f"{before}\nfrom nstep.cli.main import main\nmain()"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | environment)


def test_the_version():
    assert run("--version").stdout.decode().split() == ["nstep", nstep.__version__]


def test_our_own_crash_is_no_verdict(tmp_path):
    crashed = run("golden", "export", tmp_path, before="import sys; sys.modules['pydantic'] = None")
    assert crashed.returncode == 70
    assert b"no verdict" in crashed.stderr


def test_a_command_prints_greek_letters_whatever_the_encoding():
    helped = run("train", "--help", PYTHONIOENCODING="cp1252")
    assert helped.returncode == 0
    assert "ε" in helped.stdout.decode()


@pytest.mark.parametrize(
    ("encoding", "printed"),
    [("cp1252", "gamma^n × Vbar - lambda ½ \\u72b6"), ("utf-8", "γⁿ × V̄ − λ ½ 状")],
)
def test_text_is_spelt_out_only_where_it_could_not_be_printed(encoding, printed, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    assert printable("γⁿ × V̄ − λ ½ 状") == printed


def test_the_extras_that_are_asked_for_are_those_that_full_installs():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    asked = [f"{name}>={major}.{minor}" for name, (major, minor) in extras.LOWEST.items()]
    assert project["project"]["optional-dependencies"]["full"] == asked


def test_an_extra_that_is_too_old_counts_as_missing(monkeypatch):
    monkeypatch.setattr(extras, "available", extras.available.__wrapped__)
    extras.require("gymnasium", "This")
    monkeypatch.setattr("gymnasium.__version__", "0.9.1")
    with pytest.raises(nstep.InputError, match=r'needs gymnasium .* pip install "nstep\[full\]"'):
        extras.require("gymnasium", "This")
