import jax.numpy as jnp
from brax.training.agents.ppo.losses import compute_gae

targets, _ = compute_gae(
    truncation=jnp.array([[0.0], [1.0]]),
    termination=jnp.zeros((2, 1)),
    rewards=jnp.array([[1.0], [2.0]]),
    values=jnp.array([[4.0], [16.0]]),
    bootstrap_value=jnp.array([32.0]),
    discount=0.5,
)
print("targets:", targets.ravel().tolist())  # Exact: [10, 18]
