"""Faults in expectations over actions, and in the backward loop of a recursive return."""

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ACTION_LOOP,
    EXPECTED_SARSAS,
    PER_DECISION_TDS,
    Q_RECURSIONS,
    Q_SIGMA,
    Q_SIGMAS,
    SARSA_BOXES,
    SARSAS,
    START,
    TREE_BACKUP,
    V_RECURSIONS,
    after,
)

TREE_LOOP, Q_SIGMA_LOOP = "range(h - 1, tau, -1)", "range(h, tau, -1)"
RUN_THE_LOOP = "Run k backward, from the end of the window down to τ+1, and include both ends."
TREE_STEP = "Set G ← R_k + γ Σ_{a≠A_k} π(a|S_k) Q(S_k, a) + γ π(A_k|S_k) G."
BEST_VALUE = "max([Q[$state, a] for a in range(Q.shape[1])])"
TREE_STEPS = (TREE_BACKUP, "q_sigma_mixed_step")
BACKWARD = ("tree-backup", "control-variate-sarsa", *Q_SIGMAS)
G_STARTS_AT_0 = after(START, "G = 0", Q_SIGMA)
"""With its loop changed, the Q(σ) box could read G before it has set it."""

EXPECTATIONS = (
    Fault(
        "expectation-of-taken-action",
        "bootstraps from Q(S_h, A_h), not from V̄(S_h)",
        "The sum over the actions a uses Q(S_h, A_h) where it should use Q(S_h, a). The "
        "probabilities add up to 1, so only the value of the sampled action is left.",
        "Bootstrap from V̄(S_h) = Σ_a π(a|S_h) Q(S_h, a).",
        Symptom.BACKUP,
        (*EXPECTED_SARSAS, "tree-backup"),
        (
            Edit("expected_value(Q, pi, e.S[h])", "Q[e.S[h], e.A[h]]", "expected_sarsa_return"),
            Edit("expected_value(Q, pi, S[h])", "Q[S[h], A[h]]", TREE_BACKUP),
        ),
    ),
    Fault(
        "bootstrap-from-max",
        "bootstraps from the best action's value",
        "That is how Q-learning bootstraps. It is right only if the target policy is greedy.",
        "Bootstrap from Q(S_h, A_h) in Sarsa, and from V̄(S_h) in Expected Sarsa and tree backup.",
        Symptom.BACKUP,
        (*SARSAS, *EXPECTED_SARSAS, "tree-backup"),
        (
            Edit("Q[$state, A[h]]", BEST_VALUE, SARSA_BOXES),
            Edit(
                "expected_value(Q, pi, $state)", BEST_VALUE, (TREE_BACKUP, "expected_sarsa_return")
            ),
        ),
    ),
    Fault(
        "expectation-is-plain-mean",
        "takes a plain mean over the actions",
        "A plain mean gives every action the same weight. That is right only if π is uniform.",
        "Weight each Q(s, a) by π(a|s).",
        Symptom.BACKUP,
        (*EXPECTED_SARSAS, "control-variate-sarsa", "tree-backup", *Q_SIGMAS),
        (
            Edit(
                "probability[a] * Q[state, a]",
                "Q[state, a] / Q.shape[1]",
                ("expected_value", "other_actions_value"),
            ),
        ),
    ),
    Fault(
        "expectation-under-behaviour",
        "weights its sums over actions by b, not by π",
        "b is the policy that chose the actions. The sums must use the target policy π, whose "
        "values are being learnt.",
        "Weight each Q(s, a) by π(a|s).",
        Symptom.OFF_POLICY,
        (*EXPECTED_SARSAS, "tree-backup", *Q_SIGMAS),
        (
            Edit(
                "n_step_return(e, tau, h, Q, pi, gamma)",
                "n_step_return(e, tau, h, Q, b.policy, gamma)",
                ACTION_LOOP,
            ),
            Edit(
                "expected_value(Q, pi, $state)",
                "expected_value(Q, b.policy, $state)",
                (TREE_BACKUP, Q_SIGMA),
            ),
            Edit(
                "other_actions_value(Q, pi, $state, $taken)",
                "other_actions_value(Q, b.policy, $state, $taken)",
                TREE_BACKUP,
            ),
        ),
        levels=("agent",),
    ),
)

