"""The input of each algorithm at level `batch`. Every array is indexed `[row][step]`."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import Discriminator, Tag, model_validator

from nstep.errors import InputError
from nstep.validation import (
    Count,
    Index,
    Items,
    Model,
    Positive,
    PositiveUnit,
    Real,
    Unit,
    require_indices,
    require_length,
)

MOST_STEPS = 1024
"""In a row. The definitions take time in proportion to its square."""
MOST_STEPS_IN_ALL = 8192

Item = TypeVar("Item")
Grid = Items[Items[Item]]
Parameter = Annotated[
    Annotated[Unit, Tag("number")] | Annotated[Grid[Unit], Tag("array")],
    Discriminator(lambda value: "array" if isinstance(value, list) else "number"),
]
"""One number for all steps, or one for each."""


class Steps(Model):
    """What every algorithm is given. Each row is one environment's consecutive steps."""

    rewards: Grid[Real]
    """R_{t+1}."""
    terminated: Grid[bool]
    """Whether S_{t+1} is terminal."""
    truncated: Grid[bool]
    """Whether the episode was cut off at S_{t+1}. `terminated` wins if both are set."""
    gamma: Parameter
    """The discount of what follows step t."""

    def arrays(self) -> dict[str, list[list[Any]]]:
        """The fields that hold something for every step."""
        return {name: value for name, value in self if isinstance(value, list)}

    @model_validator(mode="after")
    def _same_shape(self) -> Self:
        rows, steps = len(self.rewards), len(self.rewards[0])
        if steps > MOST_STEPS or rows * steps > MOST_STEPS_IN_ALL:
            raise InputError(
                f"rewards: {rows} × {steps} is over the limit of {MOST_STEPS} steps a row and "
                f"{MOST_STEPS_IN_ALL} in all; the functions of nstep.batch have no limit"
            )
        for name, array in self.arrays().items():
            require_length(name, array, rows, "one for each row of rewards")
            for row, items in enumerate(array):
                require_length(f"{name}[{row}]", items, steps, "like rewards[0]")
        return self


class Discounted(Steps):
    """The input of `discounted-return`."""

    next_values: Grid[Real]
    """The value of the true S_{t+1}, not of the state after a reset. Unread if terminal."""


class NStepTransition(Steps):
    """The input of `n-step-transition`."""

    n: Count
    """The most steps in a window."""
    write_pointer: Index = 0
    """The slot of each row's oldest step. The newest is the slot before it, round the ring."""

    @model_validator(mode="after")
    def _pointer_in_range(self) -> Self:
        if self.write_pointer >= (slots := len(self.rewards[0])):
            raise InputError(
                f"write_pointer: {self.write_pointer} is out of range: there are {slots} slots"
            )
        return self


class NStep(NStepTransition, Discounted):
    """The input of `n-step-return`."""


class Traced(Steps):
    """What the returns with a λ share."""

    lam: Parameter
    """λ: the weight of going on after step t."""
    n: Count | None = None
    """The most steps in a window. Without it, a window runs to the episode's end."""


class Lambda(Traced, Discounted):
    """The input of `lambda-return`."""


class Peng(Traced):
    """The input of `peng-q-lambda`."""

    next_action_values: Grid[Items[Real]]
    """Q(S_{t+1}, a), as `[row][step][a]`."""

    @model_validator(mode="after")
    def _same_actions(self) -> Self:
        actions = len(self.next_action_values[0][0])
        for row, steps in enumerate(self.next_action_values):
            for t, values in enumerate(steps):
                require_length(f"next_action_values[{row}][{t}]", values, actions, "one an action")
        return self


class NextActions(Peng):
    """The input of `sarsa-lambda` and `watkins-q-lambda`."""

    next_actions: Grid[Index]
    """A_{t+1}: the action chosen in the true S_{t+1}."""

    @model_validator(mode="after")
    def _actions_in_range(self) -> Self:
        count = len(self.next_action_values[0][0])
        for row, actions in enumerate(self.next_actions):
            require_indices(f"next_actions[{row}]", actions, count, "actions")
        return self


class Gae(Lambda):
    """The input of `gae`."""

    values: Grid[Real]
    """V(S_t)."""


class Targeted(Lambda):
    """What the off-policy returns share."""

    target: Grid[Unit]
    """π(A_t|S_t)."""


class PerDecision(Targeted):
    """The input of `per-decision-return`."""

    behaviour: Grid[PositiveUnit]
    """b(A_t|S_t)."""


class ControlVariate(PerDecision, Gae):
    """The input of `control-variate-return`."""


class VTrace(ControlVariate):
    """The input of `v-trace`."""

    rho_max: Positive = 1
    """The threshold of the ratio that weights a TD error."""
    c_max: Positive = 1
    """The threshold of the ratio that passes later errors back."""
    advantage_rho_max: Positive = 1
    """The threshold of the ratio that weights the advantage."""
    leak: Unit = 0
    """The share of each ratio that escapes clipping."""


class TreeBackup(Targeted):
    """The input of `tree-backup-return`. `next_values` is the mean of Q(S_{t+1}, ·) under π."""

    action_values: Grid[Real]
    """Q(S_t, A_t)."""


class Retrace(TreeBackup, PerDecision):
    """The input of `retrace`."""


class QSigma(Retrace):
    """The input of `q-sigma-return`."""

    sigma: Parameter
    """σ_t, the degree of sampling of A_t."""


class Masked(Steps):
    """What the returns with masked steps share."""

    mask: Grid[bool]
    """Whether the step counts. Nothing else that is stored at a masked step is read."""


class MaskedDiscounted(Masked, Discounted):
    """The input of `masked-discounted-return`."""


class MaskedLambda(Masked, Lambda):
    """The input of `masked-lambda-return`."""


class MaskedGae(Masked, Gae):
    """The input of `masked-gae`."""


ALGORITHMS: dict[str, type[Steps]] = {
    "n-step-return": NStep,
    "n-step-transition": NStepTransition,
    "discounted-return": Discounted,
    "lambda-return": Lambda,
    "sarsa-lambda": NextActions,
    "peng-q-lambda": Peng,
    "watkins-q-lambda": NextActions,
    "gae": Gae,
    "per-decision-return": PerDecision,
    "control-variate-return": ControlVariate,
    "v-trace": VTrace,
    "tree-backup-return": TreeBackup,
    "q-sigma-return": QSigma,
    "retrace": Retrace,
    "masked-discounted-return": MaskedDiscounted,
    "masked-lambda-return": MaskedLambda,
    "masked-gae": MaskedGae,
}
