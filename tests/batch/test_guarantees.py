"""What nstep.batch promises beyond the numbers: isolation, types, and refusals by name."""

import numpy as np
import pytest

from nstep import batch
from nstep.errors import InputError
from tests.batch.support import FUNCTIONS, LAYOUTS, compute, random_input

DATA = ("rewards", "values", "next_values", "action_values", "next_action_values")
NO = np.zeros(2, bool)


def assert_same(first, second, index=...):
    for name in first:
        np.testing.assert_array_equal(first[name][index], second[name][index])


@pytest.mark.parametrize("algorithm", FUNCTIONS)
@pytest.mark.parametrize("layout", ["rows", "time-major"])
def test_nothing_crosses_an_end_and_no_terminal_value_is_read(algorithm, layout):
    for n, poison in (None, np.nan), (3, np.inf), (37, np.nan):
        fields = random_input(algorithm, (8, 90), np.float32, ends=0, layouts=[layout], n=n)
        fields["terminated"][0, 20] = fields["truncated"][0, 70] = fields["truncated"][2, 40] = True
        clean = compute(algorithm, fields)
        spoilt = np.zeros((8, 90), bool)
        spoilt[0, 21:71] = spoilt[1] = spoilt[2, 41:] = True
        for name in fields.keys() & DATA:
            fields[name][spoilt] = poison
            if name.startswith("next"):
                fields[name][0, 20] = poison
        result = compute(algorithm, fields)
        assert_same(result, clean, ~spoilt)
        assert not np.isfinite(next(iter(result.values()))[spoilt]).any()


def test_the_n_step_return_reads_only_the_value_that_it_bootstraps_from(path):
    ends = np.zeros(12, bool)
    next_values = np.array([np.nan] * 11 + [0])
    returns = batch.n_step_returns(np.ones(12), next_values, ends, ends, n=9, gamma=1)
    np.testing.assert_array_equal(returns, [np.nan] * 3 + list(range(9, 0, -1)))


@pytest.mark.parametrize("algorithm", FUNCTIONS)
@pytest.mark.parametrize("n", [None, 3])
def test_nothing_that_is_stored_at_a_masked_step_is_read(algorithm, n):
    fields = random_input(algorithm, (5, 30), np.float32, seed=1, n=n, masked=True)
    fields["mask"][3] = False
    clean, masked = compute(algorithm, fields), ~fields["mask"]
    for name, x in fields.items():
        if isinstance(x, np.ndarray) and name != "mask":
            x[masked] = {"b": True, "i": -100, "f": np.nan}[x.dtype.kind]
    assert_same(compute(algorithm, fields), clean)
    assert not any(x[masked].any() for x in clean.values())


@pytest.mark.parametrize("n", [None, 300])
def test_a_product_of_ratios_that_overflows_does_not_spoil_a_return_of_0(n, path):
    zeros, ends = np.zeros(999, np.float32), np.zeros(999, bool)
    returns = batch.per_decision_returns(
        zeros, zeros, zeros + 1, zeros + 0.1, ends, ends, gamma=1, n=n
    )
    assert not returns.any()


@pytest.mark.parametrize("n", [None, 256])
def test_float32_stays_accurate_on_a_long_row(n, path):
    fields = random_input("gae", (1, 300_000), np.float32, ends=0, n=n, gamma=0.99, lam=1.0)
    fields["rewards"] += 100
    wide = {name: x.astype(float) if name in DATA else x for name, x in fields.items()}
    np.testing.assert_allclose(batch.gae(**fields), batch.gae(**wide), rtol=1e-5)


