"""The formulas and the time ranges in the docstrings of the returns, held against their code."""

import inspect
import math
import re
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from nstep.spec import ALGORITHMS
from nstep.spec.returns import Experience
from nstep.spec.storage import INFINITY

RETURNS = {a.n_step_return.__name__: a for a in ALGORITHMS.values()}
WEIGHTS = {a.weight.__name__: a for a in ALGORITHMS.values() if a.weighted}
AT_TERMINAL = "    if S_h is terminal"
REWARDS = "R_{t+1} + γ R_{t+2} + … + γ^{h−t−1} R_h"
LEAVES = "Σ_{a≠A_t} π(a|S_t) Q(S_t, a)"
ACTIONS, STATES = range(3), range(9)


class Watched(list):
    def __init__(self, items):
        super().__init__(items)
        self.read = set()

    def __getitem__(self, t):
        self.read.add(t)
        return super().__getitem__(t)


def as_python(formula):
    """`γ^{h−t} V(S_h)` becomes `γ**(h-t)*V(S(h))`."""
    formula = formula.replace(REWARDS, "rewards(t, h)").replace(LEAVES, "leaves(t)")
    formula = re.sub(r"_\{(.*?)\}|_(\w)", r"(\1\2)", formula.replace("V̄", "Vbar"))
    formula = re.sub(r"\^\{(.*?)\}", r"**(\1)", formula)
    formula = re.sub(r"(?<=[\w)]) (?=[\w(])", "*", formula)
    return formula.translate(str.maketrans("−|:", "-,,"))


class Window:
    """Random numbers for every quantity, and a docstring's formulas read on them."""

    def __init__(self, function, h, terminal):
        self.h, self.terminal, random = h, terminal, Random(h)

        def numbers(*shape):
            fractions = [Fraction(random.randint(1, 999), 499) for _ in range(math.prod(shape))]
            return np.array(fractions).reshape(shape)

        self.V, self.Q, self.pi, (self.gamma,) = (
            numbers(9),
            numbers(9, 3),
            numbers(9, 3),
            numbers(1),
        )
        series = random.sample(STATES, 9), random.choices(ACTIONS, k=9), *numbers(3, 9)
        self.e = Experience(*map(Watched, series), h if terminal else INFINITY)
        _, formulas, self.ranges = inspect.getdoc(function).split("\n\n")
        self.equations = [
            line.strip().split(" = ") for line in re.sub(r"\n +\+", " +", formulas).splitlines()
        ]

    def side(self, left):
        """The right side of the equation for `left` that holds here, if there is one."""
        sides = [right for name, right in self.equations if name == left]
        holding = [side for side in sides if self.terminal or not side.endswith(AT_TERMINAL)]
        return holding[-1].removesuffix(AT_TERMINAL) if holding else None

    def G(self, t, h):
        special = {h: self.side("G_{h:h}"), h - 1: self.side("G_{h−1:h}")}
        return self.value(special.get(t) or self.side("G_{t:h}"), t)

    def value(self, formula, t):
        e, pi, Q, gamma = self.e, self.pi, self.Q, self.gamma
        names = {
            **{"t": t, "h": self.h, "γ": gamma, "G": self.G, "V": self.V.item, "Q": Q.item},
            **{"S": e.S.__getitem__, "A": e.A.__getitem__},
            **{"R": e.R.__getitem__, "σ": e.sigma.__getitem__},
            "π": lambda a, s: pi[s][a],
            "Vbar": lambda s: pi[s] @ Q[s],
            "ρ": lambda *k: math.prod(pi[e.S[i]][e.A[i]] / e.b[i] for i in range(k[0], k[-1] + 1)),
            "rewards": lambda t, h: sum(gamma ** (k - t) * e.R[k + 1] for k in range(t, h)),
            "leaves": lambda k: sum((pi * Q)[e.S[k], a] for a in ACTIONS if a != e.A[k]),
            "c": lambda k: self.value(self.side("c_t"), k),
            "L": lambda k: self.value(self.side("L_t"), k),
        }
        return eval(as_python(formula), names)

    def times_stated(self, t):
        stated = {symbol: set() for symbol in "SARbσ"}
        for symbol, *ends in re.findall(r"(\w)_(\{.*?\}|\w)(?: … \1_(\{.*?\}|\w))?", self.ranges):
            times = [self.value(end.strip("{}"), t) for end in ends if end]
            stated[symbol].update(range(times[0], times[-1] + 1))
        return list(stated.values())


def run(name, t, h, terminal):
    """The window, with what the code has read marked in it, and the code's result."""
    if name in WEIGHTS:
        w = Window(WEIGHTS[name].weight, h, terminal)
        return w, WEIGHTS[name].weight(w.e, t, h, w.pi)
    algorithm = RETURNS[name]
    w = Window(algorithm.n_step_return, h, terminal)
    table = w.V if algorithm.state_values else w.Q
    return w, algorithm.n_step_return(w.e, t, h, table, w.pi, w.gamma)


@pytest.mark.parametrize("name", RETURNS | WEIGHTS)
def test_the_formula_gives_what_the_code_gives(name):
    for t, h, terminal in [(2, h, terminal) for h in (3, 4, 7) for terminal in (False, True)]:
        w, result = run(name, t, h, terminal)
        assert result == (w.G(t, h) if name in RETURNS else w.value(w.side("weight"), t))


@pytest.mark.parametrize("name", RETURNS | WEIGHTS)
def test_the_code_reads_just_the_times_that_are_stated(name):
    w, _ = run(name, t=2, h=7, terminal=False)
    assert [series.read for series in w.e[:5]] == w.times_stated(t=2)
