"""nstep.batch against rlax, Tianshou and TorchRL, as Markdown tables.

    python -m tests.libraries.conformance --install main
    .venv-libraries/main/bin/python -m tests.benchmarks.batch [TABLE ...]

All the tables take some minutes, most of them in the peers at n = 256. Each time is the best of
several rounds of warm calls, taken in turn with the peers', and every peer's numbers are compared
with nstep's first. Kernels take over at once here, and not after a thousand small calls.
"""

import argparse
import os
import subprocess
import sys
from functools import partial
from itertools import product
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from timeit import timeit
from typing import NamedTuple

import jax
import numpy as np
import torch

from nstep import batch
from nstep.batch import kernels
from tests.benchmarks.batch_peers import LAM, PEERS, prepare_rlax, prepare_torchrl_vectorised

SHAPES = [(1, 100), (32, 128), (1024, 1024), (1, 1_000_000)]
GOAL_INPUTS = list(product(SHAPES, [np.float32, np.float64]))
RETURNS = [("n-step", 3), ("n-step", 16), ("n-step", 256)]
RETURNS += [("GAE", None), ("Retrace", None), ("V-trace", None)]
TIME_MAJOR = [(8, 2048), (64, 128), (4096, 24), (1024, 1024), (4, 250_000)]
OTHER_INPUTS = [
    ("sliced", (256, 80)),
    ("sliced", (1024, 1024)),
    ("strided", (32, 128)),
    ("strided", (1024, 1024)),
    ("rows", (100_000, 5)),
    ("rows", (7, 30_001)),
]
ON_TENSORS = [("rows", shape) for shape in SHAPES[:3]]
ON_TENSORS += [("time-major", shape) for shape in TIME_MAJOR[:4]]
LAYOUTS = {
    "rows": lambda x: x,
    "time-major": lambda x: x.T.copy(),
    "sliced": lambda x: np.concatenate([x[:, :1], x], axis=1)[:, 1:],
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
}
"""Each takes an array of [streams, steps], which is how every shape is given here."""
FIRST_CALL = "from nstep import batch; batch.gae(*[[0, 1] * 64] * 5, gamma=0.99, lam=0.95)"
ROUNDS, ROUND_SECONDS = 9, 0.005
SLOW_SECONDS = 0.3
"""A call that takes longer gets one round."""
OUT_OF_THE_RACE = 4
"""A peer that is this many times slower than the best one gets no more rounds."""


class Data(NamedTuple):
    rewards: np.ndarray
    values: np.ndarray
    next_values: np.ndarray
    target: np.ndarray
    behaviour: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray


class Task(NamedTuple):
    name: str
    n: int | None
    gamma: float

    def __str__(self):
        return f"n = {self.n}" if self.n else self.name


def make_data(shape, dtype):
    """Episodes of 500 steps on average."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(shape[0], shape[1] + 1))
    floats = (
        rng.normal(size=shape),
        values[:, :-1],
        values[:, 1:],
        *rng.uniform(0.2, 1, (2, *shape)),
    )
    flags = rng.random(shape) < 1 / 500, np.zeros(shape, bool)
    return Data(*(np.ascontiguousarray(x, dtype) for x in floats), *flags)


def nstep_function(task, layout):
    """From the fields of `Data` to the result that is compared."""
    (name, n, gamma), axis = task, 0 if layout == "time-major" else 1
    return {
        "n-step": lambda R, V, V_next, pi, b, terminated, truncated: batch.n_step_returns(
            R, V_next, terminated, truncated, n=n, gamma=gamma, time_axis=axis
        ),
        "TD(1)": lambda R, V, V_next, pi, b, terminated, truncated: batch.discounted_returns(
            R, V_next, terminated, truncated, gamma=gamma, time_axis=axis
        ),
        "TD(λ)": lambda R, V, V_next, pi, b, terminated, truncated: batch.lambda_returns(
            R, V_next, terminated, truncated, gamma=gamma, lam=LAM, time_axis=axis
        ),
        "GAE": lambda R, V, V_next, pi, b, terminated, truncated: batch.gae(
            R, V, V_next, terminated, truncated, gamma=gamma, lam=LAM, time_axis=axis
        ),
        "Retrace": lambda *data: batch.retrace_returns(*data, gamma=gamma, lam=LAM, time_axis=axis),
        "V-trace": lambda *data: batch.v_trace(*data, gamma=gamma, time_axis=axis),
    }[name]


def race(ours, peers):
    """The best time of our call and of the fastest peer, with that peer's name."""
    calls = {"nstep": ours} | peers
    best = {name: timeit(call, number=1) for name, call in calls.items()}
    for done in range(ROUNDS):
        fastest = min(best[name] for name in peers)
        for name, call in calls.items():
            close = best[name] < max(OUT_OF_THE_RACE * fastest, ROUND_SECONDS)
            if name == "nstep" or (close and (best[name] < SLOW_SECONDS or done == 0)):
                number = max(1, int(ROUND_SECONDS / best[name]))
                best[name] = min(best[name], timeit(call, number=number) / number)
    peer = min(peers, key=best.get)
    return best["nstep"], best[peer], peer


