"""Random inputs for nstep.batch, in the fields of the batch cases."""

from itertools import cycle

import numpy as np

from nstep import batch
from nstep.cases.batch import ALGORITHMS, solve
from nstep.spec import streams

FUNCTIONS = {
    "n-step-return": batch.n_step_returns,
    "n-step-transition": batch.n_step_transitions,
    "discounted-return": batch.discounted_returns,
    "lambda-return": batch.lambda_returns,
    "sarsa-lambda": batch.sarsa_lambda_returns,
    "peng-q-lambda": batch.peng_returns,
    "watkins-q-lambda": batch.watkins_returns,
    "gae": batch.gae,
    "per-decision-return": batch.per_decision_returns,
    "control-variate-return": batch.control_variate_returns,
    "v-trace": batch.v_trace,
    "tree-backup-return": batch.tree_backup_returns,
    "q-sigma-return": batch.q_sigma_returns,
    "retrace": batch.retrace_returns,
}

LAYOUTS = {
    "rows": lambda x: x,
    "time-major": lambda x: x.swapaxes(0, 1).copy().swapaxes(0, 1),
    "sliced": lambda x: np.concatenate([x[:, :1], x], axis=1)[:, 1:],
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
}
"""The same items in other places in memory."""


def random_input(
    algorithm, shape, dtype, seed=0, ends=0.1, layouts=("rows",), masked=False, **fixed
):
    rng = np.random.default_rng(seed)

    def uniform(low, high, *more):
        return rng.uniform(low, high, (*shape, *more)).astype(dtype)

    fields = {
        **{name: uniform(-5, 5) for name in ("rewards", "values", "next_values", "action_values")},
        **{name: uniform(0.5, 1) for name in ("gamma", "lam")},
        **{name: rng.random(shape) < ends for name in ("terminated", "truncated")},
        **{name: rng.uniform(0.5, 2) for name in ("rho_max", "c_max", "advantage_rho_max")},
        "next_action_values": uniform(-2, 2, 3).round(),
        "next_actions": rng.integers(3, size=shape),
        "target": uniform(-0.02, 1).clip(0),
        "behaviour": uniform(0.2, 0.8),
        "sigma": uniform(0, 1) if seed % 2 else rng.random(),
        "leak": rng.choice([0, 0.3, 1]),
        "n": 3,
        "mask": (rng.random(shape) < 0.7) | (np.arange(shape[1]) == rng.integers(shape[1])),
    } | fixed
    layout = cycle(LAYOUTS[name] for name in layouts)
    return {
        name: next(layout)(x) if isinstance(x := fields[name], np.ndarray) else x
        for name in ALGORITHMS[algorithm].model_fields
        if name in fields
    } | ({"mask": next(layout)(fields["mask"])} if masked else {})


def compute(algorithm, fields):
    """The output, named as in a case."""
    result = FUNCTIONS[algorithm.removeprefix("masked-")](**fields)
    if isinstance(result, tuple):
        return result._asdict()
    return {"advantages" if algorithm.endswith("gae") else "returns": result}


def definition(algorithm, fields):
    """The specification's output. Masked steps are cut out of each row here, and give 0."""
    algorithm, fields = algorithm.removeprefix("masked-"), dict(fields)
    mask = np.array(fields.pop("mask", np.ones_like(fields["rewards"])), bool)
    output = {}
    for row, kept in enumerate(mask):
        given = {
            k: [np.array(x[row])[kept].tolist()] if np.ndim(x) else x for k, x in fields.items()
        }
        for name, [results] in solve(
            algorithm, ALGORITHMS[algorithm].model_construct(**given), float
        ).items():
            if name == "bootstrap_indices":
                results = np.flatnonzero(kept)[np.array(results, int)]
            output.setdefault(name, np.zeros(mask.shape))[row, kept] = results
    return output


def assert_defined(algorithm, fields, dtype):
    expected, got = definition(algorithm, fields), compute(algorithm, fields | {"time_axis": 1})
    assert got.keys() == expected.keys()
    for name in expected:
        assert_close(got[name], expected[name], dtype)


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


def assert_close(got, expected, dtype):
    """Within rounding of the largest result, or of the inputs if that is small."""
    got = np.asarray(got)
    scale = max(5, np.abs(expected).max())
    assert got.shape == np.shape(expected)
    assert got.dtype == dtype or got.dtype.kind == "i"
    np.testing.assert_allclose(got, expected, rtol=0, atol=40 * np.finfo(dtype).eps * scale)
