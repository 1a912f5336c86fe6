"""A validated request, of any level, and its answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import nstep.spec
from nstep.arithmetic import Arithmetic
from nstep.cases import batch
from nstep.cases.format import Case, Request
from nstep.cases.tabular import Output, Run
from nstep.cases.validation import parse_tabular
from nstep.errors import InputError
from nstep.spec import ALGORITHMS
from nstep.validation import parse, unknown

ANSWER_FIELDS = Case.model_fields.keys() - Request.model_fields.keys()
"""What a case has beyond its request. A whole case may be sent as a request."""


@dataclass(frozen=True)
class Problem:
    """An input that is known to be valid for its level and algorithm."""

    level: str
    algorithm: str
    given: Any

    @classmethod
    def parse(cls, level: str, algorithm: str, data: Any) -> "Problem":
        """Validate `data`, or raise an `InputError` that names the field."""
        known = algorithms_of(level)
        if algorithm not in known:
            raise InputError(unknown("algorithm", algorithm, known))
        if level == "batch":
            return cls(level, algorithm, parse(batch.ALGORITHMS[algorithm], data))
        return cls(level, algorithm, parse_tabular(level, ALGORITHMS[algorithm], data))

    @classmethod
    def of(cls, request: Request) -> "Problem":
        """The problem of a request or a case."""
        return cls.parse(request.level, request.algorithm, request.input)

    def solve(self, number: Arithmetic = float, spec: ModuleType = nstep.spec) -> Output:
        """The right output, in the given arithmetic."""
        if self.level == "batch":
            return batch.solve(self.algorithm, self.given, number, spec)
        run = Run(self.level, self.algorithm, self.given, number, spec)
        return run.equation_output() if self.level == "returns" else run.loop_output()

    def solve_in_floats(self) -> Output:
        """The right output in float64. One that overflows is refused."""
        output = self.solve()
        for field, data in output.items():
            if not all(map(math.isfinite, numbers_in(data))):
                raise InputError(f"the {field} overflow a double: the input's numbers diverge")
        return output


def solve(request: dict[str, Any]) -> Output:
    """The reference's output for one request of the protocol.

    Raises:
        InputError: The request is malformed. The message names the field.
    """
    if not isinstance(request, dict):
        raise InputError("a request is an object with id, level, algorithm and input")
    question = {name: value for name, value in request.items() if name not in ANSWER_FIELDS}
    return Problem.of(parse(Request, question)).solve_in_floats()


def algorithms_of(level: str) -> list[str]:
    """The ids of the algorithms that a level has."""
    return list(batch.ALGORITHMS if level == "batch" else ALGORITHMS)


def numbers_in(data: Any) -> Iterator[Any]:
    """Every leaf of nested lists and objects, but for the None of a masked step."""
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            if isinstance(item, dict | list):
                yield from numbers_in(item)
            elif item is not None:
                yield item
    else:
        yield data
