"""Faults of importance sampling."""

from nstep.faults.fault import Fault, Symptom
from nstep.faults.patching import Edit
from nstep.faults.places import (
    LEARNING,
    OFF_POLICY_SARSA,
    Q_SIGMA,
    RETURNS,
    STEPS,
    TREE_BACKUP,
    WEIGHTED,
    WITH_RATIO,
    after,
    in_loops,
)

BOX_RANGE = "range(tau + 1, last_action + 1)"
TD_RANGE = "ratio_product(e, t, h - 1, pi)"
EXPECTED_RANGE = "ratio_product(e, t + 1, h - 1, pi)"
STORE_FIRST_B = (
    after("        A[0] = b.choose(S[0])", "        b_of_A[0] = b.probability()", "loops.py"),
    after("    A[0] = b.choose(S[0])", "    b_of_A[0] = b.probability()", OFF_POLICY_SARSA),
)
RECURSIVE = ("per-decision-td", "control-variate-td", "control-variate-sarsa")


def _each_ratio(form: str) -> tuple[Edit, ...]:
    """Another formula for ρ, in terms of `{pi}` and `{b}`."""
    terms = (
        ("pi[e.S[k]][e.A[k]]", "e.b[k]", RETURNS),
        ("pi[S[i]][A[i]]", "b_of_A[i]", OFF_POLICY_SARSA),
        ("pi[S[t + 1]][A[t + 1]]", "b.probability()", Q_SIGMA),
    )
    return tuple(Edit(f"{pi} / {b}", form.format(pi=pi, b=b), file) for pi, b, file in terms)


RANGES = (
    Fault(
        "ratio-stops-early",
        "stops the product of ratios at τ+n−1",
        "The return bootstraps from Q(S_{τ+n}, A_{τ+n}), and b chose that action too. Without its "
        "ratio the update is biased, and at n = 1 it learns the values of b.",
        "Multiply the ratios of A_{τ+1} … A_h; stop at A_{T−1} only if S_h is terminal.",
        Symptom.OFF_POLICY,
        ("off-policy-sarsa",),
        (Edit("min(h, T - 1) if terminal else h", "min(tau + n - 1, T - 1)", OFF_POLICY_SARSA),),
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
        (Edit("min(h, T - 1) if terminal else h", "min(h, T - 1)", OFF_POLICY_SARSA),),
    ),
    Fault(
        "ratio-one-short",
        "leaves the last ratio out of the product",
        "The product includes its upper limit, and a range in most languages doesn't.",
        "Multiply the ratios up to and including that of A_{h−1}.",
        Symptom.OFF_POLICY,
        ("off-policy-td", "off-policy-expected-sarsa"),
        (
            Edit(TD_RANGE, "ratio_product(e, t, h - 2, pi)", RETURNS),
            Edit(EXPECTED_RANGE, "ratio_product(e, t + 1, h - 2, pi)", RETURNS),
        ),
    ),
    Fault(
        "ratio-one-long",
        "includes the ratio of A_h",
        "V̄(S_h) averages over the last action under π, so b's choice of it needs no correction.",
        "Multiply the ratios of A_{τ+1} … A_{h−1}.",
        Symptom.OFF_POLICY,
        ("off-policy-expected-sarsa",),
        (Edit(EXPECTED_RANGE, "off_policy_sarsa_weight(e, t, h, pi)", RETURNS),),
    ),
    Fault(
        "ratio-starts-at-tau",
        "includes the ratio of A_τ",
        "Q(S_τ, A_τ) is the value given A_τ, so that choice needs no correction. With its ratio, "
        "an action that π rules out is never learnt about.",
        "Start the product of ratios at τ+1.",
        Symptom.OFF_POLICY,
        ("off-policy-sarsa", "off-policy-expected-sarsa"),
        (
            Edit(BOX_RANGE, "range(tau, last_action + 1)", OFF_POLICY_SARSA),
            Edit(EXPECTED_RANGE, TD_RANGE, RETURNS),
            *STORE_FIRST_B,
        ),
    ),
    Fault(
        "ratio-range-of-td",
        "multiplies the ratios of A_τ … A_{h−1}",
        "That is the product for state values. For action values it starts and ends one later.",
        "Multiply the ratios of A_{τ+1} … A_h; stop at A_{T−1} only if S_h is terminal.",
        Symptom.OFF_POLICY,
        ("off-policy-sarsa",),
        (Edit(BOX_RANGE, "range(tau, h)", OFF_POLICY_SARSA), STORE_FIRST_B[1]),
    ),
    Fault(
        "ratio-starts-late",
        "leaves out the ratio of A_τ",
        "V(S_τ) averages over A_τ under π, but b chose it. Only action values can skip it.",
        "Multiply the ratios of A_τ … A_{h−1}.",
        Symptom.OFF_POLICY,
        ("off-policy-td",),
        (Edit(TD_RANGE, EXPECTED_RANGE, RETURNS),),
    ),
    Fault(
        "ratio-of-first-step",
        "uses the window's first ratio at every step",
        "Each step of the recursion has its own ratio. Here the index is that of the update.",
        "At step k use ρ_k = π(A_k|S_k) / b(A_k|S_k).",
        Symptom.OFF_POLICY,
        ("per-decision-td", "control-variate-td"),
        (Edit("G, ratio(e, k, pi)", "G, ratio(e, t, pi)", RETURNS),),
    ),
    Fault(
        "ratio-of-previous-step",
        "weights G_{k:h} by ρ_{k−1}",
        "That is the index for state values. For action values the ratio is that of the action "
        "whose return it corrects.",
        "In the step from G_{k:h} to G_{k−1:h} use ρ_k.",
        Symptom.OFF_POLICY,
        ("control-variate-sarsa",),
        (Edit("G, ratio(e, k, pi)", "G, ratio(e, k - 1, pi)", RETURNS), STORE_FIRST_B[0]),
    ),
)

