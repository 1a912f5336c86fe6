"""Implementations that misbehave. Each does so on the case `n2`, between two that it gets right."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import nstep
from nstep.cases.golden import golden_cases

IDS = [f"updates/td/n{n}" for n in (1, 2, 3)]

SCRIPT = """
import json, os, subprocess, sys, time
answers = {answers}
for line in sys.stdin:
    id = json.loads(line)["id"]
    reply = {{"id": id, "output": answers[id]}}
    if id.endswith("n2"):
        print("last words", file=sys.stderr, flush=True)
        {mischief}
    print(json.dumps(reply), flush={flush})
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)

    def write(mischief, flush=True):
        answers = {case.id: case.expected for case in golden_cases() if case.id in IDS}
        script = tmp_path / "implementation.py"
        script.write_text(SCRIPT.format(answers=answers, mischief=mischief, flush=flush))
        return [sys.executable, "-S", str(script)]

    return write


@pytest.mark.parametrize(
    ("mischief", "message"),
    [
        ("1 / 0", "exited with status 1"),
        ("sys.exit()", "exited with status 0"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("time.sleep(60)", "gave no answer"),
        ("while True: print('x' * 99, 'last words', file=sys.stderr)", "gave no answer"),
        ("os.close(1); time.sleep(60)", "closed its output"),
        ("print('step 1')", "stray line"),
        ("sys.stdout.buffer.write(b'\\xff\\n')", "stray line"),
        ("while True: print('spam')", "flooded its output: spam"),
        ("while True: print('x' * 9999, end='')", "flooded"),
        ("print(reply, flush=True); continue", "isn't one line of JSON"),
        ("print(json.dumps(reply, indent=1), flush=True); continue", "isn't one line of JSON"),
        ("reply['id'] = 'other'", 'wrong id, "other"'),
        ("reply = reply['output']", "wrong id, null"),
        ("del reply['output']", "exactly one of"),
        ("reply = {'id': id, 'error': 'no luck'}", "no luck"),
        ("reply['output']['values'][0] = float('nan')", "values[0] is NaN"),
        ("reply['output']['values'][0] = None", "values[0] is null"),
        ("reply['output']['values'][0] = 10**400", "values[0] is infinite"),
        ("reply['output']['values'][0] = '1'", "values[0] should be a number"),
        ("reply['output']['values'].pop()", "values has length 4, not 5"),
        ("reply['output']['updates'][0].pop()", "updates[0] has length 5, not 6"),
        ("reply['output']['updates'] = reply['output']['updates'][0]", "updates"),
        ("reply['output'] = []", "should be an object"),
        ("reply['output'] = {}", "values is missing"),
    ],
)
def test_misbehaviour_is_named_and_the_other_cases_still_run(command, mischief, message):
    hangs = "no answer" in message
    report = nstep.check(command(mischief), id=IDS, timeout=1.5 if hangs else 20)
    assert [result.is_wrong for result in report.results] == [False, True, False]
    assert message in report.results[1].message
    assert "last words" in str(report)
    assert json.dumps(report.to_json(), allow_nan=False)
    assert not report


def test_replies_that_are_held_back_are_recognised(command):
    report = nstep.check(command("pass", flush=False), id=IDS, timeout=0.5)
    assert "flush stdout" in str(report)
    assert report.counts["errors"] == 3


def test_a_program_that_cannot_start_is_tried_only_twice(tmp_path):
    starts = tmp_path / "starts"
    code = f"open({str(starts)!r}, 'a').write('x'); import no_such_module"
    report = nstep.check([sys.executable, "-S", "-c", code], level="returns")
    assert "No module named 'no_such_module'" in str(report)
    assert len(starts.read_text()) < 5  # A busy machine may miss the exit at first.
    assert report.counts["errors"] == len(report.results)


def test_control_characters_of_stderr_stay_text(command):
    report = nstep.check(command("sys.exit('\\x1b[2J[bold]')"), id=IDS)
    assert "\\x1b[2J[bold]" in str(report)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def leaving_a_child(pids, then):
    record = f"open({str(pids)!r}, 'w').write(f'{{os.getpid()}} {{child.pid}}')"
    return f"child = subprocess.Popen(['sleep', '600']); {record}; {then}"


@pytest.mark.parametrize("then", ["pass", "sys.exit(1)"])
def test_no_process_is_left_behind(command, tmp_path, then):
    nstep.check(command(leaving_a_child(tmp_path / "pids", then)), id=IDS)
    assert eventually(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_nor_when_the_checker_is_stopped(command, tmp_path, number):
    pids = Path(tmp_path / "pids")
    target = command(leaving_a_child(pids, "time.sleep(600)"))
    checker = subprocess.Popen(
        [sys.executable, "-m", "nstep", "check", "--id", IDS[1], "--", *target],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert eventually(lambda: pids.exists() and pids.read_text())
    os.kill(checker.pid, number)
    assert checker.wait(30) != 0
    assert eventually(lambda: not any(map(is_running, pids.read_text().split())))


def test_a_failure_that_depends_on_earlier_requests_is_said_to(command):
    mischief = "reply['output']['values'][0] += len(answers) < 3"
    target = command(mischief)
    script = Path(target[-1])
    script.write_text(script.read_text() + "    del answers[id]\n")
    assert "something is kept from one request" in str(nstep.check(target, id=IDS))
