"""The loop of the boxes with the return left open, and the terms that returns are made of.

An algorithm that has no box in the book is one of these two loops around its file in `returns/`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from .interfaces import (
    Action,
    ActionValues,
    Behaviour,
    Learner,
    Number,
    Policy,
    Probability,
    Reward,
    Series,
    State,
    StateValues,
    Table,
    Time,
    Value,
    World,
)
from .storage import INFINITY, index_ring, number_ring


class Experience(NamedTuple):
    """An episode, or its latest window. Every series is indexed by time: `R[1]` is R_1."""

    S: Series[State]
    A: Series[Action]
    R: Series[Reward]
    b: Series[Probability]
    """b(A_k|S_k), as it was when A_k was chosen."""
    sigma: Series[Number]
    """σ_k, which only Q(σ) reads."""
    terminal_time: Time
    """T if S_T is terminal. `INFINITY` if the episode was truncated or hasn't ended."""


NO_SIGMA: Any = None
"""An algorithm for state values has no σ."""

Return: TypeAlias = Callable[[Experience, Time, Time, Table, Policy, Number], Value]
"""`n_step_return(e, t, h, table, pi, gamma)` is G_{t:h}, from the table and π as they stand."""
Weight: TypeAlias = Callable[[Experience, Time, Time, Policy], Number]
"""`weight(e, t, h, pi)` multiplies the step size of the update toward G_{t:h}."""


def state_value_loop(n_step_return: Return, weight: Weight) -> Learner:
    """The loop of n-step TD, around any return for state values."""

    def learn(
        world: World, b: Behaviour, V: Table, pi: Policy, n: int, alpha: Number, gamma: Number
    ) -> None:
        """Learn about `pi` from one episode that follows `b`."""
        # Keep the last n + 1 states, actions, rewards and b(A|S).
        S, A = index_ring(n + 1), index_ring(n + 1)
        R, b_of_A = number_ring(n + 1), number_ring(n + 1)

        # Observe S_0. The time T of the episode's end isn't known yet.
        S[0] = world.start()
        T, terminal = INFINITY, False

        # For t = 0, 1, 2, …
        for t in range(INFINITY):
            # While the episode lasts, act:
            if t < T:
                # Choose A_t, and store its probability under b.
                A[t] = b.choose(S[t])
                b_of_A[t] = b.probability()
                # Take A_t, and observe R_{t+1} and S_{t+1}.
                R[t + 1], S[t + 1], terminal, truncated = world.step(A[t])
                # If the episode has ended, in either way, T ← t + 1.
                if terminal or truncated:
                    T = t + 1

            # Update the estimate of time τ = t − n + 1, once there is such a time:
            tau = t - n + 1
            if tau >= 0:
                # The return looks n steps ahead, to the horizon h, but not past the end.
                h = min(tau + n, T)
                # Ask for the algorithm's return G = G_{τ:h}, and for its weight ρ, often 1.
                e = Experience(S, A, R, b_of_A, NO_SIGMA, T if terminal else INFINITY)
                G = n_step_return(e, tau, h, V, pi, gamma)
                rho = weight(e, tau, h, pi)
                # Move V(S_τ) toward G, by the step size α times ρ.
                V[S[tau]] += alpha * rho * (G - V[S[tau]])

            # Stop after the last update, which is that of time T − 1.
            if tau == T - 1:
                break

    return learn


