"""The steps from an unknown time t to the horizon h, on which the inductions run.

Times are unknowns here, and so are the number of actions and the sums over them.
"""

from collections.abc import Callable, Mapping
from itertools import product
from types import MappingProxyType, ModuleType
from typing import Any

from nstep.proofs.algebra import Number, Symbols
from nstep.proofs.integers import Index, Lookup, count
from nstep.proofs.interpreter import Interpreter
from nstep.proofs.notation import evaluate, plain

NOTHING: Mapping[str, str] = MappingProxyType({})
LONG = 3 + count("j")
LENGTHS = (1, 2, LONG)
"""Every value of h − t."""

SIGMA, RHO, PI = r"\sigma_{t+1}", r"\rho_{t+1}", r"\pi(A_{t+1}|S_{t+1})"
Q_NEXT, V_BAR = "Q(S_{t+1},A_{t+1})", r"\bar V(S_{t+1})"
OTHERS = f"{V_BAR} - {PI} {Q_NEXT}"
STEPS = {
    "per-decision-td": ("per_decision_step", (r"\rho_t",)),
    "control-variate-td": ("control_variate_td_step", (r"\rho_t", "V(S_t)")),
    "control-variate-sarsa": ("control_variate_sarsa_step", (RHO, Q_NEXT, V_BAR)),
    "tree-backup": ("tree_backup_step", (PI, OTHERS)),
    "q-sigma": ("q_sigma_step", (SIGMA, RHO, PI, Q_NEXT, V_BAR)),
    "q-sigma-mixed": ("q_sigma_mixed_step", (SIGMA, PI, OTHERS)),
}
"""Each step function, and its arguments after R, γ and G. The other returns have `td_step`."""


class Window:
    """A window of `length` steps. `run` calls a function of the specification on its unknowns."""

    def __init__(
        self, spec: ModuleType, length: Index, terminal: bool, x: Symbols, t: Index = None
    ) -> None:
        self.spec, self.single, self.terminal, self.x = spec, length == 1, terminal, x
        self.t = t = count("t") if t is None else t
        self.h = h = t + length
        self.where = f"h − t = {length}, S_h {'' if terminal else 'not '}terminal"
        self.gamma, self.tail = x("γ"), x("G_{t+1:h}")
        S, A = self._in_time("S", count), self._in_time("A", count)
        R, sigma = self._in_time("R", x), self._in_time("σ", x)
        b = Lookup(lambda k: x(f"b({A[k]}|{S[k]})"))
        self.e = spec.returns.Experience(S, A, R, b, sigma, h if terminal else h + 1 + count("T"))
        self.pi = Lookup(lambda s: Lookup(lambda a: x(f"π({a}|{s})")))
        self.V = Lookup(lambda s: x(f"V({s})"))
        self.Q = Lookup(lambda entry: x("Q({},{})".format(*entry)))
        sums: dict[object, Callable[..., Number]] = {  # By the lemma `sums-over-actions`.
            spec.policies.expected_value: self._expected_value,
            spec.policies.other_actions_value: self._other_actions_value,
        }
        self.interpreter = Interpreter(x, (t + 1, t + 2, h - 1), sums)
        self.run: Callable[..., Any] = self.interpreter.call

    def whole(self, algorithm: str, t: Index) -> Number:
        """G_{t:h}, from the whole of the shipped return."""
        chosen = self.spec.ALGORITHMS[algorithm]
        table = self.V if chosen.state_values else self.Q
        arguments = self.e, t, self.h, table, self.pi, self.gamma
        return self.interpreter.call(chosen.n_step_return, *arguments)

    def G(self, algorithm: str, tail: Number = None) -> Number:
        """G_{t:h}, given that G_{t+1:h} is `tail`, by default an unknown.

        The lemmas `recursive-return` and `step-functions` show that it equals `whole`.
        """
        if self.single:
            return self.whole(algorithm, self.t)
        return self.step(algorithm, self.tail if tail is None else tail)

    def step(self, algorithm: str, tail: Number) -> Number:
        """The algorithm's shipped step function, at time t."""
        function, arguments = STEPS.get(algorithm, ("td_step", ()))
        start = self.e.R[self.t + 1], self.gamma, tail
        return self.run(getattr(self.spec.steps, function), *start, *map(self.read, arguments))

    def whole_weight(self, algorithm: str, t: Index) -> Number:
        """The weight of the update of time t, from the whole of the shipped function."""
        return self.run(self.spec.ALGORITHMS[algorithm].weight, self.e, t, self.h, self.pi)

    def weight(self, algorithm: str, tail: Number = None) -> Number:
        """The same, given that of time t + 1: the lemma `recursive-weight`."""
        chosen = self.spec.ALGORITHMS[algorithm]
        if self.single or not chosen.weighted:
            return self.whole_weight(algorithm, self.t)
        ratio = self.read(r"\rho_t" if chosen.state_values else RHO)
        return ratio * (self.x("w_{t+1}") if tail is None else tail)

    def read(self, formula: str) -> Number:
        """The value of a formula in LaTeX. A terminal state is worth 0, and so is its return."""

        def term(name: str) -> Number:
            if self.single and self.terminal and name[0] in "VQG" and "t+1" in name:
                return 0
            if name[0] == "ρ":
                return self.x(f"π(A{name[1:]}|S{name[1:]})") / self.x(f"b(A{name[1:]}|S{name[1:]})")
            return self.x(name)

        return evaluate(formula, term)

    def subscript(self, k: Index) -> str:
        """Time k as it is written after a letter: `_t`, `_{t+1}`."""
        name = str(count("t") + (k - self.t))
        return "_t" if name == "t" else f"_{{{name}}}"

    def _in_time(self, letter: str, unknown: Callable[[str], Any]) -> Lookup:
        return Lookup(lambda k: unknown(letter + self.subscript(k)))

    def _expected_value(self, Q: Lookup, pi: Lookup, s: Index) -> Number:
        return self.x(f"V̄({s})") if Q is self.Q and pi is self.pi else NotImplemented

    def _other_actions_value(self, Q: Lookup, pi: Lookup, s: Index, a: Index) -> Number:
        return self._expected_value(Q, pi, s) - pi[s][a] * Q[s, a]


def unknowns(given: Mapping[str, str] = NOTHING) -> Symbols:
    """The unknowns of a proof. `given` defines some by formulas, as in `{SIGMA: "0"}`."""
    x = Symbols()
    for name, formula in given.items():
        x.by_name[plain(name)] = evaluate(formula, x)
    return x


def windows(
    spec: ModuleType, given: Mapping[str, str] = NOTHING, lengths: tuple[Index, ...] = LENGTHS
) -> list[Window]:
    """Every window that an induction has to look at."""
    cases = product(lengths, (False, True))
    return [Window(spec, length, terminal, unknowns(given)) for length, terminal in cases]


def bases(spec: ModuleType, given: Mapping[str, str] = NOTHING) -> list[Window]:
    """The windows of one step."""
    return windows(spec, given, LENGTHS[:1])


def steps(spec: ModuleType, given: Mapping[str, str] = NOTHING) -> list[Window]:
    """The windows of more."""
    return windows(spec, given, LENGTHS[1:])
