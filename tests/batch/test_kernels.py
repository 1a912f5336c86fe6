"""The compiled kernels: their numbers on every way through memory, and when they are used."""

import multiprocessing
import os
import subprocess
import sys
from textwrap import dedent

import numpy as np
import pytest

from nstep import batch
from nstep.batch import kernels, scan, shares
from nstep.errors import InputError
from tests.batch.support import (
    LAYOUTS,
    assert_close,
    assert_defined,
    compute,
    random_input,
    sequential_lambda_returns,
)

slow = pytest.mark.slow


@pytest.fixture
def only_compiled(compiled, monkeypatch):
    monkeypatch.delattr(scan, "solve")


def python(code, **variables):
    command = [sys.executable, "-c", dedent(code)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.split()


def test_a_kernel_takes_over_once_the_calls_have_cost_enough(compiled, monkeypatch):
    fields = random_input(
        "gae", (8, 300), np.float32, layouts=["time-major"], n=None, gamma=0.9, lam=0.8
    )
    monkeypatch.setattr(kernels, "PATIENCE", 2 * (kernels.ITEMS_A_CALL + 8 * 300))
    for _ in range(2):
        assert_defined("gae", fields, np.float32)
    assert not kernels.ledger.prepared
    monkeypatch.delattr(scan, "solve")
    for _ in range(2):
        assert_defined("gae", fields, np.float32)
    with pytest.raises(InputError, match="lam must be from 0 to 1"):
        compute("gae", fields | {"lam": 1.5, "time_axis": 1})


@slow
@pytest.mark.parametrize(
    ("algorithm", "rows", "layout", "n", "masked"),
    [
        ("per-decision-return", 3, "rows", None, False),
        ("control-variate-return", 4, "time-major", None, True),
        ("v-trace", 256, "time-major", None, True),
        ("v-trace", 2, "rows", 5, False),
        ("tree-backup-return", 3, "time-major", 2, False),
        ("q-sigma-return", 3, "rows", None, True),
        ("retrace", 12, "time-major", None, False),
        ("retrace", 3, "strided", None, False),
    ],
)
def test_each_return(algorithm, rows, layout, n, masked, only_compiled):
    for seed, steps in (1, 6), (3, 8000 // rows // 4):
        fields = random_input(
            algorithm, (rows, steps), np.float32, seed, 0.03, [layout], masked, n=n
        )
        assert_defined(algorithm, fields, np.float32)


@slow
@pytest.mark.parametrize("shared", [False, True], ids=["whole", "shared"])
@pytest.mark.parametrize("layouts", [*([name] for name in LAYOUTS), list(LAYOUTS)], ids=str)
def test_any_layout_of_many_tiles(layouts, shared, only_compiled, monkeypatch):
    if shared:
        monkeypatch.setattr(shares, "LEAST_ITEMS", 64)
        monkeypatch.setattr(shares, "SHARE_ITEMS", 2000)
    for shape in (1, 9001), (3, 2031), (8, 700), (1500, 7), (520, 75):
        for n in None, 1, 4, 13, 70:
            fields = random_input(
                "lambda-return", shape, np.float64, 0, 0.002, layouts, n=n, gamma=0.995, lam=0.99
            )
            expected = sequential_lambda_returns(**fields)
            for _ in range(2):  # The second call uses what the first has prepared.
                assert_close(batch.lambda_returns(**fields), expected, np.float64)


@slow
@pytest.mark.parametrize("n", [None, 4])
@pytest.mark.parametrize("inner", [1, 3, 8, 260])
def test_time_between_other_axes_and_no_nan_crosses_an_end(inner, n, only_compiled):
    fields = random_input("lambda-return", (2 * inner, 90), np.float64, n=n, gamma=0.9, lam=0.9)
    expected = sequential_lambda_returns(**fields)
    fields["next_values"][fields["terminated"]] = np.nan
    fields["rewards"][-1] = expected[-1] = np.nan

    def view(x):
        return x.reshape(2, inner, 90).swapaxes(1, 2).copy() if np.ndim(x) else x

    result = batch.lambda_returns(**{name: view(x) for name, x in fields.items()}, time_axis=1)
    np.testing.assert_allclose(result, view(expected), atol=1e-12)


@slow
@pytest.mark.parametrize("name", ["target", "behaviour", "gamma", "lam", "sigma"])
def test_one_bad_item_is_found_wherever_it_is(name, compiled, monkeypatch):
    monkeypatch.setattr(shares, "LEAST_ITEMS", 64)
    for shape, (row, t) in ((1, 3), (0, 2)), ((9, 301), (8, 300)), ((64, 50), (0, 17)):
        for bad in -0.5, np.nan, np.inf:
            fields = random_input("q-sigma-return", shape, np.float32, 1, masked=True, n=None)
            fields[name][row, t], fields["mask"][row, t] = bad, True
            with pytest.raises(InputError, match=rf"^{name}\[{row}, {t}\] is "):
                compute("q-sigma-return", fields)


@slow
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_can_use_the_threads(only_compiled, monkeypatch):
    monkeypatch.setattr(shares, "LEAST_ITEMS", 64)
    fields = random_input("lambda-return", (8, 100), np.float64, gamma=0.9, lam=0.9)
    expected = compute("lambda-return", fields)["returns"]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        result = pool.apply_async(compute, ("lambda-return", fields)).get(timeout=60)
    np.testing.assert_array_equal(result["returns"], expected)


LOOP = """
    import hashlib, sys, threading
    import numpy as np

    def loop(shape, calls):
        from nstep import batch
        x = np.random.default_rng(0).random(shape, np.float32)
        for _ in range(calls):
            result = batch.gae(x, x, x, x < 0.001, x < 0.002, gamma=0.99, lam=0.95)
            print(hashlib.sha256(result).hexdigest())
        print("numba" in sys.modules)
"""


def test_a_short_program_loads_no_compiler():
    assert python(LOOP + "    loop((8, 128), 200)")[-1] == "False"


@slow
def test_a_program_gets_the_same_bits_whatever_is_cached_and_on_any_number_of_cores(tmp_path):
    code = LOOP + "    loop((2, 1 << 19), 18)"
    cold = python(code, NUMBA_CACHE_DIR=str(tmp_path))
    files = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.nbc")}
    assert cold[-1] == "True"
    assert cold == python(code, NUMBA_CACHE_DIR=str(tmp_path), NUMBA_NUM_THREADS="1")
    assert files == {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.nbc")} != {}
    assert python(code, NUMBA_DISABLE_JIT="1")[:-1] == [cold[0]] * 18


@slow
def test_a_thread_that_outlives_the_main_one():
    late = "lambda: threading.main_thread().join() or loop((2, 1 << 19), 18)"
    assert len(python(f"{LOOP}    threading.Thread(target={late}).start()")) == 19
