"""The field types of every input, and validation errors that name the field."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from functools import cache
from numbers import Integral
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from nstep.errors import InputError

ROUNDING = 1e-6
"""How far each probability of a distribution may be from one that makes the sum 1."""


def _keep_fraction(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Python callers may pass a Fraction: it meets a float's bounds, and stays exact."""
    if type(value) is Fraction:
        validate(float(value))
        return value
    return validate(value)


def _whole(value: Any) -> Any:
    """JSON has one kind of number, so 2.0 is 2."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Item = TypeVar("Item")
Items = Annotated[list[Item], Field(min_length=1, fail_fast=True)]
"""A list that isn't empty."""

Real = Annotated[float, WrapValidator(_keep_fraction)]
Unit = Annotated[float, Field(ge=0, le=1), WrapValidator(_keep_fraction)]
PositiveUnit = Annotated[float, Field(gt=0, le=1), WrapValidator(_keep_fraction)]
Positive = Annotated[float, Field(gt=0), WrapValidator(_keep_fraction)]
Draw = Annotated[float, Field(ge=0, lt=1), WrapValidator(_keep_fraction)]
Index = Annotated[int, Field(ge=0), BeforeValidator(_whole)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_whole)]
Ties = Literal["first", "split"]


class Model(BaseModel):
    """Strict input: no unknown field, no text for a number, no NaN or infinity."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        use_attribute_docstrings=True,
    )


Parsed = TypeVar("Parsed", bound=BaseModel)


def parse(model: type[Parsed], data: Any) -> Parsed:
    """Validate `data`, or raise an `InputError` that names the first few wrong fields."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _refusal(error) from None


def checked(name: str, kind: Any, value: Any) -> Any:
    """The argument called `name`, as the field type `kind`. It may be a NumPy number, or text."""
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        raise _refusal(error, name) from None


def unknown(field: str, name: object, known: Sequence[str]) -> str:
    """The message for a name that isn't among the `known` ones."""
    close = get_close_matches(str(name)[:80].lower(), known, n=1)
    choices = f"; there are {', '.join(known)}" if len(known) <= 40 else ""
    hint = f"; did you mean {close[0]}?" if close else choices
    return f"{field}: there is no {name!r:.80}{hint}"


def field_path(parts: Iterable[str | int]) -> str:
    """A place in nested data, as `episodes[0].rewards[2]`."""
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in parts).removeprefix(".")


def require_distribution(field: str, probabilities: Sequence[Any]) -> None:
    """Refuse probabilities that are negative, or don't sum to 1 within rounding."""
    if any(probability < 0 for probability in probabilities):
        raise InputError(f"{field}: has a negative probability")
    total = float(sum(probabilities))
    if not abs(total - 1) <= ROUNDING * len(probabilities):
        raise InputError(f"{field}: the probabilities sum to {total:.9g}, not 1")


def require_length(field: str, items: Sequence[Any], length: int, reason: str) -> None:
    """Refuse a list of any other length."""
    if len(items) != length:
        raise InputError(f"{field}: has length {len(items)} but needs {length}, {reason}")


def require_indices(field: str, indices: Sequence[int], count: int, kind: str) -> None:
    """Refuse an index that is not a whole number from 0 and below `count`."""
    for place, index in enumerate(indices):
        if not (isinstance(index, int | Integral) and 0 <= index < count):
            raise InputError(f"{field}[{place}]: {index} is out of range: there are {count} {kind}")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))


def _refusal(error: ValidationError, *within: str) -> InputError:
    problems = error.errors(include_url=False)[:5]
    return InputError("; ".join(_describe(p, (*within, *p["loc"])) for p in problems))


def _describe(problem: Any, place: tuple[str | int, ...]) -> str:
    message = {
        "extra_forbidden": "no such field",
        "missing": "missing",
        "model_type": "should be an object",
    }.get(problem["type"])
    if message is None:
        message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if not isinstance(problem["input"], dict | list):
            message += f", got {problem['input']!r:.40}"
    return f"{field_path(place):.200}: {message}" if place else message
