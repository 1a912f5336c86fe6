import pytest

from tests.auditing.strangers.sweep import shortfalls, sweep


@pytest.mark.slow
def test_audits_of_strangers_meet_the_bar():
    seeds = sweep()
    assert not shortfalls(seeds), {key: (len(some), some[:8]) for key, some in seeds.items()}
