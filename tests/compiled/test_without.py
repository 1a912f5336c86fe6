"""What still works without numba's compiler, without its cache, and without `nstep[full]`."""

import os
import subprocess
import sys

import pytest

from nstep.training import train
from tests.compiled.support import interpreted

LONG_RUN = """
import nstep.execution, nstep.experiments
nstep.execution.COMPILING_SECONDS = 0
print(nstep.train("cliff", episodes=20).table.sum())
nstep.experiments.run("random-walk", n=2, alphas=0.5, runs=1)
"""

PLAIN = "import sys; sys.modules.update(numba=None, matplotlib=None, gymnasium=None)\n"


def python(code, *words, cwd=None, **variables):
    command, environment = [sys.executable, "-c", code, *words], os.environ | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


def plain_command(line, cwd):
    return python(PLAIN + "from nstep.cli.main import main; main()", *line.split(), cwd=cwd)


def assert_long_run_works(prelude="", **variables):
    done = python(prelude + LONG_RUN, **variables)
    with interpreted():
        assert done.stdout == f"{train('cliff', episodes=20).table.sum()}\n", done.stderr
    assert done.returncode == 0, done.stderr


def test_with_the_compiler_switched_off():
    assert_long_run_works(NUMBA_DISABLE_JIT="1")


@pytest.mark.slow
def test_with_no_writable_cache_folder():
    # Permissions don't stop the superuser, so the probe that numba makes is refused instead.
    assert_long_run_works(
        "import tempfile\n"
        "def refuse(*arguments, **options): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"
    )


def test_the_plain_install_learns_and_replays():
    code = """
import numpy as np, nstep, nstep.execution
from nstep.worlds.episodes import Episodes
from nstep.worlds.playback import replay
nstep.execution.COMPILING_SECONDS = 0
episode, V = {"states": [0, 1], "rewards": [4], "terminated": True}, np.zeros(2)
flat = Episodes([0, 2], [True], [0, 1], [0, 0], [4, 0], [1, 1], [1, 1])
replay("td", flat, V, n=1, alpha=0.5, gamma=1)
print(V.tolist(), nstep.learn("td", episode, [0, 0], n=1, alpha=0.5, gamma=1))
"""
    assert python(PLAIN + code).stdout == "[2.0, 0.0] [2.0, 0.0]\n"


def test_the_plain_install_trains_without_a_plot(tmp_path):
    done = plain_command("train cliff --episodes 5 --out .", tmp_path)
    assert "Wrote curve.csv, table.csv to" in done.stdout
    assert 'pip install "nstep[full]"' in done.stdout


def test_the_plain_install_lists_the_experiments(tmp_path):
    assert "cliff-causes" in plain_command("experiment --help", tmp_path).stdout


@pytest.mark.parametrize("line", ["experiment random-walk", "train Taxi-v3 --env-option a=1"])
def test_the_plain_install_says_what_is_missing(line, tmp_path):
    done = plain_command(line, tmp_path)
    (message,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert message.endswith('pip install "nstep[full]"')
    assert not list(tmp_path.iterdir())
