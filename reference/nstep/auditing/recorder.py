"""Recording what any code does with an environment."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, SupportsIndex

import numpy as np

from nstep.auditing.watching.tape import Tape, outcome_of, state_of
from nstep.errors import InputError


class RecordedSteps:
    """A run with no environment, whose code reports each step. Get one from `record()`."""

    listener: ClassVar[Callable[[], Tape] | None] = None
    """Set while `nstep audit` runs a script, to give the tape for the next step."""

    def __init__(self, table: Any) -> None:
        self._nstep_tape = Tape(table)

    def step(
        self,
        state: Any,
        action: Any,
        reward: float,
        next_state: Any,
        terminated: bool,
        truncated: bool = False,
    ) -> None:
        """Report a step. Call this before the update that follows the step."""
        tape = RecordedSteps.listener() if RecordedSteps.listener else self._nstep_tape
        tape.before_step_from(state)
        tape.after_step(action, next_state, reward, terminated, truncated)

    def next_action(self, action: Any) -> None:
        """Say which action was chosen in the latest state. It matters if it is never taken."""
        self._nstep_tape.next_action(action)


class RecordedEnv:
    """Stands in for an environment, and keeps its steps. Get one from `record`."""

    def __init__(self, env: Any, old_gym: bool, table: Any = None) -> None:
        vars(self).update(_nstep_env=env, _nstep_old_gym=old_gym, _nstep_tape=Tape(table))

    def reset(self, *arguments: Any, **options: Any) -> Any:
        result = self._nstep_env.reset(*arguments, **options)
        self._nstep_tape.reset(self._nstep_env, result)
        return state_of(result) if self._nstep_old_gym else result

    def step(self, action: Any) -> Any:
        env, tape = self._nstep_env, self._nstep_tape
        tape.before_step(env)
        result = env.step(action)
        if type(result) is not tuple or len(result) != 5:
            if (outcome := outcome_of(result)) is None:
                raise InputError(f"env: `step` must give state, reward, done, got {result!r:.60}")
            tape.after_step(action, *outcome)
            return result
        state, reward, terminated, truncated, info = result
        tape.after_step(action, state, reward, terminated, truncated)
        if not self._nstep_old_gym:
            return result
        if truncated:
            info = {**info, "TimeLimit.truncated": not terminated}
        return state, reward, terminated or truncated, info

    next_action = RecordedSteps.next_action

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Gymnasium's wrappers, and users' code, test the environment with `isinstance`."""
        return type(self._nstep_env)

    @property
    def action_space(self) -> Any:
        """Code reads this at every step, and a property is much quicker than `__getattr__`."""
        return self._nstep_env.action_space

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(self._nstep_env, name)
        except AttributeError:
            return getattr(self._nstep_holder(name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._nstep_holder(name), name, value)

    def __enter__(self) -> "RecordedEnv":
        self._nstep_env.__enter__()
        return self

    def __exit__(self, *error: object) -> Any:
        return self._nstep_env.__exit__(*error)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A copy has a recording of its own."""
        return RecordedEnv, (self._nstep_env, self._nstep_old_gym)

    def __repr__(self) -> str:
        return str(self._nstep_env)

    def _nstep_holder(self, name: str) -> Any:
        """The outermost of the environment's wrappers that has the attribute."""
        return next((e for e in _layers(self._nstep_env) if hasattr(e, name)), self._nstep_env)


def record(env: Any = None, *, old_gym: bool = False, table: Any = None) -> Any:
    """Wrap an environment, so that `audit` can judge whatever is learnt on it.

    Args:
        env: Anything with `reset` and `step`, in the old or the new Gym shape. Without one,
            report each step to the result: `run.step(state, action, reward, next_state, done)`.
        old_gym: Make `reset` give the state alone, and `step` give `state, reward, done, info`.
        table: The table to watch, or its name such as "agent.Q", if it isn't found without help.
    """
    if env is None:
        return RecordedSteps(table)
    if not all(callable(getattr(env, name, None)) for name in ("reset", "step")):
        raise InputError(f"env: needs the methods `reset` and `step`, got {type(env).__name__}")
    if hasattr(env, "single_action_space"):
        raise InputError("env: must be one environment, not a vector of them")
    for kind in ("observation", "action"):
        if _is_continuous(space := getattr(env, f"{kind}_space", None)):
            raise InputError(
                f"env: needs discrete states and actions, has {space}. If your code bins them, "
                f"do so in a gymnasium.{kind.title()}Wrapper and record that"
            )
    return RecordedEnv(env, old_gym, table)


def tape_of(env: Any) -> Tape:
    """The tape of what `record` gave, or of a wrapper around that."""
    for layer in _layers(env):
        if isinstance(tape := getattr(layer, "_nstep_tape", None), Tape):
            return tape
    raise InputError("env: wasn't recorded. Train on what `nstep.record(env)` gives")


def _layers(env: Any) -> Iterator[Any]:
    while env is not None:
        yield env
        env = getattr(env, "__dict__", {}).get("env")


def _is_continuous(space: Any) -> bool:
    dtype = getattr(space, "dtype", None)
    return hasattr(space, "low") and dtype is not None and np.issubdtype(dtype, np.floating)
