"""Hearing of every `reset` and `step` of a script, whatever class its environment has."""

import builtins
import inspect
import random
from collections.abc import Callable
from functools import wraps
from typing import Any

from nstep.auditing.recorder import RecordedSteps
from nstep.auditing.watching.frames import TABLE_NAME, Caller
from nstep.auditing.watching.tape import Tape, outcome_of

NOISE = 0.01
"""Rewards that are all alike, or mostly 0, would hide which of them an update uses."""


class NoisyReward(float):
    """A reward with noise in its sums. It compares as the exact one, as in `reward == 1`."""

    exact: float

    def __hash__(self) -> int:
        return hash(self.exact)


def _exactly(name: str) -> Callable[..., Any]:
    def method(self: NoisyReward, *others: Any) -> Any:
        return getattr(self.exact, name)(*(getattr(other, "exact", other) for other in others))

    return method


for _name in ("eq", "ne", "lt", "le", "gt", "ge", "bool", "int"):
    setattr(NoisyReward, f"__{_name}__", _exactly(f"__{_name}__"))


class Hooks:
    """Wraps the two methods in each class that is defined from now on."""

    def __init__(self, table: str | None, on_step: Callable[[Tape], bool]) -> None:
        """`on_step` is called before each step. If it says False, that step ends its episode."""
        self.tape, self._table, self._on_step = Tape(table), table, on_step
        self._is_stepping = self._awaits_reset = False
        self._latest: Any = None
        self._site: Any = None
        self._evaluating: set[Any] = set()
        self._agents: set[type] = set()
        self._random = random.Random(0)

    def install(self) -> None:
        """From now on."""
        build_class = builtins.__build_class__

        def build_and_wrap(*arguments: Any, **options: Any) -> Any:
            built = build_class(*arguments, **options)
            if isinstance(built, type) and not built.__module__.startswith("nstep.auditing"):
                self._wrap(built)
            return built

        builtins.__build_class__ = build_and_wrap
        RecordedSteps.listener = self._tape_for_step

    def _tape_for_step(self) -> Tape:
        self._on_step(self.tape)
        return self.tape

    def _wrap(self, kind: type) -> None:
        methods = {name: inspect.getattr_static(kind, name, None) for name in ("step", "reset")}
        for name, wrap in ("step", self._stepping), ("reset", self._resetting):
            method = methods[name]
            if methods["step"] and inspect.isfunction(method) and not hasattr(method, "is_hooked"):
                wrapper: Any = wraps(method)(wrap(method))
                wrapper.is_hooked = True
                setattr(kind, name, wrapper)

    def _resetting(self, reset: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(env: Any, *arguments: Any, **options: Any) -> Any:
            result = reset(env, *arguments, **options)
            self.tape.reset(env, result)
            self._awaits_reset = False
            return result

        return wrapper

    def _stepping(self, step: Callable[..., Any]) -> Callable[..., Any]:
        """An environment's `step` takes the action, or the state and the action.

        One that is given an environment is an agent's.
        """
        parameters = list(inspect.signature(step).parameters.values())[1:]
        count = max(sum(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters), 1)

        def wrapper(env: Any, *arguments: Any, **options: Any) -> Any:
            given = [*arguments, *options.values()][:count]
            is_heard = not (self._is_stepping or self._awaits_reset or type(env) in self._agents)
            if not (is_heard and len(given) in (1, 2)) or hasattr(given[0], "step"):
                return step(env, *arguments, **options)
            goes_on = self._on_step(self.tape)
            if env is not self._latest and self._interrupts(Caller().site):
                return self._unheard(step, env, *arguments, **options)
            self._latest = env
            if count == 2:
                self.tape.before_step_from(given[0], env)
            else:
                self.tape.before_step(env)
            result = self._unheard(step, env, *arguments, **options)
            return self._noted(env, given[-1], result, goes_on)

        return wrapper

    def _unheard(self, step: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """The steps of a wrapper's own environment don't count again."""
        self._is_stepping = True
        try:
            return step(*arguments, **options)
        finally:
            self._is_stepping = False

    def _interrupts(self, site: Any) -> bool:
        """Whether other code steps another environment, to evaluate, in mid-episode."""
        watcher = self.tape.watcher
        has_table = watcher.trackers or any(map(TABLE_NAME.search, watcher.live))
        if site != self._site and self.tape.is_in_episode and has_table:
            self._evaluating.add(site)
        elif site not in self._evaluating:
            self._site = site
        return site in self._evaluating

    def _noted(self, env: Any, action: Any, result: Any, goes_on: bool) -> Any:
        if (outcome := outcome_of(result)) is None:
            self._agents.add(type(env))  # It may have hidden a true step, so begin anew.
            self.tape, self._awaits_reset = Tape(self._table), True
            return result
        state, reward, done, *rest = result
        if goes_on:
            reward = NoisyReward(outcome.reward + self._random.uniform(0, NOISE))
            reward.exact = outcome.reward
        terminated = outcome.terminated or not goes_on
        self.tape.after_step(action, state, reward, terminated, outcome.truncated)
        parts = state, reward, done if goes_on else True, *rest
        return getattr(result, "_make", type(result))(parts)
