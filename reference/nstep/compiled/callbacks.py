"""How compiled code calls a world that is `InPython`."""

from typing import Any

from numba import objmode
from numba.extending import overload

from nstep.compiled import in_python


@overload(in_python.start, strict=False)
def _start(handle: Any) -> Any:
    def start(handle: int) -> int:
        with objmode(state="int64"):
            state = in_python.start(handle)
        return state

    return start


@overload(in_python.step, strict=False)
def _step(handle: Any, action: Any) -> Any:
    def step(handle: int, action: int) -> tuple[Any, int, bool, bool]:
        with objmode(reward="float64", state="int64", terminated="boolean", truncated="boolean"):
            reward, state, terminated, truncated = in_python.step(handle, action)
        return reward, state, terminated, truncated

    return step
