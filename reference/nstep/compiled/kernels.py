"""Compiling a plain loop over episodes together with the algorithm that it calls.

`run(loop, learner, *arguments)` does what `loop(learner.interpreted, *arguments)` does, without
the GIL. The first call for an algorithm and a kind of arguments compiles, and numba keeps the
machine code on disk under a name that changes with any of the source.
"""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from inspect import isfunction
from pathlib import Path
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import njit, types
from numba.core import errors, event
from numba.core.registry import cpu_target
from numba.extending import NativeValue, models, overload, register_model, unbox

import nstep.spec
from nstep.compiled import exponents
from nstep.compiled.objects import CACHE_LINE, WORD_BYTES, Instance, Packer
from nstep.compiled.rings import ExactRing, MaskedRing, register_rings
from nstep.compiled.views import Narrow
from nstep.faults.patching import Edit, patched_spec, spec_sources

log = logging.getLogger(__name__)

_LEARNERS: dict[str, "Learner"] = {}
_COMPILING = Lock()


class NotCompilableError(Exception):
    """A patched copy can't be compiled so as to behave as it does when interpreted."""


class Learner:
    """One algorithm of the specification, or of a patched copy. Get one from `learner`."""

    def __init__(self, spec: ModuleType, algorithm: str) -> None:
        self.spec = spec
        self.patched = spec is not nstep.spec
        self.algorithm: nstep.spec.Algorithm = spec.ALGORITHMS[algorithm]
        self.name = f"{spec.__name__}.{algorithm}"
        self.interpreted: Any = self.algorithm.learner()
        _register_spec(nstep.spec)
        _register_spec(spec)
        if self.interpreted is not self.algorithm.box:
            # Closures of one function share a name, and the linker would take them for the same.
            self.interpreted.__qualname__ += "_" + algorithm.replace("-", "_")
            _register(self.interpreted, self.patched)
        _LEARNERS[self.name] = self

    def epsilon_greedy(self, Q: Any, epsilon: float, split_ties: bool = False) -> Any:
        """This copy's `EpsilonGreedy`, which fills the same row each time that it is asked."""
        policy = _with_one_row(self.spec)(Q, float(epsilon), bool(split_ties))
        room = CACHE_LINE // WORD_BYTES
        row = np.zeros(room + Q.shape[1] + room)[room:-room]
        policy.row = row.view(Narrow) if isinstance(Q, Narrow) else row
        return policy


def learner(algorithm: str, edits: tuple[Edit, ...] = ()) -> Learner:
    """The algorithm with this id, after the edits to the specification's text."""
    with _COMPILING:
        return _learner(patched_spec(edits), algorithm)


_learner = cache(Learner)


def run(loop: Callable[..., Any], learn: Learner, *arguments: Any) -> Any:
    """Call `loop`, compiled. The arguments are numbers, arrays and plain objects that hold such."""
    packer = Packer(checked=learn.patched)
    kinds, words = zip(*map(packer.pack, arguments), strict=True)
    with _COMPILING:
        kernel = _kernel(loop, learn, kinds, frozenset(packer.classes))
    given = (
        x if isinstance(x, int | float | tuple) else w
        for x, w in zip(arguments, words, strict=True)
    )
    return kernel(None, *given)


def set_epsilon(policy: Any, epsilon: float) -> None:
    """Give an ε-greedy policy a new ε. A fixed policy has none."""
    if hasattr(policy, "epsilon"):
        policy.epsilon = epsilon


@overload(set_epsilon, strict=False)
def _set_epsilon(policy: Any, epsilon: Any) -> Any:
    def assign(policy: Any, epsilon: float) -> None:
        policy.epsilon = epsilon

    return assign if isinstance(policy, Instance) else lambda policy, epsilon: None


