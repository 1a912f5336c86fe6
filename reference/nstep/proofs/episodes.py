"""Episodes of a given length in which every number is an unknown."""

from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

from nstep.proofs.algebra import Number, Symbols
from nstep.worlds.recording import Entry, RecordingTable
from nstep.worlds.replay import Replay


class WatchedTable(RecordingTable):
    """A table that tells `on_write` of each write, and reads none of the writer's variables."""

    def __init__(self, values: Sequence[Any], on_write: Callable[[Entry, Number], None]) -> None:
        super().__init__(values)
        self.on_write = on_write

    def __setitem__(self, entry: Entry, value: Number) -> None:
        self.on_write(entry, value)


class Episode:
    """S_k is state k, and `actions` are A_0 … A_T, out of `width`.

    An episode that revisits a state is the special case in which some unknowns are equal.
    `mark` tells apart the unknowns of episodes that share `x`.
    """

    def __init__(
        self,
        actions: Sequence[int],
        terminal: bool,
        width: int = 2,
        x: Symbols | None = None,
        mark: str = "",
    ) -> None:
        self.x = x = x or Symbols()
        self.T, self.terminal, self.width, self.mark = len(actions) - 1, terminal, width, mark
        self.gamma = x.proportion("γ")
        times = range(self.T + 1)
        S = [f"S{mark}_{k}" for k in times]
        rewards = [x(f"R{mark}_{k}") for k in times[1:]]
        self.V = RecordingTable([x(f"V({s})") for s in S])
        self.Q = RecordingTable([[x(f"Q({s},{a})") for a in range(width)] for s in S])
        self.pi = [
            x.distribution([f"π({a}|{s})" for a in range(width)], remainder=taken + 1)
            for s, taken in zip(S, actions, strict=True)
        ]
        b = [x.proportion(f"b({a}|{s})") for s, a in zip(S, actions, strict=True)]
        sigmas = [x.proportion(f"σ{mark}_{k}") for k in times]
        self.e: Any = Replay(times, actions, rewards, terminal, b, sigmas).experience()

    def G(
        self, spec: ModuleType, algorithm: str, t: int = 0, h: int | None = None, **changed: Any
    ) -> Number:
        """The algorithm's return, by default over it all. `changed` replaces fields of `e`."""
        chosen = spec.ALGORITHMS[algorithm]
        table = self.V if chosen.state_values else self.Q
        e, h = self.e._replace(**changed), self.T if h is None else h
        return chosen.n_step_return(e, t, h, table, self.pi, self.gamma)

    def taken(self, k: int) -> Number:
        """π(A_k|S_k)."""
        return self.pi[k][self.e.A[k]]

    def expected(self, k: int) -> Number:
        """V̄(S_k), worked out apart from the specification."""
        return sum(p * self.Q[k, a] for a, p in enumerate(self.pi[k]))

    def describe(self, t: int = 0) -> str:
        """The window from `t` to the end, in words."""
        actions = self.e.A[t : self.T + (not self.terminal)]
        taken = ", ".join(f"A_{k} = {a}" for k, a in enumerate(actions, t))
        ending = f"S_{self.T} {'' if self.terminal else 'not '}terminal"
        return f"t = {t}, n = {self.T - t}, {self.width} actions, {taken}, {ending}"


def lengthening(longest: int = 4) -> Iterator[Episode]:
    """Truncated episodes from one step up, so that the first counterexample is the shortest."""
    for n in range(1, longest + 1):
        yield Episode([0] * (n + 1), terminal=False)
