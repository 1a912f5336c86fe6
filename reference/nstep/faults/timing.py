"""Faults in when things are read or chosen, and from which policy."""

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ACTION_LOOP,
    INNERMOST,
    LEARNING,
    NEXT_CHOICE,
    OFF_POLICY_SARSA,
    OPEN_LOOPS,
    PER_DECISION_TDS,
    Q_SIGMA,
    Q_SIGMAS,
    START,
    TREE_BACKUP,
    after,
    before,
    more_arguments,
)

NEW_PI = "pi[S[t + 1]][A[t + 1]]"
STOP = "if tau == T - 1:\n    break"
OFF_POLICY_ACTION_VALUES = (
    "off-policy-sarsa",
    "off-policy-expected-sarsa",
    "control-variate-sarsa",
)
STORING_LOOPS = (TREE_BACKUP, Q_SIGMA, ACTION_LOOP)
MIXED = "q_sigma_mixed_return"

FAULTS = (
    Fault(
        "ratio-stored",
        "keeps each ρ from the time when its action was chosen",
        "An ε-greedy π can change between an action and its update. Only the book's Q(σ) stores ρ. "
        "The other algorithms read π at the time of the update.",
        "Store b(A_k|S_k). At the update, divide the current π(A_k|S_k) by it.",
        Symptom.TIMING,
        OFF_POLICY_ACTION_VALUES,
        (
            Edit("$pi / $b", "$b", ("ratio", OFF_POLICY_SARSA)),
            Edit("b.probability()", f"{NEW_PI} / b.probability()", (OFF_POLICY_SARSA, ACTION_LOOP)),
        ),
        levels=LEARNING,
    ),
    Fault(
        "ratio-recomputed",
        "computes ρ again at each update",
        "The book's Q(σ) stores ρ_k when A_k is chosen. An ε-greedy π can change before the "
        "update, and then a ρ_k that is computed again is different.",
        "Store ρ_k when A_k is chosen. Read π, V̄ and Q at the time of the update.",
        Symptom.TIMING,
        ("q-sigma",),
        (
            Edit(NEW_PI, "1", Q_SIGMA),
            Edit("sigma[k] * rho[k]", "sigma[k] * pi[S[k]][A[k]] * rho[k]", Q_SIGMA),
        ),
        levels=LEARNING,
    ),
    Fault(
        "behaviour-read-late",
        "reads b at the time of the update",
        "The ratio needs the probability that the action had when it was chosen. An ε-greedy b may "
        "have changed since then.",
        "Store b(A_k|S_k) when A_k is chosen.",
        Symptom.TIMING,
        OFF_POLICY_ACTION_VALUES,
        (
            Edit("b_of_A[i]", "b.policy[S[i]][A[i]]", OFF_POLICY_SARSA),
            before(
                "e = $experience",
                "for k in range(tau + 1, h + 1):\n    b_of_A[k] = b.policy[S[k]][A[k]]",
                ACTION_LOOP,
            ),
        ),
        levels=("agent",),
    ),
    Fault(
        "td-errors-stored",
        "sums TD errors that it stored when acting",
        "A sum of TD errors equals the return only while the table doesn't change. An error that "
        "was stored earlier misses the updates made since then.",
        "Store states, actions and rewards. Read π, V̄ and Q at the time of the update.",
        Symptom.TIMING,
        ("tree-backup", *Q_SIGMAS),
        (
            after(
                START,
                "old_Q, old_pi, old_V = number_ring(n + 1), number_ring(n + 1), number_ring(n + 1)",
                STORING_LOOPS,
            ),
            Edit("expected_value(Q, pi, S[$k])", "old_V[$k]", (TREE_BACKUP, Q_SIGMA)),
            Edit("pi[S[k]][A[k]]", "old_pi[k]", (TREE_BACKUP, Q_SIGMA)),
            Edit("Q[S[h], A[h]]", "old_Q[h]", Q_SIGMA),
            Edit("Q[S[k], A[k]]", "old_Q[k]", Q_SIGMA),
            *more_arguments("old_Q, old_pi, old_V", (MIXED,), (ACTION_LOOP,)),
            after(INNERMOST, "if last == h:\n    G = old_Q[h]", MIXED),
            Edit("pi[s][a]", "old_pi[k]", MIXED),
            Edit(
                "others = $leaves", "others = old_V[k] - old_pi[k] * old_Q[k]", (TREE_BACKUP, MIXED)
            ),
            after(
                NEXT_CHOICE,
                f"old_Q[t + 1], old_pi[t + 1] = Q[S[t + 1], A[t + 1]], {NEW_PI}\n"
                "old_V[t + 1] = expected_value(Q, pi, S[t + 1])",
                STORING_LOOPS,
            ),
        ),
        levels=LEARNING,
        origin="drafts of the book",
    ),
    Fault(
        "action-chosen-after-update",
        "chooses A_{t+1} after the update of step t",
        "This return doesn't use A_{t+1}, so choosing it later is possible. But an ε-greedy policy "
        "then chooses from a table that has had one more update than in the book.",
        "Choose A_{t+1} as soon as S_{t+1} is known, before the update.",
        Symptom.TIMING,
        ("expected-sarsa", "tree-backup"),
        (
            Edit(f"if not terminal:\n    {NEXT_CHOICE}", "", TREE_BACKUP),
            Edit(NEXT_CHOICE, "", ACTION_LOOP),
            before(
                STOP, f"if t < T and not terminal:\n    {NEXT_CHOICE}", (TREE_BACKUP, ACTION_LOOP)
            ),
        ),
        levels=("agent",),
    ),
    Fault(
        "acts-on-target",
        "draws its actions from π, not from b",
        "The ratio assumes that b chose the actions. If π chose them, the correction is wrong, and "
        "b's exploration is lost.",
        "Draw every action from b.",
        Symptom.OFF_POLICY,
        (*OFF_POLICY_ACTION_VALUES, "off-policy-td", *PER_DECISION_TDS),
        (
            Edit(
                "A[$k] = b.choose(S[$k])\nb_of_A[$k] = b.probability()",
                "behaviour, b.policy = b.policy, pi\n"
                "A[$k] = b.choose(S[$k])\n"
                "b.policy = behaviour\n"
                "b_of_A[$k] = behaviour[S[$k]][A[$k]]",
                (OFF_POLICY_SARSA, *OPEN_LOOPS),
            ),
        ),
        levels=("agent",),
    ),
)