def action_value_loop(n_step_return: Return, weight: Weight) -> Learner:
    """The loop of n-step Sarsa, around any return for action values."""

    def learn(
        world: World, b: Behaviour, Q: Table, pi: Policy, n: int, alpha: Number, gamma: Number
    ) -> None:
        """Learn about `pi` from one episode that follows `b`."""
        # Keep the last n + 1 states, actions, rewards, b(A|S) and σ.
        S, A = index_ring(n + 1), index_ring(n + 1)
        R, b_of_A, sigma = number_ring(n + 1), number_ring(n + 1), number_ring(n + 1)

        # Observe S_0 and choose A_0. The time T of the episode's end isn't known yet.
        S[0] = world.start()
        A[0] = b.choose(S[0])
        T, terminal = INFINITY, False

        # For t = 0, 1, 2, …
        for t in range(INFINITY):
            # While the episode lasts, act:
            if t < T:
                # Take A_t, and observe R_{t+1} and S_{t+1}.
                R[t + 1], S[t + 1], terminal, truncated = world.step(A[t])
                # If the episode has ended, in either way, T ← t + 1.
                if terminal or truncated:
                    T = t + 1
                # Unless S_{t+1} is terminal, choose A_{t+1}. Store its b(A|S) and its σ.
                if not terminal:
                    A[t + 1] = b.choose(S[t + 1])
                    b_of_A[t + 1] = b.probability()
                    sigma[t + 1] = b.sigma()

            # Update the estimate of time τ = t − n + 1, once there is such a time:
            tau = t - n + 1
            if tau >= 0:
                # The return looks n steps ahead, to the horizon h, but not past the end.
                h = min(tau + n, T)
                # Ask for the algorithm's return G = G_{τ:h}, and for its weight ρ, often 1.
                e = Experience(S, A, R, b_of_A, sigma, T if terminal else INFINITY)
                G = n_step_return(e, tau, h, Q, pi, gamma)
                rho = weight(e, tau, h, pi)
                # Move Q(S_τ, A_τ) toward G, by the step size α times ρ.
                Q[S[tau], A[tau]] += alpha * rho * (G - Q[S[tau], A[tau]])

            # Stop after the last update, which is that of time T − 1.
            if tau == T - 1:
                break

    return learn


# The terms of the returns


def discounted_rewards(e: Experience, t: Time, h: Time, gamma: Number) -> Value:
    """R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h."""
    total: Value = 0
    discount: Number = 1
    for k in range(t, h):
        total += discount * e.R[k + 1]
        discount *= gamma
    return total


def horizon_value(e: Experience, h: Time, V: StateValues) -> Value:
    """G_{h:h} = V(S_h). A terminal state is worth 0, and its entry is never read."""
    return 0 if h == e.terminal_time else V[e.S[h]]


def innermost_return(e: Experience, h: Time, Q: ActionValues) -> tuple[Time, Value]:
    """Where a recursion over action values starts: a time k, and G_{k:h}."""
    # A terminal state has no action, so start one step earlier: G_{h−1:h} = R_h.
    if h == e.terminal_time:
        return h - 1, e.R[h]
    # Otherwise G_{h:h} = Q(S_h, A_h).
    return h, Q[e.S[h], e.A[h]]


def expected_value(Q: ActionValues, pi: Policy, state: State) -> Value:
    """V̄(s) = Σ_a π(a|s) Q(s, a): equation 7.8."""
    probability = pi[state]
    total: Value = 0
    for a in range(Q.shape[1]):
        total += probability[a] * Q[state, a]
    return total


def other_actions_value(Q: ActionValues, pi: Policy, state: State, taken: Action) -> Value:
    """Σ_{a≠A} π(a|s) Q(s, a): what the actions that weren't taken add to V̄(s)."""
    probability = pi[state]
    total: Value = 0
    for a in range(Q.shape[1]):
        if a != taken:
            total += probability[a] * Q[state, a]
    return total


def ratio(e: Experience, k: Time, pi: Policy) -> Number:
    """ρ_k = π(A_k|S_k) / b(A_k|S_k), with π as it is now and b as it was at time k."""
    return pi[e.S[k]][e.A[k]] / e.b[k]


def ratio_product(e: Experience, first: Time, last: Time, pi: Policy) -> Number:
    """ρ_{first:last} = ρ_{first} × … × ρ_{last}, which is 1 if first > last: equation 7.10."""
    product: Number = 1
    for k in range(first, last + 1):
        product *= ratio(e, k, pi)
    return product


def unweighted(e: Experience, t: Time, h: Time, pi: Policy) -> Number:
    """The weight of every update that has none of its own."""
    return 1
