"""A case that has been released keeps its input, its tags and its answer."""

import hashlib
import json
from pathlib import Path

from nstep.cases.golden import golden_cases

RELEASED = json.loads(Path(__file__).with_name("released.json").read_bytes())
"""For each golden file, the digest of each case that it was released with. Only add to it."""


def digest(case):
    text = json.dumps([case.input, case.tags, case.expected, case.exact], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def test_every_released_case_is_unchanged():
    released = {
        f"{file}/{name}": RELEASED[file][name] for file in RELEASED for name in RELEASED[file]
    }
    today = {case.id: digest(case) for case in golden_cases()}
    assert [id for id in released if today.get(id) != released[id]] == []


def test_the_digest_sees_the_last_digit_of_an_answer():
    case = next(case for case in golden_cases() if case.id == "batch/gae/one-step")
    (advantage,) = case.expected["advantages"][0]
    changed = case.model_copy(update={"expected": {"advantages": [[advantage * (1 + 1e-15)]]}})
    assert digest(changed) != digest(case) == RELEASED["batch/gae"]["one-step"]
