"""`nstep audit` on scripts, notebooks and functions."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nstep.cli.main import app

WORLD = """
import random
class Corridor:
    def reset(self):
        self.cell = 0
        return self.cell
    def step(self, action):
        self.cell = max(0, self.cell + (1 if action else -1))
        return self.cell, -1, self.cell == 4, {}
"""
LEARNER = """
import random
def sarsa(env, episodes, n, lr, discount):
    Q = [[0.0] * 3 for _ in range(30)]
    for _ in range(episodes):
        state, action, window, done = env.reset(), random.randrange(2), [], False
        while not done:
            following, reward, done, _ = env.step(action)
            assert reward == -1 or len(Q) < 40  # BETWEEN
            window.append((state, action, reward))
            state, action = following, random.randrange(2)
            while len(window) == n or (done and window):
                G = sum(discount**k * r for k, (_, _, r) in enumerate(window))
                G += discount**n * Q[state][action]
                s, a, _ = window.pop(0)
                Q[s][a] += lr * (G - Q[s][a])
    return Q
"""
TRAIN = "sarsa(Corridor(), 30, 4, 0.25, 0.95)\n"
SCRIPT = WORLD + LEARNER
WRONG = SCRIPT.replace("discount**n", "discount")
RIGHT_SARSA = "PASS: n-step Sarsa, n = 4, α = 0.25, γ = 0.95: all"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def audit(text, options="", file="train.py"):
    Path(file.partition(":")[0]).write_text(text, encoding="utf-8")
    return CliRunner().invoke(app, f"audit {file} {options}")


def test_an_endless_script_is_stopped_and_rewards_compare_as_they_were():
    script = SCRIPT.replace(" or len(Q) < 40", "")
    result = audit(f"{script}if __name__ == '__main__': {TRAIN.replace('30', '10**9')}")
    assert result.stdout.startswith(RIGHT_SARSA)
    assert "left early" not in result.stdout


@pytest.mark.slow
def test_a_sweep_is_judged_by_a_table_that_can_show_the_bug():
    sweep = "for n in (1, 4):\n for a in [0] * 40 + [0.5] * 40: sarsa(Corridor(), 10, n, a, 0.9)"
    report = json.loads(audit(WRONG + sweep, "--json").stdout)
    assert [report[name] for name in ("verdict", "n", "alpha", "gamma")] == ["fail", 4, 0.5, 0.9]
    assert report["diagnoses"] == ["bootstrap-discount-gamma"]
    assert "+ γ Q(S_4, A_4)" in report["formulas"][0]["yours"]


def test_no_file_of_the_users_is_changed():
    files = {"data.txt": "30", "old.txt": "old", "gone.txt": "kept", "world.py": WORLD}
    for name, text in files.items():
        Path(name).write_text(text)
    script = f"""
import os, pathlib, shutil, sys, numpy
from world import Corridor
{LEARNER}
open("old.txt", "a").write(sys.argv[1])
assert open("old.txt").read() == "old and new"
os.makedirs("results/plots")
numpy.save("results/plots/q.npy", [1])
pathlib.Path(__file__).write_text("")
os.remove("gone.txt")
shutil.copy("old.txt", "world.py")
os.replace("old.txt", "gone.txt")
Q = {TRAIN.replace("30", "int(open('data.txt').read())")}
Q[20][0] = 99
"""
    assert audit(script, "--args \"' and new'\"").stdout.startswith(RIGHT_SARSA)
    assert {path.name: path.read_text() for path in Path().iterdir()} == files | {
        "train.py": script
    }


def test_a_function_is_called_with_its_arguments_filled_in():
    result = audit(SCRIPT + TRAIN.replace("30", "10**9"), "--n 2", "train.py:sarsa")
    assert result.stdout.startswith("PASS: n-step Sarsa, n = 2, α = 0.25, γ = 0.9: all")


@pytest.mark.slow
def test_several_files_give_a_row_each():
    cells = [{"cell_type": "code", "source": code} for code in ("%matplotlib inline", WRONG, TRAIN)]
    Path("b.ipynb").write_text(json.dumps({"cells": cells}))
    Path("c.py").write_text("import a_module_that_is_missing")
    rows = audit(SCRIPT + TRAIN, "b.ipynb c*.py", "a.py").stdout.splitlines()
    assert [row.split()[1] for row in rows[:3]] == ["PASS", "FAIL", "ERROR"]
    assert "line 1, with ModuleNotFoundError" in rows[2]


VARIANTS = {
    "an evaluation in mid-episode": SCRIPT.replace(
        "assert reward", "other = Corridor(); other.reset(); other.step(1); assert reward"
    ),
    "an agent with a step of its own": SCRIPT
    + "class Agent:\n def step(self, state): return 1\nAgent().step(0)\n",
    "an agent that steps the environment": SCRIPT.replace("env.step(", "Agent().step(env, ")
    + "class Agent:\n def step(self, env, action): return env.step(action)\n",
    "rewards kept as integers": SCRIPT.replace("action, reward))", "action, int(reward)))"),
    "a reward of its own": SCRIPT.replace("# BETWEEN", "; reward = 10 if done else reward"),
    "a step that is told the state": SCRIPT.replace("self, action", "self, cell, action").replace(
        "env.step(action", "env.step(state, action"
    ),
    "a reset that gives nothing": SCRIPT.replace("return self.cell\n", "\n").replace(
        "env.reset()", "env.reset() or env.cell"
    ),
    "a plot": "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\n"
    "plt.plot([1]); plt.pause(100); plt.show()\n" + SCRIPT,
}


@pytest.mark.slow
@pytest.mark.parametrize("script", VARIANTS.values(), ids=VARIANTS)
def test_scripts_as_people_write_them(script):
    assert audit(script + TRAIN).stdout.startswith(RIGHT_SARSA)


@pytest.mark.slow
def test_a_crash_after_training_still_gets_a_verdict():
    result = audit(SCRIPT + TRAIN + "1 / 0")
    assert result.exit_code == 0
    assert "ZeroDivisionError" in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "options", "file", "said"),
    [
        (SCRIPT, "", "train.py", "took no step"),
        (SCRIPT, "", "train.py:td", "has no function td"),
        ("def f(env, colour): ...", "", "train.py:f", "what to pass for `colour`"),
        ("while True: pass", "--timeout 2", "train.py", "no verdict in 2 s"),
        ("def (", "", "train.py", "SyntaxError"),
        (SCRIPT + TRAIN, "--gamma 2", "train.py", "gamma: should be"),
    ],
)
def test_what_cannot_be_audited_is_refused_with_the_cause(script, options, file, said):
    result = audit(script, options, file)
    assert result.exit_code == 2
    assert said in result.stderr
