"""Environments as students bring them: their own, in both Gym shapes, and Gymnasium's."""

import random
from itertools import product


class Maze:
    """The new Gym shape, with integer states and noisy rewards. State 6 is terminal."""

    states, actions = tuple(range(7)), (0, 1, 2)

    def __init__(self, seed, limit):
        self.rng, self.limit = random.Random(seed), limit

    def reset(self):
        self.state, self.clock = self.rng.randrange(6), 0
        return self.state, {}

    def step(self, action):
        self.clock += 1
        ends = self.rng.random() < 0.12
        self.state = 6 if ends else (self.state + action + self.rng.randrange(2)) % 6
        return self.state, self.rng.gauss(action / 2, 1), ends, self.clock == self.limit, {}


class Grid:
    """The old Gym shape, with (row, column) states. A step costs 1, so values often tie."""

    states, actions = tuple(product(range(3), range(3))), (0, 1, 2, 3)

    def __init__(self, seed, limit):
        self.rng, self.limit = random.Random(seed), limit

    def reset(self):
        self.row = self.column = self.clock = 0
        return 0, 0

    def step(self, action):
        self.clock += 1
        slipped = self.rng.randrange(4) if self.rng.random() < 0.3 else action
        down, right = [(-1, 0), (0, 1), (1, 0), (0, -1)][slipped]
        self.row = min(max(self.row + down, 0), 2)
        self.column = min(max(self.column + right, 0), 2)
        state = self.row, self.column
        cut = self.clock == self.limit and state != (2, 2)
        return state, -1, state == (2, 2) or cut, {"TimeLimit.truncated": True} if cut else {}


class Corridor:
    """The new Gym shape, with names for states and actions, and rewards only at the ends."""

    states, actions = ("pit", "A", "B", "C", "D", "E", "goal"), ("left", "right")

    def __init__(self, seed, limit):
        self.rng, self.limit = random.Random(seed), limit

    def reset(self):
        self.position, self.clock = 3, 0
        return "C", {}

    def step(self, action):
        self.clock += 1
        self.position += 1 if (action == "right") == (self.rng.random() < 0.8) else -1
        state = self.states[self.position]
        reward = {"pit": -1.0, "goal": 1.0}.get(state, 0.0)
        return state, reward, reward != 0, self.clock == self.limit, {}


OWN = {"maze": Maze, "grid": Grid, "corridor": Corridor}
GYMNASIUM = {"FrozenLake-v1": 16, "CliffWalking-v1": 48}


def spaces(world):
    """The states and the actions."""
    if world in OWN:
        return OWN[world].states, OWN[world].actions
    return tuple(range(GYMNASIUM[world])), (0, 1, 2, 3)


def make(plan):
    limit = plan.limit if plan.limited_by == "world" else None
    if plan.world in OWN:
        return OWN[plan.world](plan.seed, limit)
    import gymnasium

    env = gymnasium.make(plan.world, max_episode_steps=limit)
    env.reset(seed=plan.seed)
    return env
