"""Experiments take millions of steps, so they are compiled from the first one."""

import math
from types import ModuleType

import nstep.spec
from nstep import extras
from nstep.execution import Learner
from nstep.training.plan import Plan
from nstep.training.run import Run
from nstep.worlds.array_mdp import ArrayMDP


def compiled_learner(algorithm: str, spec: ModuleType = nstep.spec) -> Learner:
    """A learner that is interpreted only if numba is switched off."""
    extras.require("numba", "This experiment")
    learner = Learner(algorithm, spec)
    learner.expect(math.inf)
    return learner


def compiled_run(world: ArrayMDP, plan: Plan, number: int = 0, log: bool = False) -> Run:
    """A run of such a learner."""
    compiled_learner(plan.algorithm.id, plan.spec)
    return Run(world, plan, number, log)
