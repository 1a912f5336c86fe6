"""Replaying a history: interpreted while that is quick, and compiled once compiling pays."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nstep.auditing.history import Floats, History, each_array
from nstep.auditing.playback import Fixed, Playback, Table, play
from nstep.faults.patching import Edit, patched_spec
from nstep.spec import ALGORITHMS
from nstep.spec.policies import EpsilonGreedy
from nstep.worlds.recording import RecordingTable, Update

COMPILING_SECONDS = 1.5
"""Between the time to load a compiled algorithm and the time to compile one."""
COMPILED_SPEEDUP = 100
NO_ERRORS = np.empty(0)


@dataclass(frozen=True)
class Program:
    """An algorithm of the specification, or of an edited copy, with its n."""

    algorithm: str
    n: int
    edits: tuple[Edit, ...] = ()

    def seconds(self, history: History) -> float:
        """Roughly how long the interpreter takes. It steers effort, and reads no clock."""
        lengths = history.lengths
        window_steps = float(lengths @ np.minimum(lengths, self.n))
        each = 1 + history.actions if ALGORITHMS[self.algorithm].needs_target else 0.2
        return 1e-6 * (3 * history.size + each * window_steps)


class Replayer:
    """Runs programs on histories. Interpreted or compiled, the results are the same to the bit."""

    def __init__(self) -> None:
        self._spent: defaultdict[Any, float] = defaultdict(float)

    def expect(self, program: Program, seconds: float) -> bool:
        """Count on that much interpreting, and say whether the program is to be compiled."""
        key = program.algorithm, program.edits
        self._spent[key] += seconds
        return self._spent[key] > COMPILING_SECONDS

    def replay(
        self, program: Program, history: History, errors: Floats = NO_ERRORS
    ) -> tuple[Floats, History]:
        """The final table, all NaN if the program fails, and the history with each A_T settled."""
        values = history.start.copy()
        history = history.with_episodes(last_actions=history.episodes.last_actions.copy())
        run = _compiled if self.expect(program, program.seconds(history)) else _interpreted
        try:
            run(program, history, values, errors)
        except (ArithmeticError, IndexError, ValueError):
            values.fill(np.nan)
        return values, history


def updates(program: Program, history: History) -> list[Update]:
    """Every update of the reference, with its return."""
    algorithm = ALGORITHMS[program.algorithm]
    table = RecordingTable(history.start.tolist(), algorithm.weighted)
    play(algorithm.learner(), *_stage(program, history, table, table, EpsilonGreedy, memoryview))
    return table.updates


def _interpreted(program: Program, history: History, values: Floats, errors: Floats) -> None:
    # A memoryview gives Python's own numbers, which are several times as fast as NumPy's.
    view: Any = memoryview
    spec, table = patched_spec(program.edits), Table(values, errors, view)
    arguments = _stage(program, history, table, table.values, spec.policies.EpsilonGreedy, view)
    play(spec.ALGORITHMS[program.algorithm].learner(), *arguments)


def _compiled(program: Program, history: History, values: Floats, errors: Floats) -> None:
    from nstep.compiled import kernels  # Importing numba takes longer than a short audit.

    learn = kernels.learner(program.algorithm, program.edits)
    table = Table(values, errors, np.asarray)
    kernels.run(play, learn, *_stage(program, history, table, values, learn.epsilon_greedy))


def _stage(
    program: Program,
    history: History,
    table: Any,
    values: Any,
    greedy: Callable[[Any, float, bool], Any],
    view: Callable[[Any], Any] = np.asarray,
) -> tuple[Playback, Any, int, float]:
    """The arguments of `play`, but for the learner."""
    Q = values if history.start.ndim == 2 else view(np.zeros((len(history.start), 1)))

    def policy(rows: Floats | None, split_ties: bool) -> Any:
        if rows is None:
            return greedy(Q, 0.0, split_ties)
        return Fixed(rows if view is np.asarray else rows.tolist())

    steps, episodes = each_array(history.steps, view), each_array(history.episodes, view)
    b = policy(history.behaviour, history.behaviour_splits_ties)
    pi = policy(history.target, history.target_splits_ties)
    return Playback(steps, episodes, table, Q, b), pi, program.n, history.gamma