@pytest.mark.parametrize("algorithm", FUNCTIONS)
def test_any_leading_shape_and_inputs_left_unchanged(algorithm):
    fields = random_input(algorithm, (6, 11), np.float64)
    arrays = {name: x for name, x in fields.items() if isinstance(x, np.ndarray)}
    before = {name: x.copy() for name, x in arrays.items()}
    expected = compute(algorithm, fields)
    assert_same(arrays, before)
    views = (
        lambda x: x[0],
        lambda x: x.reshape(2, 3, *x.shape[1:]),
        lambda x: x[:0],
        lambda x: x[:, :0],
    )
    for view in views:
        result = compute(algorithm, fields | {name: view(x) for name, x in arrays.items()})
        for name, x in expected.items():
            assert (result[name].shape, result[name].dtype) == (view(x).shape, x.dtype)
            np.testing.assert_allclose(result[name], view(x), rtol=1e-12)


@pytest.mark.parametrize(
    ("rewards", "values", "result"),
    [
        ("i8", "i8", "f8"),
        ("i8", "f4", "f4"),
        ("?", "f2", "f4"),
        ("f4", "f8", "f8"),
        (">f4", ">f4", "f4"),
    ],
)
def test_the_result_is_a_float_as_wide_as_the_widest(rewards, values, result):
    given = np.array([1, 1], rewards), np.array([3, 5], values)
    returns = batch.n_step_returns(*given, [0.0, 0.0], [0, 1], n=np.int64(2), gamma=np.float64(0.5))
    np.testing.assert_array_equal(returns, np.array([2.75, 3.5], result), strict=True)


class Tensor:
    """Offers only the array protocol, and read-only memory, as JAX does."""

    def __init__(self, items, error=None):
        self.items, self.error = np.array(items), error
        self.items.flags.writeable = False

    def __array__(self, dtype=None, copy=None):
        if self.error:
            raise self.error
        return self.items


def test_tensors_are_read_through_the_array_protocol():
    given = map(Tensor, ([1.0, 2.0], [16.0, 32.0], NO, [False, True]))
    assert batch.n_step_returns(*given, n=10**30, gamma=Tensor(0.5)).tolist() == [10, 18]


def test_time_major_input_gives_time_major_results(path):
    fields = random_input("gae", (5, 7), np.float32, layouts=["time-major"])
    assert batch.gae(**fields).T.flags.c_contiguous


def test_no_next_action_is_needed_after_a_terminal_state():
    given = [1, 2], [[8, 16], [0, 0]], [0, -100], [False, True], NO
    assert batch.sarsa_lambda_returns(*given, gamma=0.5, lam=0.5).tolist() == [3.5, 2]


def test_the_greedy_value_among_many_actions():
    Q = np.arange(80.0).reshape(2, 40)
    assert batch.peng_returns([0, 0], Q, NO, NO, gamma=1, lam=0).tolist() == [39, 79]


def test_a_last_axis_of_length_1_is_time_only_if_the_caller_says_so(path):
    given = [np.array(x)[None, :, None] for x in ([1.0, 2.0], [4.0, 16.0], [16.0, 32.0], NO, NO)]
    for time_axis, advantages in (1, [5.5, 2]), (-1, [5, 2]):
        result = batch.gae(*given, gamma=0.5, lam=0.5, time_axis=time_axis)
        assert result.ravel().tolist() == advantages
    with pytest.raises(InputError, match=r"shape \(1, 2, 1\).*time_axis=1 for \[N, T, 1\]"):
        batch.gae(*given, gamma=0.5, lam=0.5)


def test_a_masked_array_that_hides_nothing_is_read():
    rewards = np.ma.array([1.0, 2.0], mask=NO)
    assert batch.discounted_returns(rewards, [0, 0], NO, NO, gamma=1).tolist() == [3, 2]


def test_densities_above_1_make_ratios():
    returns = batch.per_decision_returns([1, 2], [0, 0], [8, 3], [4, 6], NO, NO, gamma=1)
    assert returns.tolist() == [4, 1]


