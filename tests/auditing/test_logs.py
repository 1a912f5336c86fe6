"""The verdicts on logs, with each update or with the final table alone."""

import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import nstep
from nstep.cli.main import app
from nstep.spec import ALGORITHMS
from tests.auditing.test_log_files import LOG, TABLE

# TABLE is that of these settings. The returns are -0.125, -0.25, 2, then 2.25 and 3.5.
SARSA = "--algorithm sarsa --n 2 --alpha 0.5 --gamma 0.5"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def audit(log=LOG, table=TABLE, options=SARSA, name="log.csv"):
    for path, text in ((name, log), ("table.csv", table)):
        Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return CliRunner().invoke(app, ["audit", name, "--table", "table.csv", *options.split()])


@pytest.mark.parametrize(("decimals", "status"), [(17, 0), (4, 0)])
def test_a_rounded_starting_table(decimals, status):
    def printed(table, decimals):
        rows = (f"{s},{a},{x:.{decimals}f}" for (s, a), x in np.ndenumerate(table))
        return "\n".join(["state,action,value", *rows])

    start = np.random.default_rng(0).random((4, 2))
    episodes = [
        {"states": [0, 1, 0, 2], "actions": [1, 0, 0], "rewards": [0.5, -1.25, 2]},
        {"states": [0, 1, 0], "actions": [1, 1, 0], "rewards": [0.5, 3]},
    ]
    episodes[0]["terminated"], episodes[1]["terminated"] = True, False
    table = printed(nstep.learn("sarsa", episodes, start, n=2, alpha=0.5, gamma=0.5), 17)
    Path("start.csv").write_text(printed(start, decimals))
    assert audit(LOG, table, SARSA + " --start start.csv").exit_code == status
    assert audit(LOG, table, SARSA + " --start start.csv --gamma 0.9").exit_code == 1


def with_column(name, values):
    lines = zip(LOG.split(), [name, *values], strict=True)
    return "".join(f"{line},{value}\n" for line, value in lines)


def test_a_step_size_is_one_for_each_episode():
    assert audit(with_column("alpha", ["", "", "", 0.5, ""])).exit_code == 0
    assert audit(with_column("alpha", ["", "", "", 0.1, ""])).exit_code == 1
    assert "alpha changes within" in audit(with_column("alpha", [0.5] * 4 + [0.1])).stderr


def test_round_numbers_in_a_log_are_taken_as_exact():
    log = with_column("alpha", [0.25] * 5)
    table = "state,action,value\n0,0,{}\n0,1,{}\n1,0,{}\n1,1,{}\n"
    right = np.array([0.5, 0.5078125, -0.0625, 0.8125])
    assert audit(log, table.format(*right)).exit_code == 0
    assert audit(log, table.format(*right * 1.01), SARSA + " --start 0").exit_code == 1


def test_a_fault_is_named_first():
    table = TABLE.replace("1.09375", "0.96875").replace("1.75", "1.5")
    result = audit(table=table)
    assert result.exit_code == 1
    assert "[truncation-as-termination]" in result.stdout.split("\n\n")[0]


@pytest.mark.parametrize(
    ("log", "table", "said"),
    [
        (
            LOG.replace("1,0,0,2,2,1,0,\n", "").replace("3,0,0,1,0", "3,1,0,0,\n2,1,1,3,0,0,1,0"),
            TABLE,
            "episode 1 stops",
        ),
        (LOG.replace("\n2,", "\n3,"), TABLE.replace("1.75", "1.9"), "episode 3 follows"),
        (LOG, TABLE.replace("1,0,-0.125\n", ""), "lacks entries"),
    ],
)
def test_missing_rows_accuse_nobody(log, table, said):
    result = audit(log, table)
    assert result.exit_code == 3
    assert said in " ".join(result.stdout.split())


def test_the_digits_of_a_table_are_taken_at_their_word():
    assert audit(table=TABLE.replace("1.09375", "1.094")).exit_code == 0
    assert audit(table=TABLE.replace("1.09375", "1.09400")).exit_code == 1


def test_an_unknown_start_accuses_nobody():
    table = "state,action,value\n0,0,1.5\n0,1,1.53125\n1,0,0.375\n1,1,2.375\n"
    assert "Give `start`" in (result := audit(table=table)).stdout
    assert result.exit_code == 3
    assert audit(table=table, options=SARSA + " --start 0").exit_code == 1