def measure(layout, data, task, ours, peers):
    """One row of a table, and its ratio."""
    expected = np.asarray(jax.tree.leaves(ours())[-1])
    for name, call in peers.items():
        got = np.asarray(call()).reshape(expected.shape)
        np.testing.assert_allclose(got, expected, atol=2e-3, err_msg=f"{name}, {task}")
    time, peer_time, peer = race(ours, peers)
    cells = [layout, list(data.rewards.shape), task, data.rewards.dtype, task.gamma]
    cells += [f"{time * 1e6:,.1f}", peer, f"{peer_time * 1e6:,.1f}", f"{peer_time / time:.2f}"]
    return " | ".join(map(str, cells)), peer_time / time


def goal_rows(parts):
    """NumPy's rows, against the fastest of all the peers."""
    for shape, dtype in (GOAL_INPUTS[part] for part in parts):
        data = make_data(shape, dtype)
        for (name, n), gamma in product(RETURNS, [0.99, 0.6]):
            task = Task(name, n, gamma)
            peers = {peer: call for peer, prepare in PEERS.items() if (call := prepare(data, task))}
            yield measure("rows", data, task, partial(nstep_function(task, "rows"), *data), peers)


def against_rlax(inputs, prepare):
    """rlax gets time-major arrays as they are, and the others contiguous."""
    for layout, shape in inputs:
        data = make_data(shape, np.float32)
        for task in (Task(name, n, 0.99) for name, n in RETURNS if n != 256):
            ours = prepare(nstep_function(task, layout), map(LAYOUTS[layout], data))
            peers = {"rlax": prepare_rlax(data, task, layout == "time-major")}
            yield measure(layout, data, task, ours, peers)


def in_numpy(function, arrays):
    return partial(function, *arrays)


def in_jit(function, arrays):
    jitted, arrays = jax.jit(function), list(map(jax.numpy.array, arrays))

    def call():
        result = jitted(*arrays)
        return (result[-1] if isinstance(result, tuple) else result).block_until_ready()

    return call


def torch_rows(patience):
    kernels.PATIENCE = patience
    for (layout, shape), name in product(ON_TENSORS, ["GAE", "TD(λ)", "TD(1)"]):
        data, task = make_data(shape, np.float32), Task(name, None, 0.99)
        tensors = Data(*(torch.from_numpy(LAYOUTS[layout](x)) for x in data))
        peers = {"TorchRL": prepare_torchrl_vectorised(tensors, task, layout == "time-major")}
        yield measure(layout, data, task, partial(nstep_function(task, layout), *tensors), peers)


def print_table(rows):
    print("| layout | shape | return | type | γ | nstep, µs | fastest peer | µs | ratio |")
    print("|---|---|---|---|--:|--:|---|--:|--:|")
    ratios = []
    for row, ratio in rows:
        print(f"| {row} |", flush=True)
        ratios.append(ratio)
    print(
        f"\n{len(ratios)} cells: geometric mean {geometric_mean(ratios):.2f}, least "
        f"{min(ratios):.2f}, {sum(ratio < 2 for ratio in ratios)} below 2.\n"
    )


def print_first_call():
    with TemporaryDirectory() as empty:
        cold = os.environ | {"NUMBA_CACHE_DIR": empty}
        run = partial(subprocess.run, [sys.executable, "-c", FIRST_CALL], env=cold, check=True)
        print(f"A new process, the import and the first call: {timeit(run, number=1):.2f} s.\n")


if __name__ == "__main__":
    tables = {
        "goal": lambda: goal_rows(options.part or range(len(GOAL_INPUTS))),
        "time-major": lambda: against_rlax(product(["time-major"], TIME_MAJOR), in_numpy),
        "other": lambda: against_rlax(OTHER_INPUTS, in_numpy),
        "jit": lambda: against_rlax(ON_TENSORS, in_jit),
        "torch-arrays": lambda: torch_rows(float("inf")),
        "torch-kernels": lambda: torch_rows(0),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="*", help=f"of {', '.join(tables)}; default all")
    parser.add_argument("--part", type=int, action="append", help="of the goal's eight, from 0")
    options = parser.parse_args()
    print_first_call()
    for table in options.table or tables:
        kernels.PATIENCE = 0
        print(f"## {table}\n")
        print_table(tables[table]())