@pytest.mark.parametrize(
    ("algorithm", "changes", "message"),
    [
        ("gae", {"values": np.zeros((2, 3, 1))}, r"values has shape \(2, 3, 1\), but rewards has"),
        ("gae", {"truncated": np.zeros(3, bool)}, r"truncated has shape \(3,\)"),
        ("gae", {"truncated": None}, "truncated must hold real numbers or booleans, got None"),
        (
            "gae",
            {"terminated": np.full((2, 3), 0.99)},
            r"terminated\[0, 0\] is 0.99, but must be 0",
        ),
        ("gae", {"rewards": 1.0}, "rewards must have a time axis"),
        ("gae", {"rewards": [[1, 2, 3], [4]]}, "rewards can't be read as an array"),
        ("gae", {"values": Tensor(0, RuntimeError("requires grad"))}, "values .* requires grad"),
        ("gae", {"values": np.zeros((2, 3), complex)}, "values must hold real numbers"),
        ("gae", {"values": np.ma.masked_less(np.eye(2, 3), 1)}, "values is a masked array.*mask="),
        ("gae", {"values": list(np.ma.masked_less(np.eye(2, 3), 1))}, "values is a masked array"),
        ("gae", {"mask": np.full((2, 3), 0.5)}, r"mask\[0, 0\] is 0.5, but must be 0 or 1"),
        ("gae", {"mask": [True] * 3}, r"mask has shape \(3,\)"),
        ("gae", {"time_axis": 2}, r"time_axis must be an axis of rewards, \(2, 3\), got 2"),
        ("gae", {"time_axis": True}, "time_axis must be an axis"),
        ("gae", {"gamma": 1.01}, "gamma must be from 0 to 1, got 1.01"),
        ("gae", {"gamma": "0.9"}, "gamma must hold real numbers"),
        ("gae", {"lam": np.nan}, "lam must be from 0 to 1, got nan"),
        ("gae", {"lam": np.ones(3)}, r"lam has shape \(3,\)"),
        ("n-step-return", {"n": 0}, "n must be an integer of at least 1"),
        ("n-step-return", {"n": 2.5}, "n must be an integer"),
        ("n-step-transition", {"n": True}, "n must be an integer"),
        ("retrace", {"action_values": np.zeros(3)}, "action_values has shape"),
        ("q-sigma-return", {"sigma": -0.1}, "sigma must be from 0 to 1"),
        ("v-trace", {"c_max": 0}, "c_max must be above 0"),
        ("v-trace", {"rho_max": [1, 2]}, "rho_max must be a single number"),
        ("v-trace", {"leak": 2}, "leak must be from 0 to 1"),
        ("peng-q-lambda", {"next_action_values": np.zeros((2, 3))}, "then an axis of actions"),
        ("sarsa-lambda", {"next_actions": np.full((2, 3), 3)}, "is 3, but must be from 0 to 2"),
        ("watkins-q-lambda", {"next_actions": np.zeros((2, 3))}, "next_actions must hold integers"),
    ],
)
def test_bad_arguments_are_refused_by_name(algorithm, changes, message):
    with pytest.raises(InputError, match=message):
        compute(algorithm, random_input(algorithm, (2, 3), np.float64, ends=0) | changes)


@pytest.mark.parametrize(
    ("algorithm", "name", "bad"),
    [
        *((algorithm, "behaviour", 0) for algorithm in ("retrace", "v-trace", "q-sigma-return")),
        ("per-decision-return", "behaviour", np.inf),
        ("control-variate-return", "target", -0.5),
        ("v-trace", "target", np.nan),
        ("tree-backup-return", "target", 1.5),
        ("q-sigma-return", "sigma", 1.5),
        ("lambda-return", "lam", -1),
        ("n-step-return", "gamma", np.nan),
    ],
)
def test_one_bad_item_is_found_wherever_it_is(algorithm, name, bad):
    for layout in LAYOUTS:
        for shape, (row, t) in ((1, 3), (0, 2)), ((9, 301), (8, 300)), ((64, 50), (0, 17)):
            fields = random_input(algorithm, shape, np.float32, 1, layouts=[layout], n=None)
            fields[name][row, t] = bad
            with pytest.raises(InputError, match=rf"^{name}\[{row}, {t}\] is "):
                compute(algorithm, fields)
