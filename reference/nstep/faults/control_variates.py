"""Faults in control variates, and in how Q(σ) mixes sampling with expectation."""

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ACTION_LOOP,
    FIRST_CHOICE,
    INNERMOST,
    Q_RECURSIONS,
    Q_SIGMA,
    Q_SIGMAS,
    after,
)

CORRECTED_STEP = (
    "Set G ← R_k + γ c (G − Q(S_k, A_k)) + γ V̄(S_k). In Sarsa c is ρ_k, and in Q(σ) it is "
    "σ_k ρ_k + (1 − σ_k) π(A_k|S_k)."
)
CORRECTED = ("control-variate-sarsa", "q-sigma")
CORRECTED_STEPS = ("control_variate_sarsa_step", Q_SIGMA)
Q_SIGMA_STEP = "G = R[k] + $correction + $expectation"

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

FAULTS = (*CONTROL_VARIATES, *SIGMAS)
