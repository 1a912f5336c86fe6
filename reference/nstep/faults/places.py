"""Groups of algorithms, and the places in the specification that several faults change."""

from nstep.faults.patching import Edit
from nstep.spec import ALGORITHMS

ALL = tuple(ALGORITHMS)
STATE_VALUES = tuple(a.id for a in ALGORITHMS.values() if a.state_values)
ACTION_VALUES = tuple(a.id for a in ALGORITHMS.values() if not a.state_values)
WITH_RATIO = tuple(a.id for a in ALGORITHMS.values() if a.needs_behaviour)
WEIGHTED = tuple(a.id for a in ALGORITHMS.values() if a.weighted)
SARSAS = ("sarsa", "off-policy-sarsa")
EXPECTED_SARSAS = ("expected-sarsa", "off-policy-expected-sarsa")
SUMS = ("td", "off-policy-td", *SARSAS, *EXPECTED_SARSAS)
"""Those whose return is a sum of rewards and one bootstrap."""
Q_SIGMAS = ("q-sigma", "q-sigma-mixed")

LEARNING = ("updates", "agent")
RECORDED = ("returns", "updates")

LOOPS = ("boxes/", "loops.py")
RETURNS = "returns.py"
STEPS = "steps.py"
POLICIES = "policies.py"
OFF_POLICY_SARSA = "boxes/off_policy_sarsa.py"
TREE_BACKUP = "boxes/tree_backup.py"
Q_SIGMA = "boxes/q_sigma.py"
SUM_BOXES = ("boxes/td.py", "boxes/sarsa.py", OFF_POLICY_SARSA)


def after(line: str, new: str, within: str | tuple[str, ...]) -> Edit:
    """Add the lines `new` after `line`, whose indentation they must repeat."""
    return Edit(f"{line}\n", f"{line}\n{new}\n", within)


def in_loops(old: str, new: str) -> tuple[Edit, ...]:
    """The same edit in the five boxes and the two open loops."""
    return (Edit(old, new, LOOPS),)


def bootstrap_discount(box: str, equation: str) -> tuple[Edit, ...]:
    """Another factor for the bootstrap of a sum, as the boxes and the equations write it."""
    return Edit("power[h - tau] * ", box, "boxes/"), Edit("gamma ** (h - t) * ", equation, RETURNS)


def reward_term(box: str, equation: str) -> tuple[Edit, ...]:
    """Another term in the sum of rewards, as the boxes and the equations write it."""
    return (
        Edit("power[i - tau - 1] * R[i]", box, "boxes/"),
        Edit("discount * e.R[k + 1]", equation, RETURNS),
    )


RETURNS_KNOW_N = (
    Edit("pi: Policy, gamma: Number", "pi: Policy, gamma: Number, n: int", RETURNS),
    Edit("pi, gamma)", "pi, gamma, n)", "loops.py"),
)
