import pytest

from tests.auditing.strangers.sweep import sweep

FALSE_VERDICTS = [("correct", "fail"), ("wrong", "pass")]


@pytest.mark.slow
def test_no_correct_stranger_fails_and_no_wrong_one_passes():
    """A sample. The shares that are inconclusive or unexplained need the whole sweep."""
    seeds = sweep(104)
    assert {k: v for k, v in seeds.items() if k[1:] in FALSE_VERDICTS or "no verdict" in k} == {}
    for way in ("record", "script"):
        assert (way, "correct", "pass") in seeds
    assert ("record", "wrong", "fail, explained") in seeds
