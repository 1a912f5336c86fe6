"""Running a loop over episodes: interpreted while that is quick, compiled once compiling pays.

The results are the same to the bit, so nothing but the time depends on whether numba is there.
"""

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

import nstep.spec
from nstep import extras
from nstep.settings import Floats, Greedy

COMPILING_SECONDS = 1.0
"""Between the time to load a compiled algorithm and the time to compile one."""

_spent: defaultdict["Learner", float] = defaultdict(float)


class Learner(NamedTuple):
    """An algorithm of the specification, or of a patched copy of it."""

    algorithm: str
    spec: ModuleType = nstep.spec
    checked: bool = False
    """Whether compiled code checks every index and keeps rings at their exact size, which takes
    several times as long. A patched copy needs that, unless it is known to index as it should."""

    def seconds(self, steps: float, terms: float, shape: tuple[int, ...]) -> float:
        """Roughly how long the interpreter takes over returns that have `terms` terms in all."""
        each = 1 + sum(shape[1:]) if self.spec.ALGORITHMS[self.algorithm].needs_target else 0.2
        return 1e-6 * (3 * steps + each * terms)

    def expect(self, seconds: float) -> bool:
        """Count on that much more interpreting, and say whether to compile instead."""
        _spent[self] += seconds
        return _spent[self] > COMPILING_SECONDS and can_compile()

    def policy(
        self, given: Greedy | Floats | None, table: Any, episodes: int
    ) -> tuple[Any, Floats]:
        """The policy as a loop takes it, and the ε for the loop to give it in each episode."""
        if not isinstance(given, Greedy):
            rows = np.empty((0, 0)) if given is None else given
            return Fixed(read_only(rows, np.float64)), np.zeros(episodes)
        policy = _with_one_row(self.spec)(table, 0.0, bool(given.split_ties))
        policy.row = np.zeros(table.shape[1])
        return policy, np.full(episodes, given.epsilon, np.float64)


class Fixed:
    """A fixed policy. It has an ε, unused, so that one loop serves both kinds of policy."""

    def __init__(self, rows: Any) -> None:
        self.rows = rows
        self.epsilon = 0.0

    def __getitem__(self, state: int) -> Any:
        return self.rows[state]


def can_compile() -> bool:
    """Whether numba is installed and switched on. It imports numba, which takes a moment."""
    if not extras.available("numba"):
        return False
    from nstep.compiled.caching import SWITCHED_ON

    return SWITCHED_ON


def run(loop: Callable[..., Any], learner: Learner, *arguments: Any, seconds: float = 0) -> Any:
    """Call `loop(learn, *arguments)`, which would take about `seconds` if it were interpreted.

    An argument is a number, a tuple, an array, a NumPy generator, or a plain object whose
    attributes are such. The loop gets copies of the objects, so only changes to arrays and
    generators last. An attribute must keep the type that it starts with. Index an array as
    `a[i, j]`, or, if it is `read_only`, as `a[i][j]`.
    """
    if learner.expect(seconds):
        from nstep.compiled import kernels

        if call := kernels.compiled_call(loop, *learner, arguments):
            return call()
    copies: dict[int, Any] = {}
    learn = learner.spec.ALGORITHMS[learner.algorithm].learner()
    return loop(learn, *(_for_interpreter(argument, copies) for argument in arguments))


def read_only(values: Any, dtype: Any) -> Any:
    """The values as an array that a loop indexes row by row."""
    array = np.ascontiguousarray(values, dtype).view()
    array.flags.writeable = False
    return array


def _for_interpreter(value: Any, copies: dict[int, Any]) -> Any:
    """Lists and memoryviews give Python's own numbers, which are much faster than NumPy's."""
    if isinstance(value, np.ndarray):
        return value.data if value.flags.writeable else value.tolist()
    if not hasattr(value, "__dict__"):
        return value
    if id(value) not in copies:
        copies[id(value)] = duplicate = copy(value)
        for name, attribute in vars(value).items():
            setattr(duplicate, name, _for_interpreter(attribute, copies))
    return copies[id(value)]


@cache
def _with_one_row(spec: ModuleType) -> type:
    """The copy's `EpsilonGreedy`, which fills the same row each time and so never allocates."""

    def new_row(self: Any) -> Any:
        return self.row

    name = f"EpsilonGreedy_{spec.__name__.replace('.', '_')}"
    members = {"new_row": new_row, "__module__": __name__}
    return type(name, (spec.policies.EpsilonGreedy,), members)
