"""Off-policy n-step Q(σ) for estimating Q ≈ q_* or q_π (section 7.6)."""

from ..interfaces import ActionValues, Behaviour, Number, Policy, World
from ..loops import expected_value
from ..storage import INFINITY, index_ring, number_ring


def n_step_q_sigma(
    world: World, b: Behaviour, Q: ActionValues, pi: Policy, n: int, alpha: Number, gamma: Number
) -> None:
    """Learn about `pi` from one episode that follows `b`. Each ρ is stored as it arises."""
    # Keep the last n + 1 states, actions, rewards, σ and ρ.
    S, A = index_ring(n + 1), index_ring(n + 1)
    R, sigma, rho = number_ring(n + 1), number_ring(n + 1), number_ring(n + 1)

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
            # Unless S_{t+1} is terminal, choose A_{t+1}. Store its σ, and its ρ = π / b.
            if not terminal:
                A[t + 1] = b.choose(S[t + 1])
                sigma[t + 1] = b.sigma()
                rho[t + 1] = pi[S[t + 1]][A[t + 1]] / b.probability()

        # Update the estimate of time τ = t − n + 1, once there is such a time:
        tau = t - n + 1
        if tau >= 0:
            # The return looks n steps ahead, to the horizon h, but not past the end.
            h = min(tau + n, T)
            # Unless S_h is terminal, start at the horizon: G ← Q(S_h, A_h)
            if h < T or not terminal:
                G = Q[S[h], A[h]]
            # Step back, for k = h down to τ + 1:
            for k in range(h, tau, -1):
                # If S_k is terminal, there is only its reward: G ← R_T
                if k == T and terminal:
                    G = R[T]
                # Otherwise:
                else:
                    # V̄ ← Σ_a π(a|S_k) Q(S_k, a)
                    V_bar = expected_value(Q, pi, S[k])
                    # Mix sampling with expectation: c ← σ_k ρ_k + (1 − σ_k) π(A_k|S_k)
                    c = sigma[k] * rho[k] + (1 - sigma[k]) * pi[S[k]][A[k]]
                    # G ← R_k + γ c (G − Q(S_k, A_k)) + γ V̄
                    G = R[k] + gamma * c * (G - Q[S[k], A[k]]) + gamma * V_bar
            # Move Q(S_τ, A_τ) toward G, by the step size α.
            Q[S[tau], A[tau]] += alpha * (G - Q[S[tau], A[tau]])

        # Stop after the last update, which is that of time T − 1.
        if tau == T - 1:
            break
