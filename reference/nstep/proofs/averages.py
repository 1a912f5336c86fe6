"""One step of expectation, in any MDP and with any number of actions.

From S_t on, chance decides four things in turn: the action, its outcome, the next action and
the rest. A mean over one of them is linear. So it keeps what is already decided, and replaces
each product of the unknowns that it decides by the mean of that product. That mean is known, as
Σ_a π(a|s) is 1, or comes from the induction's hypothesis, or is a new unknown.
"""

from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any

from nstep.proofs.algebra import Number, Undecided
from nstep.proofs.claim import Check, Equation, Topic
from nstep.proofs.induction import lemmas
from nstep.proofs.notation import plain
from nstep.proofs.windows import LONG, PI, Q_NEXT, SIGMA, V_BAR, Window, unknowns
from nstep.spec import ALGORITHMS

GIVEN, ACTION, OUTCOME, NEXT_ACTION, REST = range(5)
DECIDED_BY = {
    GIVEN: ("γ", "V(S_t)"),
    ACTION: ("π(A_t|S_t)", "b(A_t|S_t)", "Q(S_t,A_t)", "Pr(end)"),
    OUTCOME: ("R_{t+1}", "V(S_{t+1})", plain(V_BAR)),
    NEXT_ACTION: (plain(PI), "b(A_{t+1}|S_{t+1})", Q_NEXT, plain(SIGMA)),
    REST: ("G_{t+1:h}", "w_{t+1}"),
}
TAIL = {
    False: "the return $G_{t+1:h}$",
    True: "the weight $w_{t+1}$ has mean $1$, and the weighted return $w_{t+1} G_{t+1:h}$",
}
"""What a hypothesis is about, without a product of ratios and with one."""

Quantity = Callable[[Window], Number]


class Chance:
    """What can follow S_t. With `given_action`, A_t is given too.

    Either S_{t+1} is terminal, or the window ends there because n = 1, or it goes on.
    """

    def __init__(self, spec: ModuleType, n_is_one: bool, given_action: bool) -> None:
        self.x = x = unknowns()
        self.where, self.given_action = "n = 1" if n_is_one else "n > 1", given_action
        self.stages = {name: stage for stage, names in DECIDED_BY.items() for name in names}
        self.ending = Window(spec, 1, True, x)
        self.going_on = Window(spec, 1 if n_is_one else LONG, False, x)

    def unknown(self, name: str, stage: int) -> Number:
        """An unknown that is decided at this stage."""
        self.stages[name] = stage
        return self.x(name)

    def mean(self, quantity: Quantity, policy: str, hypothesis: Mapping[str, Number]) -> Number:
        """Its expectation under the policy, "π" or "b".

        `hypothesis` gives the means over the rest, by the names in each product.
        """
        later = self._over(REST, quantity(self.going_on), None, {"": 1, **hypothesis})
        later = self._over_actions(NEXT_ACTION, later, policy, "_{t+1}")
        ending = self._over(OUTCOME, quantity(self.ending), "E_end", {"": 1})
        p = self.x("Pr(end)")
        mean = p * ending + (1 - p) * self._over(OUTCOME, later, "E", {"": 1})
        return mean if self.given_action else self._over_actions(ACTION, mean, policy, "_t")

    def update(self, algorithm: str, policy: str, mean_return: Number) -> Number:
        """The mean of w (G − x), given that of w G from t + 1."""
        estimate = self.x("Q(S_t,A_t)" if self.given_action else "V(S_t)")
        means = hypothesis(mean_return, ALGORITHMS[algorithm].weighted)
        return self.mean(lambda w: w.weight(algorithm) * (w.G(algorithm) - estimate), policy, means)

    def weight_has_mean_one(self, algorithm: str) -> Iterator[Equation]:
        """The other half of the hypothesis, one step on."""
        mean = self.mean(lambda w: w.weight(algorithm), "b", {"w_{t+1}": 1})
        yield Equation(f"{self.where}, the mean weight", mean, 1)

    def _over_actions(self, stage: int, value: Number, policy: str, time: str) -> Number:
        pi, b = (f"{letter}(A{time}|S{time})" for letter in "πb")
        known = {pi: 1, b: 1, f"{Q_NEXT} {plain(PI)}": self.x(plain(V_BAR))}
        return self._over(stage, self.x(pi if policy == "π" else b) * value, "Σ", known)

    def _over(
        self, stage: int, value: Number, measure: str | None, known: Mapping[str, Number]
    ) -> Number:
        value = self.x.number(value)
        names = sorted(self.x.names[i] for i in value.unknowns())
        if late := [name for name in names if self.stages.get(name, REST + 1) > stage]:
            raise Undecided(f"it depends on {late[0]}, which isn't decided by then")
        random = [name for name in names if self.stages[name] == stage]
        total = 0
        for powers, coefficient in value.terms(list(map(self.x, random))).items():
            factors = ((name, k) for name, k in zip(random, powers, strict=True) if k)
            term = " ".join(name if k == 1 else f"{name}^{k}" for name, k in factors)
            if term not in known and measure is None:
                raise Undecided(f"the hypothesis doesn't give the mean of {term}")
            new = term not in known and self.unknown(f"{measure}[{term}]", stage - 1)
            total += coefficient * known.get(term, new)
        return total


def hypothesis(mean: Number, weighted: bool = False) -> dict[str, Number]:
    """That the return from t + 1, times its weight, has this mean, and its weight has mean 1."""
    return {"w_{t+1}": 1, "G_{t+1:h} w_{t+1}" if weighted else "G_{t+1:h}": mean}


def in_any_mdp(topic: Topic, title: str, **fields: Any) -> Callable[[Check], Check]:
    """Add a claim about an expectation that holds for every n."""
    usual: dict[str, Any] = {
        "scope": "Every n, every MDP and any number of actions. The episode may end at any step. "
        "It is about the return and the weight: that the loop makes this update is a box claim.",
        "method": "Induction on n. One step of expectation is taken of the shipped step function, "
        "on an unknown G_{t+1:h} whose mean is given by the hypothesis.",
        "rests_on": (*lemmas(fields["algorithms"]), "recursive-weight"),
    }
    return topic.claim(title, general=True, **usual | fields)
