import json

import pytest

import nstep
from nstep.cases.format import LEVELS

ONLY = {"algorithm": "td", "level": "updates"}


def wrong_where_no_golden_case_looks(request):
    given = request["input"]
    if 0.1 < given["gamma"] < 0.3:
        request["input"] = given | {"gamma": 0.5}
    return nstep.solve(request)


@pytest.mark.slow
def test_a_failure_is_shrunk_saved_and_can_be_rerun(tmp_path):
    assert nstep.check(wrong_where_no_golden_case_looks, **ONLY)
    report = nstep.check(wrong_where_no_golden_case_looks, fuzz=100, fuzz_dir=tmp_path, **ONLY)
    assert report.counts["failed"] == 1
    (saved,) = tmp_path.iterdir()
    (case,) = json.loads(saved.read_bytes())["cases"]
    assert sum(len(episode["rewards"]) for episode in case["input"]["episodes"]) <= 2
    assert f"--cases {saved}" in str(report)
    assert not nstep.check(wrong_where_no_golden_case_looks, cases=saved)
    assert nstep.check(nstep.solve, cases=saved)


def test_the_seed_settles_the_cases():
    def ids(seed):
        return [r.case.id for r in nstep.check(nstep.solve, fuzz=10, seed=seed, **ONLY).results]

    assert ids(1) == ids(1) != ids(2)


def test_filters_on_tags_hold_for_generated_cases():
    report = nstep.check(nstep.solve, fuzz=20, skip_tag="truncation", **ONLY)
    assert report.fuzzed > 10
    assert not any("truncation" in result.case.tags for result in report.results)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.slow
def test_the_reference_passes(level, tmp_path):
    report = nstep.check(nstep.solve, level=level, fuzz=42, fuzz_dir=tmp_path)
    assert report.ok
    assert report.fuzzed > 30
