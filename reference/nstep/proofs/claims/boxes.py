"""Each loop, run on an episode of unknowns, writes what its equation says."""

from collections.abc import Callable, Iterator
from itertools import product
from types import ModuleType

from nstep.proofs.algebra import Number, Symbols
from nstep.proofs.claim import Equation, Topic
from nstep.proofs.episodes import WatchedTable
from nstep.spec import ALGORITHMS, Algorithm
from nstep.worlds.recording import Entry
from nstep.worlds.replay import Replay

topic = Topic("Boxes")

SIZES = ((1, 2), (2, 2), (3, 2), (4, 2), (1, 3), (2, 3))
"""Each is n and the number of actions."""

WALKS: dict[str, Callable[[int, int], tuple[int, int]]] = {
    "no state twice": lambda k, width: (k + 1, (k + 1) % width),
    "two states in turn": lambda k, width: (k % 2, (k + 1) // 2 % width),
    "one state and action": lambda k, width: (0, width - 1),
}
"""S_k and A_k. Not all start from 0, which is what an empty ring holds."""


class Trial(Replay):
    """One episode, which holds a learner to its equation at every write.

    After a write, the entry and π's row become new unknowns. So each update is checked on
    whatever the earlier ones may have left, and the formulas stay small.
    """

    def __init__(self, algorithm: Algorithm, n: int, width: int, T: int, walk: str, terminal: bool):
        self.algorithm, self.n, self.T, self.width = algorithm, n, T, width
        self.x = x = Symbols(96)
        self.where = f"n = {n}, T = {T}, {width} actions, {walk}, "
        self.where += "terminated" if terminal else "truncated"
        S, A = map(list, zip(*(WALKS[walk](k, width) for k in range(T + 1)), strict=True))
        if terminal:
            S[T] = max(S[:T]) + 1
        chosen = range(T if terminal or algorithm.state_values else T + 1)
        b, sigmas = ([x.proportion(f"{name}_{k}") for k in chosen] for name in "bσ")
        rewards = [x(f"R_{k + 1}") for k in range(T)]
        super().__init__(S, A[: len(chosen)], rewards, terminal, b, sigmas)
        states = range(max(S) + 1)
        values = [[x(f"Q(s{s},{a})") for a in range(width)] for s in states]
        values = [x(f"V(s{s})") for s in states] if algorithm.state_values else values
        self.table = WatchedTable(values, self.write)
        self.pi = [self._row(s, "") for s in states]
        self.alpha, self.gamma = x.proportion("α"), x.proportion("γ")
        self.updates = 0
        self.pi_when_chosen: list[Number] = []
        self.equations: list[Equation] = []

    def run(self) -> list[Equation]:
        """Learn from the episode. Give all that must hold of the run."""
        self.algorithm.learner()(self, self, self.table, self.pi, self.n, self.alpha, self.gamma)
        self._expect("the number of updates", self.updates, self.T)
        self._expect("the number of choices", len(self.pi_when_chosen), len(self.actions))
        return self.equations

    def step(self, action: int) -> tuple[Number, int, bool, bool]:
        self._expect(f"the action taken at time {self.t}", action, self.actions[self.t])
        return super().step(action)

    def choose(self, state: int) -> int:
        k = self.t
        due = k - self.n + 1 if self.algorithm.state_values else k - self.n
        self._expect(f"the state in which A_{k} is chosen", state, self.states[k])
        self._expect(f"the number of updates before A_{k} is chosen", self.updates, max(due, 0))
        self.pi_when_chosen.append(self.pi[state][self.actions[k]])
        return super().choose(state)

    def write(self, entry: Entry, value: Number) -> None:
        """Check the learner's write against the equation, then make the entry unknown again."""
        t, algorithm, e = self.updates, self.algorithm, self.experience()
        h = min(t + self.n, self.T)
        due = e.S[t] if algorithm.state_values else (e.S[t], e.A[t])
        if algorithm.id == "q-sigma":  # The b that makes π / b the ratio stored at the time.
            then = enumerate(self.pi_when_chosen)
            e = e._replace(b=[e.b[k] * self.pi[e.S[k]][e.A[k]] / pi for k, pi in then])
        G = algorithm.n_step_return(e, t, h, self.table, self.pi, self.gamma)
        change = self.alpha * algorithm.weight(e, t, h, self.pi) * (G - self.table[due])
        self._expect(f"whether update {t} is to entry {due}", int(entry == due), 1)
        self._expect(f"update {t}", value, self.table[due] + change)
        self.updates += 1
        self.table.update({due: self.x(f"the value after update {t}")})
        if not algorithm.state_values:
            self.pi[e.S[t]] = self._row(e.S[t], f" after update {t}")

    def _row(self, s: int, when: str) -> list[Number]:
        return [self.x.proportion(f"π({a}|s{s}){when}") for a in range(self.width)]

    def _expect(self, what: str, found: Number, wanted: Number) -> None:
        self.equations.append(Equation(f"{self.where}: {what}", found, wanted))


def _add(algorithm: Algorithm) -> None:
    read = (
        "the table as it then stands" if algorithm.state_values else r"$Q$ and $\pi$ as they stand"
    )
    stored = r" Only $\rho_k$ is as it was when $A_k$ was chosen." * (algorithm.id == "q-sigma")
    timing = "k - n" if algorithm.state_values else "k - n - 1"

    @topic.claim(
        f"The {'box' if algorithm.box else 'loop'} of {algorithm.id} writes what its equation says",
        id=f"box-{algorithm.id}",
        statement=r"It makes $T$ updates, for $t = 0$ to $T - 1$ in order. Each adds "
        rf"$\alpha w (G_{{t:h}} - x)$ to the estimate $x$ of time $t$, with "
        rf"{read}.{stored} $A_k$ is chosen after update ${timing}$ and before the next.",
        assumptions=("π is fixed.",) if algorithm.state_values else (),
        scope="n ≤ 4 with 2 actions and n ≤ 2 with 3; every T up to n + 2 or 5, whichever is "
        "more, terminated and truncated; "
        f"along three walks: {'; '.join(WALKS)}.",
        method="The shipped loop runs on an episode of unknowns, and each write is compared with "
        "the shipped return and weight. What was written then becomes a new unknown.",
        algorithms=(algorithm.id,),
        equations=tuple(algorithm.equations.split(", ")),
        sides=("the loop", "the equation"),
    )
    def check(spec: ModuleType) -> Iterator[Equation]:
        for (n, width), walk, terminal in product(SIZES, WALKS, (True, False)):
            for T in range(1, max(n + 2, 5) + 1):
                yield from Trial(spec.ALGORITHMS[algorithm.id], n, width, T, walk, terminal).run()


for _algorithm in ALGORITHMS.values():
    _add(_algorithm)
