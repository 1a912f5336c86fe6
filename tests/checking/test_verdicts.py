"""What is no pass, what is no failure, and what a report says of each."""

import io
import sys

import nstep
from nstep.spec.interfaces import __file__ as another_file


def only_td(request):
    if request["algorithm"] != "td":
        raise NotImplementedError("td alone")
    return nstep.solve(request)


def test_an_algorithm_that_was_asked_for_must_be_compared():
    report = nstep.check(only_td, algorithm=["td", "sarsa"], level="returns")
    assert (report.ok, report.counts["failed"]) == (False, 0)
    assert "no case of sarsa was compared" in str(report)
    assert "td alone (test_verdicts.py, line 12)" in str(report)


def test_and_so_must_a_level():
    assert not nstep.check(only_td, level=["returns", "batch"])


def test_a_pass_names_what_was_left_out():
    report = nstep.check(only_td, level="returns", skip_tag="truncation")
    assert "Tested td at the level returns, except time limits" in " ".join(str(report).split())


def test_not_implemented_in_another_file_is_an_error():
    def solve(request):
        exec(compile("raise NotImplementedError('abstract')", another_file, "exec"))

    assert nstep.check(solve, id="returns/td/n1").counts["errors"] == 1


def test_an_output_is_judged_or_named():
    def solve(request, name):
        return nstep.solve(request) | {name: request["input"]["values"]}

    assert not nstep.check(lambda request: solve(request, "returns"), id="batch/gae/plain")
    report = nstep.check(lambda request: solve(request, "baseline"), id="batch/gae/plain")
    assert report.ok
    assert "were ignored: baseline" in str(report)


def test_a_convention_fails_nobody_and_old_lists_of_failures_still_hold(tmp_path):
    def solve(request):
        output = nstep.solve(request)
        output["advantages"][0][0] += "stale-values" in request["tags"]
        return output

    (known := tmp_path / "known.txt").write_text("batch/gae/stale-values")
    assert nstep.check(solve, algorithm="gae")
    assert nstep.check(solve, algorithm="gae", known_failures=known)


def test_a_report_prints_where_there_is_no_gamma(monkeypatch):
    report = nstep.check(lambda rewards, gamma: rewards)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    print(report, flush=True)
    assert b"gamma R_" in sys.stdout.buffer.getvalue()


def test_jupyter_shows_the_whole_report():
    class Printer(list):
        text = list.append

    report = nstep.check(only_td, id="returns/td/n1")
    report._repr_pretty_(shown := Printer(), False)
    assert shown == [str(report)]
