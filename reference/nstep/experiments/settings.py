"""The settings that experiments share. Each may also be given as text, as a command does."""

from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from nstep.training.plan import RunLength
from nstep.validation import Count, Index, Unit

MOST_ITEMS = 1000


def _listed(given: Any) -> Any:
    """`1,2,4` is a list, and so is `0:1:0.05`, from 0 to 1 by 0.05."""
    if isinstance(given, int | float):
        return [given]
    if not isinstance(given, str):
        return given
    if ":" not in given:
        return given.split(",")
    try:
        first, last, step = map(Decimal, given.split(":"))
        count = int((last - first) // step) + 1
    except (ArithmeticError, ValueError):
        raise ValueError("should be like 1,2,4 or first:last:step") from None
    if count > MOST_ITEMS:
        raise ValueError(f"should have at most {MOST_ITEMS} items")
    return [float(first + k * step) for k in range(count)]


def _ascending(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if not items:
        raise ValueError("should have at least one item")
    return tuple(sorted(set(items)))


Item = TypeVar("Item")
Several = Annotated[
    tuple[Item, ...],
    Field(max_length=MOST_ITEMS),
    BeforeValidator(_listed),
    AfterValidator(_ascending),
]

Steps = Annotated[Count, Field(description="The number of steps.")]
StepsList = Annotated[Several[Count], Field(description="The numbers of steps.")]
Alpha = Annotated[Unit, Field(description="The step size.")]
Alphas = Annotated[
    Several[Unit], Field(description="The step sizes, as a list or as first:last:step.")
]
Episodes = Annotated[RunLength, Field(description="The episodes of a run.")]
Runs = Annotated[int, Field(ge=1, le=10**5, description="The runs of each setting.")]
Seed = Annotated[Index, Field(description="The same seed gives the same numbers.")]


class Base(BaseModel):
    """An attribute's docstring is the help of its option."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, frozen=True
    )
