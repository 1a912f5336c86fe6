"""The specification: chapter 7 of Sutton and Barto, as plain Python.

To read an algorithm that has a box of pseudocode in the book, open its file in `boxes/`. To read
any other, open its file in `returns/`; `loops.py` has the loop that it runs in. `algorithms.py`
lists all twelve, and `streams/` has the returns that deep-RL code computes over arrays.

The same text runs on floats, Fractions and the unknowns of the proofs, and compiles under numba.
So it holds no float literal, no I/O and no random generator, and loops only with `for` and `while`.
"""

from . import policies, returns, steps, streams
from .algorithms import ALGORITHMS, Algorithm

__all__ = ["ALGORITHMS", "Algorithm", "policies", "returns", "steps", "streams"]
