"""RLlib's episodes, which its buffers and its GAE take."""

from ray.rllib.env.single_agent_episode import SingleAgentEpisode

from tests.libraries.adapters.arrays import episodes


def rllib_episodes(x):
    """An action is the step's place, and an observation is its own value."""
    return [
        SingleAgentEpisode(
            observations=[*getattr(e, "values", [0.0])[:1], *e.next_values],
            actions=e.places.tolist(),
            rewards=e.raw_rewards.tolist(),
            terminated=bool(e.terminated[-1]),
            truncated=bool(e.truncated[-1]),
            len_lookback_buffer=0,
        )
        for e in episodes(x)
    ]
