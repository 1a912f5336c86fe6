"""A student's policies and arithmetic, with bugs to switch on. The loops are in `styles`."""

import math
import random
from typing import Any, NamedTuple

from .plans import EXPECTED, SUMS, WEIGHTED
from .tables import Layout
from .worlds import spaces


class Choice(NamedTuple):
    """A state, with the action chosen there and its b and ρ at the time, unless it is terminal."""

    s: Any
    a: Any = None
    b: float = 1.0
    rho: float = 1.0


class Student:
    """Holds no table: each style keeps its own, in its own place."""

    def __init__(self, plan):
        self.plan, self.bugs = plan, plan.bugs
        self.layout, self.counter = Layout(plan, plan.start), Layout(plan, 0.0)
        self.counter.bugs = ()
        self.actions = spaces(plan.world)[1]
        self.fixed = {policy: plan.fixed(policy) for policy in ("behaviour", "target")}
        self.rng, self.coin = random.Random(), random.Random()
        self.episode = self.clock = self.G = 0

    def new_tables(self):
        counts = self.plan.counts_visits or self.plan.step_size == "1/N"
        return self.layout.new(), self.counter.new() if counts else None

    # Acting

    def episodes(self, env, Q):
        """The first state of each episode of training, with evaluations in between."""
        for episode in range(1, self.plan.episodes + 1):
            self.episode = episode
            # A bug that skips a draw mustn't change the table by shifting those of later episodes.
            self.rng.seed(f"actions {self.plan.seed} {episode}")
            yield self.reset(env)
            if self.plan.evaluates and episode % 3 == 0:
                self.evaluate(env, Q)

    def reset(self, env):
        self.clock = self.G = 0
        return env.reset() if self.plan.world == "grid" else env.reset()[0]

    def step(self, env, action):
        """The next state, the reward, whether the episode is over, and whether it terminated."""
        self.clock += 1
        if self.plan.world == "grid":
            s, r, done, info = env.step(action)
            terminal = done and not info.get("TimeLimit.truncated")
        else:
            s, r, terminal, truncated, _ = env.step(action)
            done = terminal or truncated
        done = done or (self.plan.limited_by == "loop" and self.clock == self.plan.limit)
        return s, r, done, done if "cut is terminal" in self.bugs else terminal

    def evaluate(self, env, Q):
        s, done = self.reset(env), False
        while not done and self.clock < 15:
            scores = self.fixed["target"][s] if self.plan.learns_v else self.row(Q, s)
            s, _, done, _ = self.step(env, max(scores, key=scores.get))

    def choose(self, Q, s, terminal=False):
        if terminal:
            return Choice(s)
        self.coin.seed(self.rng.random())  # So that a bug doesn't shift the draws of later steps.
        b = self.policy(Q, s, "behaviour")
        [a] = self.rng.choices(self.actions, list(b.values()))
        choice = Choice(s, a, b[a])
        if self.plan.algorithm == "q-sigma":
            return choice._replace(rho=self.ratio(Q, choice))
        return choice

    def row(self, Q, s):
        return {a: self.layout.get(Q, s, a) for a in self.actions}

    def policy(self, Q, s, which="target"):
        if getattr(self.plan, which) == "fixed":
            return self.fixed[which][s]
        row, epsilon = self.row(Q, s), self.plan.epsilon_in(self.episode, which)
        top = max(row.values())
        best = [a for a in row if not row[a] < top]
        if self.plan.ties == "random":
            best = [self.coin.choice(best)]
        best = {"first": best[:1], "last": best[-1:]}.get(self.plan.ties, best)
        pi = {a: epsilon / len(row) + (1 - epsilon) * (a in best) / len(best) for a in row}
        if which == "target" and "greedy share short" in self.bugs:
            pi.update(dict.fromkeys(best, (1 - epsilon) / len(best)))
        return pi

    # Learning

    def update(self, Q, N, path, rewards, terminal, source=None):
        """Learn from one window. `path` has one more item than `rewards`."""
        source = Q if source is None else source
        terminal = terminal and "terminal is read" not in self.bugs
        if path[-1].a is None and not terminal:
            path = [*path[:-1], path[-1]._replace(a=self.actions[0])]
        build = self.summed_return if self.plan.algorithm in SUMS else self.recursive_return
        G, rho = build(source, path, rewards, terminal), self.weight(source, path, terminal)
        s, a = self.entry(path[-2] if "newest entry updated" in self.bugs else path[0])
        alpha = self.plan.alpha_in(self.episode)
        if N is not None:
            self.counter.put(N, s, a, self.counter.get(N, s, a) + 1)
            alpha = 1 / self.counter.get(N, s, a) if self.plan.step_size == "1/N" else alpha
        old = baseline = self.layout.get(Q, s, a)
        if "error against the horizon" in self.bugs and not terminal:
            baseline = self.value(Q, path[-1])
        if "alpha swapped" in self.bugs:
            alpha = 1 - alpha
        if "ratio on G alone" in self.bugs:
            G, rho = rho * G, 1
        if "old value kept" in self.bugs:
            baseline = 0
        if "old value lost" in self.bugs:
            old = 0
        if self.plan.style == "agent":  # The same update, rounded differently.
            new = old - alpha * rho * baseline + alpha * rho * G
        else:
            new = old + alpha * rho * (G - baseline)
        self.layout.put(Q, s, a, new)

    def entry(self, choice):
        return choice.s, None if self.plan.learns_v else choice.a

    def value(self, Q, choice):
        return self.layout.get(Q, *self.entry(choice))

    def expectation(self, Q, s, pi):
        row = self.row(Q, s)
        if "mean for expectation" in self.bugs:
            return sum(row.values()) / len(row)
        return sum(pi[a] * row[a] for a in row)

    def ratio(self, Q, choice):
        pi, b = self.policy(Q, choice.s)[choice.a], choice.b
        if "b read late" in self.bugs:
            b = self.policy(Q, choice.s, "behaviour")[choice.a]
        if "ratio upside down" in self.bugs:
            pi, b = b, pi
        rho = pi if "ratio without b" in self.bugs else pi / b
        rho = min(rho, 1) if "ratio clipped" in self.bugs else rho
        return 1 if "ratio forgotten" in self.bugs else rho

    def weight(self, Q, path, terminal):
        if self.plan.algorithm not in WEIGHTED:
            return 1
        first = self.plan.learns_v == ("ratios start off by one" in self.bugs)
        to_horizon = self.plan.algorithm == "off-policy-sarsa" and not terminal
        choices = path[first : None if to_horizon else -1]
        choices = choices[:-1] if "last ratio dropped" in self.bugs else choices
        choices = choices[-1:] if "only last ratio" in self.bugs else choices
        return math.prod(self.ratio(Q, choice) for choice in choices)

    def summed_return(self, Q, path, rewards, terminal):
        gamma, bugs, steps = self.plan.gamma, self.bugs, len(rewards)
        rewards = rewards[:-1] if "last reward dropped" in bugs else rewards
        rewards = rewards[::-1] if "discounts reversed" in bugs else rewards
        base = 1 if "rewards undiscounted" in bugs else gamma
        G = sum(base**k * r for k, r in enumerate(rewards, "discount starts at gamma" in bugs))
        G = G / steps if "rewards averaged" in bugs else G
        if not terminal and "no bootstrap" not in bugs:
            power = self.plan.n if "tail discounted by n" in bugs else steps
            power = 1 if "bootstrap discounted once" in bugs else power
            G += gamma ** (power - ("bootstrap discount one short" in bugs)) * self.tail(Q, path)
        self.G = G + self.G if "G never reset" in bugs else G
        return self.G

    def tail(self, Q, path):
        last = path[-2] if "bootstrap a step early" in self.bugs else path[-1]
        if "argmax for max" in self.bugs:
            row = list(self.row(Q, last.s).values())
            return row.index(max(row))
        if "max for sample" in self.bugs:
            return max(self.row(Q, last.s).values())
        if self.plan.algorithm in EXPECTED:
            return self.expectation(Q, last.s, self.policy(Q, last.s))
        if "first action at the horizon" in self.bugs:
            last = last._replace(a=path[0].a)
        return self.value(Q, last)

    def recursive_return(self, Q, path, rewards, terminal):
        G = 0 if terminal else self.value(Q, path[-1])
        order = range(len(rewards))
        for k in order if "recursion runs forwards" in self.bugs else reversed(order):
            innermost = k == len(rewards) - 1
            gamma = 1 if "inner gamma missing" in self.bugs and not innermost else self.plan.gamma
            if self.plan.learns_v:
                G = self.state_step(Q, path[k], rewards[k], gamma, G)
            elif terminal and innermost:
                G = rewards[k]
            else:
                G = self.action_step(Q, path[k + 1], rewards[k], gamma, G)
        return G

    def state_step(self, V, choice, r, gamma, G):
        rho = self.ratio(V, choice)
        if self.plan.algorithm == "per-decision-td":
            return (1 if "reward outside ratio" in self.bugs else rho) * r + rho * gamma * G
        sign = -1 if "control variate negated" in self.bugs else 1
        return rho * (r + gamma * G) + sign * (1 - rho) * self.value(V, choice)

    def action_step(self, Q, choice, r, gamma, G):
        algorithm, bugs, pi = self.plan.algorithm, self.bugs, self.policy(Q, choice.s)
        q, p, v = self.value(Q, choice), pi[choice.a], self.expectation(Q, choice.s, pi)
        sigma = 1 - self.plan.sigma if "sigma flipped" in bugs else self.plan.sigma
        if algorithm == "control-variate-sarsa":
            rho, sign = self.ratio(Q, choice), -1 if "control variate negated" in bugs else 1
            return r + gamma * (rho * G + sign * (v - rho * q))
        if algorithm == "q-sigma":
            rho = self.ratio(Q, choice) if "b read late" in bugs else choice.rho
            return r + gamma * (sigma * rho + (1 - sigma) * p) * (G - q) + gamma * v
        leaves = v if "taken action is a leaf" in bugs else v - p * q
        tree = (1 if "leaves undiscounted" in bugs else gamma) * leaves
        tree += gamma * (1 if "branch unweighted" in bugs else p) * G
        return r + (tree if algorithm == "tree-backup" else sigma * gamma * G + (1 - sigma) * tree)
