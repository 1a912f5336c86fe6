"""`nstep audit` on logs and tables as people save them."""

import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import nstep
from nstep.cli.main import app
from nstep.spec import ALGORITHMS
from tests.auditing.learners import play_spec

LOG = """episode,state,action,reward,next_state,terminated,truncated,next_action
1,0,1,0.5,1,0,0,
1,1,0,-1.25,0,0,0,
1,0,0,2,2,1,0,
2,0,1,0.5,1,0,0,
2,1,1,3,0,0,1,0
"""
# Two-step Sarsa with α = γ = 0.5. The returns are -0.125, -0.25, 2, then 2.25 and 3.5.
TABLE = """state,action,value
0,0,1.0
0,1,1.09375
1,0,-0.125
1,1,1.75
"""
SARSA = "--algorithm sarsa --n 2 --alpha 0.5 --gamma 0.5"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def audit(log=LOG, table=TABLE, options=SARSA, name="log.csv"):
    for path, text in ((name, log), ("table.csv", table)):
        Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return CliRunner().invoke(app, ["audit", name, "--table", "table.csv", *options.split()])


def by_rows(change):
    return lambda text: "".join(",".join(change(line.split(","))) + "\n" for line in text.split())


def as_json_lines(text):
    header, *rows = (line.split(",") for line in text.split())
    objects = ({k: json.loads(v) for k, v in zip(header, row, strict=True) if v} for row in rows)
    return "\n".join(map(json.dumps, objects))


def in_e_notation(cell):
    return cell if cell[:1].isalpha() else f"{float(cell or 'nan'):.18e}"


FORMS = {
    "as it is": str,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": by_rows(lambda cells: [f'"{c.replace(".", ",")}"' for c in cells]),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "other case": lambda text: text.title().replace("_", " "),
    "other order and an extra column": by_rows(lambda cells: ["note", *cells[::-1]]),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n  \n"),
    "a title": lambda text: 'State values; run "7", n = 2\n\n' + text,
    "whole numbers with a point": by_rows(lambda cells: [c + ".0" * c.isdigit() for c in cells]),
    "numpy.savetxt": lambda text: "# " + by_rows(lambda cells: map(in_e_notation, cells))(text),
    "JSON Lines": as_json_lines,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_result(form):
    result = audit(form(LOG), form(TABLE), SARSA + " --json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["steps"], report["largest_difference"]) == (0, 5, 0)


@pytest.mark.parametrize(
    ("yes", "no"), [("True", "False"), ("TRUE", "FALSE"), ("1", ""), ("WAHR", "FALSCH")]
)
def test_flags(yes, no):
    words = {"1": yes, "0": no}
    worded = by_rows(lambda cells: [*cells[:5], *(words.get(c, c) for c in cells[5:7]), cells[7]])
    assert audit(worded(LOG)).exit_code == 0


@pytest.mark.parametrize(("decimals", "status"), [(17, 0), (5, 0), (2, 3)])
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


def relabelled(text, changes):
    header = text.split()[0].split(",")
    kinds = [changes.get(name.removeprefix("next_"), {}) for name in header]
    return by_rows(lambda cells: [kind.get(c, c) for kind, c in zip(kinds, cells, strict=True)])(
        text
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"state": {"0": '"(0, 1)"', "1": "hall", "2": ""}, "action": {"0": "left", "1": "right"}},
        {"state": {"0": "-7", "1": "9000000000"}, "action": {"0": "1", "1": "2"}},
    ],
)
def test_states_and_actions_may_have_any_names(changes):
    assert audit(relabelled(LOG, changes), relabelled(TABLE, changes)).exit_code == 0


