"""Learning code as users write it: it owns its loop and its randomness."""

from collections import Counter, defaultdict

import gymnasium
import numpy as np

import nstep.spec
from nstep.auditing.recorder import record


def cliff(limit=None, **options):
    return record(gymnasium.make("CliffWalking-v1", max_episode_steps=limit), **options)


class Maze(gymnasium.Env):
    """Six states with random moves and rewards. State 5 is terminal."""

    observation_space = gymnasium.spaces.Discrete(6)
    action_space = gymnasium.spaces.Discrete(3)

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)

    def reset(self, *, seed=None, options=None):
        self.state = int(self.rng.integers(2))
        return self.state, {}

    def step(self, action):
        self.state = int(self.state + action + self.rng.integers(-1, 1)) % 6
        return self.state, float(self.rng.normal(-0.5)), self.state == 5, False, {}


def maze(limit=None, seed=0):
    env = Maze(seed)
    return record(gymnasium.wrappers.TimeLimit(env, limit) if limit else env)


def greedy_shares(row, epsilon):
    shares = np.full(len(row), epsilon / len(row), row.dtype)
    shares[np.argmax(row)] += 1 - epsilon
    return shares


def sarsa(
    env,
    Q,
    *,
    n,
    alpha=0.1,
    gamma=0.9,
    episodes=10,
    seed=0,
    cap=None,
    leave="flush",
    tell=False,
    explore=0.1,
    bugs=(),
):
    """ε-greedy n-step Sarsa with a queue. `alpha` may be a function of the episode and the visits.

    At its own `cap` on steps it will `leave` after a "flush", after the "update", or at "once".
    """
    rng, visits = np.random.default_rng(seed), Counter()

    def choose(state):
        explores = rng.random() < explore
        return int(rng.integers(env.action_space.n) if explores else np.argmax(Q[state]))

    def update(queue, bootstrap):
        rewards = [reward for _, _, reward in queue[: -1 if "last reward" in bugs else None]]
        G = sum((1 if "undiscounted" in bugs else gamma) ** k * r for k, r in enumerate(rewards))
        G = G / len(queue) if "mean reward" in bugs else G
        G += gamma ** len(queue) * bootstrap
        state, action, _ = queue.pop(0)
        visits[state, action] += 1
        size = alpha(episode, visits[state, action]) if callable(alpha) else alpha
        Q[state][action] += size * (G - Q[state][action])

    for episode in range(1, episodes + 1):  # noqa: B007
        state, _ = env.reset(seed=int(rng.integers(1000)))
        action, queue, steps, over = choose(state), [], 0, False
        while not over:
            following, reward, terminated, truncated, _ = env.step(action)
            queue.append((state, action, reward))
            steps += 1
            capped = steps == cap and not terminated
            if capped and leave == "once":
                break
            state, action = following, None if terminated else choose(following)
            if tell and not terminated:
                env.next_action(action)
            over = terminated or truncated or capped
            flushes = over and not (capped and leave == "update") and "no flush" not in bugs
            while len(queue) == n or (flushes and queue):
                if terminated or (over and "cut is terminal" in bugs):
                    update(queue, 0)
                else:
                    update(queue, max(Q[state]) if "max" in bugs else Q[state][action])
    return Q


def tree_backup(
    env,
    Q,
    *,
    n,
    alpha=0.1,
    gamma=1.0,
    epsilon=0.1,
    episodes=3,
    seed=0,
    explore=1,
    form="leaves",
    slip=None,
):
    """n-step tree backup. Each `form` is right, but rounds in its own way. A `slip` is a fault."""
    rng = np.random.default_rng(seed)
    for episode in range(1, episodes + 1):
        eps = epsilon(episode) if callable(epsilon) else epsilon
        S, A, R, T, t = [env.reset(seed=seed + episode)[0]], [], [0], np.inf, 0
        while t - n < T - 1:
            if t < T:
                random = rng.random() < explore
                A.append(int(rng.integers(env.action_space.n) if random else np.argmax(Q[S[t]])))
                state, reward, terminated, truncated, _ = env.step(A[t])
                S.append(state)
                R.append(reward)
                T = t + 1 if terminated or truncated else T
            tau, h = t - n + 1, min(t + 1, T)
            if tau >= 0:
                ends = h == T and terminated
                G = R[h] + (0 if ends else gamma * (greedy_shares(Q[S[h]], eps) @ Q[S[h]]))
                for k in range(h - 1, tau + (slip == "skips"), -1):
                    row, pi = Q[S[k]], greedy_shares(Q[S[k]], eps)
                    if form == "leaves":
                        backed_up = np.where(np.arange(len(row)) == A[k], G, row)
                        G = R[k] + gamma * sum((pi * backed_up)[::-1])
                    else:
                        G = R[k] + gamma * (pi @ row + pi[A[k]] * (G - row[A[k]]))
                G = slip(G) if callable(slip) else G
                old = Q[S[tau]][A[tau]]
                Q[S[tau]][A[tau]] = (
                    (1 - alpha) * old + alpha * G if form == "leaves" else old + alpha * (G - old)
                )
            t += 1
    return Q


