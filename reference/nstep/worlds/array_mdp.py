"""An MDP laid out in arrays, so that `Simulator` also runs on it in compiled code."""

from copy import copy
from itertools import product
from typing import Any

import numpy as np

from nstep.execution import read_only
from nstep.worlds.mdp import MDP
from nstep.worlds.simulation import Listed, Simulator, Stream


class ArrayMDP:
    """Checks and converts an MDP once, for any number of runs."""

    def __init__(self, mdp: MDP) -> None:
        mdp.check()
        self.states, self.actions = mdp.states, mdp.actions
        live = (state for state in range(mdp.states) if state not in mdp.terminal)
        pairs = list(product(live, range(mdp.actions)))
        most = max(len(mdp.transitions[s][a]) for s, a in pairs)
        outcomes = np.zeros((mdp.states, mdp.actions, most, 3))  # `pick` passes over the padding.
        for s, a in pairs:
            listed: Any = mdp.transitions[s][a]
            outcomes[s, a, : len(listed)] = listed
        self._simulator = Simulator(MDP([], [], frozenset()), Listed([]), step_cap=0)
        vars(self._simulator).update(
            start_probability=read_only(mdp.start, np.float64),
            probability=read_only(outcomes[..., 0], np.float64),
            next_state=read_only(outcomes[..., 1], np.int64),
            reward=read_only(outcomes[..., 2], np.float64),
            terminal=read_only(np.isin(np.arange(mdp.states), list(mdp.terminal)), np.bool_),
        )

    def simulator(self, draws: Stream, step_cap: int) -> Simulator:
        """A simulator of its own for one run."""
        simulator = copy(self._simulator)
        simulator.draws, simulator.step_cap = draws, step_cap
        return simulator
