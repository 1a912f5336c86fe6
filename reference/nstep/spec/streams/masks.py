"""Returns over a stream in which some steps are masked.

`mask[t]` is false where index t holds no step of the agent's: padding, a token that a tool or the
user wrote, or the filler that Gymnasium's next-step autoreset puts between two episodes.

The returns are those of the stream with the masked steps removed. So a masked step takes no time,
is not discounted, ends no episode, and has no return. Nothing that is stored at it is read.
`next_values[t]` is still V(S_{t+1}): inside an episode, the value at the next step that is kept.
"""

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

from ..interfaces import Number
from .lambdas import gae, lambda_returns
from .n_step import discounted_returns
from .stream import Numbers, Stream

Item = TypeVar("Item")

Mask: TypeAlias = Sequence[bool]
"""One flag a step: true keeps the step, and false masks it."""


def kept(mask: Mask, items: Sequence[Item]) -> list[Item]:
    """The items of the steps that are not masked."""
    return [item for keep, item in zip(mask, items, strict=True) if keep]


def kept_stream(mask: Mask, stream: Stream) -> Stream:
    """The stream with its masked steps removed."""
    return Stream(
        kept(mask, stream.rewards),
        kept(mask, stream.terminated),
        kept(mask, stream.truncated),
        kept(mask, stream.gamma),
    )


def put_back(mask: Mask, results: Numbers) -> list[Number | None]:
    """The result of each kept step at that step's index, and None at each masked step."""
    remaining = iter(results)
    return [next(remaining) if keep else None for keep in mask]


def masked_discounted_returns(
    stream: Stream, mask: Mask, next_values: Numbers
) -> list[Number | None]:
    """G_t = R_{t+1} + γ G_u, where u is the first kept step after t."""
    steps = kept_stream(mask, stream)
    return put_back(mask, discounted_returns(steps, kept(mask, next_values)))


def masked_lambda_returns(
    stream: Stream, mask: Mask, next_values: Numbers, lam: Numbers, n: int | None = None
) -> list[Number | None]:
    """G_t = R_{t+1} + γ ((1 − λ) V(S_{t+1}) + λ G_u), where u is the first kept step after t."""
    steps = kept_stream(mask, stream)
    return put_back(mask, lambda_returns(steps, kept(mask, next_values), kept(mask, lam), n))


def masked_gae(
    stream: Stream,
    mask: Mask,
    values: Numbers,
    next_values: Numbers,
    lam: Numbers,
    n: int | None = None,
) -> list[Number | None]:
    """Â_t = δ_t + γλ Â_u, where u is the first kept step after t."""
    steps = kept_stream(mask, stream)
    advantages = gae(steps, kept(mask, values), kept(mask, next_values), kept(mask, lam), n)
    return put_back(mask, advantages)
