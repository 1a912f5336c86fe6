"""Correct returns in the styles of public code, on NumPy and lists."""

import functools
from typing import NamedTuple

import numpy as np

GAMMA = 0.99


def scan(deltas, decays):
    out, carry = np.zeros(np.shape(deltas)), 0.0
    for t in reversed(range(len(out))):
        carry = out[t] = deltas[t] + decays[t] * carry
    return out


def whiten(x):
    return (x - x.mean()) / (x.std() + 1e-8)


def tutorial(next_value, rewards, masks, values, gamma=0.99, tau=0.95):
    values = values + [next_value]  # noqa: RUF005
    gae, returns = 0, []
    for t in reversed(range(len(rewards))):
        delta = rewards[t] + gamma * values[t + 1] * masks[t] - values[t]
        gae = delta + gamma * tau * masks[t] * gae
        returns.insert(0, gae + values[t])
    return returns


def flags_at_start(rewards, values, dones, next_value, next_done, gamma, gae_lambda):
    alive = 1 - np.vstack([dones[1:], next_done])
    ahead = np.vstack([values[1:], next_value])
    advantages = scan(rewards + gamma * alive * ahead - values, gamma * gae_lambda * alive)
    return advantages, advantages + values


def flags_at_end(rewards, values, dones, last_values, gamma, lam):
    advantages, carry = np.zeros_like(rewards), 0
    for t in reversed(range(len(rewards))):
        ahead = last_values if t == len(rewards) - 1 else values[t + 1]
        alive = 1 - dones[t]
        carry = rewards[t] - values[t] + gamma * alive * (ahead + lam * carry)
        advantages[t] = carry
    returns = advantages + values
    return returns, whiten(advantages)


def keywords(*, truncation, termination, rewards, values, next_values, lambda_=1.0, discount=0.99):
    deltas = rewards + discount * ~termination * next_values - values
    advantages = scan(deltas, discount * lambda_ * ~(termination | truncation))
    return {"advantages": advantages, "targets": advantages + values, "deltas": deltas}


def discounts(r_t, discount_t, lambda_, values):
    assert r_t.ndim == 1
    return scan(r_t + discount_t * values[1:] - values[:-1], discount_t * lambda_)


def trailing_axis(gamma, lmbda, state_value, next_state_value, reward, done, terminated):
    assert reward.ndim == 3
    deltas = reward + gamma * (1 - terminated) * next_state_value - state_value
    return scan(deltas.swapaxes(0, 1), gamma * lmbda * (1 - done).swapaxes(0, 1)).swapaxes(0, 1)


def tokens(token_level_rewards, values, response_mask, gamma, lam):
    out, ahead, carry = np.zeros(values.shape), 0, 0
    for t in reversed(range(values.shape[1])):
        step = token_level_rewards[:, t] + gamma * (ahead + lam * carry) - values[:, t]
        ahead = np.where(response_mask[:, t], values[:, t], ahead)
        out[:, t] = carry = np.where(response_mask[:, t], step, carry)
    kept = out[response_mask > 0]
    return (out - kept.mean()) / kept.std(ddof=1), out + values


def by_state(last, term, rew, val, boot, disc, lam):
    live, trace = disc * (1 - term[:, 1:]), lam * (1 - last[:, 1:])
    trace[:, -1] = 0
    return scan((rew[:, 1:] + live * (1 - trace) * boot[:, 1:]).T, (live * trace).T).T


def one_episode(rewards, vals, last_val, gamma, lam):
    vals = np.append(vals, last_val)
    adv = scan(rewards + gamma * vals[1:] - vals[:-1], [gamma * lam] * len(rewards))
    rtg = scan(np.append(rewards, last_val), [gamma] * len(vals))[:-1]
    return adv, rtg


def reinforce(ep_rews):
    return whiten(scan(ep_rews, [GAMMA] * len(ep_rews)))


def window(rewards, bootstrap_value, done, gamma):
    total = sum(gamma**k * reward for k, reward in enumerate(rewards))
    return total if done else total + gamma ** len(rewards) * bootstrap_value


def at_one_time(rewards, states, V, t, n, gamma=1.0):
    T = len(rewards)
    G = sum(gamma ** (k - t) * rewards[k] for k in range(t, min(t + n, T)))
    return G + gamma**n * V[states[t + n]] if t + n < T else G


def n_step_targets(rewards, next_values, terminated, truncated, gamma, n_steps):
    targets = []
    for t in range(len(rewards)):
        G, k = rewards[t], t
        while k - t + 1 < n_steps and k + 1 < len(rewards) and not (terminated[k] or truncated[k]):
            k += 1
            G = G + gamma ** (k - t) * rewards[k]
        targets.append(G + (not terminated[k]) * gamma ** (k - t + 1) * next_values[k])
    return targets


def td_targets(rewards, next_values, dones, gamma):
    return rewards + gamma * (1 - dones) * next_values


class VTrace(NamedTuple):
    vs: np.ndarray
    pg_advantages: np.ndarray


def impala(log_rhos, discounts, rewards, values, bootstrap_value, clip_rho_threshold=1.0):
    rho, c = np.minimum(np.exp(log_rhos), clip_rho_threshold), np.minimum(np.exp(log_rhos), 1)
    ahead = np.vstack([values[1:], bootstrap_value])
    vs = values + scan(rho * (rewards + discounts * ahead - values), discounts * c)
    return VTrace(vs, rho * (rewards + discounts * np.vstack([vs[1:], bootstrap_value]) - values))


def retrace(q_taken, next_values, rewards, dones, target_probs, behaviour_probs, gamma, lam):
    c = np.roll(lam * np.minimum(1, target_probs / behaviour_probs), -1, 0)
    deltas = rewards + gamma * (1 - dones) * next_values - q_taken
    return q_taken + scan(deltas, gamma * (1 - dones) * c)


def logged(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


decorated = logged(flags_at_end)
partial = functools.partial(flags_at_start, gamma=0.5)


def from_batch(batch, config):
    ends = (batch["dones"], batch["last_value"], config.gamma, config.gae_lambda)
    return flags_at_end(batch["rewards"], batch["values"], *ends)[0]


class Rollout:
    def __init__(self, env):
        raise AssertionError("it isn't needed")

    @staticmethod
    def static(rewards, values, dones, last_values, gamma, lam):
        return flags_at_end(rewards, values, dones, last_values, gamma, lam)

    def decay(self):
        return self.gamma * self.gae_lambda

    def finish(self, last_values, dones):
        carry = 0
        for t in reversed(range(self.buffer_size)):
            is_last = t == self.buffer_size - 1
            alive = 1 - (dones if is_last else self.episode_starts[t + 1])
            ahead = last_values if is_last else self.values[t + 1]
            delta = self.rewards[t] + self.gamma * alive * ahead - self.values[t]
            carry = self.advantages[t] = delta + self.decay() * alive * carry
        self.returns = self.advantages + self.values


def longer_flags(rewards, values, masks, gamma, lam):
    return scan(rewards + gamma * masks[1:] * values[1:] - values[:-1], gamma * lam * masks[1:])
