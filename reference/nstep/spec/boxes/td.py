"""n-step TD for estimating V ≈ v_π (section 7.1)."""

from ..interfaces import Behaviour, Number, StateValues, Value, World
from ..storage import INFINITY, index_ring, number_ring, powers


def n_step_td(
    world: World, b: Behaviour, V: StateValues, n: int, alpha: Number, gamma: Number
) -> None:
    """Learn from one episode. The method is on-policy: `b` follows π."""
    # Keep the last n + 1 states and rewards, and work out γ^0 … γ^n once.
    S, R = index_ring(n + 1), number_ring(n + 1)
    power = powers(gamma, n)

    # Observe S_0. The time T of the episode's end isn't known yet.
    S[0] = world.start()
    T, terminal = INFINITY, False

    # For t = 0, 1, 2, …
    for t in range(INFINITY):
        # While the episode lasts, act:
        if t < T:
            # Choose an action in S_t, take it, and observe R_{t+1} and S_{t+1}.
            action = b.choose(S[t])
            R[t + 1], S[t + 1], terminal, truncated = world.step(action)
            # If the episode has ended, in either way, T ← t + 1.
            if terminal or truncated:
                T = t + 1

        # Update the estimate of time τ = t − n + 1, once there is such a time:
        tau = t - n + 1
        if tau >= 0:
            # The return looks n steps ahead, to the horizon h, but not past the end.
            h = min(tau + n, T)
            # G ← R_{τ+1} + γ R_{τ+2} + … + γ^{h−τ−1} R_h
            G: Value = 0
            for i in range(tau + 1, h + 1):
                G += power[i - tau - 1] * R[i]
            # Unless S_h is terminal, bootstrap: G ← G + γ^{h−τ} V(S_h)
            if h < T or not terminal:
                G += power[h - tau] * V[S[h]]
            # Move V(S_τ) toward G, by the step size α.
            V[S[tau]] += alpha * (G - V[S[tau]])

        # Stop after the last update, which is that of time T − 1.
        if tau == T - 1:
            break
