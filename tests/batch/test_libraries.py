"""nstep.batch on PyTorch's and JAX's arrays, as a training loop holds them."""

from functools import partial

import numpy as np
import pytest

from nstep import batch
from nstep.batch import scan
from nstep.errors import InputError
from tests.batch.support import FUNCTIONS, assert_close, compute, random_input

pytestmark = pytest.mark.slow


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture(params=["torch", "jax.numpy"])
def library(request):
    return pytest.importorskip(request.param)


def split(fields, convert):
    """The arrays, converted, and the other arguments."""
    arrays = {name: convert(x) for name, x in fields.items() if isinstance(x, np.ndarray)}
    return arrays, {name: x for name, x in fields.items() if name not in arrays}


def assert_as_in_numpy(results, algorithm, fields):
    for name, expected in compute(algorithm, fields).items():
        assert_close(results[name], expected, np.float32)


@pytest.mark.parametrize("algorithm", FUNCTIONS)
@pytest.mark.parametrize(("n", "masked"), [(None, False), (None, True), (4, False), (4, True)])
def test_tensors_come_back_as_tensors_on_their_device(algorithm, n, masked, torch):
    fields = random_input(algorithm, (90, 101), np.float32, 1, n=n, masked=masked)
    arrays, settings = split(fields, torch.asarray)
    results = compute(algorithm, arrays | settings)
    assert {type(x) for x in results.values()} == {torch.Tensor}
    assert_as_in_numpy(results, algorithm, fields)
    # A tensor on `meta` has no numbers, so nothing can have been copied to the CPU.
    elsewhere = {name: x[:3, :9].to("meta") for name, x in arrays.items()}
    assert all(x.is_meta for x in compute(algorithm, elsewhere | settings).values())


@pytest.mark.parametrize("algorithm", FUNCTIONS)
def test_a_library_that_offers_nothing_beyond_the_standard(algorithm):
    strict = pytest.importorskip("array_api_strict")
    for n, masked in (None, True), (4, True):
        fields = random_input(algorithm, (90, 101), np.float32, 1, n=n, masked=masked)
        arrays, settings = split(fields, strict.asarray)
        results = compute(algorithm, arrays | settings)
        assert_as_in_numpy({k: np.from_dlpack(x) for k, x in results.items()}, algorithm, fields)


@pytest.mark.parametrize("algorithm", FUNCTIONS)
def test_inside_jit_and_vmap(algorithm, jax):
    n, masked = [(None, False), (4, True), (None, True), (4, False)][len(algorithm) % 4]
    fields = random_input(algorithm, (3, 21), np.float32, 1, n=n, masked=masked)
    arrays, settings = split(fields, jax.numpy.asarray)
    results = jax.jit(jax.vmap(lambda row: compute(algorithm, row | settings)))(arrays)
    assert_as_in_numpy(results, algorithm, fields)


def test_traced_settings_and_no_gradient_in_jax(jax):
    fields = random_input("v-trace", (3, 21), np.float32, gamma=0.9, n=None)
    arrays, settings = split(fields, jax.numpy.asarray)
    del settings["n"]
    results = jax.jit(lambda given: compute("v-trace", given))(arrays | settings)
    assert_as_in_numpy(results, "v-trace", fields)

    def total(given):
        return batch.v_trace(**arrays | settings | given).returns.sum()

    gradients = jax.grad(total)({"values": arrays["values"], "gamma": 0.9})
    assert not any(x.any() for x in gradients.values())


def test_a_critics_output_in_bfloat16_is_summed_in_float32(library):
    values = library.ones(600, dtype=library.bfloat16)
    if hasattr(values, "requires_grad"):
        values.requires_grad = True
    ends = [0] * 600
    advantages = batch.gae(
        [1.0] * 600, values, np.ones(600, np.float32), ends, ends, gamma=1, lam=1
    )
    assert type(advantages) is type(values)
    assert not getattr(advantages, "requires_grad", False)
    np.testing.assert_array_equal(advantages, np.arange(600, 0, -1, np.float32))
    assert advantages.dtype == library.float32


def test_bad_items_are_refused_by_name(library):
    arrays, settings = split(random_input("retrace", (2, 3), np.float32, ends=0), library.asarray)
    call = partial(batch.retrace_returns, **arrays, **settings)
    with pytest.raises(InputError, match=r"^behaviour\[0, 1\] is 0, but must be above 0"):
        call(behaviour=library.eye(2, 3))
    with pytest.raises(InputError, match=r"^terminated\[0, 0\] is 0.5, but must be 0 or 1"):
        call(terminated=library.eye(2, 3) / 2)


def test_tensors_on_the_cpu_reach_the_kernel_unless_they_are_traced(torch, compiled, monkeypatch):
    fields = random_input(
        "gae", (8, 30), np.float32, layouts=["time-major"], n=None, gamma=0.9, lam=0.8
    )
    arrays, settings = split(fields, torch.asarray)
    arrays["values"].requires_grad = True
    gae = partial(compute, "gae")
    assert_as_in_numpy(torch.vmap(lambda row: gae(row | settings))(arrays), "gae", fields)
    monkeypatch.delattr(scan, "solve")
    results = gae(arrays | settings)
    assert type(results["advantages"]) is torch.Tensor
    assert_as_in_numpy(results, "gae", fields)
