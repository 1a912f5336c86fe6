"""Replay buffers that the checker fills and reads."""

import numpy as np
import pytest

import nstep


class Queues:
    """Waits for n steps of each environment before it stores a transition."""

    shared = False

    def __init__(self, n, gamma):
        self.n, self.gamma, self.waiting, self.stored = n, gamma, {}, []

    def add(self, obs, reward, next_obs, terminated, truncated, env):
        queue = self.waiting.setdefault(0 if self.shared else env, [])
        queue.append((obs, reward))
        while queue and (len(queue) == self.n or terminated or truncated):
            total = sum(self.gamma**k * R for k, (_, R) in enumerate(queue))
            discount = 0 if terminated else self.gamma ** len(queue)
            self.stored.append((queue.pop(0)[0], total, next_obs, discount))

    def held(self):
        return self.stored


class Ring:
    """Stores single steps of all environments at once, and forms the windows when it is read."""

    stops_at_newest = True

    def __init__(self, n, gamma, capacity, envs):
        self.n, self.gamma, self.added, self.slots = n, gamma, 0, np.zeros((capacity, envs, 5))

    def add(self, obs, reward, next_obs, terminated, truncated):
        step = np.stack([obs, reward, next_obs, terminated, terminated | truncated], axis=1)
        self.slots[self.added % len(self.slots)] = step
        self.added += 1

    def held(self):
        capacity = len(self.slots)
        for first, env in np.ndindex(self.slots.shape[:2]):
            total = 0
            for k in range(self.n):
                _, reward, next_obs, terminated, done = self.slots[(first + k) % capacity, env]
                total += self.gamma**k * reward
                if done or (self.stops_at_newest and (first + k + 1 - self.added) % capacity == 0):
                    break
            yield (
                self.slots[first, env, 0],
                total,
                next_obs,
                (1 - terminated) * self.gamma ** (k + 1),
            )


def variant(kind, **attributes):
    return type(kind.__name__, (kind,), attributes)


def test_a_ring_is_tested_with_everything():
    report = nstep.check(Ring)
    assert (report.ok, report.untested) == (True, [])


def test_the_newest_steps_may_be_held_back():
    report = nstep.check(Queues)
    assert report.ok
    assert "holds back the newest steps" in str(report)
    assert report.untested == ["a ring that wraps around"]


def test_no_other_step_may():
    assert not nstep.check(variant(Queues, held=lambda self: self.stored[1:]))


def test_a_queue_that_environments_share_fails():
    report = nstep.check(variant(Queues, shared=True))
    assert "right except with parallel environments" in str(report)


def test_a_window_across_the_write_pointer_is_named():
    report = nstep.check(variant(Ring, stops_at_newest=False))
    assert report.diagnoses == ["batch-crosses-pointer"]
    assert report.formulas


@pytest.mark.parametrize("held", [[1, 2], [(1, 2, 3)]])
def test_transitions_of_another_shape_are_an_error(held):
    report = nstep.check(variant(Queues, held=lambda self: held))
    assert "(obs, reward_sum, next_obs, discount)" in report.summary()
