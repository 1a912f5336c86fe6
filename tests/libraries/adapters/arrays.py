"""What the adapters share: a request as NumPy arrays, cut up and put together again.

It imports nothing but NumPy, so that it runs in each library's own environment.
"""

from types import SimpleNamespace

import numpy as np

LACKS = {
    "horizon": "takes no n",
    "leak": "has no leaky form",
    "per-step-gamma": "takes one γ for all steps",
    "per-step-lambda": "takes one λ for all steps",
    "stale-values": "takes one value for each state",
    "trace-threshold": "has c̄ fixed at 1",
    "wrap-around": "takes no windows from a ring",
}
"""For a tag, why a function can't be given the cases that have it."""


def arrays(request, lacks=""):
    """The request's input. `lacks` names the tags that the function has no argument for.

    Numbers are float32. Beside the input's fields there are `done`, `rho`, `discounts` (γ, or 0
    into a terminal state), `raw_rewards` (as an environment hands them to a buffer, so integers
    stay integers) and `places`, which numbers the steps and serves as their observations.
    """
    for tag in lacks.split():
        if tag in request["tags"]:
            raise NotImplementedError(LACKS[tag])
    x = SimpleNamespace(n=None, write_pointer=0)
    for name, value in request["input"].items():
        kind = None if name in ("terminated", "truncated", "next_actions") else np.float32
        setattr(x, name, np.array(value, kind) if isinstance(value, list) else value)
    x.raw_rewards = np.array(request["input"]["rewards"])
    x.done = x.terminated | x.truncated
    x.discounts = np.float32(x.gamma) * ~x.terminated
    x.places = np.arange(x.done.size).reshape(x.done.shape)
    if hasattr(x, "behaviour"):
        x.rho = x.target / x.behaviour
    return x


def episodes(x):
    """Each episode's part of the arrays. A row's last one may be unfinished."""
    return _pieces(x, x.done)


def by_trajectory(x, function):
    """The results of `function` on each row, cut at truncations: it has no flag for them."""
    results = [function(piece) for piece in _pieces(x, x.truncated & ~x.terminated)]
    joined = np.concatenate(results, axis=-1)
    return joined.reshape(*joined.shape[:-1], *x.done.shape)


def slots_as_written(x):
    """The slots in an order of writing that fills a ring and stops at the write pointer."""
    return [*range(x.done.shape[1]), *range(x.write_pointer)]


def in_place(x, places, results):
    """What a buffer gave out for `places`, in the input's shape. None marks a step it left out."""
    found = dict(zip(np.ravel(places).tolist(), np.ravel(results).tolist(), strict=True))
    return [[found.get(place) for place in row] for row in x.places]


def _pieces(x, ends):
    for row, flags in enumerate(ends):
        for steps in np.split(np.arange(len(flags)), np.flatnonzero(flags[:-1]) + 1):
            part = {name: value[row, steps] for name, value in vars(x).items() if np.ndim(value)}
            yield SimpleNamespace(**vars(x) | part)