TREES = (
    Fault(
        "tree-backup-skips-last-step",
        "skips the step k = τ+1",
        "The book's backward loop includes k = τ+1, but a range in most languages leaves out its "
        "end. So the entry of time τ moves toward the return of time τ+1.",
        RUN_THE_LOOP,
        Symptom.BACKUP,
        BACKWARD,
        (
            Edit("range($last, tau, -1)", "range($last, tau + 1, -1)", (TREE_BACKUP, Q_SIGMA)),
            Edit("range(last, t, -1)", "range(last, t + 1, -1)", Q_RECURSIONS),
            G_STARTS_AT_0,
        ),
    ),
    Fault(
        "tree-backup-skips-first-step",
        "skips the step k = h − 1",
        "The backward loop starts at k = h − 2, so one reward and one level of the tree are lost.",
        RUN_THE_LOOP,
        Symptom.BACKUP,
        ("tree-backup",),
        (Edit(TREE_LOOP, "range(h - 2, tau, -1)", TREE_BACKUP),),
    ),
    Fault(
        "tree-backup-extra-step",
        "goes on to the step k = τ",
        "The backward loop runs one step too far. That adds R_τ, a reward from before the action "
        "that is being updated.",
        RUN_THE_LOOP,
        Symptom.BACKUP,
        ("tree-backup",),
        (Edit(TREE_LOOP, "range(h - 1, tau - 1, -1)", TREE_BACKUP),),
    ),
    Fault(
        "tree-backup-runs-forward",
        "runs its backward loop forward",
        "Each step needs the return of the step after it, so the loop must start with the latest "
        "step.",
        "Run k backward, from the end of the window to its start.",
        Symptom.BACKUP,
        (*BACKWARD, *PER_DECISION_TDS),
        (
            Edit(TREE_LOOP, "range(tau + 1, h)", TREE_BACKUP),
            Edit(Q_SIGMA_LOOP, "range(tau + 1, h + 1)", Q_SIGMA),
            Edit("range(last, t, -1)", "range(t + 1, last + 1)", Q_RECURSIONS),
            Edit("range(h - 1, t - 1, -1)", "range(t, h)", V_RECURSIONS),
            G_STARTS_AT_0,
        ),
    ),
    Fault(
        "backward-step-adds",
        "adds each backward step to G",
        "The formula of the step already contains the old G. Adding the result to G counts the old "
        "G twice.",
        "Replace G at each backward step: `G = …`, not `G += …`.",
        Symptom.BACKUP,
        (*PER_DECISION_TDS, *BACKWARD),
        (
            Edit("G = R[k] + $x + $y", "G += R[k] + $x + $y", (TREE_BACKUP, Q_SIGMA)),
            Edit("G = $step", "G += $step", Q_RECURSIONS),
            Edit(
                "for k in $times:\n    G = $step", "for k in $times:\n    G += $step", V_RECURSIONS
            ),
        ),
    ),
    Fault(
        "taken-action-counted-twice",
        "includes the taken action in the sum over the other actions",
        "The action that was taken already enters through G. If it is in the sum too, it counts "
        "twice.",
        "Sum over the actions other than A_k.",
        Symptom.BACKUP,
        ("tree-backup", "q-sigma-mixed"),
        (Edit("a != taken", "True", "other_actions_value"),),
    ),
    Fault(
        "taken-action-unweighted",
        "doesn't weight G by π(A_k|S_k)",
        "The other actions are weighted by their probabilities, but the action that was taken gets "
        "the weight 1. So the weights add up to more than 1.",
        TREE_STEP,
        Symptom.BACKUP,
        ("tree-backup", "q-sigma-mixed"),
        (Edit("gamma * $pi * G", "gamma * G", TREE_STEPS),),
    ),
    Fault(
        "leaves-undiscounted",
        "doesn't discount the values of the other actions",
        "Those values are one step ahead, just as G is, so they need γ too.",
        TREE_STEP,
        Symptom.DISCOUNT,
        ("tree-backup", "q-sigma-mixed"),
        (Edit("gamma * others", "others", TREE_STEPS),),
    ),
)

FAULTS = (*EXPECTATIONS, *TREES)
