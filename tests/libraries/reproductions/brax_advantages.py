import jax.numpy as jnp
from brax.training.agents.ppo.losses import compute_gae

values = jnp.array([[4.0], [16.0]])
targets, advantages = compute_gae(
    truncation=jnp.zeros((2, 1)),
    termination=jnp.array([[0.0], [1.0]]),
    rewards=jnp.array([[1.0], [2.0]]),
    values=values,
    bootstrap_value=jnp.array([32.0]),
    lambda_=0.5,
    discount=0.5,
)
print("targets - values:", (targets - values).ravel().tolist())  # GAE: [1.5, -14]
print("advantages:", advantages.ravel().tolist())
