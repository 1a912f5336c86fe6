"""Letting compiled code call the functions of the specification, or of a patched copy."""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType

import nstep.spec
from nstep.compiled.objects import compile_as
from nstep.compiled.rings import ring_makers


def modules_of(spec: ModuleType) -> list[ModuleType]:
    """All the modules of one copy of the specification."""
    return [m for name, m in sorted(sys.modules.items()) if name.startswith(f"{spec.__name__}.")]


def follows_text(spec: ModuleType) -> bool:
    """Whether the copy leaves alone the few functions that are replaced here: they allocate."""

    def replaced(spec: ModuleType) -> list[str]:
        rings = (spec.storage.Ring.__init__, spec.storage.index_ring, spec.storage.number_ring)
        codes = (f.__code__ for f in (*rings, spec.policies.EpsilonGreedy.new_row))
        return [repr((code.co_code, code.co_consts, code.co_names)) for code in codes]

    return replaced(spec) == replaced(nstep.spec)


@cache
def learner(algorithm: str, spec: ModuleType, checked: bool) -> Callable[..., None]:
    """The function that learns from one episode, made known to numba with all that it calls."""
    _register(nstep.spec, False)  # The worlds call it, whichever copy learns.
    _register(spec, checked)
    learn: Callable[..., None] = spec.ALGORITHMS[algorithm].learner()
    if learn.__closure__:
        # Closures of one function share a name, and the linker would take them for the same.
        learn.__qualname__ += "_" + algorithm.replace("-", "_")
        compile_as(learn, learn, checked)
    return learn


@cache
def _register(spec: ModuleType, checked: bool) -> None:
    makers = ring_makers(spec.storage, checked)
    for module in modules_of(spec):
        for function in filter(inspect.isfunction, vars(module).values()):
            if function.__module__ == module.__name__:
                compile_as(function, makers.get(function, function), checked)
