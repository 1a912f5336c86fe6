"""Faults in expectations, control variates and the backward steps of tree backup and Q(σ)."""

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ACTION_LOOP,
    EXPECTED_SARSAS,
    FIRST_CHOICE,
    INNERMOST,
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
CORRECTED_STEP = (
    "Set G ← R_k + γ c (G − Q(S_k, A_k)) + γ V̄(S_k). In Sarsa c is ρ_k, and in Q(σ) it is "
    "σ_k ρ_k + (1 − σ_k) π(A_k|S_k)."
)
BEST_VALUE = "max([Q[$state, a] for a in range(Q.shape[1])])"
CORRECTED = ("control-variate-sarsa", "q-sigma")
CORRECTED_STEPS = ("control_variate_sarsa_step", Q_SIGMA)
TREE_STEPS = (TREE_BACKUP, "q_sigma_mixed_step")
BACKWARD = ("tree-backup", "control-variate-sarsa", *Q_SIGMAS)
Q_SIGMA_STEP = "G = R[k] + $correction + $expectation"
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

CONTROL_VARIATES = (
    Fault(
        "control-variate-sign",
        "subtracts the control variate",
        "The control variate still has mean 0, so the values are right on average. But it now "
        "raises the variance, where it should lower it.",
        "Add (1 − ρ_k) V(S_k).",
        Symptom.OFF_POLICY,
        ("control-variate-td",),
        (Edit("1 - rho", "rho - 1", "control_variate_td_step"),),
    ),
    Fault(
        "control-variate-of-next-state",
        "takes its control variate from S_{k+1}",
        "S_{k+1} depends on A_k, so the term no longer has mean 0, and the values are biased.",
        "Add (1 − ρ_k) V(S_k), with the state in which A_k was chosen.",
        Symptom.OFF_POLICY,
        ("control-variate-td",),
        (Edit("V[e.S[k]]", "horizon_value(e, k + 1, V)", "control_variate_td_return"),),
    ),
    Fault(
        "control-variate-without-q",
        "doesn't subtract Q(S_k, A_k) from G",
        "V̄(S_k) already includes the estimate Q(S_k, A_k). So only the error G − Q(S_k, A_k) may "
        "be added to it, not all of G.",
        CORRECTED_STEP,
        Symptom.BACKUP,
        CORRECTED,
        (Edit("gamma * $c * (G - $Q)", "gamma * $c * G", CORRECTED_STEPS),),
    ),
    Fault(
        "control-variate-undiscounted",
        "doesn't discount V̄",
        "V̄(S_k) is one step ahead, just as G is, so it needs γ too.",
        CORRECTED_STEP,
        Symptom.DISCOUNT,
        CORRECTED,
        (Edit("gamma * V_bar", "V_bar", CORRECTED_STEPS),),
    ),
    Fault(
        "recursion-starts-from-zero",
        "starts its recursion from G = 0",
        "The first backward step takes G to be the return that follows A_h, whose estimate is "
        "Q(S_h, A_h). With G = 0 that estimate is lost.",
        "Start from G = Q(S_h, A_h) unless S_h is terminal.",
        Symptom.BACKUP,
        ("control-variate-sarsa", *Q_SIGMAS),
        (Edit("Q[S[h], A[h]]", "0", Q_SIGMA), Edit("Q[e.S[h], e.A[h]]", "0", "innermost_return")),
        origin="the Q(σ) box of an early printing of the book",
    ),
    Fault(
        "recursion-starts-from-expectation",
        "starts its recursion from G = V̄(S_h)",
        "The first backward step adds the expectation over actions itself. It needs G to be the "
        "value of the sampled action A_h.",
        "Start from G = Q(S_h, A_h) unless S_h is terminal.",
        Symptom.BACKUP,
        ("control-variate-sarsa", *Q_SIGMAS),
        (
            Edit("Q[S[h], A[h]]", "expected_value(Q, pi, S[h])", Q_SIGMA),
            after(INNERMOST, "if last == h:\n    G = expected_value(Q, pi, e.S[h])", Q_RECURSIONS),
        ),
    ),
)

SIGMAS = (
    Fault(
        "sigma-reversed",
        "swaps σ and 1 − σ",
        "σ is the degree of sampling. σ = 1 samples the action, as Sarsa does, and σ = 0 takes the "
        "expectation, as tree backup does.",
        "Weight the sampled term by σ and the tree-backup term by 1 − σ.",
        Symptom.BACKUP,
        Q_SIGMAS,
        (Edit("b.sigma()", "1 - b.sigma()", (Q_SIGMA, ACTION_LOOP)),),
    ),
    Fault(
        "sigma-of-previous-step",
        "uses σ_{k−1} at step k",
        "σ_k belongs to the action A_k, as ρ_k does. So σ_0 should never be used.",
        "In the step from G_{k:h} to G_{k−1:h} use σ_k.",
        Symptom.BACKUP,
        Q_SIGMAS,
        (
            Edit("sigma[k]", "sigma[k - 1]", Q_SIGMA),
            Edit("e.sigma[k]", "e.sigma[k - 1]", "q_sigma_mixed_return"),
            after(FIRST_CHOICE, "sigma[0] = b.sigma()", (Q_SIGMA, ACTION_LOOP)),
        ),
    ),
    Fault(
        "sigma-mixes-whole-returns",
        "mixes a whole sampled return with a whole tree-backup return",
        "σ must mix sampling and expectation at every step, and the next step must go on from that "
        "mixture. Mixing two finished returns once gives another result.",
        "Mix inside the recursion, with each step's own σ.",
        Symptom.BACKUP,
        Q_SIGMAS,
        (
            Edit("G = Q[$entry]", "G = sampled = tree = Q[$entry]", Q_SIGMA),
            Edit("G = R[$T]", "G = sampled = tree = R[$T]", Q_SIGMA),
            Edit(
                Q_SIGMA_STEP,
                "q, p = Q[S[k], A[k]], pi[S[k]][A[k]]\n"
                "sampled = R[k] + gamma * (rho[k] * (sampled - q) + V_bar)\n"
                "tree = R[k] + gamma * (p * (tree - q) + V_bar)\n"
                "G = sigma[k] * sampled + (1 - sigma[k]) * tree",
                Q_SIGMA,
            ),
            Edit(
                "G = $step",
                "sampled = sarsa_return(e, k - 1, h, Q, pi, gamma)\n"
                "tree = tree_backup_return(e, k - 1, h, Q, pi, gamma)\n"
                "G = e.sigma[k] * sampled + (1 - e.sigma[k]) * tree",
                "q_sigma_mixed_return",
            ),
        ),
    ),
)

FAULTS = (*EXPECTATIONS, *TREES, *CONTROL_VARIATES, *SIGMAS)
