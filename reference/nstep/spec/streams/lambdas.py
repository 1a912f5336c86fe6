"""The λ-return, the targets of Sarsa(λ) and Q(λ), and GAE."""

from ..interfaces import Number, Reward, Value
from .stream import Actions, Numbers, Rows, Stream, one_step_return, td_error, windows


def lambda_step(R: Reward, gamma: Number, lam: Number, V_next: Value, G: Value) -> Value:
    """G_{t:h} from G = G_{t+1:h}: bootstrap with weight 1 − λ, and go on with weight λ."""
    return R + gamma * ((1 - lam) * V_next + lam * G)


def lambda_returns(
    stream: Stream, next_values: Numbers, lam: Numbers, n: int | None = None
) -> list[Value]:
    """The λ-return, cut off at the horizon, for t = 0 … T−1.

        G_{t:h} = R_{t+1} + γ ((1 − λ) V(S_{t+1}) + λ G_{t+1:h}),    G_{h:h} = V(S_h)

    `next_values` holds V(S_1) … V(S_T).
    """
    returns = []
    for t, h in windows(stream, n):
        # The last step can only bootstrap. From there, work back to t.
        G = one_step_return(stream, next_values, h - 1)
        for k in reversed(range(t, h - 1)):
            G = lambda_step(stream.rewards[k], stream.gamma[k], lam[k], next_values[k], G)
        returns.append(G)
    return returns


def sarsa_lambda_returns(
    stream: Stream,
    next_action_values: Rows,
    next_actions: Actions,
    lam: Numbers,
    n: int | None = None,
) -> list[Value]:
    """The target of Sarsa(λ), for t = 0 … T−1: the λ-return on the next action's value.

        G_{t:h} = R_{t+1} + γ ((1 − λ) Q(S_{t+1}, A_{t+1}) + λ G_{t+1:h})

    `next_action_values` holds the rows Q(S_1, ·) … Q(S_T, ·), and `next_actions` holds A_1 … A_T.
    """
    chosen = [Q[A] for Q, A in zip(next_action_values, next_actions, strict=True)]
    return lambda_returns(stream, chosen, lam, n)


def peng_returns(
    stream: Stream, next_action_values: Rows, lam: Numbers, n: int | None = None
) -> list[Value]:
    """The target of Peng's Q(λ), for t = 0 … T−1. It goes on whatever action came next.

        G_{t:h} = R_{t+1} + γ ((1 − λ) max_a Q(S_{t+1}, a) + λ G_{t+1:h})

    `next_action_values` holds the rows Q(S_1, ·) … Q(S_T, ·).
    """
    return lambda_returns(stream, [max(Q) for Q in next_action_values], lam, n)


def watkins_returns(
    stream: Stream,
    next_action_values: Rows,
    next_actions: Actions,
    lam: Numbers,
    n: int | None = None,
) -> list[Value]:
    """The target of Watkins's Q(λ), for t = 0 … T−1. It stops at an action that is not greedy.

        G_{t:h} = R_{t+1} + γ ((1 − λ) max_a Q(S_{t+1}, a) + λ G_{t+1:h})    if A_{t+1} is greedy
        G_{t:h} = R_{t+1} + γ max_a Q(S_{t+1}, a)                            if it is not

    `next_action_values` holds the rows Q(S_1, ·) … Q(S_T, ·), and `next_actions` holds A_1 … A_T.
    """
    # An action that ties for the maximum is greedy too.
    greedy = [Q[A] == max(Q) for Q, A in zip(next_action_values, next_actions, strict=True)]
    cut = [lam[t] if greedy[t] else 0 for t in range(len(stream))]
    return peng_returns(stream, next_action_values, cut, n)


def gae_step(delta: Number, gamma: Number, lam: Number, advantage: Number) -> Number:
    """Â_{t:h} from the advantage Â_{t+1:h}."""
    return delta + gamma * lam * advantage


def gae(
    stream: Stream, values: Numbers, next_values: Numbers, lam: Numbers, n: int | None = None
) -> list[Number]:
    """The generalised advantage estimate, for t = 0 … T−1.

        Â_{t:h} = δ_t + γλ δ_{t+1} + … + (γλ)^{h−t−1} δ_{h−1}
        δ_t = R_{t+1} + γ V(S_{t+1}) − V(S_t)

    `values` holds V(S_0) … V(S_{T−1}), and `next_values` holds V(S_1) … V(S_T).
    """
    advantages = []
    for t, h in windows(stream, n):
        # Start from the last TD error, and work back to t.
        advantage = td_error(stream, values, next_values, h - 1)
        for k in reversed(range(t, h - 1)):
            delta = td_error(stream, values, next_values, k)
            advantage = gae_step(delta, stream.gamma[k], lam[k], advantage)
        advantages.append(advantage)
    return advantages
