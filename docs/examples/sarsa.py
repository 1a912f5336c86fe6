"""n-step Sarsa in a corridor. Nothing in this script knows about nstep."""

import random
from collections import defaultdict


class Corridor:
    def reset(self):
        self.cell = 0
        return self.cell, {}

    def step(self, action):
        self.cell = max(0, self.cell + (1 if action else -1))
        return self.cell, -1.0, self.cell == 8, False, {}


def choose(state):
    return random.randrange(2) if random.random() < 0.2 else Q[state].index(max(Q[state]))


env, Q = Corridor(), defaultdict(lambda: [0.0, 0.0])
n, alpha, gamma = 4, 0.25, 0.95
for _ in range(500):
    state, _ = env.reset()
    action, window, done = choose(state), [], False
    while not done:
        next_state, reward, done, _, _ = env.step(action)
        window.append((state, action, reward))
        state, action = next_state, choose(next_state)
        while len(window) == n or (done and window):
            G = sum(gamma**k * r for k, (_, _, r) in enumerate(window))
            if not done:
                G += gamma**n * Q[state][action]
            s, a, _ = window.pop(0)
            Q[s][a] += alpha * (G - Q[s][a])
