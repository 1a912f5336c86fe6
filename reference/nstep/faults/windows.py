"""Faults in what the window holds, and which entry it updates."""

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ACTION_VALUES,
    ALL,
    LEARNING,
    LOOPS,
    OPEN_LOOPS,
    PER_DECISION_TDS,
    Q_LOOPS,
    Q_RECURSIONS,
    Q_SIGMA,
    SARSA_BOXES,
    SARSAS,
    START,
    SUM_BOXES,
    SUMS,
    TD,
    TREE_BACKUP,
    V_LOOPS,
    V_RECURSIONS,
    after,
    in_loops,
)

SUM_THE_REWARDS = "Sum R_{τ+1} … R_h, with h = min(τ+n, T) included."

CONTENTS = (
    Fault(
        "last-reward-dropped",
        "leaves out the last reward of each window",
        "The book's sum includes its upper limit, but a range in most languages leaves it out.",
        SUM_THE_REWARDS,
        Symptom.WINDOW,
        SUMS,
        (
            Edit("range($first, h + 1)", "range($first, h)", SUM_BOXES),
            Edit("range($first, h)", "range($first, h - 1)", "discounted_rewards"),
        ),
    ),
    Fault(
        "first-reward-dropped",
        "leaves out the first reward of each window",
        "The sum starts one step late, at R_{τ+2}.",
        SUM_THE_REWARDS,
        Symptom.WINDOW,
        SUMS,
        (
            Edit("range(tau + 1, h + 1)", "range(tau + 2, h + 1)", SUM_BOXES),
            Edit("range(t, h)", "range(t + 1, h)", "discounted_rewards"),
            Edit("discount = 1", "discount = gamma", "discounted_rewards"),
        ),
    ),
    Fault(
        "rewards-one-step-early",
        "uses the rewards R_τ … R_{h−1}, each one step too early",
        "The reward that follows A_t is R_{t+1}. If the list of rewards starts with a placeholder "
        "for R_0, that reward is at index t + 1, not t.",
        "Use R_{τ+1} … R_h, with h = min(τ+n, T).",
        Symptom.WINDOW,
        ALL,
        (
            Edit("R[i]", "R[i - 1]", SUM_BOXES),
            Edit("R[k]", "R[k - 1]", (TREE_BACKUP, Q_SIGMA)),
            Edit("R[h]", "R[h - 1]", TREE_BACKUP),
            Edit("R[T]", "R[T - 1]", Q_SIGMA),
            Edit("e.R[k + 1]", "e.R[k]", ("discounted_rewards", *V_RECURSIONS)),
            Edit("e.R[$k]", "e.R[$k - 1]", ("innermost_return", *Q_RECURSIONS)),
        ),
    ),
    Fault(
        "return-not-reset",
        "adds each return to the one before",
        "G isn't reset between updates, so it still holds the returns of the earlier ones.",
        "Compute G afresh for every update.",
        Symptom.WINDOW,
        (*SUMS, *PER_DECISION_TDS, "control-variate-sarsa", "q-sigma-mixed"),
        (
            Edit("G = 0", "", SUM_BOXES),
            Edit("G = $new", "G += $new", OPEN_LOOPS),
            after(START, "G = 0", (*SUM_BOXES, *OPEN_LOOPS)),
        ),
    ),
    Fault(
        "bootstrap-one-step-early",
        "bootstraps from S_{h−1}",
        "The bootstrap uses the state before the window's last step, not the state after it.",
        "Bootstrap from S_h, the state after the window's last reward.",
        Symptom.WINDOW,
        (*SUMS, *PER_DECISION_TDS, "tree-backup"),
        (
            Edit("S[h]", "S[h - 1]", (*SUM_BOXES, TREE_BACKUP)),
            Edit("A[h]", "A[h - 1]", SARSA_BOXES),
            Edit("e.S[h]", "e.S[h - 1]", ("horizon_value", "expected_sarsa_return")),
        ),
    ),
    Fault(
        "bootstrap-action-stale",
        "bootstraps from Q(S_h, A_{h−1})",
        "The new state is paired with the action that led to it.",
        "Choose A_h in S_h before the update, and bootstrap from Q(S_h, A_h).",
        Symptom.WINDOW,
        SARSAS,
        (Edit("A[h]", "A[h - 1]", SARSA_BOXES),),
    ),
    Fault(
        "ring-too-small",
        "keeps n states or actions where n + 1 are needed",
        "An update reads both S_τ and S_{τ+n}. In a circular buffer of n slots, S_{τ+n} has "
        "overwritten S_τ. Only the rewards fit in n slots.",
        "Give states and actions n + 1 slots, indexed mod n + 1.",
        Symptom.WINDOW,
        ALL,
        in_loops("index_ring(n + 1)", "index_ring(n)"),
        levels=LEARNING,
    ),
)

