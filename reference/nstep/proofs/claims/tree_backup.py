"""Equations 7.15 and 7.16."""

from collections.abc import Iterator
from types import ModuleType

from nstep.proofs.claim import Equation, Topic
from nstep.proofs.induction import FROZEN, at_one_step, by_induction, same_return
from nstep.proofs.windows import PI, bases, steps, windows

topic = Topic("Tree backup")

B = "b(A_{t+1}|S_{t+1})"


@at_one_step(
    topic,
    "One step of tree backup is Expected Sarsa",
    algorithms=("tree-backup", "expected-sarsa"),
    equations=("7.7", "7.15"),
)
def one_step_tree_backup(spec: ModuleType) -> Iterator[Equation]:
    r"""At $n = 1$ the returns of `tree-backup` and `expected-sarsa` are equal.

    Proof: $G_{h:h} = Q(S_h,A_h)$, so the taken action and the others add up to $\bar V(S_h)$."""
    for w in bases(spec):
        yield Equation(w.where, w.G("tree-backup"), w.G("expected-sarsa"))


@by_induction(
    topic,
    "Tree backup is 7.14 with π(A|S) for ρ",
    algorithms=("tree-backup", "control-variate-sarsa"),
    equations=("7.14", "7.16"),
)
def tree_backup_as_control_variate(spec: ModuleType) -> Iterator[Equation]:
    r"""With $\pi(A_k|S_k)$ in place of every $\rho_k$, the return 7.14 is the return 7.16.

    Hypothesis: The returns from $t + 1$ are the same $G$.
    Step: $\pi (G - Q) + \bar V$ is $\pi G$ plus the other actions' share, $\bar V - \pi Q$."""
    return same_return(spec, "tree-backup", "control-variate-sarsa", {B: "1"})


@by_induction(
    topic,
    "Under a greedy target, tree backup stops at the first non-greedy action",
    assumptions=(FROZEN, "π gives probability 1 to one action in each state."),
    algorithms=("tree-backup",),
    equations=("7.16",),
)
def tree_backup_greedy(spec: ModuleType) -> Iterator[Equation]:
    r"""If $A_{t+1}$ is the greedy action, then $G_{t:h} = R_{t+1} + \gamma G_{t+1:h}$. If it
    isn't, then $G_{t:h} = R_{t+1} + \gamma \bar V(S_{t+1})$, and nothing later counts.

    Proof: A step is $R_{t+1} + \gamma (\bar V - \pi Q) + \gamma \pi G_{t+1:h}$. For the greedy
    action, $\pi = 1$ and $\bar V = Q$. For any other, $\pi = 0$."""
    for w in steps(spec, {PI: "1", r"\bar V(S_{t+1})": "Q(S_{t+1},A_{t+1})"}):
        yield Equation(w.where, w.G("tree-backup"), w.read(r"R_{t+1} + \gamma G_{t+1:h}"))
    for w in windows(spec, {PI: "0"}):
        yield Equation(w.where, w.G("tree-backup"), w.read(r"R_{t+1} + \gamma \bar V(S_{t+1})"))


@by_induction(
    topic,
    "Tree backup needs no b",
    method="The whole shipped return runs on a window of unknown length, with b and without it.",
    algorithms=("tree-backup",),
    equations=("7.16",),
)
def tree_backup_without_b(spec: ModuleType) -> Iterator[Equation]:
    """The return 7.16 is the same whatever the probabilities with which the actions were chosen.

    Proof: No pass of its loop reads $b$."""
    for w in windows(spec):
        with_b = w.whole("tree-backup", w.t)
        w.e = w.e._replace(b=None)
        yield Equation(w.where, w.whole("tree-backup", w.t), with_b)
