"""A window in a stream of unknown length, on which the functions of `spec.streams` run whole.

Each claim about streams runs twice: on such windows, for the proof, and in plain Python on short
streams of exact fractions, as a cross-check of the interpreter.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random
from types import ModuleType
from typing import Any

from nstep.proofs.algebra import VALUES, Number, Symbols
from nstep.proofs.claim import CrossCheck, Equation, Topic
from nstep.proofs.induction import lemmas
from nstep.proofs.integers import Index, Lookup, count
from nstep.proofs.windows import LENGTHS, Window

ENDS = ((False, False), (True, False), (False, True), (True, True))
"""`terminated` and `truncated` at the last step of a window."""

ONE_TABLE = "Within an episode, next_values[t] is values[t + 1]: both come from one table."
ANY_STREAM = (
    "Streams of any length, with any flags and a γ and a λ for each step. Every n, and no limit."
)
WHOLE_FUNCTION = (
    "Induction on h − t. The whole shipped function runs on a stream of unknown length, and its "
    "result at an unknown t is set against its result at t + 1 with the same horizon."
)
SHORT_STREAMS = (
    "In plain Python, on exact fractions: windows of 1 to 3 steps, with each kind of end and "
    "each kind of limit."
)


class Samples(Symbols):
    """Positive fractions in the place of unknowns."""

    def __init__(self, seed: str) -> None:
        super().__init__()
        self.draw = Random(seed).random

    def __call__(self, name: str, examples: Sequence[Fraction] = VALUES) -> Number:
        if name not in self.by_name:
            self.by_name[name] = Fraction(1 + int(self.draw() * 96), 29)
        return self.by_name[name]

    def assume_positive(self, quotient: Number) -> None:
        assert quotient > 0


class StreamWindow(Window):
    """The window from step t of a stream of `size` steps. Its last step has these flags.

    The columns are named as in the chapter: `next_V[k]` is V(S_{k+1}). What is stored outside
    the window, or for a terminal state, is an unknown too, so no result may depend on it.
    """

    def __init__(
        self, spec: ModuleType, t: Index, h: Index, flags: tuple[bool, bool], size: Index, n: Index
    ) -> None:
        self.concrete = isinstance(t, int)
        where = f"t = {t}, h = {h}, n = {n}, {size} steps, (terminated, truncated) = {flags}"
        super().__init__(spec, h - t, flags[0], Samples(where) if self.concrete else Symbols(96), t)
        if self.concrete:
            self.run = lambda function, *arguments: function(*arguments)
        self.size, self.n, self.where = size, n, where
        self.gamma, self.reward = self.x("γ_{t+1}"), self.x("R_{t+1}")
        terminated, truncated = (self.each(partial(self._flag, flag)) for flag in flags)
        rewards, gamma = self.column("R@", 1), self.column("γ@", 1)
        self.stream = spec.streams.Stream(rewards, terminated, truncated, gamma)
        self.values, self.next_V = self.column("V(S@)"), self.column("V(S@)", 1)
        self.taken, self.next_V_bar = self.column("Q(S@,A@)"), self.column("V̄(S@)", 1)
        self.target, self.lam = self.column("π(A@|S@)"), self.column("λ@", 1)
        self.rho = self.run(spec.streams.ratios, self.target, self.column("b(A@|S@)"))
        self.ones = self.each(lambda k: 1)

    def each(self, item: Callable[[Index], Any], length: Index = None) -> Any:
        """The item of every step, or of `length` indices."""
        length = self.size if length is None else length
        return list(map(item, range(length))) if self.concrete else Lookup(item, length)

    def column(self, name: str, later: int = 0) -> Any:
        """An unknown for every step k. `@` in its name stands for time k + `later`."""

        def item(k: Index) -> Number:
            outside = "" if self.t <= k < self.h else " outside the window"
            return self.x(name.replace("@", self.subscript(k + later)) + outside)

        return self.each(item)

    def bootstrap(self, next_values: Any) -> Number:
        """The value of S_{t+1}, which is 0 if it is terminal."""
        return 0 if self.single and self.terminal else next_values[self.t]

    def td_error(self, next_values: Any) -> Number:
        """δ_t, worked out apart from the specification."""
        return self.reward + self.gamma * self.bootstrap(next_values) - self.values[self.t]

    def outputs(self, function: Any, *arguments: Any) -> tuple[Any, Any]:
        """All that the function gives at n, and at n − 1, where step t + 1 has the same horizon."""
        now = self.run(function, self.stream, *arguments, self.n)
        if self.single or self.n is None:
            return now, now
        return now, self.run(function, self.stream, *arguments, self.n - 1)

    def returns(self, function: Any, *arguments: Any, end: Number = 0) -> tuple[Number, Number]:
        """Its G_{t:h} and its G_{t+1:h}. The second is `end` if h = t + 1."""
        now, later = self.outputs(function, *arguments)
        return now[self.t], end if self.single else later[self.t + 1]

    def _flag(self, at_end: bool, k: Index) -> Any:
        if self.t <= k < self.h:
            return at_end and k == self.h - 1
        return k < self.t if self.concrete else self.x("a flag outside the window")


def stream_windows(spec: ModuleType, concrete: bool = False) -> Iterator[StreamWindow]:
    """Every case of a window: its length, its last flags, and what would end it but for them."""
    t, spare = (1, 1) if concrete else (count("t"), count("r"))
    for length, flags in product((1, 2, 3) if concrete else LENGTHS, ENDS):
        beyond = 1 if concrete else 1 + count("m")
        for reach in (length, length + beyond) if any(flags) else (length,):
            for size, n in (reach + spare, reach), (reach, reach + spare), (reach, None):
                yield StreamWindow(spec, t, t + length, flags, t + size, n)


Pairs = Iterator[tuple[Number, Number]]
Identities = Callable[[ModuleType, StreamWindow], Pairs]
"""From `spec.streams` and a window, the pairs of numbers that a claim says are equal."""


def on_streams(topic: Topic, title: str, **fields: Any) -> Callable[[Identities], Identities]:
    """Add a claim that holds on every stream."""

    def add(identities: Identities) -> Identities:
        def check(spec: ModuleType, concrete: bool = False) -> Iterator[Equation]:
            for s in stream_windows(spec, concrete):
                for left, right in identities(spec.streams, s):
                    yield Equation(s.where, left, right, s.x.by_name if concrete else {})

        usual = {"assumptions": (), "scope": ANY_STREAM, "method": WHOLE_FUNCTION}
        rests_on = (*lemmas(fields.get("algorithms", ())), *fields.pop("rests_on", ()))
        topic.claim(
            title,
            identities.__doc__ or "",
            id=identities.__name__.replace("_", "-"),
            general=True,
            rests_on=rests_on,
            cross_check=CrossCheck(SHORT_STREAMS, partial(check, concrete=True)),
            **usual | fields,
        )(check)
        return identities

    return add
