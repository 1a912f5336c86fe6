"""n-step Sarsa for estimating Q ≈ q_* or q_π (section 7.2)."""

from ..interfaces import ActionValues, Behaviour, Number, Value, World
from ..storage import INFINITY, index_ring, number_ring, powers


def n_step_sarsa(
    world: World, b: Behaviour, Q: ActionValues, n: int, alpha: Number, gamma: Number
) -> None:
    """Learn from one episode. The method is on-policy: `b` follows π, often ε-greedy on `Q`."""
    # Keep the last n + 1 states, actions and rewards, and work out γ^0 … γ^n once.
    S, A, R = index_ring(n + 1), index_ring(n + 1), number_ring(n + 1)
    power = powers(gamma, n)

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
            # Unless S_{t+1} is terminal, choose A_{t+1}.
            if not terminal:
                A[t + 1] = b.choose(S[t + 1])

        # Update the estimate of time τ = t − n + 1, once there is such a time:
        tau = t - n + 1
        if tau >= 0:
            # The return looks n steps ahead, to the horizon h, but not past the end.
            h = min(tau + n, T)
            # G ← R_{τ+1} + γ R_{τ+2} + … + γ^{h−τ−1} R_h
            G: Value = 0
            for i in range(tau + 1, h + 1):
                G += power[i - tau - 1] * R[i]
            # Unless S_h is terminal, bootstrap: G ← G + γ^{h−τ} Q(S_h, A_h)
            if h < T or not terminal:
                G += power[h - tau] * Q[S[h], A[h]]
            # Move Q(S_τ, A_τ) toward G, by the step size α.
            Q[S[tau], A[tau]] += alpha * (G - Q[S[tau], A[tau]])

        # Stop after the last update, which is that of time T − 1.
        if tau == T - 1:
            break
