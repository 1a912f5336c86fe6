"""Where a loop's results differ from the right ones, and at what kind of step that begins."""

import numpy as np

from nstep import batch
from nstep.batch.libraries import Array
from nstep.cases.comparison import FLOAT32_TOLERANCE
from nstep.checking.rollouts.rollout import Rollout

INSIDE = "inside episodes"


def wrong_steps(rollout: Rollout, yours: Array) -> Array:
    """Where a step counts and its result is off. NaN is off."""
    return rollout.kept & ~(abs(yours - rollout.right) <= rollout.tolerance)


def beginnings(rollout: Rollout, yours: Array) -> Array:
    """The wrong steps, less those that only carry back the error of the step that follows."""
    wrong, error = wrong_steps(rollout, yours), np.where(rollout.kept, yours - rollout.right, 0)
    if "n" in rollout.fields:
        return wrong
    carried = rollout.decay * np.where(rollout.ends, 0, rollout.at_following(error))
    own = np.isfinite(carried) & ~(abs(error - carried) <= FLOAT32_TOLERANCE * rollout.scale)
    return wrong & own if (wrong & own).any() else wrong


def kinds_of_step(rollout: Rollout) -> dict[str, Array]:
    """The steps of each kind. With an n, a step is of the kinds of its window's last step."""
    fields, ends, following = rollout.fields, rollout.ends, rollout.following
    terminated, truncated, steps = fields["terminated"], fields["truncated"], ends.shape[1]
    kinds = {
        "at terminal states on the time limit": terminated & truncated,
        "at terminal states": terminated,
        "at time limits": truncated & ~terminated,
        "at the rollout's last step": following == steps,
        "before masked steps": ~ends & (np.arange(1, steps + 1) < following) & (following < steps),
    }
    others = ~np.any(list(kinds.values()), axis=0)
    beside = np.pad(ends[:, :-1], ((0, 0), (1, 0))) | rollout.at_following(ends)
    kinds |= {"one step from an episode's end": others & beside, INSIDE: others & ~beside}
    if "n" in fields:
        window = {"n": fields["n"], "gamma": 1, "mask": fields.get("mask"), "time_axis": 1}
        last = batch.n_step_transitions(fields["rewards"], terminated, truncated, **window)[1]
        kinds = {name: np.take_along_axis(kind, last, axis=1) for name, kind in kinds.items()}
    return {name: kind & rollout.kept for name, kind in kinds.items()}


def fewest_kinds(kinds: dict[str, Array], steps: Array) -> tuple[str, ...]:
    """Kinds that hold all these steps. A time limit on the last step needn't blame both."""
    if not steps.any():
        return ()
    commonest = max(kinds, key=lambda name: (kinds[name] & steps).sum())
    return commonest, *fewest_kinds(kinds, steps & ~kinds[commonest])
