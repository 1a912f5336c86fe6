import subprocess
import sys

import pytest

SUITE = """
import nstep

def faulty(request):
    request["input"]["n"] += 1
    return nstep.solve(request)

def nothing(request):
    raise NotImplementedError

test_right = nstep.golden_tests(nstep.solve, id="updates/td/n?")
test_faulty = nstep.golden_tests(faulty, id="updates/td/n?", known_failures="known.txt")
test_bound = nstep.golden_tests(lambda rewards, gamma: rewards, id="batch/*/plain")
test_nothing = nstep.golden_tests(nothing, id="updates/td/n1")
"""


@pytest.mark.slow
def test_each_case_is_a_test_of_the_users_own_suite(tmp_path):
    (tmp_path / "test_mine.py").write_text(SUITE)
    (tmp_path / "known.txt").write_text("updates/td/n5")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "5 failed, 7 passed, 1 skipped, 1 xfailed" in output
    assert "[n-plus-one]" in output
    assert "No case was compared." in output
