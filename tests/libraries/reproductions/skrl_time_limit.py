import torch
from skrl.agents.torch.ppo.ppo import compute_gae

for next_reward in 0.0, 100.0:  # The first step meets a time limit. The second is a new episode.
    returns, _ = compute_gae(
        rewards=torch.tensor([[1.0], [next_reward]]),
        terminated=torch.tensor([[False], [True]]),
        truncated=torch.tensor([[True], [False]]),
        values=torch.zeros(2, 1),
        last_values=torch.zeros(1),
        discount_factor=0.5,
        lambda_coefficient=1.0,
    )
    print(f"next episode's reward {next_reward}: return {returns[0].item()}")  # Should not change.
