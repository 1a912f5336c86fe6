"""Faults in expectations, control variates and the backward steps of tree backup and Q(σ)."""

from nstep.faults.fault import Fault, Symptom
from nstep.faults.patching import Edit
from nstep.faults.places import (
    EXPECTED_SARSAS,
    POLICIES,
    Q_SIGMA,
    Q_SIGMAS,
    RETURNS,
    SARSAS,
    STEPS,
    TREE_BACKUP,
)

BACKWARD_LOOP = "range(h - 1, tau, -1)"
RUN_THE_LOOP = "Run k from h − 1 down to τ+1, both included."
TREE_STEP = "Set G ← R_k + γ Σ_{a≠A_k} π(a|S_k) Q(S_k, a) + γ π(A_k|S_k) G."
CORRECTED_STEP = "Set G ← R_k + γ c (G − Q(S_k, A_k)) + γ V̄(S_k), c being the step's coefficient."
BEST_VALUE = "max([Q[{0}, a] for a in range(Q.shape[1])])"
CORRECTED = ("control-variate-sarsa", "q-sigma")
Q_SIGMA_STEP = "G = R[k] + gamma * c * (G - Q[S[k], A[k]]) + gamma * V_bar"

EXPECTATIONS = (
    Fault(
        "expectation-of-taken-action",
        "bootstraps from Q(S_h, A_h), not from V̄(S_h)",
        "If the sum over actions holds Q(S_h, A_h) in place of Q(S_h, a), the probabilities add "
        "up to 1 and only the sampled action is left.",
        "Bootstrap from V̄(S_h) = Σ_a π(a|S_h) Q(S_h, a).",
        Symptom.BACKUP,
        (*EXPECTED_SARSAS, "tree-backup"),
        (
            Edit("expected_value(Q, pi, e.S[h])", "Q[e.S[h], e.A[h]]", RETURNS),
            Edit("expected_value(Q, pi, S[h])", "Q[S[h], A[h]]", TREE_BACKUP),
        ),
    ),
    Fault(
        "bootstrap-from-max",
        "bootstraps from the best action's value",
        "That is Q-learning's bootstrap. It agrees only where the policy is greedy.",
        "Bootstrap from Q(S_h, A_h) in Sarsa, and from V̄(S_h) in Expected Sarsa and tree backup.",
        Symptom.BACKUP,
        (*SARSAS, *EXPECTED_SARSAS, "tree-backup"),
        (
            Edit("* Q[S[h], A[h]]", "* " + BEST_VALUE.format("S[h]"), "boxes/"),
            Edit("expected_value(Q, pi, S[h])", BEST_VALUE.format("S[h]"), TREE_BACKUP),
            Edit("expected_value(Q, pi, e.S[h])", BEST_VALUE.format("e.S[h]"), RETURNS),
        ),
    ),
    Fault(
        "expectation-is-plain-mean",
        "weights all actions alike in its sums over actions",
        "A plain mean is the expectation under a uniform policy, such as a uniform b, not under π.",
        "Weight each Q(s, a) by π(a|s).",
        Symptom.BACKUP,
        (*EXPECTED_SARSAS, "control-variate-sarsa", "tree-backup", *Q_SIGMAS),
        (Edit("probability[a] * Q[state, a]", "Q[state, a] / Q.shape[1]", POLICIES),),
    ),
    Fault(
        "expectation-under-behaviour",
        "weights its sums over actions by b",
        "The probabilities at hand are those that the action was drawn from. The sums must be "
        "under the policy that is being learnt about.",
        "Weight each Q(s, a) by π(a|s).",
        Symptom.OFF_POLICY,
        (*EXPECTED_SARSAS, "tree-backup"),
        (
            Edit("h, Q, pi, gamma", "h, Q, b.policy, gamma", "loops.py"),
            Edit("value(Q, pi,", "value(Q, b.policy,", TREE_BACKUP),
        ),
        levels=("agent",),
    ),
)

