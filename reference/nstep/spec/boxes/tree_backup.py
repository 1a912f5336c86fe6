"""n-step tree backup for estimating Q ≈ q_* or q_π (section 7.5)."""

from ..interfaces import ActionValues, Behaviour, Number, Policy, World
from ..loops import expected_value, other_actions_value
from ..storage import INFINITY, index_ring, number_ring


def n_step_tree_backup(
    world: World, b: Behaviour, Q: ActionValues, pi: Policy, n: int, alpha: Number, gamma: Number
) -> None:
    """Learn about `pi` from one episode. Its actions may be chosen in any way at all."""
    # Keep the last n + 1 states, actions and rewards.
    S, A, R = index_ring(n + 1), index_ring(n + 1), number_ring(n + 1)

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
            # Start at the horizon: G ← R_h
            G = R[h]
            # Unless S_h is terminal, bootstrap: G ← G + γ Σ_a π(a|S_h) Q(S_h, a)
            if h < T or not terminal:
                G += gamma * expected_value(Q, pi, S[h])
            # Step back through the tree, for k = h − 1 down to τ + 1:
            for k in range(h - 1, tau, -1):
                # The actions that weren't taken are leaves, worth Σ_{a≠A_k} π(a|S_k) Q(S_k, a).
                others = other_actions_value(Q, pi, S[k], A[k])
                # G ← R_k + γ × the leaves + γ π(A_k|S_k) G
                G = R[k] + gamma * others + gamma * pi[S[k]][A[k]] * G
            # Move Q(S_τ, A_τ) toward G, by the step size α.
            Q[S[tau], A[tau]] += alpha * (G - Q[S[tau], A[tau]])

        # Stop after the last update, which is that of time T − 1.
        if tau == T - 1:
            break
