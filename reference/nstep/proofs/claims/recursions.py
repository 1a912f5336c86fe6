"""The lemmas that tie each whole return, at any n, to one step of it."""

from collections.abc import Iterator
from types import ModuleType

from nstep.proofs.algebra import Number
from nstep.proofs.claim import Equation, Topic
from nstep.proofs.induction import EVERY_N, FROZEN
from nstep.proofs.integers import Index, Lookup, count
from nstep.proofs.interpreter import Interpreter
from nstep.proofs.windows import STEPS, bases, steps
from nstep.spec import ALGORITHMS

topic = Topic(
    "Lemmas: each function obeys its recursion",
    general=True,
    lemma=True,
    assumptions=(FROZEN,),
    scope=EVERY_N,
    method="The whole shipped function runs from t and from t + 1, on a window of unknown length.",
)

SUMS = tuple(id for id in ALGORITHMS if id not in STEPS)
WEIGHTED = tuple(id for id, algorithm in ALGORITHMS.items() if algorithm.weighted)


def _recursions(spec: ModuleType, algorithms: tuple[str, ...]) -> Iterator[Equation]:
    for id in algorithms:
        for w in steps(spec):
            yield Equation(f"{id}, {w.where}", w.whole(id, w.t), w.G(id, w.whole(id, w.t + 1)))


@topic.claim(
    "The other actions and the taken one add up to V̄",
    assumptions=("The taken action is one of the table's.",),
    scope="Any number of actions.",
    method="Both shipped functions run whole, on an unknown number of actions.",
    algorithms=("expected-sarsa", "tree-backup", "q-sigma-mixed"),
    equations=("7.8", "7.16"),
)
def sums_over_actions(spec: ModuleType) -> Iterator[Equation]:
    r"""`expected_value` is $\bar V(s) = \sum_a \pi(a|s) Q(s,a)$, and `other_actions_value` is
    $\bar V(s) - \pi(A|s) Q(s,A)$, where $A$ is the taken action.

    Proof: `expected_value` is $0$ without actions, and one more action $a$ adds $\pi(a|s) Q(s,a)$.
    `other_actions_value` makes the same passes before $A$ and after it, and adds nothing at $A$."""
    w, s, a = bases(spec)[0], count("s"), count("A")
    run, term = Interpreter(w.x, (a, a + 1), {}).call, w.pi[s][a] * w.Q[s, a]

    def over(actions: Index, function: object, *taken: Index) -> Number:
        return run(function, Lookup(w.Q.item, shape=(count("states"), actions)), w.pi, s, *taken)

    mean, others = spec.policies.expected_value, spec.policies.other_actions_value
    yield Equation("no action", over(0, mean), 0)
    yield Equation("one more action", over(a + 1, mean), over(a, mean) + term)
    actions = a + 1 + count("m")
    yield Equation("the other actions", over(actions, others, a), over(actions, mean) - term)


@topic.claim(
    "The recursive return equals the sum",
    algorithms=SUMS,
    rests_on=("sums-over-actions",),
    equations=("7.1", "7.4", "7.7", "7.12"),
)
def recursive_return(spec: ModuleType) -> Iterator[Equation]:
    r"""The returns that are written as sums, 7.1, 7.4 and 7.7, obey the recursion 7.12:
    $G_{t:h} = R_{t+1} + \gamma G_{t+1:h}$.

    Proof: After its first pass, the loop from $t$ holds $R_{t+1}$ and the discount $\gamma$. Its
    other passes are those of the loop from $t + 1$, so each adds $\gamma$ times as much. The value
    at the horizon has one more factor $\gamma$ too."""
    yield from _recursions(spec, SUMS)
    for w in steps(spec):
        yield Equation(w.where, w.G("td"), w.read(r"R_{t+1} + \gamma G_{t+1:h}"))


@topic.claim(
    "Each recursive return repeats its step function",
    algorithms=tuple(STEPS),
    rests_on=("sums-over-actions",),
    equations=("7.13", "7.14", "7.16", "7.17"),
)
def step_functions(spec: ModuleType) -> Iterator[Equation]:
    r"""In 7.13, 7.14, 7.16, 7.17 and the on-policy Q($\sigma$), $G_{t:h}$ is the algorithm's
    function in `spec.steps`, applied to $R_{t+1}$ and $G_{t+1:h}$.

    Proof: The loops from $t$ and from $t + 1$ start from the same value at the horizon, and make
    the same passes. The loop from $t$ then makes one more, which is the step function."""
    return _recursions(spec, tuple(STEPS))


@topic.claim(
    "The weight of an update is one ratio times the next weight",
    algorithms=WEIGHTED,
    equations=("7.9", "7.10", "7.11"),
)
def recursive_weight(spec: ModuleType) -> Iterator[Equation]:
    r"""With the same horizon, the weight $w_t$ is $\rho_t w_{t+1}$ for state values, and
    $\rho_{t+1} w_{t+1}$ for action values. The other nine algorithms have $w_t = 1$.

    Proof: The product from $t$ has the factors of the product from $t + 1$, and one before them."""
    for w in bases(spec) + steps(spec):
        for id in ALGORITHMS:
            if id not in WEIGHTED:
                yield Equation(f"{id}, {w.where}", w.whole_weight(id, w.t), 1)
            elif not w.single:
                recursion = w.weight(id, w.whole_weight(id, w.t + 1))
                yield Equation(f"{id}, {w.where}", w.whole_weight(id, w.t), recursion)
