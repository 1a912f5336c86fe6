"""The verdict on one case."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from nstep.cases.batch import CONVENTIONS
from nstep.cases.comparison import FLOAT32_TOLERANCE, FLOAT64_TOLERANCE, Difference, compare
from nstep.cases.format import Case
from nstep.checking.replies import Reply, excerpt
from nstep.validation import field_path

Status = Literal["passed", "failed", "error", "unsupported"]
Precision = Literal["float32", "float64"]

COMPARED = ("passed", "failed")
TOLERANCES: dict[Precision, float] = {"float32": FLOAT32_TOLERANCE, "float64": FLOAT64_TOLERANCE}


@dataclass(frozen=True)
class Result:
    """A case, the reply to it, and how the two compare."""

    case: Case
    reply: Reply
    differences: list[Difference] = field(default_factory=list)
    """The earliest in the run comes first."""
    error: float = 0
    """The largest error within the tolerance, over the case's scale."""
    ignored: list[str] = field(default_factory=list)
    """The fields of the output that can't be judged."""
    held_back: bool = False
    """Whether a buffer left out a step whose window is incomplete."""
    by_other_convention: bool = False
    """Whether it differs on a case that has more than one right answer."""

    @property
    def status(self) -> Status:
        """Whether it passed, failed, met an error or was unsupported."""
        if self.reply.kind != "output":
            return self.reply.kind
        return "failed" if self.differences else "passed"

    @property
    def is_wrong(self) -> bool:
        """Whether it failed or met an error."""
        return self.status in ("failed", "error")

    @property
    def is_float32(self) -> bool:
        """Whether it passed, but with more error than float64 explains."""
        return self.status == "passed" and self.error > FLOAT64_TOLERANCE

    @property
    def message(self) -> str:
        """Why it didn't pass, in brief."""
        if not self.differences:
            return "" if self.status == "passed" else str(self.reply.content)
        path, expected, actual, flaw = self.differences[0]
        place = field_path(path) or "The output"
        if flaw == "is missing":
            return f"{place} is missing from the output"
        return f"{place}{flaw and ' ' + flaw}: expected {_shown(expected)}, got {_shown(actual)}"


def judge(case: Case, reply: Reply, precision: Precision = "float32") -> Result:
    """Compare a reply with what the case expects."""
    if reply.kind != "output":
        return Result(case, reply)
    if reply.partial:
        expected = {name: data for name, data in case.expected.items() if name in reply.content}
        case = case.model_copy(update={"expected": expected})
    comparison = compare(case.input, case.expected, reply.content, TOLERANCES[precision])
    if comparison.differences and not CONVENTIONS.isdisjoint(case.tags):
        reason = "one state has two values there, and correct programs disagree on which to use"
        return Result(case, Reply("unsupported", reason), by_other_convention=True)
    differences = sorted(comparison.differences, key=lambda d: _moment(d, case))
    return Result(
        case, reply, differences, comparison.error, comparison.ignored, comparison.held_back
    )


def _moment(difference: Difference, case: Case) -> tuple[float, float]:
    """When the wrong item came about, as its episode and the step of the box's loop."""
    indices = [part for part in difference.path if isinstance(part, int)]
    if case.level == "batch" or not indices:
        return -1, 0
    if difference.path[0] == "values":
        return float("inf"), 0
    episode = indices[0]
    if len(indices) > 1:
        step = float(indices[1])
    elif difference.path[-1] == "terminated":
        step = len(case.expected["episodes"][episode]["rewards"]) + 0.1
    elif isinstance(difference.expected, list) and isinstance(difference.actual, list):
        step = min(len(difference.expected), len(difference.actual)) + 0.2
    else:
        step = 0
    lag = {"updates": case.input["n"] + 0.5, "rewards": 1}
    return episode, step + sum(lag.get(str(part), 0) for part in difference.path)


def _shown(value: Any) -> str:
    return excerpt(json.dumps(value), 80)