@cache
def _kernel(loop: Any, learn: Learner, kinds: tuple[Any, ...], classes: frozenset[type]) -> Any:
    # One name for each signature too: processes that add to one index of the cache can race.
    modules = {loop.__module__, *(base.__module__ for cls in classes for base in cls.__mro__)}
    text = repr((learn.name, kinds, _sources(modules)))
    named = FunctionType(loop.__code__, loop.__globals__)
    named.__qualname__ = f"{loop.__name__}_{hashlib.sha256(text.encode()).hexdigest()[:20]}"
    dispatcher = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)(named)
    title = learn.algorithm.id + ", patched" * learn.patched
    with event.install_listener("numba:compile", _Notice(dispatcher, title)):
        try:
            return dispatcher.compile((_LearnerType(learn.name), *kinds))
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
            raise NotCompilableError(f"numba can't compile {learn.name}") from error


def _sources(modules: set[str]) -> list[str]:
    """All the text that a kernel is made from. Numba itself watches only the loop's own file."""
    helpers = ("exponents", "foreign", "kernels", "objects", "rings", "views")
    names = {f"{__package__}.{name}" for name in helpers}
    files = (getattr(sys.modules[name], "__file__", None) for name in sorted(names | modules))
    return [*spec_sources().values(), *(Path(file).read_text("utf-8") for file in files if file)]


class _Notice(event.Listener):
    """Says so when the cache had nothing."""

    def __init__(self, dispatcher: Any, name: str) -> None:
        self.dispatcher, self.name = dispatcher, name

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self.dispatcher:
            log.info("Compiling %s: a few seconds, the first time only", self.name)

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _register_spec(spec: ModuleType) -> None:
    """Let compiled code call every function of this copy of the specification."""
    patched = spec is not nstep.spec
    if _replaced_code(spec) != _replaced_code(nstep.spec):
        raise NotCompilableError("the edits change how storage is made, which isn't compiled")
    register_rings(spec.storage, ExactRing if patched else MaskedRing)
    ring_makers = (spec.storage.index_ring, spec.storage.number_ring)
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{spec.__name__}."):
            exponents.MODULES.add(name)
            for function in filter(isfunction, vars(module).values()):
                if function.__module__ == name and function not in ring_makers:
                    _register(function, patched)


def _replaced_code(spec: ModuleType) -> list[tuple[Any, ...]]:
    """The only functions whose text compiled code doesn't run: those that allocate."""
    rings = (spec.storage.Ring.__init__, spec.storage.index_ring, spec.storage.number_ring)
    codes = (function.__code__ for function in (*rings, spec.policies.EpsilonGreedy.new_row))
    return [(code.co_code, code.co_consts, code.co_names) for code in codes]


def _register(function: Any, patched: bool) -> None:
    # The specification divides by b > 0 alone. A patched copy must raise where Python would.
    division = "python" if patched else "numpy"
    options = {"forceinline": True, "error_model": division, "no_cfunc_wrapper": True}
    # A return only reads the rings of its loop, so it needn't count references to them.
    options["_nrt"] = function.__module__ != nstep.spec.returns.__name__
    overload(function, strict=False, jit_options=options)(lambda *args, **keywords: function)


@cache
def _with_one_row(spec: ModuleType) -> type:
    def new_row(self: Any) -> Any:
        return self.row

    name = f"EpsilonGreedy_{spec.__name__.replace('.', '_')}"
    members = {"new_row": new_row, "__module__": __name__}
    return type(name, (spec.policies.EpsilonGreedy,), members)


class _LearnerType(types.Callable, types.Opaque):
    """Stands for a learner's function by name, since numba's cache can't store a function."""

    def _function(self) -> Any:
        return cpu_target.typing_context.resolve_value_type(_LEARNERS[self.name].interpreted)

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        return self._function().get_call_type(context, args, keywords)

    def get_call_signatures(self) -> Any:
        return self._function().get_call_signatures()

    def get_impl_key(self, sig: Any) -> Any:
        return self._function().get_impl_key(sig)


register_model(_LearnerType)(models.OpaqueModel)
unbox(_LearnerType)(lambda kind, value, unboxer: NativeValue(unboxer.context.get_dummy_value()))