UPDATES = (
    Fault(
        "newest-entry-credited",
        "updates the entry of the window's last step",
        "The return starts at time τ, but it updates the state that was just left, as the one-step "
        "method does.",
        "Update the entry of time τ = t − n + 1.",
        Symptom.WINDOW,
        ALL,
        (Edit("S[tau]", "S[h - 1]", LOOPS), Edit("A[tau]", "A[h - 1]", Q_LOOPS)),
        levels=LEARNING,
    ),
    Fault(
        "newest-action-credited",
        "updates Q(S_τ, A_{h−1})",
        "The state is the window's first, but the action is the one just taken.",
        "Update Q(S_τ, A_τ).",
        Symptom.WINDOW,
        ACTION_VALUES,
        (Edit("A[tau]", "A[h - 1]", Q_LOOPS),),
        levels=LEARNING,
    ),
    Fault(
        "first-update-skipped",
        "never makes the first update, τ = 0",
        "The test is τ > 0, so each episode's first step is never learnt from.",
        "Update when τ ≥ 0.",
        Symptom.WINDOW,
        ALL,
        in_loops("tau >= 0", "tau > 0"),
    ),
    Fault(
        "first-update-skipped-at-n1",
        "skips the first update when n = 1",
        "The first step is taken before the loop that makes the updates. With n > 1 no update is "
        "due after that step, but with n = 1 one is.",
        "Test for τ ≥ 0 after every step, the first included.",
        Symptom.WINDOW,
        ALL,
        in_loops("tau >= 0", "tau >= 0 and t > 0"),
    ),
    Fault(
        "old-value-not-subtracted",
        "adds αG to the entry",
        "The old value isn't subtracted from G, so the entry grows without limit.",
        "Move the entry by α (G − entry).",
        Symptom.TIMING,
        ALL,
        in_loops("$table[$entry] += $step * ($G - $old)", "$table[$entry] += $step * $G"),
        levels=LEARNING,
    ),
    Fault(
        "stale-table",
        "computes returns from the table as it was at the episode's start",
        "The returns are computed before any update, or from a copy of the table. So no return "
        "sees the earlier updates of its episode.",
        "Compute each return at the time of its update, from the table as it then stands.",
        Symptom.TIMING,
        ALL,
        (
            after(START, "old = V.copy()", V_LOOPS),
            after(START, "old = Q.copy()", Q_LOOPS),
            Edit("V[S[h]]", "old[S[h]]", TD),
            Edit("Q[S[h], A[h]]", "old[S[h], A[h]]", (*SARSA_BOXES, Q_SIGMA)),
            Edit("Q[S[k], A[k]]", "old[S[k], A[k]]", Q_SIGMA),
            Edit("$sum(Q, pi, $state)", "$sum(old, pi, $state)", (TREE_BACKUP, Q_SIGMA)),
            Edit("$sum(Q, pi, $state, $taken)", "$sum(old, pi, $state, $taken)", TREE_BACKUP),
            Edit(
                "n_step_return(e, tau, h, $table, pi, gamma)",
                "n_step_return(e, tau, h, old, pi, gamma)",
                OPEN_LOOPS,
            ),
        ),
        levels=LEARNING,
    ),
)

FAULTS = (*CONTENTS, *UPDATES)
