"""The true values of an MDP, in exact arithmetic. A float is read as the decimal that it prints."""

from fractions import Fraction

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from nstep.arithmetic import exact
from nstep.errors import InputError
from nstep.spec.interfaces import Number, Policy
from nstep.worlds.mdp import MDP


def state_values(mdp: MDP, pi: Policy, gamma: Number) -> list[Fraction]:
    """v_π: the solution of the Bellman equations (I − γP) v = r."""
    equations = {s: _bellman_equation(mdp, pi, exact(gamma), s) for s in range(mdp.states)}
    reduced, pivots = DomainMatrix(equations, (mdp.states, mdp.states + 1), QQ).rref()
    if pivots != tuple(range(mdp.states)):
        raise InputError("gamma: at 1 a policy has values only if it ends every episode")
    return [Fraction(value.p, value.q) for value in reduced[:, mdp.states].to_Matrix()]


def action_values(mdp: MDP, pi: Policy, gamma: Number) -> list[list[Fraction]]:
    """q_π. A terminal state's row is 0."""
    v = state_values(mdp, pi, gamma)
    q = [[Fraction(0)] * mdp.actions for _ in range(mdp.states)]
    for s in set(range(mdp.states)) - mdp.terminal:
        for a, outcomes in enumerate(mdp.transitions[s]):
            for probability, next_state, reward in outcomes:
                q[s][a] += exact(probability) * (exact(reward) + exact(gamma) * v[next_state])
    return q


def optimal_action_values(mdp: MDP, gamma: Number) -> list[list[Fraction]]:
    """q_*, by policy iteration. At γ = 1 it is the best among policies that end every episode."""
    pi = mdp.uniform_policy()
    while True:
        q = action_values(mdp, pi, gamma)
        # Only a strict gain changes the policy: following a tie could close an endless loop.
        improvable = [
            s
            for s, row in enumerate(q)
            if max(row) > sum(p * value for p, value in zip(pi[s], row, strict=True))
        ]
        if not improvable:
            return q
        for s in improvable:
            best = q[s].index(max(q[s]))
            pi[s] = [Fraction(a == best) for a in range(mdp.actions)]


def _bellman_equation(mdp: MDP, pi: Policy, gamma: Fraction, state: int) -> dict[int, Number]:
    """The non-zero coefficients of one row of [I − γP | r]."""
    row = {state: Fraction(1), mdp.states: Fraction(0)}
    if state not in mdp.terminal:
        for action, outcomes in enumerate(mdp.transitions[state]):
            for probability, next_state, reward in outcomes:
                chance = exact(pi[state][action]) * exact(probability)
                row[next_state] = row.get(next_state, 0) - gamma * chance
                row[mdp.states] += chance * exact(reward)
    return {column: QQ(x.numerator, x.denominator) for column, x in row.items() if x}