TREES = (
    Fault(
        "tree-backup-skips-last-step",
        "skips the step k = τ+1",
        "The book's backward loop includes τ+1, and a range in most languages leaves out its end. "
        "The entry of time τ then gets the return of time τ+1. At n = 1 the loop is empty anyway.",
        RUN_THE_LOOP,
        Symptom.BACKUP,
        ("tree-backup",),
        (Edit(BACKWARD_LOOP, "range(h - 1, tau + 1, -1)", TREE_BACKUP),),
    ),
    Fault(
        "tree-backup-skips-first-step",
        "skips the step k = h − 1",
        "The backward loop starts one step too far in, so one reward and one level are lost.",
        RUN_THE_LOOP,
        Symptom.BACKUP,
        ("tree-backup",),
        (Edit(BACKWARD_LOOP, "range(h - 2, tau, -1)", TREE_BACKUP),),
    ),
    Fault(
        "tree-backup-extra-step",
        "goes on to the step k = τ",
        "One step too many brings in R_τ, which came before the entry that is being updated.",
        RUN_THE_LOOP,
        Symptom.BACKUP,
        ("tree-backup",),
        (Edit(BACKWARD_LOOP, "range(h - 1, tau - 1, -1)", TREE_BACKUP),),
    ),
    Fault(
        "tree-backup-runs-forward",
        "runs its loop from τ+1 upward",
        "Each step wraps the return that follows it, so the latest step must come first.",
        RUN_THE_LOOP,
        Symptom.BACKUP,
        ("tree-backup",),
        (Edit(BACKWARD_LOOP, "range(tau + 1, h)", TREE_BACKUP),),
    ),
    Fault(
        "backward-step-adds",
        "adds each backward step to G",
        "The step already holds the old G, weighted. Adding it to G counts the old G again.",
        "Replace G at each backward step: `G = …`, not `G += …`.",
        Symptom.BACKUP,
        (
            "per-decision-td",
            "control-variate-td",
            "control-variate-sarsa",
            "tree-backup",
            *Q_SIGMAS,
        ),
        (
            Edit("G = R[k] +", "G += R[k] +", "boxes/"),
            Edit("        G = ", "        G += ", RETURNS),
        ),
    ),
    Fault(
        "taken-action-counted-twice",
        "includes the taken action among the leaves",
        "The action that was taken is backed up through G. As a leaf as well, it counts twice.",
        "Sum over the actions other than A_k.",
        Symptom.BACKUP,
        ("tree-backup", "q-sigma-mixed"),
        (Edit("if a != taken:", "if True:", POLICIES),),
    ),
    Fault(
        "taken-action-unweighted",
        "doesn't weight G by π(A_k|S_k)",
        "The leaves have their probabilities but the branch that was followed counts in full, so "
        "the weights add up to more than 1.",
        TREE_STEP,
        Symptom.BACKUP,
        ("tree-backup", "q-sigma-mixed"),
        (Edit("pi[S[k]][A[k]] * G", "G", TREE_BACKUP), Edit("gamma * pi * G", "gamma * G", STEPS)),
    ),
    Fault(
        "leaves-undiscounted",
        "doesn't discount the leaves",
        "The other actions' values lie one step ahead, just as G does.",
        TREE_STEP,
        Symptom.DISCOUNT,
        ("tree-backup", "q-sigma-mixed"),
        (Edit("gamma * others", "others", (TREE_BACKUP, STEPS)),),
    ),
)