def test_a_file_name_is_no_pattern():
    Path("log1.csv").write_text("other")
    assert audit(name="log[1].csv").exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,1,0,-1.25", "\n1,2,0,-1.25", "line 4: the steps don't chain: state is 2, but the row"),
        ("-1.25", "about 1", "line 3: reward is 'about 1', but must be a finite number"),
        ("-1.25", "", "line 3: reward is empty"),
        ("-1.25", '"1,250"', "line 3: reward is '1,250'"),
        ("3,0,0,1,0", "3,5,0,0,1,0", "line 6: has more cells than the header"),
        ("2,2,1,0", "2,2,maybe,0", "line 4: terminated is 'maybe'"),
        ("\n2,", "\n1,", "line 4: is terminated, but the next row has the same episode"),
        ("\n2,", "\n0,", "line 5: episode 0 follows episode 1"),
        ("0,0,\n", "0,0,{}\n", "line 4: the steps don't chain: action is 0"),
        ("terminated", "done", "has no column terminated"),
        ("truncated", "Reward", "has 2 columns called reward"),
        (LOG, "", "is empty"),
        (LOG, LOG.split()[0], "has no rows"),
        (LOG, as_json_lines(LOG) + "\n{oops", "can't be read"),
    ],
)
def test_a_bad_log_is_refused_with_the_cause(old, new, message):
    result = audit(LOG.replace(old, new).replace("{}", "0", 1).replace("{}", "1"))
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE + "1,1,2\n", "line 6: gives the entry [1, 1] a second time"),
        (TABLE.replace("1.75", "?"), "line 5: value is '?'"),
        (TABLE.encode("utf-16"), "is not UTF-8"),
        ("state,value\n0,1\n", "has no column action"),
        ("state,action,value\ns0,0,1\n", "with states like 0"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(table, message):
    result = audit(table=table)
    assert result.exit_code == 2
    assert message in result.stderr


def with_column(name, values):
    lines = zip(LOG.split(), [name, *values], strict=True)
    return "".join(f"{line},{value}\n" for line, value in lines)


def test_a_step_size_is_one_for_each_episode():
    assert audit(with_column("alpha", ["", "", "", 0.5, ""])).exit_code == 0
    assert audit(with_column("alpha", ["", "", "", 0.1, ""])).exit_code == 1
    assert "line 6: alpha changes" in audit(with_column("alpha", [0.5] * 4 + [0.1])).stderr


def test_an_epsilon_that_the_log_overrules_accuses_nobody():
    options = SARSA.replace("sarsa", "expected-sarsa") + " --epsilon 0"
    greedy = TABLE.replace("1.75", "1.7734375")
    assert audit(LOG, greedy, options).exit_code == 0
    result = audit(with_column("epsilon", [0.5] * 5), greedy, options)
    assert result.exit_code == 3
    assert "rename it" in result.stdout


def test_round_numbers_in_a_log_are_taken_as_exact():
    log = with_column("alpha", [0.25] * 5)
    table = "state,action,value\n0,0,{}\n0,1,{}\n1,0,{}\n1,1,{}\n"
    right = np.array([0.5, 0.5078125, -0.0625, 0.8125])
    assert audit(log, table.format(*right)).exit_code == 0
    assert audit(log, table.format(*right * 1.01)).exit_code == 1


def test_a_fault_is_named_first():
    table = TABLE.replace("1.09375", "0.96875").replace("1.75", "1.5")
    result = audit(table=table)
    assert result.exit_code == 1
    assert result.stdout.startswith("FAIL: Your sarsa treats a truncated episode as terminated.")


@pytest.mark.parametrize(
    ("log", "table", "said"),
    [
        (
            LOG.replace("1,0,0,2,2,1,0,\n", "").replace("3,0,0,1,0", "3,1,0,0,\n2,1,1,3,0,0,1,0"),
            TABLE,
            "episode 1 stops",
        ),
        (LOG.replace("\n2,", "\n3,"), TABLE.replace("1.75", "1.9"), "episode 3 follows"),
        (LOG, TABLE.replace("1,0,-0.125\n", ""), "lacks Q[1, 0]"),
    ],
)
def test_missing_rows_accuse_nobody(log, table, said):
    result = audit(log, table)
    assert result.exit_code == 3
    assert said in " ".join(result.stdout.split())


def test_the_digits_of_a_table_are_taken_at_their_word():
    assert audit(table=TABLE.replace("1.09375", "1.094")).exit_code == 0
    assert audit(table=TABLE.replace("1.09375", "1.09400")).exit_code == 1


def printed(values, form):
    rows = (
        ",".join([*map(str, entry), form % values[entry]]) for entry in np.ndindex(values.shape)
    )
    return "\n".join(["state,action,value", *rows])


@pytest.mark.parametrize(
    ("form", "error", "status"), [("%.6f", 0, 0), ("%.2f", 0, 3), ("%.17g", 1e-4, 1)]
)
def test_a_log_with_rounded_numbers(form, error, status):
    (env, Q), _ = play_spec("sarsa", n=2, zero=True, limit=None)
    tape, names, rows = env.tape, [key[0] for key in env.tape.numbers], [LOG.split()[0]]
    stops = [episode.first for episode in tape.episodes[1:]] + [len(tape.states)]
    for number, (episode, stop) in enumerate(zip(tape.episodes, stops, strict=True)):
        for t in range(episode.first, stop):
            after = 5 if t + 1 == stop else names[tape.states[t + 1]]
            step = f"{names[tape.states[t]]},{tape.actions[t]},{form % tape.rewards[t]},{after}"
            rows.append(f"{number},{step},{after == 5}")
    Q[0, 0] += error
    result = audit(
        "\n".join(rows), printed(Q, "%.17g"), "--algorithm sarsa --n 2 --alpha 0.25 --gamma 0.9"
    )
    assert result.exit_code == status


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
