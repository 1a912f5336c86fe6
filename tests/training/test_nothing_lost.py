"""`train` and `experiment` replace their own last result, whole, and nothing else."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nstep import experiments
from nstep.cli.main import app
from nstep.errors import InputError
from nstep.files import staged

TRAIN = "train random-walk --algorithm off-policy-td --episodes 3 --out run"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nstep.plotting.save", lambda draw, path: path.write_text("a plot"))


def nstep(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def contents(folder="run"):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_a_second_run_leaves_nothing_of_the_first():
    nstep(f"{TRAIN} --log --initial 1")
    assert {"log.csv", "start.csv", "target.csv"} < contents().keys()
    nstep(f"{TRAIN} --seed 1")
    nstep(f"{TRAIN} --seed 1 --out fresh")
    assert contents() == contents("fresh")


def test_other_files_stay():
    nstep(f"{TRAIN} --log")
    for name in ("log.csv", "notes.txt"):
        Path("run", name).write_text("mine")
    assert nstep(TRAIN).exit_code == 0
    assert contents()["log.csv"] == contents()["notes.txt"] == b"mine"


@pytest.mark.parametrize("name", ["table.csv", "curve.png", "log.csv", "target.csv"])
@pytest.mark.parametrize("earlier_run", [False, True])
def test_a_file_that_is_not_ours_is_never_replaced(name, earlier_run):
    nstep(f"{TRAIN} --log") if earlier_run else Path("run").mkdir()
    Path("run", name).write_text("mine")
    before, done = contents(), nstep(f"{TRAIN} --log --seed 1")
    assert done.exit_code == 2
    assert f"{name} would be lost" in done.stderr
    assert contents() == before


def test_an_experiment_replaces_only_its_own_files():
    for steps in (2, 3):
        experiments.run("error-reduction", "run", steps=steps)
    nstep(TRAIN)
    assert contents()["error-reduction.csv"].count(b"\n") == 4
    Path("run/error-reduction.csv").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        experiments.run("error-reduction", "run", steps=2)


def test_a_receipt_reaches_no_file_outside_its_folder():
    with staged(Path("run"), "result", []) as folder:
        (folder / "a").write_text("text")
    Path("a").write_text("text")
    receipt = Path("run/.result.sha256")
    receipt.write_text(receipt.read_text().replace("  a", "  ../a"))
    with staged(Path("run"), "result", []):
        pass
    assert Path("a").read_text() == "text"


def test_a_failure_removes_the_folders_that_were_made_for_it():
    assert nstep(f"{TRAIN} --n 0 --out a/b/c").exit_code == 2
    assert not contents(".")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize(
    ("name", "line", "short", "long"),
    [
        ("SIGTERM", "train cliff --epsilon 1", "--episodes=2000", "--episodes=1000000"),
        (
            "SIGTERM",
            "train cliff --behaviour 1,0,0,0 --episodes 1",
            "--n=9000",
            "--n=100000 --step-cap=10000000",
        ),
        ("SIGINT", "train FrozenLake-v1", "--episodes=40000", "--episodes=10000000"),
        ("SIGTERM", "experiment cliff-sarsa --n=1", "--runs=1", "--runs=100000"),
    ],
)
def test_a_signal_stops_a_compiled_run_and_keeps_the_older_result(name, line, short, long):
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from nstep.cli.main import main; main()"
    )
    command = [sys.executable, "-c", code, *line.split(), "--out=run"]
    subprocess.run([*command, short], check=True, capture_output=True)
    before = contents()
    with subprocess.Popen([*command, *long.split()], stderr=subprocess.PIPE, text=True) as process:
        try:
            while not list(Path("run").glob(".nstep-*")) and process.poll() is None:
                time.sleep(0.1)
            time.sleep(3)
            process.send_signal(getattr(signal, name))
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 128 + getattr(signal, name)
    assert "Traceback" not in errors
    assert contents() == before