CONTROL_VARIATES = (
    Fault(
        "control-variate-sign",
        "subtracts the control variate",
        "The term still has mean 0, so the values come out right on average, but it now adds "
        "variance where it should take some away.",
        "Add (1 − ρ_k) V(S_k).",
        Symptom.OFF_POLICY,
        ("control-variate-td",),
        (Edit("(1 - rho) * V", "(rho - 1) * V", STEPS),),
    ),
    Fault(
        "control-variate-of-next-state",
        "takes its control variate from S_{k+1}",
        "S_{k+1} depends on A_k, so the term no longer has mean 0, and the values are biased.",
        "Add (1 − ρ_k) V(S_k), with the state in which A_k was chosen.",
        Symptom.OFF_POLICY,
        ("control-variate-td",),
        (Edit("pi), V[e.S[k]])", "pi), horizon_value(e, k + 1, V))", RETURNS),),
    ),
    Fault(
        "control-variate-without-q",
        "doesn't subtract Q(S_k, A_k) from G",
        "V̄ already stands for the whole step, so only the sampled action's error may be added.",
        CORRECTED_STEP,
        Symptom.BACKUP,
        CORRECTED,
        (Edit("(G - Q)", "G", STEPS), Edit("(G - Q[S[k], A[k]])", "G", Q_SIGMA)),
    ),
    Fault(
        "control-variate-undiscounted",
        "doesn't discount V̄",
        "V̄(S_k) lies one step ahead, just as G does.",
        CORRECTED_STEP,
        Symptom.DISCOUNT,
        CORRECTED,
        (Edit("gamma * V_bar", "V_bar", (STEPS, Q_SIGMA)),),
    ),
    Fault(
        "recursion-starts-from-zero",
        "starts its recursion from G = 0",
        "The innermost step subtracts Q(S_h, A_h) from G. Unless G starts as that same value, "
        "something is taken away that was never added.",
        "Start from G = Q(S_h, A_h) unless S_h is terminal.",
        Symptom.BACKUP,
        ("control-variate-sarsa", *Q_SIGMAS),
        (
            Edit("G = Q[S[h], A[h]]", "G = 0", Q_SIGMA),
            Edit("h, Q[e.S[h], e.A[h]]", "h, 0", RETURNS),
        ),
        origin="the Q(σ) box of an early printing of the book",
    ),
    Fault(
        "recursion-starts-from-expectation",
        "starts its recursion from G = V̄(S_h)",
        "The innermost step brings in V̄(S_h) by itself, and expects the sampled action's value.",
        "Start from G = Q(S_h, A_h) unless S_h is terminal.",
        Symptom.BACKUP,
        ("control-variate-sarsa", *Q_SIGMAS),
        (
            Edit("G = Q[S[h], A[h]]", "G = expected_value(Q, pi, S[h])", Q_SIGMA),
            Edit("innermost_return(e, h, Q)", "innermost_return(e, h, Q, pi)", RETURNS),
            Edit("h: int, Q: Table) -> tuple", "h: int, Q: Table, pi: Policy) -> tuple", RETURNS),
            Edit("h, Q[e.S[h], e.A[h]]", "h, expected_value(Q, pi, e.S[h])", RETURNS),
        ),
    ),
)

SIGMAS = (
    Fault(
        "sigma-reversed",
        "takes σ = 1 to mean expectation",
        "σ is the degree of sampling: 1 samples, like Sarsa, and 0 expects, like tree backup.",
        "Weight the sampled term by σ and the tree-backup term by 1 − σ.",
        Symptom.BACKUP,
        Q_SIGMAS,
        (Edit("= b.sigma()", "= 1 - b.sigma()", (Q_SIGMA, "loops.py")),),
    ),
    Fault(
        "sigma-of-previous-step",
        "uses σ_{k−1} at step k",
        "σ_k belongs to the choice of A_k, like ρ_k. σ_0 is never used.",
        "In the step from G_{k:h} to G_{k−1:h} use σ_k.",
        Symptom.BACKUP,
        Q_SIGMAS,
        (
            Edit("sigma[k]", "sigma[k - 1]", (Q_SIGMA, RETURNS)),
            Edit(
                "A[0] = b.choose(S[0])",
                "A[0], sigma[0] = b.choose(S[0]), b.sigma()",
                (Q_SIGMA, "loops.py"),
            ),
        ),
    ),
    Fault(
        "sigma-mixes-whole-returns",
        "mixes a whole sampled return with a whole tree-backup return",
        "σ mixes the two at every step, and each step goes on from the mixture. One mean of the "
        "two finished returns leaves out the paths that switch between them.",
        "Mix inside the recursion, with each step's own σ.",
        Symptom.BACKUP,
        Q_SIGMAS,
        (
            Edit("G = Q[S[h], A[h]]", "G = sampled = tree = Q[S[h], A[h]]", Q_SIGMA),
            Edit("G = R[T]", "G = sampled = tree = R[T]", Q_SIGMA),
            Edit(
                Q_SIGMA_STEP,
                "q, p = Q[S[k], A[k]], pi[S[k]][A[k]]\n"
                "                    sampled = R[k] + gamma * (rho[k] * (sampled - q) + V_bar)\n"
                "                    tree = R[k] + gamma * (p * (tree - q) + V_bar)\n"
                "                    G = sigma[k] * sampled + (1 - sigma[k]) * tree",
                Q_SIGMA,
            ),
            Edit(
                "G = q_sigma_mixed_step(e.R[k], gamma, G, e.sigma[k], pi[s][a], others)",
                "sampled = sarsa_return(e, k - 1, h, Q, pi, gamma)\n"
                "        tree = tree_backup_return(e, k - 1, h, Q, pi, gamma)\n"
                "        G = e.sigma[k] * sampled + (1 - e.sigma[k]) * tree",
                RETURNS,
            ),
        ),
    ),
)

FAULTS = (*EXPECTATIONS, *TREES, *CONTROL_VARIATES, *SIGMAS)
