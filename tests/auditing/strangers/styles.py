"""Five ways to write the loop. Each trains on `env`, and returns its table."""

import copy
import itertools
import math
from collections import deque

from .student import Choice


def book(env, me):
    """The book's box, on lists of the whole episode."""
    Q, N = me.new_tables()
    n, bugs = me.plan.n, me.bugs
    for state in me.episodes(env, Q):
        path, R, T = [me.choose(Q, state)], [0], math.inf
        for t in itertools.count():
            if t < T:
                state, reward, done, terminal = me.step(env, path[t].a)
                path.append(me.choose(Q, state, terminal))
                R.append(reward)
                T = t + 1 if done else T
            tau = t - n + 1
            if tau > 0 if "tau > 0" in bugs else tau >= 0:
                h = min(tau + n, T)
                rewards = R[tau:h] if "rewards shifted" in bugs else R[tau + 1 : h + 1]
                me.update(Q, N, path[tau : h + 1], rewards, terminal and h == T)
            if tau >= T - 1 - ("stops one early" in bugs) or (done and "no flush" in bugs):
                break
    return Q


def queue(env, me):
    """A deque of steps and a flush. If it can, it learns before it chooses the next action."""
    values, visits = me.new_tables()
    late = me.plan.chooses_late
    window = deque()

    def learn_oldest(last, terminal):
        choices, rewards = zip(*window, strict=True)
        me.update(values, visits, [*choices, last], rewards, terminal)
        window.popleft()

    for state in me.episodes(env, values):
        if "queue outlives episode" not in me.bugs:
            window.clear()
        choice, done = me.choose(values, state), False
        while not done:
            state, reward, done, terminal = me.step(env, choice.a)
            window.append((choice, reward))
            choice = Choice(state) if late else me.choose(values, state, terminal)
            if len(window) >= me.plan.n + ("window one long" in me.bugs):
                learn_oldest(choice, terminal)
            if late and not done:
                choice = me.choose(values, state)
        while window and not {"no flush", "queue outlives episode"} & set(me.bugs):
            learn_oldest(choice, terminal)
    return values


def ring(env, me):
    """Indices modulo n + 1, and tables that are global, as in a notebook."""
    global table, counts
    table, counts = me.new_tables()
    n = me.plan.n
    size = n if "ring too small" in me.bugs else n + 1
    path, R = [None] * size, [0.0] * size
    for state in me.episodes(env, table):
        path[0], t, T = me.choose(table, state), 0, math.inf
        while t - n + 1 < T and not (t >= T and "no flush" in me.bugs):
            if t < T:
                state, R[(t + 1) % size], done, terminal = me.step(env, path[t % size].a)
                path[(t + 1) % size] = me.choose(table, state, terminal)
                T = t + 1 if done else T
            if t >= n - 1:
                slots = [k % size for k in range(t - n + 1, min(t + 1, T) + 1)]
                choices = [path[k]._replace(a=path[k].a or me.actions[0]) for k in slots]
                me.update(table, counts, choices, [R[k] for k in slots[1:]], terminal)
            t += 1
    return table


class Agent:
    """Owns its table, and never touches the environment."""

    def __init__(self, me):
        self.me = me
        self.q_table, self.n_visits = me.new_tables()

    def begin(self, state):
        self.path, self.rewards = [self.me.choose(self.q_table, state)], []

    def observe(self, state, reward, done, terminal):
        bugs = self.me.bugs
        self.path.append(self.me.choose(self.q_table, state, terminal))
        self.rewards.append(reward)
        if len(self.rewards) == self.me.plan.n:
            self.learn(
                terminal, forget=len(self.rewards) if "memory cleared by update" in bugs else 1
            )
        elif "learns before window is full" in bugs:
            self.learn(terminal, forget=0)
        while done and self.rewards and "no flush" not in bugs:
            self.learn(terminal, forget=1)

    def learn(self, terminal, forget):
        self.me.update(self.q_table, self.n_visits, self.path, self.rewards, terminal)
        del self.path[:forget], self.rewards[:forget]


def agent(env, me):
    learner = Agent(me)
    for state in me.episodes(env, learner.q_table):
        learner.begin(state)
        done = False
        while not done:
            state, reward, done, terminal = me.step(env, learner.path[-1].a)
            learner.observe(state, reward, done, terminal)
    return learner.q_table


def afterwards(env, me):
    """Plays a whole episode, and then learns from it."""
    estimates, seen = me.new_tables()
    n = me.plan.n
    for state in me.episodes(env, estimates):
        path, rewards, done = [me.choose(estimates, state)], [], False
        while not done:
            state, reward, done, terminal = me.step(env, path[-1].a)
            path.append(me.choose(estimates, state, terminal))
            rewards.append(reward)
        source = copy.deepcopy(estimates) if "reads a stale copy" in me.bugs else estimates
        for t in range(0, len(rewards), n if "blocks of n" in me.bugs else 1):
            ends = terminal and t + n >= len(rewards)
            me.update(estimates, seen, path[t : t + n + 1], rewards[t : t + n], ends, source)
    return estimates


def train(env, me):
    return globals()[me.plan.style](env, me)