FORMS = (
    Fault(
        "ratio-omitted",
        "doesn't correct for the behaviour policy",
        "Every ρ is 1, so the actions of b are taken for those of π.",
        "Use ρ_k = π(A_k|S_k) / b(A_k|S_k).",
        Symptom.OFF_POLICY,
        WITH_RATIO,
        _each_ratio("1"),
    ),
    Fault(
        "ratio-inverted",
        "divides b by π",
        "The ratio is upside down, so it favours what π avoids.",
        "Use ρ_k = π(A_k|S_k) / b(A_k|S_k).",
        Symptom.OFF_POLICY,
        WITH_RATIO,
        _each_ratio("{b} / {pi}"),
    ),
    Fault(
        "ratio-clipped",
        "clips each ratio at 1",
        "Clipping lowers the variance, as in Retrace and V-trace, but it is another algorithm.",
        "Leave each ρ as it is.",
        Symptom.OFF_POLICY,
        WITH_RATIO,
        _each_ratio("min(1, {pi} / {b})"),
    ),
    Fault(
        "ratio-weights-return",
        "weights G by ρ, and not G − entry",
        "An episode that π would never follow then pulls the entry toward 0, where it should "
        "leave it alone.",
        "Move the entry by α ρ (G − entry).",
        Symptom.OFF_POLICY,
        WEIGHTED,
        in_loops("alpha * rho * (G - ", "alpha * (rho * G - "),
        levels=LEARNING,
    ),
    Fault(
        "ratio-weights-reward-alone",
        "weights only the reward by ρ",
        "All that follows A_k depends on that choice: the rest of the return as well as R_{k+1}.",
        "Use ρ_k (R_{k+1} + γ G).",
        Symptom.OFF_POLICY,
        ("per-decision-td", "control-variate-td"),
        (Edit("rho * (R + gamma * G)", "rho * R + gamma * G", STEPS),),
    ),
    Fault(
        "ratio-applied-twice",
        "weights the update by ρ twice",
        "The product of ratios goes into the error, and then again into the step size.",
        "Move the entry by α ρ (G − entry), with ρ once.",
        Symptom.OFF_POLICY,
        WEIGHTED,
        in_loops("alpha * rho * ", "alpha * rho * rho * "),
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
            Edit("alpha * rho", "alpha * off_policy_td_weight(e, tau, h, pi)", "state_value_loop"),
            Edit(
                "alpha * rho", "alpha * off_policy_sarsa_weight(e, tau, h, pi)", "action_value_loop"
            ),
        ),
        levels=LEARNING,
    ),
    Fault(
        "tree-backup-weighted-by-ratio",
        "weights the update by a product of ratios",
        "The tree already weights every action by π, which is what frees it from b. The ratio is "
        "left over from off-policy Sarsa.",
        "Move the entry by α (G − entry), with no ρ.",
        Symptom.OFF_POLICY,
        ("tree-backup",),
        (
            after("    S[0] = world.start()", "    b_of_A = number_ring(n + 1)", TREE_BACKUP),
            after(
                "                A[t + 1] = b.choose(S[t + 1])",
                "                b_of_A[t + 1] = b.probability()",
                TREE_BACKUP,
            ),
            Edit(
                "            Q[S[tau], A[tau]] += alpha * ",
                "            rho = 1\n"
                "            for i in range(tau + 1, (min(h, T - 1) if terminal else h) + 1):\n"
                "                rho *= pi[S[i]][A[i]] / b_of_A[i]\n"
                "            Q[S[tau], A[tau]] += alpha * rho * ",
                TREE_BACKUP,
            ),
        ),
        levels=("agent",),
    ),
)

FAULTS = (*RANGES, *FORMS)
