"""Logs and tables as people save them give the same run and the same entries."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from nstep import InputError
from nstep.auditing.logs.cells import label
from nstep.auditing.logs.steps import read_log
from nstep.auditing.logs.tables import read_table

LOG = """episode,state,action,reward,next_state,terminated,truncated,next_action
1,0,1,0.5,1,0,0,
1,1,0,-1.25,0,0,0,
1,0,0,2,2,1,0,
2,0,1,0.5,1,0,0,
2,1,1,3,0,0,1,0
"""
TABLE = """state,action,value
0,0,1.0
0,1,1.09375
1,0,-0.125
1,1,1.75
"""
ENTRIES = {(0, 0): 1, (0, 1): 1.09375, (1, 0): -0.125, (1, 1): 1.75}
RUN = {
    "states": [0, 1, 2],
    "actions": [0, 1],
    "state": [0, 1, 0, 0, 1],
    "action": [1, 0, 0, 1, 1],
    "reward": [0.5, -1.25, 2, 0.5, 3],
    "stop": [3, 5],
    "last_state": [2, 0],
    "last_action": [-1, 0],
    "terminated": [True, False],
    "truncated": [False, True],
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def plain(run):
    return {name: list(part) for name, part in asdict(run).items() if name in RUN}


def by_rows(change, between=","):
    return lambda text: "".join(
        between.join(change(line.split(","))) + "\n" for line in text.split()
    )


def as_json_lines(text):
    header, *rows = (line.split(",") for line in text.split())
    objects = ({k: json.loads(v) for k, v in zip(header, row, strict=True) if v} for row in rows)
    return "\n".join(map(json.dumps, objects))


def in_e_notation(cells):
    return [cell if cell[:1].isalpha() else f"{float(cell or 'nan'):.18e}" for cell in cells]


def numbered(text):
    header, *rows = text.splitlines()
    return "\n".join([f"  {header}", *(f"{i:<2}{row}" for i, row in enumerate(rows))])


right_aligned = by_rows(lambda cells: [f"{cell:>12}" for cell in cells], "")

FORMS = {
    "as it is": str,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": by_rows(lambda cells: [f'"{c.replace(".", ",")}"' for c in cells]),
    "tabs": lambda text: text.replace(",", "\t"),
    "single spaces": lambda text: text.replace(",", " "),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "spaces and quotes": by_rows(lambda cells: [f'"{cell}"' for cell in cells], ", "),
    "aligned to the right": right_aligned,
    "aligned to the left": by_rows(lambda cells: [f"{cell:12}" for cell in cells[::-1]], ""),
    "aligned, with row numbers": lambda text: numbered(
        right_aligned(text.replace(",\n", ",NaN\n"))
    ),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "csv.writer on Windows": lambda text: text.replace("\n", "\r\r\n"),
    "other case": lambda text: text.title().replace("_", " "),
    "other order and an extra column": by_rows(lambda cells: ["note", *cells[::-1]]),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n  \n"),
    "a title": lambda text: 'State values; run "7", n = 2\n\n' + text,
    "whole numbers with a point": by_rows(lambda cells: [c + ".0" * c.isdigit() for c in cells]),
    "NumPy's repr": by_rows(
        lambda row: [f"np.float64({c})" if c[-1:].isdigit() else c for c in row]
    ),
    "savetxt": lambda text: "# " + by_rows(in_e_notation, " ")(text),
    "savetxt with commas": lambda text: "# " + by_rows(in_e_notation)(text),
    "savetxt with a width": lambda text: (
        "# "
        + by_rows(lambda cells: [c if c[:1].isalpha() else f"{c or -1:>7}" for c in cells], " ")(
            text
        )
    ),
    "JSON Lines": as_json_lines,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_is_read_alike(form, saved):
    assert plain(read_log(saved(form(LOG)))) == RUN
    assert read_table(saved(form(TABLE))).entries == ENTRIES


@pytest.mark.parametrize("name", ["log[1].csv", "reward=7/log.jsonl", "log.gz"])
def test_the_name_of_a_file_means_nothing(name, saved):
    assert plain(read_log(saved(as_json_lines(LOG), name))) == RUN


@pytest.mark.parametrize(
    ("yes", "no"),
    [("True", "False"), ("1", ""), ("np.True_", "np.False_"), ("WAHR", "FALSCH"), ("ДА", "НЕТ")],
)
def test_flags(yes, no, saved):
    words = {"1": yes, "0": no}
    worded = by_rows(lambda cells: [*cells[:5], *(words.get(c, c) for c in cells[5:7]), cells[7]])
    assert plain(read_log(saved(worded(LOG)))) == RUN


@pytest.mark.parametrize(
    "spellings",
    [
        ["3", "3.0", "3.000e+00", "np.int64(3)", "tensor(3)"],
        ["(0, 1)", "(0,1)", "[0, 1]", "[0 1]", "(0, np.int64(1))", "array([0, 1], dtype=int32)"],
        ["(14, True)", "[14,true]", "(14, np.True_)"],
        ["left", "'left'", "np.str_('left')"],
    ],
)
def test_one_name_may_be_printed_in_several_ways(spellings):
    assert len(set(map(label, spellings))) == 1


def test_different_names_stay_different():
    names = ["30", "3_0", "0x1e", "3e1", "1.1", "1.10", "((1, 2), (3,))", "((1,), (2, 3))", "[{}]"]
    assert len(set(map(label, names))) == len(names)


def test_a_word_for_nothing_can_be_an_action(saved):
    names = {"0": "none", "1": "nan"}
    named = by_rows(lambda c: [*c[:2], names.get(c[2], c[2]), *c[3:7], names.get(c[7], c[7])])
    run = read_log(saved(named(LOG)), ["none", "nan"])
    assert plain(run) == RUN | {"actions": ["none", "nan"]}


def test_an_empty_cell_in_the_middle_of_a_row_with_spaces(saved):
    log = LOG.replace("2,2,1", "2,,1")
    for form in right_aligned, FORMS["single spaces"]:
        assert plain(read_log(saved(form(log)))) == RUN | {"states": [0, 1, None]}


def test_updates_belong_to_the_latest_step(saved):
    log = """\
