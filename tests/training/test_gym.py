"""`train` on Gymnasium environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from nstep.errors import InputError
from nstep.training import train
from nstep.worlds.gym import Numbering
from tests.compiled.support import compiled, interpreted

CLIFF = next(name for name in gymnasium.registry if name.startswith("CliffWalking-"))


@pytest.fixture(autouse=True, params=[interpreted, pytest.param(compiled, marks=pytest.mark.slow)])
def _mode(request):
    with request.param():
        yield


class Counter(gymnasium.Env):
    """Never ends. Its step gives what `answer` makes of the action."""

    observation_space = spaces.Discrete(3, start=-1)
    action_space = spaces.Discrete(4, start=10)

    def __init__(self, answer=lambda action: (np.int64(1), np.float32(action))):
        self.answer = answer

    def reset(self, seed=None, options=None):
        return -1, {}

    def step(self, action):
        return *self.answer(action), np.False_, False, {}


def test_gymnasiums_cliff_is_the_built_in_one():
    theirs, ours = (train(name, episodes=30) for name in (CLIFF, "cliff"))
    np.testing.assert_array_equal(theirs.table, ours.table)


def test_the_seed_reaches_the_environment_once():
    first, again = (train("FrozenLake-v1", episodes=50, epsilon=0) for _ in "12")
    assert first.lengths.tolist() == again.lengths.tolist()
    assert len(set(first.lengths)) > 3


def test_a_time_limit_truncates():
    result = train(gymnasium.make(CLIFF, max_episode_steps=5), episodes=3)
    assert result.lengths.tolist() == [5, 5, 5]
    assert not result.terminated.any()


def test_spaces_may_start_anywhere_and_the_cap_ends_an_episode():
    result = train(Counter(), episodes=2, step_cap=50, gamma=0, alpha=1, epsilon=1)
    assert result.lengths.tolist() == [50, 50]
    assert result.table[2].tolist() == [10, 11, 12, 13]


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_what_the_environment_raises_reaches_the_caller(error):
    def fail(action):
        raise error("from the environment")

    with pytest.raises(error, match="from the environment"):
        train(Counter(fail))


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ("CartPole-v1", "observation space is a continuous Box"),
        (Counter(lambda action: (2, 0)), "observation 2 is outside"),
        (Counter(lambda action: (0.5, 0)), "observation 0.5 is outside"),
        (Counter(lambda action: (0, float("nan"))), "gave the reward nan"),
    ],
)
def test_unusable_environments_are_refused(world, message):
    with pytest.raises(InputError, match=message):
        train(world)


@pytest.mark.parametrize(
    ("space", "size"),
    [
        (spaces.Tuple([spaces.Discrete(3, start=1), spaces.Discrete(2)]), 6),
        (spaces.MultiDiscrete([[2, 3], [1, 2]], start=[[0, -1], [5, 0]]), 12),
        (spaces.MultiBinary(3), 8),
        (spaces.Dict(a=spaces.Discrete(2), b=spaces.MultiDiscrete([2, 2])), 8),
    ],
)
def test_each_element_of_a_composite_space_has_its_own_number(space, size):
    numbering = Numbering(space, "action")
    elements = [numbering.element(number) for number in range(numbering.size)]
    assert all(element in space for element in elements)
    assert [numbering.number(element) for element in elements] == list(range(size))
