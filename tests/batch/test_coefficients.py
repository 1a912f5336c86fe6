"""The proofs read the coefficients that run, and fail if those are wrong."""

from dataclasses import replace

import pytest

import nstep
from nstep.batch import coefficients
from nstep.batch.coefficients import decay, gae, v_trace_return


def bootstraps_from_terminal_states(step):
    return step.R + step.gamma * step.V_next - step.V, decay(step)


def crosses_ends(step):
    return gae(step)[0], step.gamma * step.lam


@pytest.mark.parametrize(
    ("claim", "name", "change"),
    [
        ("batch-state-values", "GAE", {"carried": bootstraps_from_terminal_states}),
        ("batch-state-values", "GAE", {"carried": crosses_ends}),
        ("batch-v-trace", "V_TRACE", {"results": (v_trace_return, gae)}),
        ("batch-action-values", "RETRACE", {"carried": coefficients.traced_error}),
    ],
)
def test_a_wrong_coefficient_is_refuted(claim, name, change, monkeypatch):
    monkeypatch.setattr(coefficients, name, replace(getattr(coefficients, name), **change))
    [result] = nstep.prove(claim)
    assert result.verdict == "refuted"
