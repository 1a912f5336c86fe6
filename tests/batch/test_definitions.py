"""nstep.batch against the definitions, on every shape, layout and horizon."""

from inspect import signature

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nstep import batch
from nstep.cases.batch import drafts
from nstep.spec import streams
from tests.batch.support import (
    FUNCTIONS,
    LAYOUTS,
    assert_close,
    assert_defined,
    compute,
    random_input,
    sequential_lambda_returns,
)

DTYPES = [np.float32, np.float64]


def test_the_golden_inputs():
    for draft in drafts():
        if "write_pointer" not in draft.input:
            assert_defined(draft.algorithm, draft.input, np.float64)


@pytest.mark.parametrize("algorithm", FUNCTIONS)
@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    rows=st.integers(1, 11),
    steps=st.integers(1, 45),
    n=st.none() | st.integers(1, 46),
    ends=st.sampled_from([0, 0.03, 0.3]),
    dtype=st.sampled_from(DTYPES),
    layouts=st.lists(st.sampled_from(list(LAYOUTS)), min_size=1, max_size=3),
    gamma=st.none() | st.floats(0, 1),
    lam=st.none() | st.floats(0, 1),
    masked=st.booleans(),
    seed=st.integers(0, 2**32),
)
def test_any_small_input(algorithm, rows, steps, n, ends, dtype, layouts, gamma, lam, masked, seed):
    scalars = {name: x for name, x in {"gamma": gamma, "lam": lam}.items() if x is not None}
    fields = random_input(
        algorithm, (rows, steps), dtype, seed, ends, layouts, masked, n=n, **scalars
    )
    assert_defined(algorithm, fields, dtype)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 9001), (13, 700), (3000, 3)])
def test_large_inputs(shape, layout):
    for seed, n in enumerate([None, 1, 4, 13, 70]):
        dtype = DTYPES[seed % 2]
        fields = random_input(
            "lambda-return", shape, dtype, seed, 0.002, [layout], n=n, gamma=0.995, lam=0.99
        )
        assert_close(batch.lambda_returns(**fields), sequential_lambda_returns(**fields), dtype)


@pytest.mark.parametrize("algorithm", FUNCTIONS)
@pytest.mark.parametrize("n", [None, 3])
def test_time_on_any_axis(algorithm, n):
    fields = random_input(algorithm, (6, 11), np.float64, n=n, masked=True)
    arrays = {name: x for name, x in fields.items() if isinstance(x, np.ndarray)}
    expected = compute(algorithm, fields)
    for time_axis, view in (
        (0, lambda x: x.swapaxes(0, 1).copy()),
        (-2, lambda x: x[:, :, None]),
        (1, lambda x: x.reshape(2, 3, *x.shape[1:]).swapaxes(1, 2).copy()),
    ):
        moved = {name: view(x) for name, x in arrays.items()}
        for name, x in compute(algorithm, fields | moved | {"time_axis": time_axis}).items():
            assert_close(x, view(expected[name]), np.float64)


def test_any_traces():
    fields = random_input("retrace", (1, 30), np.float64, 0, 0.05, n=7)
    traces = fields.pop("target") / fields.pop("behaviour")
    row = {name: x[0].tolist() for name, x in fields.items() if name != "n"}
    stream = streams.Stream(*(row.pop(name) for name in signature(streams.Stream).parameters))
    expected = streams.off_policy_returns(stream, **row, traces=traces[0].tolist(), n=7)
    assert_close(batch.off_policy_returns(**fields, traces=traces), [expected], np.float64)
