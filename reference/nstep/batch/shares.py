"""Sharing a large call among the cores. The shares depend on the arrays alone, as the bits must."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

LEAST_ITEMS = 1 << 18
"""The fewest items that are worth waking a thread for."""
SHARE_ITEMS = 1 << 19
SEARCHED_STEPS = 1 << 14

_ALL = slice(None)


class Share(NamedTuple):
    """The rows and columns that a thread writes, and the columns that it reads for them."""

    rows: slice
    written: slice
    read: slice


def run(kernel: Callable[..., bool], operands: Any, first: Any, second: Any, *layout: int) -> bool:
    """Call the kernel on each share, here and in other threads. Each row holds whole streams."""
    n, width, period, row = layout

    def solve(share: Share) -> bool:
        part = share.rows, share.read
        read = tuple([x[part] if type(x) is np.ndarray else x for x in operands])
        written = (None if x is None else x[share.rows, share.written] for x in (first, second))
        return kernel(read, *written, n, width, min(period, read[0].shape[1]), row)

    mine, *others = _shares(operands, n, width)
    futures = []
    with suppress(RuntimeError):  # Once the main thread has ended, no pool takes work.
        for share in others:
            futures.append(_pool(os.getpid()).submit(solve, share))
    valid = [solve(share) for share in [mine, *others[len(futures) :]]]
    for share, future in zip(others, futures, strict=False):
        valid.append(solve(share) if future.cancel() else future.result())
    return all(valid)


def _shares(operands: tuple[Any, ...], n: int, width: int) -> list[Share]:
    """Parts that don't depend on each other's results."""
    rows, columns = operands[0].shape
    count = max(2, rows * columns // SHARE_ITEMS)
    if rows > 1:
        return [Share(slice(*ends), _ALL, _ALL) for ends in pairwise(_cuts(rows, min(count, rows)))]
    if n:
        ends = pairwise(width * cut for cut in _cuts(columns // width, count))
        return [Share(_ALL, slice(a, b), slice(a, b + (n - 1) * width)) for a, b in ends]
    cuts = _episode_starts(operands, _cuts(columns, count if width == 1 else 1))
    return [Share(_ALL, slice(*ends), slice(*ends)) for ends in pairwise(cuts)]


def _cuts(length: int, count: int) -> list[int]:
    return [length * part // count for part in range(count + 1)]


def _episode_starts(operands: tuple[Any, ...], cuts: list[int]) -> list[int]:
    """Move each inner cut on to just after an episode's end, or drop it if none is near."""
    terminated, truncated, *_, mask = operands
    starts = {cuts[0], cuts[-1]}
    for cut in cuts[1:-1]:
        near = np.s_[0, cut : cut + SEARCHED_STEPS]
        ends = (terminated[near] | truncated[near]) & (True if mask is None else mask[near])
        if ends.any():
            starts.add(cut + int(ends.argmax()) + 1)
    return sorted(starts)


@cache
def _pool(process: int) -> Any:
    """One pool a process, because threads don't survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    from nstep.compiled.batch import THREADS

    if THREADS == 1:
        raise RuntimeError("there is no other core")
    return ThreadPoolExecutor(THREADS - 1, thread_name_prefix="nstep.batch")
