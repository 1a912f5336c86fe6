"""Claims that are proved by induction on the length of a window.

Two returns are equal for every n if they agree on a window of one step, and if, on a longer
one, they make the same G_{t:h} of the same G_{t+1:h}.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any

from nstep.proofs.claim import Check, Equation, Topic
from nstep.proofs.windows import NOTHING, STEPS, windows
from nstep.spec import ALGORITHMS

FROZEN = "The table and the policies don't change within the window."
COVERAGE = "b(a|s) > 0 wherever π(a|s) > 0."
EVERY_N = "Every n and any number of actions, whether or not S_h is terminal."
INDUCTION = (
    "Induction on h − t. The base runs the shipped return on one step. The step runs the shipped "
    "step function on an unknown G_{t+1:h}."
)


def lemmas(algorithms: Sequence[str], one_step: bool = False) -> tuple[str, ...]:
    """What a proof about the returns of these algorithms rests on."""
    averaging = [id for id in algorithms if not ALGORITHMS[id].state_values]
    needed = {
        "recursive-return": not one_step and any(id not in STEPS for id in algorithms),
        "step-functions": not one_step and any(id in STEPS for id in algorithms),
        "sums-over-actions": any(id not in ("sarsa", "off-policy-sarsa") for id in averaging),
    }
    return tuple(lemma for lemma, used in needed.items() if used)


def same_return(
    spec: ModuleType, left: str, right: str, given: Mapping[str, str] = NOTHING
) -> Iterator[Equation]:
    """What it takes for two algorithms to have one return, with `given` true at every time."""
    for w in windows(spec, given):
        yield Equation(w.where, w.G(left), w.G(right))


def by_induction(topic: Topic, title: str, **fields: Any) -> Callable[[Check], Check]:
    """Add a claim about returns that holds for every n and any number of actions."""
    fields = {"assumptions": (FROZEN,), "scope": EVERY_N, "method": INDUCTION} | fields
    return topic.claim(title, general=True, rests_on=lemmas(fields["algorithms"]), **fields)


def at_one_step(topic: Topic, title: str, **fields: Any) -> Callable[[Check], Check]:
    """Add a claim about returns at n = 1."""
    return topic.claim(
        title,
        general=True,
        assumptions=("A terminal state is worth 0.",),
        scope="n = 1 and any number of actions, whether or not S_{t+1} is terminal.",
        method="The shipped return runs on one step of unknowns.",
        rests_on=lemmas(fields["algorithms"], one_step=True),
        **fields,
    )
