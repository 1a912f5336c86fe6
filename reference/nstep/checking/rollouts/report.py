"""The verdict on a rollout, and its text."""

from dataclasses import dataclass
from typing import Any

from nstep.batch.libraries import Array
from nstep.checking.rollouts.differences import INSIDE
from nstep.checking.rollouts.rollout import Rollout
from nstep.terminal import printable


@dataclass(frozen=True, repr=False, eq=False)
class RolloutReport:
    """What `nstep.check_rollout` returns. It is true if the check passed, and prints as a report.

    Attributes:
        verdict: "PASS", "FAIL" or "INCONCLUSIVE".
        expected: the right results, as a NumPy array in the shape of yours.
        wrong: in the same shape, whether each of yours differs.
        where: the kinds of step at which errors begin, such as "at time limits".
        faults: the ids of the known bugs that give your results.
    """

    verdict: str
    text: str
    expected: Array
    wrong: Array
    where: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether the check passed."""
        return self.verdict == "PASS"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return printable(self.text)


def places(rollout: Rollout, kinds: dict[str, Array], begins: Array, wrong: tuple[str, ...]) -> str:
    """Where the errors begin: a sentence, and a count for each kind of step."""
    where = "in the middle of episodes" if INSIDE in wrong else f"only {' and '.join(wrong)}"
    if "n" in rollout.fields:
        sentence, heading = f"The wrong windows end {where}.", "windows that end"
    else:
        sentence, heading = f"The errors begin {where}, and spread to earlier steps.", "steps"
    lines = [sentence, f"  {heading:38}{'wrong':>7}{'of':>9}"]
    for name, steps in kinds.items():
        if steps.any():
            lines.append(f"  {name:38}{(steps & begins).sum():7,}{steps.sum():9,}")
    return "\n".join(lines)


def example(rollout: Rollout, name: str, right: Array, yours: Array, place: Any) -> str:
    """One wrong result, and what is stored at its step."""
    stored = (
        f"{field} {x[place]:.6g}" if x.dtype != bool else f"{field} {x[place]}"
        for field, x in rollout.fields.items()
        if getattr(x, "ndim", 0) and field != "mask"
    )
    difference = f"expected {right[place]:.6g}, got {yours[place]:.6g}"
    return f"{name}{rollout.index(*place)}: {difference}\n  There: {', '.join(stored)}."
