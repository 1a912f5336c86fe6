"""Implementations with a chosen bug, and a quick way to run cases on them."""

import numpy as np

from nstep.cases.golden import golden_cases
from nstep.cases.making import as_json
from nstep.cases.problem import Problem
from nstep.checking.implementations import InProcess
from nstep.checking.results import judge
from nstep.faults.suspects import both, suspects

CASES = golden_cases()


def suspect_of(algorithm, *names):
    found = [next(s for s in suspects(algorithm) if s.id == name) for name in names]
    return both(*found) if len(found) == 2 else found[0]


def implementation_with(suspect, number=float):
    def solve(request):
        with np.errstate(all="ignore"):
            return suspect.output(request["level"], request["input"], number)

    return solve


def in_float32(request):
    problem = Problem.parse(request["level"], request["algorithm"], request["input"])
    return as_json(problem.solve(np.float32))


def asking(solve):
    implementation = InProcess(solve)
    return lambda requests: list(map(implementation.ask, requests))


def results_of(solve, algorithm, *levels, longest=np.inf):
    cases = [
        case
        for case in CASES
        if case.algorithm == algorithm
        and (case.level in levels or not levels)
        and len(str(case.input)) < longest
    ]
    return list(map(judge, cases, asking(solve)([case.request() for case in cases])))


def gae(*, delta=None, carry=None, one_flag=False, number=float):
    """GAE in the usual style, which reads `values[t + 1]`. Either line can be replaced."""
    delta = delta or (lambda r, v, ahead, alive, gamma: r + gamma * alive * ahead - v)
    carry = carry or (lambda later, goes_on, gamma, lam: gamma * lam * goes_on * later)

    def solve(request):
        given, cannot = request["input"], {"per-step-gamma", "per-step-lambda", "horizon"}
        if (cannot | ({"truncation"} if one_flag else set())) & set(request["tags"]):
            raise NotImplementedError
        names = ("rewards", "values", "next_values", "terminated", "truncated")
        r, v, following, ended, cut = (np.array(given[name], number).T for name in names)
        ahead = np.where(cut, following, np.vstack([v[1:], following[-1:]]))
        out, later = np.zeros_like(r), 0
        for t in reversed(range(len(r))):
            goes_on = 1 - np.maximum(ended[t], cut[t])
            out[t] = delta(r[t], v[t], ahead[t], 1 - ended[t], given["gamma"])
            later = out[t] = out[t] + carry(later, goes_on, given["gamma"], given["lam"])
        return {"advantages": out.T}

    return solve