def test_an_unknown_last_action_is_searched_for_but_excuses_no_known_bug():
    log = LOG.replace("3,0,0,1,0", "3,0,0,1,")
    assert audit(log).exit_code == 0
    assert audit(log, TABLE.replace("1.75", "1.9"), SARSA + " --start 0").exit_code == 3
    log = log.split()[0] + "\n1,0,0,1,2,1,0,\n2,1,0,1,0,0,1,\n"
    table = "state,action,value\n0,0,0.5000\n0,1,0\n1,0,0.5000\n1,1,0\n"
    assert "truncation-as-termination" in (result := audit(log, table)).stdout
    assert result.exit_code == 3


def test_a_table_that_names_its_actions_differently_is_refused():
    table = "state,action,value\n0,left,1\n0,right,1.09375\n1,left,-0.125\n1,right,1.75\n"
    result = audit(table=table)
    assert result.exit_code == 2
    assert "names its states or actions differently" in result.stderr


def test_a_table_alone_needs_the_settings():
    assert "give `algorithm`, `n`, `alpha`" in audit(options="--gamma 0.5").stderr


UPDATES = """episode,state,action,reward,next_state,terminated,truncated,\
updated_state,updated_action,new_value
1,0,1,0.5,1,0,0,,,
1,1,0,-1.25,0,0,0,0,1,-0.0625
1,0,0,2,2,1,0,1,0,-0.125
,,,,,,,0,0,1
2,0,1,0.5,1,0,0,,,
2,1,1,3,0,0,1,0,1,1.09375
,,,,,,,1,1,{}
"""


def audit_updates(log, options=SARSA):
    Path("log.csv").write_text(log)
    return json.loads(CliRunner().invoke(app, f"audit log.csv --json {options}").stdout)


@pytest.mark.parametrize(
    ("last", "verdict", "diagnoses"),
    [(1.75, "pass", []), (1.625, "fail", ["bootstrap-discount-full-n"]), (1.7, "fail", [])],
)
def test_each_logged_update_is_judged(last, verdict, diagnoses):
    report = audit_updates(UPDATES.format(last))
    assert (report["verdict"], report["diagnoses"]) == (verdict, diagnoses)
    assert verdict == "pass" or "Q[1, 1], at τ = 1 in episode 2" in report["details"][0]


def walk_log(steps, start, with_old=True, wrong_at=None):
    """One-step TD on a ring of five states."""
    rng, V, state = np.random.default_rng(0), list(start), 0
    rows = [
        "episode,state,reward,next_state,terminated,truncated,updated_state,new_value,old_value"
    ]
    for t in range(steps):
        following, reward, old = (state + int(rng.integers(3))) % 5, float(rng.normal()), V[state]
        V[state] += 0.2 * (reward + 0.8 * V[following] + (t == wrong_at) - old)
        step = f"{t // 20},{state},{reward},{following},0,{int(t % 20 == 19)}"
        rows.append(f"{step},{state},{V[state]},{old if with_old else ''}")
        state = following
    return "\n".join(rows)


@pytest.mark.parametrize("start", [[2.0] * 5, [0.3, -1, 0.7, 2, 0.1]])
@pytest.mark.parametrize("with_old", [True, False])
def test_the_settings_of_a_log_are_found_whatever_its_start(start, with_old):
    report = audit_updates(walk_log(100, start, with_old), "")
    found = [report[name] for name in ("verdict", "algorithm", "n", "alpha", "gamma")]
    assert found == ["pass", "td", 1, 0.2, 0.8]


@pytest.mark.slow
def test_one_wrong_update_is_found_in_a_long_log():
    assert (
        "all 60,000 updates are right" in audit_updates(walk_log(60_000, [0.0] * 5), "")["summary"]
    )
    report = audit_updates(walk_log(60_000, [0.0] * 5, wrong_at=43_210), "")
    assert report["verdict"] == "fail"
    assert "at τ = 10 in episode 2160" in report["details"][0]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_accepts_the_logs_of_train(algorithm):
    world = "random-walk" if ALGORITHMS[algorithm].state_values else "cliff"
    options = f"--algorithm {algorithm} --gamma 0.9 --episodes 20 --step-cap 60 --log --out run"
    if ALGORITHMS[algorithm].state_values and ALGORITHMS[algorithm].needs_target:
        options += " --target 0.4,0.6"
    trained = CliRunner().invoke(app, ["train", world, *options.split()])
    command = trained.stdout.partition("nstep audit")[2].split()
    assert CliRunner().invoke(app, ["audit", *command]).exit_code == 0
