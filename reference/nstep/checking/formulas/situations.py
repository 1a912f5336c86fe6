"""The small situations in which a formula is read: where episodes end, and nothing about numbers.

A pattern has one letter for each step, and `|` before another row or another tabular episode:

    .  an ordinary step              T  it reaches a terminal state
    L  it meets a time limit         E  the same as T, with a value stored for that state
    B  both E and L at once          m  it is masked;  r  the same, with a reward stored
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

TERMINAL, CUT_OFF, MASKED = "TEB", "LB", "mr"

_ENDS = {
    "T": "S{} is terminal",
    "E": "S{} is terminal, but has a value stored",
    "L": "the episode is cut off at S{}",
    "B": "S{} is terminal and at the time limit",
    ".": "the data stops at S{}",
}


@dataclass(frozen=True)
class Step:
    """One step. Its times are subscripts: "_2", or "′_2" in a later episode."""

    letter: str
    t: int
    primes: str
    state: str
    """The time that names its state and action: that of the first visit."""
    next_state: str

    def time(self, offset: int = 0) -> str:
        """The time t + `offset` of its episode."""
        return f"{self.primes}_{self.t + offset}"


@dataclass(frozen=True)
class Situation:
    """The shape of a request."""

    pattern: str
    n: int = 2
    pointer: int = 0
    """The slot of a ring's oldest step."""
    revisit: int = 0
    """The time at which the state and the action are S_0 and A_0 again."""
    greedy: bool = False
    """Whether each action taken is the greedy one. Otherwise none is."""
    last_resort: bool = False
    """Whether its formulas are hard to read, and wanted only if no other one shows the bug."""

    @cached_property
    def rows(self) -> list[list[Step]]:
        """The steps of each row, oldest first."""
        rows: list[list[Step]] = []
        for letters in self.pattern.split("|"):
            rows.append(list(self._steps(letters, rows[-1][-1].primes + "′" if rows else "")))
        return rows

    def _steps(self, letters: str, primes: str) -> Iterator[Step]:
        ended = False
        for t, letter in enumerate(letters):
            if letter not in MASKED:
                primes, ended = primes + "′" * ended, letter != "."
            kept = (k for k in range(t + 1, len(letters)) if letters[k] not in MASKED)
            times = (t, t + 1 if ended else next(kept, t + 1))
            names = (f"{primes}_{0 if k == self.revisit else k}" for k in times)
            yield Step(letter, t, primes, *names)

    def facts(self, primed: bool) -> Iterator[str]:
        """What a reader must know. Later episodes are left out unless the formula has primes."""
        for row in self.rows:
            last = [step for step in row if step.letter not in MASKED][-1:]
            for step in (step for step in row if primed or not step.primes):
                if step.letter in MASKED:
                    yield f"the step from S{step.state} is masked"
                elif step.letter != "." or step in last:
                    yield _ENDS[step.letter].format(step.next_state)
        if self.revisit:
            yield f"S_{self.revisit} is S_0 again"
        if self.pointer:
            yield f"the oldest step, from S_0, is in slot {self.pointer}"


STREAMS = (
    Situation("..T"),
    Situation("...T", 3),
    Situation("..T", 1),
    Situation(".TT"),
    Situation("T.T", 3),
    Situation(".Tm"),
    Situation("m.T"),
    Situation(".mT"),
    Situation(".Tr"),
    Situation(".LT"),
    Situation("..LT", 3),
    Situation(".ET"),
    Situation(".BT"),
    Situation("..."),
    Situation(".T."),
    Situation(".TmT"),
    Situation(".LmT"),
    Situation(".T|TT"),
    Situation("..|.."),
    Situation("..T", pointer=1),
    Situation("...", pointer=1),
)
"""For the level `batch`, the plainest first. Few shapes occur, as JAX compiles for each."""

EPISODES = (
    Situation("..T"),
    Situation("...T", 3),
    Situation(".T", 1),
    Situation(".T", 3),
    Situation(".T|.T"),
    Situation("..L"),
    Situation("..E"),
    Situation("L|.T"),
    Situation("..T", 1, revisit=2, last_resort=True),
    Situation(".T", revisit=1, last_resort=True),
    Situation("..T", revisit=2, last_resort=True),
)
"""For the tabular levels."""
