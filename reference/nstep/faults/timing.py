"""Faults in when things are read or chosen, and from which policy."""

from nstep.faults.fault import Fault, Symptom
from nstep.faults.patching import Edit
from nstep.faults.places import (
    LEARNING,
    OFF_POLICY_SARSA,
    Q_SIGMA,
    RETURNS,
    TREE_BACKUP,
    after,
)

CHOICE = "                A[t + 1] = b.choose(S[t + 1])"
NEW_PI = "pi[S[t + 1]][A[t + 1]]"
STORING_BOXES = (TREE_BACKUP, Q_SIGMA)

FAULTS = (
    Fault(
        "ratio-stored",
        "keeps each ρ from the time when its action was chosen",
        "An ε-greedy π changes while an action waits in the window. Only the Q(σ) box stores ρ; "
        "the others read π at the time of the update.",
        "Store b(A_k|S_k), and divide the π of the update's time by it.",
        Symptom.TIMING,
        ("off-policy-sarsa", "off-policy-expected-sarsa", "control-variate-sarsa"),
        (
            Edit(
                "b_of_A[t + 1] = b", f"b_of_A[t + 1] = {NEW_PI} / b", (OFF_POLICY_SARSA, "loops.py")
            ),
            Edit("pi[S[i]][A[i]] / b_of_A[i]", "b_of_A[i]", OFF_POLICY_SARSA),
            Edit("pi[e.S[k]][e.A[k]] / e.b[k]", "e.b[k]", RETURNS),
        ),
        levels=LEARNING,
    ),
    Fault(
        "ratio-recomputed",
        "computes ρ again at each update",
        "The Q(σ) box stores ρ_k when A_k is chosen. That differs from the ρ of the update's time "
        "once an ε-greedy π has changed.",
        "Store ρ_k when A_k is chosen. Read π, V̄ and Q at the time of the update.",
        Symptom.TIMING,
        ("q-sigma",),
        (
            Edit(f"{NEW_PI} / b.probability()", "1 / b.probability()", Q_SIGMA),
            Edit("sigma[k] * rho[k]", "sigma[k] * pi[S[k]][A[k]] * rho[k]", Q_SIGMA),
        ),
        levels=LEARNING,
    ),
    Fault(
        "behaviour-read-late",
        "reads b at the time of the update",
        "The ratio corrects for the chance that the action really had. An ε-greedy b may have "
        "changed since then.",
        "Store b(A_k|S_k) when A_k is chosen.",
        Symptom.TIMING,
        ("off-policy-sarsa",),
        (Edit("b_of_A[i]", "b.policy[S[i]][A[i]]", OFF_POLICY_SARSA),),
        levels=("agent",),
    ),
    Fault(
        "td-errors-stored",
        "sums TD errors that it stored when acting",
        "The sum of TD errors equals the recursion only on a frozen table. Stored errors miss the "
        "updates made while they wait in the window.",
        "Store states, actions and rewards. Read π, V̄ and Q at the time of the update.",
        Symptom.TIMING,
        ("tree-backup", "q-sigma"),
        (
            after(
                "    S[0] = world.start()",
                "    old_Q, old_pi = number_ring(n + 1), number_ring(n + 1)\n"
                "    old_V = number_ring(n + 1)",
                STORING_BOXES,
            ),
            Edit("expected_value(Q, pi, S[h])", "old_V[h]", TREE_BACKUP),
            Edit(
                "other_actions_value(Q, pi, S[k], A[k])",
                "old_V[k] - old_pi[k] * old_Q[k]",
                TREE_BACKUP,
            ),
            Edit("expected_value(Q, pi, S[k])", "old_V[k]", Q_SIGMA),
            Edit("Q[S[h], A[h]]", "old_Q[h]", Q_SIGMA),
            Edit("Q[S[k], A[k]]", "old_Q[k]", Q_SIGMA),
            Edit("pi[S[k]][A[k]]", "old_pi[k]", STORING_BOXES),
            after(
                CHOICE,
                f"                old_Q[t + 1], old_pi[t + 1] = Q[S[t + 1], A[t + 1]], {NEW_PI}\n"
                "                old_V[t + 1] = expected_value(Q, pi, S[t + 1])",
                STORING_BOXES,
            ),
        ),
        levels=LEARNING,
        origin="drafts of the book",
    ),
    Fault(
        "action-chosen-after-update",
        "chooses A_{t+1} after the update of step t",
        "This return doesn't need A_{t+1}, so it can be chosen later, but an ε-greedy choice then "
        "sees one update more than in the box.",
        "Choose A_{t+1} as soon as S_{t+1} is known, before the update.",
        Symptom.TIMING,
        ("expected-sarsa", "tree-backup"),
        (
            Edit(f"            if not terminal:\n{CHOICE}\n", "", TREE_BACKUP),
            Edit(
                "        if tau == T - 1:",
                f"        if t < T and not terminal:\n{CHOICE[4:]}\n        if tau == T - 1:",
                TREE_BACKUP,
            ),
            Edit(f"    {CHOICE}\n", "", "loops.py"),
            after(
                "(G - Q[S[tau], A[tau]])",
                f"            if t < T and not terminal:\n{CHOICE}",
                "loops.py",
            ),
        ),
        levels=("agent",),
    ),
    Fault(
        "acts-on-target",
        "draws A_{t+1} from π",
        "The ratio corrects for actions that b chose. With actions from π it corrects for "
        "something that never happened, and nothing explores.",
        "Draw every action from b.",
        Symptom.OFF_POLICY,
        ("off-policy-sarsa",),
        (
            Edit(
                f"{CHOICE}\n                b_of_A[t + 1] = b.probability()",
                f"                behaviour, b.policy = b.policy, pi\n{CHOICE}\n"
                "                b.policy = behaviour\n"
                "                b_of_A[t + 1] = behaviour[S[t + 1]][A[t + 1]]",
                OFF_POLICY_SARSA,
            ),
        ),
        levels=("agent",),
    ),
)
