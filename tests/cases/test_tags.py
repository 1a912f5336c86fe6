"""Code that skips a tag is still tested on everything else."""

from collections import defaultdict

import pytest

from nstep.cases.golden import golden_cases
from nstep.faults.catalogue import FAULTS
from nstep.faults.matrix import HIDDEN, stored_matrix

CASES = defaultdict(list)
for case in golden_cases():
    CASES[case.algorithm].append(case)

NEEDS = {
    "truncation": """
        truncation-as-termination truncated-tail-not-bootstrapped bootstrap-discount-full-n
        bootstrap-after-reset flush-dropped-on-truncation window-crosses-truncation
        ratio-omits-truncated-action batch-truncation-as-termination batch-crosses-truncation
        batch-bootstrap-after-reset batch-truncated-step-zeroed batch-advantage-from-next-episode
        batch-time-limit-bootstraps-own-state
    """,
    "terminal-entry": """
        terminal-entry-read terminal-entry-read-once terminal-state-updated
        batch-truncation-beats-termination batch-terminal-bootstrapped batch-first-flag-masks
        batch-last-flag-masks-all batch-short-window-never-terminal
    """,
    "open-end": """
        batch-open-end-as-termination batch-crosses-pointer batch-rows-joined
        batch-last-flag-masks-all batch-short-window-full-discount batch-bootstrap-discount-gamma
        batch-bootstrap-undiscounted batch-bootstrap-discount-one-short
        batch-last-step-bootstraps-own-state batch-sum-starts-from-bootstrap
    """,
    "stored-ratio": "ratio-stored ratio-recomputed behaviour-read-late",
    "ties": """
        ties-to-last ties-always-split ties-never-split tied-actions-all-greedy
        batch-watkins-cuts-at-ties
    """,
    "schedule": """
        alpha-schedule-ignored epsilon-schedule-ignored schedule-lasts zero-setting-ignored
    """,
    "both-flags": "batch-truncation-beats-termination",
    "parallel": "batch-rows-joined batch-rows-interleaved batch-flags-of-first-row",
    "wrap-around": "batch-pointer-ignored",
    "integer-rewards": "batch-integer-results",
    "per-step-lambda": "batch-lambda-of-next-step",
    "leak": "batch-leak-ignored",
    "masked-gap": "batch-masked-steps-zeroed batch-mask-ends-episode batch-mask-ignored",
    "masked-reward": "batch-masked-rewards-added",
}
"""For each tag, the faults that by their nature need it to show, in some algorithm at least."""


@pytest.mark.parametrize("algorithm", CASES)
def test_each_level_has_untagged_cases_and_each_tag_alone(algorithm):
    for level in {case.level for case in CASES[algorithm]}:
        tag_sets = {tuple(case.tags) for case in CASES[algorithm] if case.level == level}
        assert {(), *((tag,) for tags in tag_sets for tag in tags)} <= tag_sets, level


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_when_every_tag_that_it_does_not_need_is_skipped(fault):
    needed = {tag for tag, faults in NEEDS.items() if fault in faults.split()}
    for algorithm in FAULTS[fault].algorithms:
        marks = stored_matrix()["faults"][fault][algorithm]["marks"]
        exposing = [c for c, mark in zip(CASES[algorithm], marks, strict=True) if mark != HIDDEN]
        still_run = [case for case in exposing if needed.issuperset(case.tags)]
        assert still_run, algorithm
        assert {c.level for c in still_run} == {c.level for c in exposing}, algorithm