episode,state,action,reward,next_state,terminated,updated_state,updated_action,new_value
1,a,1,1,b,0,,,
1,b,0,2,end,1,a,1,1.0
,,,,,,b,0,1.5
2,a,0,0,end,1,a,0,0
"""
    run = read_log(saved(log))
    assert list(run.reward) == [1, 2, 0]
    step, state, action, old, new = map(list, run.updates)
    assert (step, state, action, new) == ([1, 1, 2], [0, 1, 0], [1, 0, 0], [1, 1.5, 0])
    assert np.isnan(old).all()


def with_column(name, values):
    lines = zip(LOG.split(), [name, *values], strict=True)
    return "".join(f"{line},{value}\n" for line, value in lines)


def test_a_setting_is_one_for_each_episode_unless_it_varies_within_one(saved):
    run = read_log(saved(with_column("alpha", [0.5, "", "", "", 0.25])))
    assert (list(run.per_episode["alpha"]), run.per_step) == ([0.5, 0.25], {})
    run = read_log(saved(with_column("alpha", [1, 1, 0.5, 1, 1])))
    assert (list(run.per_step["alpha"]), run.per_episode) == ([1, 1, 0.5, 1, 1], {})


def test_a_setting_must_be_sound_only_if_it_is_needed(saved):
    log = saved(with_column("behavior", ["calm"] * 5))
    assert read_log(log).per_step == {}
    with pytest.raises(InputError, match="line 2: behaviour is 'calm'"):
        read_log(log, needed=["behaviour"])


@pytest.mark.parametrize(("reward", "rounding"), [("-1.25", 0), ("-1.333", 0.0005)])
def test_only_rewards_that_look_rounded_are_taken_so(reward, rounding, saved):
    assert read_log(saved(LOG.replace("-1.25", reward))).rounding == pytest.approx(rounding)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,1,0,-1.25", "\n1,2,0,-1.25", "line 4: the steps don't chain: state is 2, but the row"),
        ("-1.25", "about 1", "line 3: reward is 'about 1', but must be a finite number"),
        ("-1.25", "", "line 3: reward is empty"),
        ("-1.25", '"1,250"', "line 3: reward is '1,250'"),
        ("3,0,0,1,0", "3,5,0,0,1,0", "line 6: has more cells than the header"),
        ("3,0,0,1,0", "3,None,0,1,0", "line 6: next_state is 'None'"),
        ("2,2,1,0", "2,2,maybe,0", "line 4: terminated is 'maybe'"),
        ("\n2,", "\n1,", "line 4: is terminated, but the next row has the same episode"),
        ("\n2,", "\n0,", "line 5: episode 0 follows episode 1"),
        ("0,0,\n", "0,0,{}\n", "line 4: the steps don't chain: action is 0"),
        ("terminated", "done", "has no column terminated"),
        ("truncated", "Reward", "has 2 columns called reward"),
        (LOG, "", "is empty"),
        (LOG, '[{"episode": 1}]', "is one JSON array"),
        (LOG, LOG.split()[0], "has no rows"),
        (LOG, as_json_lines(LOG) + "\n{oops", "can't be read"),
        (LOG, right_aligned(LOG) + "  3 0 1 0.5 1\n", "line 7: its cells don't match"),
    ],
)
def test_a_bad_log_is_refused_with_the_cause(old, new, message, saved):
    with pytest.raises(InputError, match=message):
        read_log(saved(LOG.replace(old, new).replace("{}", "0", 1).replace("{}", "1")))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE + "1,1,2\n", r"line 6: gives the entry \[1, 1\] a second time"),
        (TABLE.replace("1.75", "?"), r"line 5: value is '\?'"),
        (TABLE.replace("\n1,0", "\n,0"), "line 4: state is empty"),
        (TABLE.encode("utf-16"), "is not UTF-8"),
        (TABLE.replace("action", "move"), "need a column called action"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(table, message, saved):
    with pytest.raises(InputError, match=message):
        read_table(saved(table))
