"""Faults of importance sampling."""

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ACTION_LOOP,
    FIRST_CHOICE,
    LEARNING,
    NEXT_CHOICE,
    OFF_POLICY_SARSA,
    OPEN_LOOPS,
    PER_DECISION_TDS,
    Q_SIGMA,
    START,
    STATE_LOOP,
    TREE_BACKUP,
    UPDATE,
    V_RECURSIONS,
    WEIGHTED,
    WITH_RATIO,
    after,
    before,
)

BOX_RANGE = "range(tau + 1, last_action + 1)"
LAST_ACTION = "min(h, T - 1) if terminal else h"
TD_WEIGHT, EXPECTED_WEIGHT = "off_policy_td_weight", "off_policy_expected_sarsa_weight"
STORE_FIRST_B = after(FIRST_CHOICE, "b_of_A[0] = b.probability()", (OFF_POLICY_SARSA, ACTION_LOOP))
RATIOS = ("ratio", OFF_POLICY_SARSA, Q_SIGMA)
"""The functions that divide π by b."""
WEIGHTED_LOOPS = (OFF_POLICY_SARSA, *OPEN_LOOPS)
RECURSIVE = (*PER_DECISION_TDS, "control-variate-sarsa")

RANGES = (
    Fault(
        "ratio-stops-early",
        "stops the product of ratios at τ+n−1",
        "The return bootstraps from Q(S_{τ+n}, A_{τ+n}), and b chose that action too. Without its "
        "ratio the update is biased. At n = 1 it learns the values of b, not of π.",
        "Multiply the ratios of A_{τ+1} … A_h; stop at A_{T−1} only if S_h is terminal.",
        Symptom.OFF_POLICY,
        ("off-policy-sarsa",),
        (Edit(LAST_ACTION, "min(tau + n - 1, T - 1)", OFF_POLICY_SARSA),),
        origin="an early printing of the book",
    ),
    Fault(
        "ratio-omits-truncated-action",
        "leaves out the ratio of A_T after a truncation",
        "The book's limit min(τ+n, T−1) assumes that S_T is terminal. After a truncation the "
        "return bootstraps from Q(S_T, A_T), and b chose A_T.",
        "Multiply the ratios up to A_h whenever S_h isn't terminal.",
        Symptom.TRUNCATION,
        ("off-policy-sarsa",),
        (Edit(LAST_ACTION, "min(h, T - 1)", OFF_POLICY_SARSA),),
    ),
    Fault(
        "ratio-one-short",
        "leaves the last ratio out of the product",
        "The book's product includes its upper limit, but a range in most languages leaves it out.",
        "Include the last ratio. It is that of A_h in Sarsa, and that of A_{h−1} in TD and "
        "Expected Sarsa.",
        Symptom.OFF_POLICY,
        WEIGHTED,
        (
            Edit("h - 1", "h - 2", (TD_WEIGHT, EXPECTED_WEIGHT)),
            Edit("last_action + 1", "last_action", OFF_POLICY_SARSA),
        ),
    ),
    Fault(
        "ratio-one-long",
        "includes the ratio of A_h",
        "V̄(S_h) averages over the last action under π, so b's choice of it needs no correction.",
        "Multiply the ratios of A_{τ+1} … A_{h−1}.",
        Symptom.OFF_POLICY,
        ("off-policy-expected-sarsa",),
        (Edit("h - 1", "h - 1 if h == e.terminal_time else h", EXPECTED_WEIGHT),),
    ),
    Fault(
        "ratio-starts-at-tau",
        "includes the ratio of A_τ",
        "Q(S_τ, A_τ) is the value after A_τ has been chosen, so that choice needs no correction. "
        "With its ratio, an action that π never takes is never updated.",
        "Start the product of ratios at τ+1.",
        Symptom.OFF_POLICY,
        ("off-policy-sarsa", "off-policy-expected-sarsa"),
        (
            Edit(BOX_RANGE, "range(tau, last_action + 1)", OFF_POLICY_SARSA),
            Edit("t + 1", "t", EXPECTED_WEIGHT),
            STORE_FIRST_B,
        ),
    ),
    Fault(
        "ratio-range-of-td",
        "multiplies the ratios of A_τ … A_{h−1}",
        "That is the product for state values. For action values it starts one step later and ends "
        "one step later.",
        "Multiply the ratios of A_{τ+1} … A_h; stop at A_{T−1} only if S_h is terminal.",
        Symptom.OFF_POLICY,
        ("off-policy-sarsa",),
        (Edit(BOX_RANGE, "range(tau, h)", OFF_POLICY_SARSA), STORE_FIRST_B),
    ),
    Fault(
        "ratio-starts-late",
        "leaves out the ratio of A_τ",
        "V(S_τ) is an average over the actions that π would choose, but b chose A_τ. Only methods "
        "for action values can leave out that ratio.",
        "Multiply the ratios of A_τ … A_{h−1}.",
        Symptom.OFF_POLICY,
        ("off-policy-td",),
        (Edit("t", "t + 1", TD_WEIGHT),),
    ),
    Fault(
        "ratio-of-first-step",
        "uses the window's first ratio at every step",
        "Each step k of the recursion has its own ratio. The code indexes the ratio by the time of "
        "the update, not by k.",
        "At step k use ρ_k = π(A_k|S_k) / b(A_k|S_k).",
        Symptom.OFF_POLICY,
        RECURSIVE,
        (
            Edit("ratio(e, k, pi)", "ratio(e, t, pi)", V_RECURSIONS),
            Edit("ratio(e, k, pi)", "ratio(e, t + 1, pi)", "control_variate_sarsa_return"),
        ),
    ),
    Fault(
        "ratio-of-previous-step",
        "weights G_{k:h} by ρ_{k−1}",
        "That is the index for state values. For action values, G_{k:h} is the return that follows "
        "A_k, so it needs the ratio of A_k.",
        "In the step from G_{k:h} to G_{k−1:h} use ρ_k.",
        Symptom.OFF_POLICY,
        ("control-variate-sarsa", "q-sigma"),
        (
            Edit("ratio(e, k, pi)", "ratio(e, k - 1, pi)", "control_variate_sarsa_return"),
            STORE_FIRST_B,
            Edit("rho[k]", "rho[k - 1]", Q_SIGMA),
            after(FIRST_CHOICE, "rho[0] = pi[S[0]][A[0]] / b.probability()", Q_SIGMA),
        ),
    ),
    Fault(
        "ratio-at-successor-state",
        "takes the ratio of A_k in the next state, S_{k+1}",
        "A_k was chosen in S_k. This happens when the state variable is overwritten by the step "
        "before the two probabilities are looked up.",
        "Use ρ_k = π(A_k|S_k) / b(A_k|S_k), with the state from before the step.",
        Symptom.OFF_POLICY,
        ("off-policy-td", *PER_DECISION_TDS, "off-policy-expected-sarsa"),
        (
            Edit("e.S[k]", "e.S[k + 1]", "ratio"),
            after(
                "R[t + 1], S[t + 1], terminal, truncated = world.step(A[t])",
                "b_of_A[t] = b.policy[S[t + 1]][A[t]]",
                OPEN_LOOPS,
            ),
        ),
        levels=("agent",),
    ),
)

