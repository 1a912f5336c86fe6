"""Groups of algorithms, and the functions and statements that several faults change."""

from nstep.faults.edits import Edit
from nstep.spec import ALGORITHMS

# Algorithms
ALL = tuple(ALGORITHMS)
STATE_VALUES = tuple(a.id for a in ALGORITHMS.values() if a.state_values)
ACTION_VALUES = tuple(a.id for a in ALGORITHMS.values() if not a.state_values)
WITH_RATIO = tuple(a.id for a in ALGORITHMS.values() if a.needs_behaviour)
WEIGHTED = tuple(a.id for a in ALGORITHMS.values() if a.weighted)
SARSAS = ("sarsa", "off-policy-sarsa")
EXPECTED_SARSAS = ("expected-sarsa", "off-policy-expected-sarsa")
SUMS = ("td", "off-policy-td", *SARSAS, *EXPECTED_SARSAS)
"""Those whose return is a sum of rewards and one bootstrap."""
PER_DECISION_TDS = ("per-decision-td", "control-variate-td")
Q_SIGMAS = ("q-sigma", "q-sigma-mixed")

# Levels
LEARNING = ("updates", "agent")
RECORDED = ("returns", "updates")

# Functions. An algorithm that has a box runs that box, so its return needs no edit.
TD, SARSA, OFF_POLICY_SARSA = "n_step_td", "n_step_sarsa", "off_policy_n_step_sarsa"
TREE_BACKUP, Q_SIGMA = "n_step_tree_backup", "n_step_q_sigma"
STATE_LOOP, ACTION_LOOP = "state_value_loop", "action_value_loop"
SARSA_BOXES = (SARSA, OFF_POLICY_SARSA)
SUM_BOXES = (TD, *SARSA_BOXES)
OPEN_LOOPS = (STATE_LOOP, ACTION_LOOP)
V_LOOPS = (TD, STATE_LOOP)
Q_LOOPS = (*SARSA_BOXES, TREE_BACKUP, Q_SIGMA, ACTION_LOOP)
LOOPS = (*V_LOOPS, *Q_LOOPS)
SUM_RETURNS = ("td_return", "expected_sarsa_return")
V_RECURSIONS = ("per_decision_return", "control_variate_td_return")
Q_RECURSIONS = ("control_variate_sarsa_return", "q_sigma_mixed_return")

# Statements
START = "S[0] = world.start()"
FIRST_CHOICE = "A[0] = b.choose(S[0])"
NEXT_CHOICE = "A[t + 1] = b.choose(S[t + 1])"
INNERMOST = "last, G = innermost_return(e, h, Q)"
UPDATE = "$table[$entry] += $change"


def after(statement: str, new: str, within: str | tuple[str, ...]) -> Edit:
    """Add the statements `new` after `statement`."""
    return Edit(statement, f"{statement}\n{new}", within)


def before(statement: str, new: str, within: str | tuple[str, ...]) -> Edit:
    """Add the statements `new` before `statement`."""
    return Edit(statement, f"{new}\n{statement}", within)


def in_loops(old: str, new: str) -> tuple[Edit, ...]:
    """The same edit in the five boxes and the two open loops."""
    return (Edit(old, new, LOOPS),)


def bootstrap_discount(box: str, equation: str) -> tuple[Edit, ...]:
    """Another discount for the bootstrap of a sum, as the boxes and the equations write it."""
    return Edit("power[h - tau]", box, SUM_BOXES), Edit("gamma ** (h - t)", equation, SUM_RETURNS)


def more_arguments(
    names: str, returns: tuple[str, ...], loops: tuple[str, ...]
) -> tuple[Edit, ...]:
    """Have open loops pass more of their variables to these returns."""
    call = "n_step_return($e, $t, $h, $table, $pi, $gamma"
    return (
        Edit("gamma: Number", f"gamma: Number, {names}", returns),
        Edit(f"{call})", f"{call}, {names})", loops),
    )
