"""A wheel built from the sdist, installed as users install it, outside the checkout."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.auditing.test_log_files import LOG, TABLE

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXAMPLES = ROOT / "docs/examples"
IN_PYTHON = """
import numpy, nstep
episode = {"states": [0, 1, 2, 3], "rewards": [1, 2, 4], "terminated": True}
print(nstep.learn("td", episode, [0, 8, 16, 0], n=2, gamma=0.5, alpha=0.5))
ones, zeros = numpy.ones((3, 2)), numpy.zeros((3, 2))
print(nstep.batch.gae(ones, zeros, zeros, zeros, zeros, gamma=1, lam=0.5, time_axis=0)[:, 0])
"""


def lowest(requirements):
    return [requirement.replace(">=", "==") for requirement in requirements]


NEIGHBOURS = {
    "the lowest versions": lowest(PROJECT["dependencies"]),
    "an older project": ["numpy==1.26.4", "gymnasium==0.29.1", "pydantic==2.9.2", "rich==13.7.1"],
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def run(tmp_path):
    """Runs a program of a new environment, and gives all that it printed."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program, *arguments, status=0):
        command = [tmp_path / "env/bin" / program, *arguments]
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    return run


@pytest.mark.parametrize("neighbours", NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_the_plain_install_works_beside(neighbours, wheel, run, tmp_path):
    run("pip", "install", "--quiet", "--no-compile", wheel, *neighbours)
    assert not {"numba", "matplotlib"} & set(run("pip", "list").split())

    assert " 0 failed, 0 errors" in run("nstep", "check", "--", "env/bin/nstep", "solve")
    assert "yours" in run("nstep", "check", f"{EXAMPLES}/ppo.py:compute_gae", status=1)
    assert "PASS" in run("nstep", "check", "--fuzz", "5", f"{EXAMPLES}/tree_backup.py:solve")
    assert "n-step Sarsa, n = 4" in run("nstep", "audit", EXAMPLES / "sarsa.py")
    (tmp_path / "log.csv").write_text(LOG)
    (tmp_path / "table.csv").write_text(TABLE)
    settings = ["--algorithm", "sarsa", "--n", "2", "--alpha", "0.5", "--gamma", "0.5"]
    assert "PASS" in run("nstep", "audit", "log.csv", "--table", "table.csv", *settings)
    assert "unbiased-off-policy-td" in run("nstep", "prove", "unbiased-off-policy-td")
    run("nstep", "golden", "export", "golden")
    assert (tmp_path / "golden/schema.json").exists()
    assert run("python", "-c", IN_PYTHON) == "[3.0, 6.0, 10.0, 0.0]\n[1.75 1.5  1.  ]\n"

    refusal = run("nstep", "experiment", "random-walk", status=2)
    assert refusal.count("\n") == 1
    assert 'pip install "nstep[full]"' in refusal


def test_the_full_install_works_with_its_lowest_versions(wheel, run, tmp_path):
    extras = lowest(PROJECT["optional-dependencies"]["full"])
    run("pip", "install", "--quiet", "--no-compile", f"{wheel}[full]", *extras)
    run("nstep", "experiment", "walk-values")
    run("nstep", "train", "FrozenLake-v1", "--episodes", "20", "--out", "run")
    assert (tmp_path / "walk-values.png").exists()
    assert (tmp_path / "run/curve.png").exists()
