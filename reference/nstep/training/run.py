"""A run in progress. It advances in short chunks, between which it can report or be stopped."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING, Any

import numpy as np

from nstep import execution
from nstep.compiled.in_python import InPython
from nstep.compiled.narrow import Narrow
from nstep.training.loop import Ledger, Tape, play
from nstep.training.plan import Plan
from nstep.training.result import Result, RewardsSeen
from nstep.worlds.array_mdp import ArrayMDP
from nstep.worlds.episodes import Episodes
from nstep.worlds.simulation import Constant, Sampler, Uniform

if TYPE_CHECKING:
    from nstep.worlds.gym import GymWorld

FEW_ACTIONS = 16
CHUNK = 2**21
"""In steps × n: about a tenth of a second."""
FIRST_SLOW_CHUNK = 2**13
"""In steps, where the interpreter or an environment sets their time. Later chunks grow."""
LONG_EPISODE = 2**26
"""In steps × n: a few seconds."""


class Run:
    """Runs that differ in `number` have independent draws."""

    def __init__(
        self, world: "ArrayMDP | GymWorld", plan: Plan, number: int = 0, log: bool = False
    ) -> None:
        self.plan, self.table, self.done = plan, plan.initial.copy(), 0
        self._learner = execution.Learner(plan.algorithm.id, plan.spec)
        self._steps, self._seconds = 0, 0.0
        self._log: list[Episodes] | None = [] if log else None
        world_seed, action_seed = np.random.SeedSequence(plan.seed, spawn_key=[number]).spawn(2)
        self._world = _seeded(world, world_seed, plan.step_cap)
        few_actions = self.table.ndim == 2 and world.actions <= FEW_ACTIONS
        self._table = self.table.view(Narrow) if few_actions else self.table
        b, b_epsilons = self._learner.policy(plan.behaviour, self._table, plan.episodes)
        self._pi, pi_epsilons = self._learner.policy(plan.target, self._table, plan.episodes)
        self._b = Sampler(b, Uniform(np.random.default_rng(action_seed)), Constant(0.0))
        self._b.chosen_probability = self._b.chosen_sigma = 1.0  # Compiled, they keep their type.
        outcomes: list[Any] = [np.zeros(plan.episodes, kind) for kind in (float, int, bool)]
        outcomes.append(np.zeros(len(RewardsSeen._fields)))
        self._ledger = Ledger(plan.alphas, plan.sigmas, b_epsilons, pi_epsilons, *outcomes)

    def chunks(self, until: int | None = None) -> Iterator[float]:
        """Learn up to episode `until`, or to the end. Yields each chunk's share of the whole run.

        It stops early once the table has overflowed.
        """
        until = self.plan.episodes if until is None else until
        while self.done < until and np.isfinite(self.table).all():
            before = self.done
            self._advance(until)
            yield (self.done - before) / self.plan.episodes

    def result(self) -> Result:
        """What the run has come to so far."""
        ledger, done = self._ledger, self.done
        return Result(
            self.table,
            ledger.returns[:done],
            ledger.lengths[:done],
            ledger.terminated[:done],
            Episodes.join(self._log) if self._log else None,
            self.plan,
            RewardsSeen(*ledger.rewards_seen.tolist()),
        )

    def _advance(self, until: int) -> None:
        plan, first = self.plan, self.done
        n = min(plan.n, plan.step_cap)  # A longer window would hold nothing more.
        budget = CHUNK // n
        in_python = not self._compiles(n) or isinstance(self._world, InPython)
        if in_python:
            budget = min(budget, max(FIRST_SLOW_CHUNK, self._steps // 4))
        slots = 0 if self._log is None else budget + plan.step_cap + 1
        tape = Tape(self._world, self._b, slots)
        learning = (tape, self._table, self._pi, n, plan.gamma, self._ledger)
        chunk = partial(execution.run, play, self._learner, *learning, first, until, budget)
        prompt = in_python or plan.step_cap * n <= LONG_EPISODE
        self.done = chunk() if prompt else _interruptibly(chunk)
        self._steps += int(self._ledger.lengths[first : self.done].sum())
        if self._log is not None:
            self._log.append(self._recorded(tape, slice(first, self.done)))

    def _compiles(self, n: int) -> bool:
        """Whether the run now looks long enough, if its other episodes are like the latest ones."""
        if self.done:
            length = self._ledger.lengths[self.done // 2 : self.done].mean()
            steps = self._steps + (self.plan.episodes - self.done) * length
        else:
            length = steps = self.plan.step_cap  # Even the first episode may be that long.
        seconds = self._learner.seconds(steps, steps * min(n, length), self.table.shape)
        more, self._seconds = max(seconds - self._seconds, 0), max(seconds, self._seconds)
        return self._learner.expect(more)

    def _recorded(self, tape: Tape, episodes: slice) -> Episodes:
        starts = np.cumsum(np.append(0, self._ledger.lengths[episodes] + 1))
        columns = (tape.states, tape.actions, tape.rewards, tape.behaviour, tape.sigmas)
        used: list[Any] = [column[: starts[-1]].copy() for column in columns]
        return Episodes(starts, self._ledger.terminated[episodes], *used)


def _seeded(world: "ArrayMDP | GymWorld", seed: np.random.SeedSequence, step_cap: int) -> Any:
    if isinstance(world, ArrayMDP):
        return world.simulator(Uniform(np.random.default_rng(seed)), step_cap)
    world.seed, world.step_cap = int(seed.generate_state(1)[0]), step_cap
    return InPython(world)


def _interruptibly(chunk: Callable[[], int]) -> int:
    """Compiled code sees no signal. So it runs on another thread, which doesn't hold up an exit."""
    outcome: Future[int] = Future()

    def work() -> None:
        try:
            outcome.set_result(chunk())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    return outcome.result()