FORMS = (
    Fault(
        "ratio-omitted",
        "doesn't correct for the behaviour policy",
        "Every ρ is 1, as if π had chosen the actions. But b chose them.",
        "Use ρ_k = π(A_k|S_k) / b(A_k|S_k).",
        Symptom.OFF_POLICY,
        WITH_RATIO,
        (Edit("$pi / $b", "1", RATIOS),),
    ),
    Fault(
        "ratio-inverted",
        "divides b by π",
        "The ratio is upside down, so it gives the most weight to the actions that π takes least.",
        "Use ρ_k = π(A_k|S_k) / b(A_k|S_k).",
        Symptom.OFF_POLICY,
        WITH_RATIO,
        (Edit("$pi / $b", "$b / $pi", RATIOS),),
    ),
    Fault(
        "ratio-clipped",
        "clips each ratio at 1",
        "Clipping lowers the variance, as in Retrace and V-trace, but it is another algorithm.",
        "Leave each ρ as it is.",
        Symptom.OFF_POLICY,
        WITH_RATIO,
        (Edit("$pi / $b", "min(1, $pi / $b)", RATIOS),),
    ),
    Fault(
        "ratio-weights-return",
        "multiplies only G by ρ, not the whole error",
        "When ρ is 0, because π would never take those actions, the entry should stay as it is. "
        "Here it moves toward 0.",
        "Move the entry by α ρ (G − entry).",
        Symptom.OFF_POLICY,
        WEIGHTED,
        (Edit("alpha * rho * (G - $entry)", "alpha * (rho * G - $entry)", WEIGHTED_LOOPS),),
        levels=LEARNING,
    ),
    Fault(
        "ratio-weights-reward-alone",
        "weights only the reward by ρ",
        "All that follows A_k depends on that choice: the rest of the return as well as R_{k+1}.",
        "Use ρ_k (R_{k+1} + γ G).",
        Symptom.OFF_POLICY,
        PER_DECISION_TDS,
        (
            Edit(
                "rho * (R + gamma * G)",
                "rho * R + gamma * G",
                ("per_decision_step", "control_variate_td_step"),
            ),
        ),
    ),
    Fault(
        "ratio-applied-twice",
        "weights the update by ρ twice",
        "The product of ratios goes into the error, and then again into the step size.",
        "Move the entry by α ρ (G − entry), with ρ once.",
        Symptom.OFF_POLICY,
        WEIGHTED,
        (Edit("alpha * rho", "alpha * rho * rho", WEIGHTED_LOOPS),),
        levels=LEARNING,
    ),
    Fault(
        "per-decision-update-weighted",
        "also weights the update by the product of ratios",
        "This return has its ratios inside it, one at each step. Weighting the update as well "
        "applies them twice.",
        "Move the entry by α (G − entry), with no ρ.",
        Symptom.OFF_POLICY,
        RECURSIVE,
        (
            Edit("alpha * rho", "alpha * off_policy_td_weight(e, tau, h, pi)", STATE_LOOP),
            Edit("alpha * rho", "alpha * off_policy_sarsa_weight(e, tau, h, pi)", ACTION_LOOP),
        ),
        levels=LEARNING,
    ),
    Fault(
        "tree-backup-weighted-by-ratio",
        "weights the update by a product of ratios",
        "Tree backup already weights every action by π, so it needs no ratio. The product of "
        "ratios belongs to off-policy Sarsa.",
        "Move the entry by α (G − entry), with no ρ.",
        Symptom.OFF_POLICY,
        ("tree-backup",),
        (
            after(START, "b_of_A = number_ring(n + 1)", TREE_BACKUP),
            after(NEXT_CHOICE, "b_of_A[t + 1] = b.probability()", TREE_BACKUP),
            before(
                UPDATE,
                "rho = 1\n"
                f"for i in range(tau + 1, ({LAST_ACTION}) + 1):\n"
                "    rho *= pi[S[i]][A[i]] / b_of_A[i]",
                TREE_BACKUP,
            ),
            Edit("alpha", "alpha * rho", TREE_BACKUP),
        ),
        levels=("agent",),
    ),
)

FAULTS = (*RANGES, *FORMS)
