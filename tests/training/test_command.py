"""`nstep train`."""

import csv
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nstep.cli.main import app
from nstep.spec import ALGORITHMS
from nstep.training import train


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def nstep(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def column(path, name):
    return [float(row[name]) for row in csv.DictReader(Path(path).read_text().splitlines())]


def test_it_writes_the_table_and_the_curve_in_full():
    done = nstep("train cliff --episodes 20 --step-cap 100")
    expected = train("cliff", episodes=20, step_cap=100)
    assert f"20 episodes ({(~expected.terminated).sum()} truncated)" in done.stdout
    assert column("cliff-sarsa/table.csv", "value") == expected.table.ravel().tolist()
    assert column("cliff-sarsa/curve.csv", "return") == expected.returns.tolist()
    assert Path("cliff-sarsa/curve.png").read_bytes().startswith(b"\x89PNG")


def assert_audit_accepts(algorithm, options):
    common = "--episodes 30 --step-cap 120 --alpha 0.2..0.05 --gamma 0.95 --log --out 'a run'"
    done = nstep(f"train stochastic-windy --algorithm {algorithm} {common} {options}")
    assert set(column("a run/curve.csv", "truncated")) == {0, 1}
    audited = nstep(done.stdout.split("To audit it: nstep ")[1])
    assert audited.exit_code == 0, audited.output


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("q-sigma", "--sigma 1..0 --target-epsilon 1/episode --ties split"),
        ("off-policy-td", "--behaviour 0.1,0.6,0.2,0.1 --target 0.1,0.5,0.3,0.1 --initial -1"),
    ],
)
def test_the_audit_accepts_the_log(algorithm, options):
    assert_audit_accepts(algorithm, options)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_audit_accepts_the_log_of_every_algorithm(algorithm):
    assert_audit_accepts(algorithm, "--behaviour 0.1,0.6,0.2,0.1 --n 2 --alpha 0.01")


def test_options_reach_the_environment():
    options = "--env-option is_slippery=False --env-option map_name=8x8"
    nstep(f"train FrozenLake-v1 {options} --log --episodes 50")
    log = "FrozenLake-v1-sarsa/log.csv"
    moves = set(zip(*(column(log, x) for x in ("state", "action", "next_state")), strict=True))
    assert {move for move in moves if move[:2] == (0, 1)} == {(0, 1, 8)}


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (
            "train cliff --algorithm off-policy-sarsa --epsilon 1 --alpha 1 --episodes 3",
            1,
            "diverged",
        ),
        ("train CartPole-v1", 2, "continuous Box"),
        ("train cliff --env-option a=1", 2, "cliff is built in"),
        ("train FrozenLake-v1 --env-option slippery", 2, "needs NAME=VALUE"),
    ],
)
def test_a_failure_is_named_and_leaves_nothing(line, status, message):
    done = nstep(line)
    assert done.exit_code == status
    assert message in done.stderr
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_overshooting_values_get_a_warning():
    assert (
        "beyond any possible" in nstep("train windy --algorithm off-policy-sarsa --seed 3").stderr
    )
