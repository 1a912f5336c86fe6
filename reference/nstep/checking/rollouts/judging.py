"""The verdict on a training loop's own advantages or targets."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from nstep.batch.libraries import Array
from nstep.checking.diagnosis import WIDTH, paragraphs
from nstep.checking.rollouts import differences, report
from nstep.checking.rollouts.excerpts import diagnose
from nstep.checking.rollouts.report import RolloutReport
from nstep.checking.rollouts.rollout import Rollout, read_rollout
from nstep.errors import InputError

HALF_PRECISION = 2**-7
"""The spacing of bfloat16's numbers at 1. That of float16's is finer."""

RESET_VALUES = (
    "At every time limit, next_values[t] equals values[t + 1], and step t + 1 isn't masked. If the "
    "environment resets in the same step, that is the value of the next episode's first state: "
    "compute next_values from the final observation. If it resets in the next step, as Gymnasium's "
    "vector environments do by default, that step is no step of any episode: leave it out with "
    "`mask`, here and in your loss."
)
ROUNDED = (
    "Rounding to 16 bits could explain these differences, and so could a bug. Convert the "
    "critic's output to float32 before you compute with it, and check again."
)
NORMALISED = (
    "Your advantages have mean 0 and standard deviation 1, but no shift and scale of the right "
    "ones gives them. To see where they differ, check them before they are normalised."
)
UNKNOWN = "No known bug gives these numbers. Make sure that gamma and lam are those of your loop."
OTHER_AXIS = (
    "They would be right if time ran along the other axis. Look at `time_axis`, or your loop."
)


def check_rollout(
    rewards: Array,
    values: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    *,
    gamma: Array,
    lam: Array = None,
    n: int | None = None,
    mask: Array = None,
    time_axis: int | None = None,
    advantages: Array = None,
    returns: Array = None,
) -> RolloutReport:
    """Check the `advantages` or `returns` that your own code has computed for a rollout.

    The other arguments are those of `nstep.batch.gae`, and `time_axis` is needed if there are
    several axes. With `lam`, advantages are GAE's, and returns are those plus `values`; if `values`
    is None they are λ-returns. Without `lam`, returns are n-step or discounted returns.

    Raises:
        InputError: An argument is missing, has the wrong shape, or is out of range.
    """
    results = _stated(advantages=advantages, returns=returns)
    if not results:
        raise InputError("give the results to check, as advantages= or returns=")
    if advantages is not None and (values is None or lam is None):
        raise InputError("checking advantages needs values and lam")
    given = {"rewards": rewards, **_stated(values=values), "next_values": next_values}
    given |= {"terminated": terminated, "truncated": truncated, "gamma": gamma}
    rollout, yours = read_rollout(given | _stated(lam=lam, n=n, mask=mask), results, time_axis)
    rounded = any("float16" in str(getattr(x, "dtype", "")) for x in (given | results).values())
    with np.errstate(invalid="ignore", over="ignore"):
        answers = [_Answer.of(rollout, name, rows) for name, rows in yours.items()]
        wrong = [answer for answer in answers if answer.wrong.any()]
        return _failure(wrong[0], rounded) if wrong else _success(answers)


@dataclass(frozen=True)
class _Answer:
    """One of the caller's results, which is `shift` more than the algorithm's `results`."""

    rollout: Rollout
    name: str
    results: Array
    shift: Array
    normalised: bool

    @classmethod
    def of(cls, rollout: Rollout, name: str, yours: Array) -> "_Answer":
        """Advantages that were normalised are scaled back, as well as can be done."""
        shift = rollout.fields["values"] if (name, rollout.algorithm) == ("returns", "gae") else 0
        answer = cls(rollout, name, yours - shift, shift, normalised=False)
        counted, right = yours[rollout.kept], rollout.right[rollout.kept]
        standard = _is_standard(counted) or _is_standard(yours)  # Masked steps may have counted.
        if name == "advantages" and standard and answer.wrong.any():
            restored = (yours - counted.mean()) / counted.std() * right.std() + right.mean()
            return cls(rollout, name, restored, shift, normalised=True)
        return answer

    @property
    def wrong(self) -> Array:
        return differences.wrong_steps(self.rollout, self.results)

    def report(self, verdict: str, sections: list[str], **found: Any) -> RolloutReport:
        expected = np.where(self.rollout.kept, self.rollout.right + self.shift, 0)
        text = "\n\n".join([*sections[:-1], f"{verdict}: {sections[-1]}"])
        arrays = map(self.rollout.as_given, (expected, self.wrong))
        return RolloutReport(verdict, text, *arrays, **found)


def _is_standard(x: Array) -> bool:
    """Whether the mean is 0 and the standard deviation 1, by either of its two formulas."""
    return x.size > 2 and np.allclose([x.mean(), x.std()], [0, 1], atol=1e-3, rtol=1 / x.size)


def _success(answers: list[_Answer]) -> RolloutReport:
    rollout = answers[0].rollout
    names = " and ".join("normalised " * answer.normalised + answer.name for answer in answers)
    line = f"the {names} of all {rollout.kept.sum():,} steps are right ({rollout.algorithm})"
    if _bootstraps_after_resets(rollout):
        sections = [textwrap.fill(RESET_VALUES, WIDTH), f"{line}, if these next_values are."]
        return answers[0].report("INCONCLUSIVE", sections)
    terminated, next_values = rollout.fields["terminated"], rollout.fields["next_values"]
    shown = {
        "terminal states": rollout.ends & terminated,
        "time limits": rollout.ends & ~terminated & (abs(next_values) > 2 * rollout.tolerance),
    }
    untested = " or ".join(name for name, steps in shown.items() if not steps.any())
    remark = f"\nThis rollout can't show a bug at {untested}." if untested else ""
    return answers[0].report("PASS", [f"{line}.{remark}"])


def _failure(answer: _Answer, rounded: bool) -> RolloutReport:
    rollout, yours = answer.rollout, answer.results
    line = f"{answer.wrong.sum():,} of {rollout.kept.sum():,} {answer.name} differ"
    line += f" ({rollout.algorithm})."
    errors = np.where(rollout.kept, abs(yours - rollout.right), 0)
    if rounded and (errors <= HALF_PRECISION * rollout.terms * rollout.scale).all():
        return answer.report("INCONCLUSIVE", [textwrap.fill(ROUNDED, WIDTH), line])
    if answer.normalised:
        return answer.report("FAIL", [textwrap.fill(NORMALISED, WIDTH), line])
    if len(yours) > 1 and (abs(yours - rollout.solved(0)) <= rollout.tolerance)[rollout.kept].all():
        return answer.report("FAIL", [OTHER_AXIS, line])
    kinds, begins = differences.kinds_of_step(rollout), differences.beginnings(rollout, yours)
    where = differences.fewest_kinds(kinds, begins)
    groups = [steps & part for part in (begins, ~begins) for steps in kinds.values()]
    diagnosis = diagnose(rollout, yours, groups)
    worst = np.unravel_index(np.argmax(np.where(begins, errors, -1)), errors.shape)
    sections = [
        *(paragraphs([diagnosis]) or [UNKNOWN]),
        report.places(rollout, kinds, begins, where),
        report.example(
            rollout, answer.name, rollout.right + answer.shift, yours + answer.shift, worst
        ),
        line,
    ]
    return answer.report("FAIL", sections, where=where, faults=tuple(f.id for f in diagnosis.fits))


def _bootstraps_after_resets(rollout: Rollout) -> bool:
    """Whether the caller's `next_values` have the commonest bug in them, which no result shows."""
    if (values := rollout.fields.get("values")) is None:
        return False
    limits = (rollout.ends & ~rollout.fields["terminated"])[:, :-1] & rollout.kept[:, 1:]
    stored, after = rollout.fields["next_values"][:, :-1][limits], values[:, 1:][limits]
    return bool(limits.any() and np.allclose(stored, after) and np.ptp(values[rollout.kept]) > 0)


def _stated(**arguments: Any) -> dict[str, Any]:
    return {name: x for name, x in arguments.items() if x is not None}
