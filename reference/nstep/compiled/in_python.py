"""A `World` that stays interpreted when the loop around it is compiled."""

from typing import Any
from weakref import WeakValueDictionary

from nstep.spec.interfaces import World

_WORLDS: WeakValueDictionary[int, World] = WeakValueDictionary()


class InPython:
    """Stands for `world` by a number, while that lives. Each call may raise anything."""

    def __init__(self, world: World) -> None:
        self.handle = id(world)
        _WORLDS[self.handle] = world

    def start(self) -> int:
        return start(self.handle)

    def step(self, action: int) -> tuple[Any, int, bool, bool]:
        return step(self.handle, action)


def start(handle: int) -> int:
    """`World.start`."""
    return _WORLDS[handle].start()


def step(handle: int, action: int) -> tuple[Any, int, bool, bool]:
    """`World.step`."""
    return _WORLDS[handle].step(action)
