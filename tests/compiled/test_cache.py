"""Machine code is kept on disk, and never mistaken for that of other text."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nstep

SCRIPT = """
import logging, sys, numpy as np
from nstep import execution
from nstep.worlds.episodes import Episodes
from nstep.worlds.playback import replay
execution.COMPILING_SECONDS = 0
logging.basicConfig(level="INFO", format="%(message)s")
for algorithm in sys.argv[1:]:
    V = np.array([1.0, 2.0])
    episode = Episodes([0, 2], [False], [0, 1], [0, 0], [4, 0], [1, 1], [1, 1])
    replay(algorithm, episode, V, n=1, alpha=1, gamma=1, target=[[0.5, 0.5]] * 2)
    print(V[0])
"""


@pytest.fixture
def run_in_a_copy(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(nstep.__file__).parent, tmp_path / "nstep", ignore=ignored)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run(*algorithms):
        command = [sys.executable, "-c", SCRIPT, *algorithms]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )
        return done.stdout.split(), done.stderr.count("Compiling")

    return run


@pytest.mark.slow
def test_closures_compiled_in_different_processes_stay_apart(run_in_a_copy):
    assert run_in_a_copy("per-decision-td") == (["3.0"], 1)
    assert run_in_a_copy("control-variate-td") == (["3.5"], 1)
    assert run_in_a_copy("per-decision-td", "control-variate-td") == (["3.0", "3.5"], 0)


@pytest.mark.slow
def test_a_change_in_any_source_compiles_afresh(run_in_a_copy, tmp_path):
    def edit(name, old, new):
        file = tmp_path / "nstep" / name
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")

    assert run_in_a_copy("per-decision-td") == (["3.0"], 1)
    edit("spec/returns/per_decision_td.py", "return rho * (R", "return 2 * rho * (R")
    assert run_in_a_copy("per-decision-td") == (["6.0"], 1)
    edit("worlds/replay.py", "return self.behaviour[", "return 4 * self.behaviour[")
    assert run_in_a_copy("per-decision-td") == (["1.5"], 1)