def play(env, rng, policy=None):
    """The states, actions and rewards of one episode under a fixed policy, and how it ended."""
    S, A, R, terminated, truncated = [env.reset()[0]], [], [], False, False
    while not (terminated or truncated):
        A.append(int(rng.choice(3, p=None if policy is None else policy[S[-1]])))
        state, reward, terminated, truncated, _ = env.step(A[-1])
        S.append(state)
        R.append(reward)
    return S, A, R, terminated


def td_afterwards(env, V, episodes=12, slip=lambda episode, t, G: G):
    """Three-step TD with α = 0.1 and γ = 0.9, which learns once an episode is over."""
    rng = np.random.default_rng(0)
    for episode in range(episodes):
        S, _, R, terminated = play(env, rng)
        for t in range(len(R)):
            h = min(t + 3, len(R))
            G = sum(0.9 ** (k - t) * R[k] for k in range(t, h))
            G += 0 if h == len(R) and terminated else 0.9 ** (h - t) * V[S[h]]
            V[S[t]] += 0.1 * (slip(episode, t, G) - V[S[t]])
    return V


def zeros(actions=4):
    return defaultdict(lambda: np.zeros(actions))


class Live:
    """A Gymnasium environment and a policy, as the specification's world and behaviour."""

    def __init__(self, env, policy, sigmas, seed, tell):
        self.env, self.policy, self.rng = env, policy, np.random.default_rng(seed)
        self.sigmas, self.t, self.tell = sigmas, 0, tell

    def start(self):
        self.t = 0
        return self.env.reset()[0]

    def step(self, action):
        state, reward, terminated, truncated, _ = self.env.step(action)
        self.t += 1
        return reward, state, terminated, truncated

    def choose(self, state):
        shares = np.array(self.policy[state])
        action = int(self.rng.choice(len(shares), p=shares / shares.sum()))
        self.chance = self.policy[state][action]
        if self.tell:
            self.env.next_action(action)
        return action

    def probability(self):
        return self.chance

    def sigma(self):
        return self.sigmas[self.t % len(self.sigmas)]


def play_spec(
    algorithm,
    spec=nstep.spec,
    *,
    n=3,
    episodes=8,
    limit=5,
    seed=0,
    dtype=float,
    zero=False,
    tell=False,
    ties="first",
):
    """Run a copy of the specification in the maze. Gives the arguments for `audit`."""
    rng, env = np.random.default_rng(seed), maze(limit, seed)
    state_values = spec.ALGORITHMS[algorithm].state_values
    start = (rng.normal(size=6 if state_values else (6, 3)) * (not zero)).astype(dtype)
    table, settings = start.copy(), {"n": n, "alpha": 0.25, "gamma": 0.9}
    if state_values:
        pi, b = rng.dirichlet([9] * 3, (2, 6))
        settings |= {"target": pi, "behaviour": b}
    else:
        pi, b = (
            spec.policies.EpsilonGreedy(table, epsilon, ties == "split") for epsilon in (0.3, 0.6)
        )
        settings |= {"epsilon": 0.3, "behaviour_epsilon": 0.6, "ties": ties}
    live, lengths = Live(env, b, [0.2, 0.9, 0.5], seed, tell), []
    for _ in range(episodes):
        spec.ALGORITHMS[algorithm].learner()(live, live, table, pi, n, 0.25, 0.9)
        lengths.append(live.t)
    settings["sigma"] = [np.resize(live.sigmas, T + 1) for T in lengths]
    return (env, table), settings | {"algorithm": algorithm}
