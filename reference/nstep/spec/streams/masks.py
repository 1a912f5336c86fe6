"""Returns over a stream in which some steps are masked.

`mask[t]` is false where index t holds no step of the agent's: padding, a token that a tool or the
user wrote, or the filler that Gymnasium's next-step autoreset puts between two episodes.

The returns are those of the stream with the masked steps removed. So a masked step takes no time,
is not discounted, ends no episode, and has no return. Nothing that is stored at it is read.
`next_values[t]` is still V(S_{t+1}): inside an episode, the value at the next step that is kept.
"""

from collections.abc import Sequence
from typing import TypeVar

from ..interfaces import Number, Time, Value
from .lambdas import gae, lambda_returns
from .n_step import discounted_returns
from .stream import Flags, Numbers, Stream

Item = TypeVar("Item")


def kept_steps(mask: Flags) -> list[Time]:
    """The indices of the steps that are not masked."""
    return [t for t in range(len(mask)) if mask[t]]


def kept(mask: Flags, items: Sequence[Item]) -> list[Item]:
    """The items of those steps."""
    return [items[t] for t in kept_steps(mask)]


def kept_stream(mask: Flags, stream: Stream) -> Stream:
    """The stream with its masked steps removed."""
    return Stream(
        kept(mask, stream.rewards),
        kept(mask, stream.terminated),
        kept(mask, stream.truncated),
        kept(mask, stream.gamma),
    )


def put_back(mask: Flags, results: Numbers) -> list[Number | None]:
    """The result of each kept step at that step's index, and None at each masked step."""
    steps = kept_steps(mask)
    return [results[steps.index(t)] if mask[t] else None for t in range(len(mask))]


def masked_discounted_returns(
    stream: Stream, mask: Flags, next_values: Numbers
) -> list[Value | None]:
    """The discounted return of each kept step t. Below, u is the first kept step after t.

        G_t = R_{t+1} + γ G_u

    `next_values` holds V(S_1) … V(S_T).
    """
    steps = kept_stream(mask, stream)
    return put_back(mask, discounted_returns(steps, kept(mask, next_values)))


def masked_lambda_returns(
    stream: Stream, mask: Flags, next_values: Numbers, lam: Numbers, n: int | None = None
) -> list[Value | None]:
    """The λ-return of each kept step t. Below, u is the first kept step after t.

        G_t = R_{t+1} + γ ((1 − λ) V(S_{t+1}) + λ G_u)

    `next_values` holds V(S_1) … V(S_T).
    """
    steps = kept_stream(mask, stream)
    return put_back(mask, lambda_returns(steps, kept(mask, next_values), kept(mask, lam), n))


def masked_gae(
    stream: Stream,
    mask: Flags,
    values: Numbers,
    next_values: Numbers,
    lam: Numbers,
    n: int | None = None,
) -> list[Number | None]:
    """GAE at each kept step t. Below, u is the first kept step after t.

        Â_t = δ_t + γλ Â_u

    `values` holds V(S_0) … V(S_{T−1}), and `next_values` holds V(S_1) … V(S_T).
    """
    steps = kept_stream(mask, stream)
    advantages = gae(steps, kept(mask, values), kept(mask, next_values), kept(mask, lam), n)
    return put_back(mask, advantages)
