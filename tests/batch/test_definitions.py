"""nstep.batch against the definitions, on every shape, layout and horizon."""

from inspect import signature

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nstep import batch
from nstep.cases.batch import ALGORITHMS, drafts, solve
from nstep.spec import streams
from tests.batch.support import FUNCTIONS, LAYOUTS, assert_close, compute, random_input

DTYPES = [np.float32, np.float64]


def definition(algorithm, fields):
    lists = {name: x.tolist() if isinstance(x, np.ndarray) else x for name, x in fields.items()}
    return solve(algorithm, ALGORITHMS[algorithm].model_construct(**lists), float)


def assert_defined(algorithm, fields, dtype):
    expected, got = definition(algorithm, fields), compute(algorithm, fields | {"time_axis": -1})
    assert got.keys() == expected.keys()
    for name in expected:
        assert_close(got[name], np.nan_to_num(np.array(expected[name], float)), dtype)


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
    seed=st.integers(0, 2**32),
)
def test_any_small_input(algorithm, rows, steps, n, ends, dtype, layouts, gamma, lam, seed):
    scalars = {name: x for name, x in {"gamma": gamma, "lam": lam}.items() if x is not None}
    fields = random_input(algorithm, (rows, steps), dtype, seed, ends, layouts, n=n, **scalars)
    assert_defined(algorithm, fields, dtype)


def sequential_lambda_returns(rewards, next_values, terminated, truncated, gamma, lam, n):
    """The definition's step on whole arrays, which is quick enough for inputs of many tiles."""
    gamma = np.where(terminated, 0, gamma)
    lam = np.where(truncated, 0, lam)
    lam[:, -1] = 0
    G = next_values.astype(np.float64)
    if n is None:
        for t in reversed(range(G.shape[1])):
            following = G[:, min(t + 1, G.shape[1] - 1)]
            step = (x[:, t] for x in (rewards, gamma, lam, next_values))
            G[:, t] = streams.lambda_step(*step, following)
        return G
    following = G
    for _ in range(n):
        G = streams.lambda_step(rewards, gamma, lam, next_values, following)
        following = np.roll(G, -1, axis=1)
    return G


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 4099), (3, 1031), (13, 700), (101, 90), (1500, 3)])
def test_inputs_of_many_tiles(shape, layout):
    for seed, n in enumerate([None, 1, 4, 13, 70]):
        dtype = DTYPES[seed % 2]
        fields = random_input(
            "lambda-return", shape, dtype, seed, 0.002, [layout], n=n, gamma=0.995, lam=0.99
        )
        assert_close(batch.lambda_returns(**fields), sequential_lambda_returns(**fields), dtype)


def test_wide_time_major_arrays_are_cut_into_panels():
    fields = random_input(
        "lambda-return", (77, 400), np.float64, 0, 0.002, ["time-major"], n=64, gamma=0.99
    )
    assert_close(batch.lambda_returns(**fields), sequential_lambda_returns(**fields), np.float64)


def test_any_traces():
    fields = random_input("retrace", (1, 30), np.float64, 0, 0.05, n=7)
    traces = fields.pop("target") / fields.pop("behaviour")
    row = {name: x[0].tolist() for name, x in fields.items() if name != "n"}
    stream = streams.Stream(*(row.pop(name) for name in signature(streams.Stream).parameters))
    expected = streams.off_policy_returns(stream, **row, traces=traces[0].tolist(), n=7)
    assert_close(batch.off_policy_returns(**fields, traces=traces), [expected], np.float64)
