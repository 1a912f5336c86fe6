"""Faults in what the window holds, how it is discounted, and which entry it updates."""

from nstep.faults.fault import Fault, Symptom
from nstep.faults.patching import Edit
from nstep.faults.places import (
    ACTION_VALUES,
    ALL,
    LEARNING,
    LOOPS,
    RETURNS,
    SARSAS,
    STATE_VALUES,
    SUM_BOXES,
    SUMS,
    bootstrap_discount,
    in_loops,
    reward_term,
)

DISCOUNT_THE_BOOTSTRAP = "Discount the bootstrap by γ^(h−τ), which is γⁿ in a full window."
DISCOUNT_THE_REWARDS = "Weight R_i by γ^(i−τ−1), so that the window's first reward counts in full."
SUM_THE_REWARDS = "Sum R_{τ+1} … R_h, with h = min(τ+n, T) included."

DISCOUNTS = (
    Fault(
        "discount-ignored",
        "doesn't discount at all",
        "γ is taken to be 1, as it is in the book's random walk and cliff.",
        "Use the γ that is given, for the rewards and for the bootstrap.",
        Symptom.DISCOUNT,
        ALL,
        (
            Edit("powers(gamma, n)", "powers(1, n)", "boxes/"),
            *in_loops("S[0] = world.start()", "S[0], gamma = world.start(), 1"),
        ),
    ),
    Fault(
        "bootstrap-discount-gamma",
        "discounts the bootstrap by γ, not γⁿ",
        "The one-step method's γ was kept, though the bootstrap is now n steps away.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        bootstrap_discount("gamma * ", "gamma * "),
    ),
    Fault(
        "bootstrap-undiscounted",
        "doesn't discount the bootstrap",
        "The rewards are discounted, but the estimate that follows them counts in full.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        bootstrap_discount("", ""),
    ),
    Fault(
        "bootstrap-discount-one-short",
        "discounts the bootstrap by γ^(n−1)",
        "The bootstrap gets the discount of the last reward, though it comes one step later.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        bootstrap_discount("power[h - tau - 1] * ", "gamma ** (h - t - 1) * "),
    ),
    Fault(
        "bootstrap-discount-one-long",
        "discounts the bootstrap by γ^(n+1)",
        "A running discount has already been advanced past the last reward, and is advanced again.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        bootstrap_discount("gamma * power[h - tau] * ", "gamma ** (h - t + 1) * "),
    ),
    Fault(
        "rewards-undiscounted",
        "doesn't discount the rewards",
        "The bootstrap is discounted, but the rewards are simply added up.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        reward_term("R[i]", "e.R[k + 1]"),
    ),
    Fault(
        "first-reward-discounted",
        "discounts every reward once too often",
        "The powers of γ start at 1, so even the first reward is discounted.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        reward_term("power[i - tau] * R[i]", "gamma ** (k - t + 1) * e.R[k + 1]"),
    ),
    Fault(
        "reward-powers-reversed",
        "discounts the oldest reward most",
        "G ← R + γG is right only when it runs backward through the window. Run forward, it "
        "gives the newest reward the weight 1.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        reward_term("power[h - i] * R[i]", "gamma ** (h - k - 1) * e.R[k + 1]"),
    ),
    Fault(
        "reward-powers-from-episode-start",
        "counts the powers of γ from the episode's start",
        "R_i is weighted by γ^(i−1), which is right for τ = 0 alone.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        reward_term("gamma ** (i - 1) * R[i]", "gamma**k * e.R[k + 1]"),
    ),
)

CONTENTS = (
    Fault(
        "last-reward-dropped",
        "leaves out the last reward of each window",
        "The book's sum includes its upper limit, and a range in most languages doesn't.",
        SUM_THE_REWARDS,
        Symptom.WINDOW,
        SUMS,
        (
            Edit("range(tau + 1, h + 1)", "range(tau + 1, h)", "boxes/"),
            Edit("for k in range(t, h):", "for k in range(t, h - 1):", RETURNS),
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
            Edit("range(tau + 1, h + 1)", "range(tau + 2, h + 1)", "boxes/"),
            Edit("for k in range(t, h):", "for k in range(t + 1, h):", RETURNS),
            Edit("discount: Number = 1", "discount: Number = gamma", RETURNS),
        ),
    ),
    Fault(
        "rewards-one-step-early",
        "sums R_τ … R_{h−1}",
        "The reward that follows A_t is R_{t+1}. A list that starts with a placeholder for R_0 is "
        "read as if it didn't.",
        SUM_THE_REWARDS,
        Symptom.WINDOW,
        SUMS,
        reward_term("power[i - tau - 1] * R[i - 1]", "discount * e.R[k]"),
    ),
    Fault(
        "return-not-reset",
        "adds each return to the one before",
        "G is set to 0 once an episode, so it keeps what earlier updates put in it.",
        "Start G from 0 for every update.",
        Symptom.WINDOW,
        ("td", *SARSAS),
        (
            Edit("            G: Number = 0\n", "", SUM_BOXES),
            Edit("T, terminal = INFINITY, False", "T, terminal, G = INFINITY, False, 0", SUM_BOXES),
        ),
    ),
    Fault(
        "bootstrap-one-step-early",
        "bootstraps from S_{h−1}",
        "The estimate is that of the state that the last step left, not of the one it reached.",
        "Bootstrap from S_h, the state after the window's last reward.",
        Symptom.WINDOW,
        (*SUMS, "per-decision-td", "control-variate-td"),
        (
            Edit("S[h]", "S[h - 1]", (*SUM_BOXES, RETURNS)),
            Edit("A[h]", "A[h - 1]", (*SUM_BOXES, RETURNS)),
        ),
    ),
    Fault(
        "bootstrap-action-stale",
        "bootstraps from Q(S_h, A_{h−1})",
        "The new state is paired with the action that led to it.",
        "Choose A_h in S_h before the update, and bootstrap from Q(S_h, A_h).",
        Symptom.WINDOW,
        SARSAS,
        (Edit("Q[S[h], A[h]]", "Q[S[h], A[h - 1]]", SUM_BOXES),),
    ),
    Fault(
        "ring-too-small",
        "keeps n states or actions where n + 1 are needed",
        "An update reads both S_τ and S_{τ+n}. In a ring of n slots the second has overwritten "
        "the first. Rewards alone fit in n slots.",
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
        "The return goes to the state just left, as in the one-step method, though it began n "
        "steps earlier.",
        "Update the entry of time τ = t − n + 1.",
        Symptom.WINDOW,
        ALL,
        (Edit("S[tau]", "S[h - 1]", LOOPS), Edit("A[tau]", "A[h - 1]", LOOPS)),
        levels=LEARNING,
    ),
    Fault(
        "newest-action-credited",
        "updates Q(S_τ, A_{h−1})",
        "The state is the window's first, but the action is the one just taken.",
        "Update Q(S_τ, A_τ).",
        Symptom.WINDOW,
        ACTION_VALUES,
        in_loops("A[tau]", "A[h - 1]"),
        levels=LEARNING,
    ),
    Fault(
        "first-update-skipped",
        "never makes the first update, τ = 0",
        "The test is τ > 0, so each episode's first step is never learnt from.",
        "Update when τ ≥ 0.",
        Symptom.WINDOW,
        ALL,
        in_loops("if tau >= 0:", "if tau > 0:"),
    ),
    Fault(
        "first-update-skipped-at-n1",
        "skips the first update when n = 1",
        "The first step is taken before the loop that updates. For n > 1 no update is due by "
        "then, but for n = 1 one is.",
        "Test for τ ≥ 0 after every step, the first included.",
        Symptom.WINDOW,
        ALL,
        in_loops("if tau >= 0:", "if tau >= 0 and t > 0:"),
    ),
    Fault(
        "old-value-not-subtracted",
        "adds αG to the entry",
        "The entry moves by the return, not by the error, and so it grows without bound.",
        "Move the entry by α (G − entry).",
        Symptom.TIMING,
        ALL,
        (*in_loops("(G - V[S[tau]])", "G"), *in_loops("(G - Q[S[tau], A[tau]])", "G")),
        levels=LEARNING,
    ),
    Fault(
        "stale-table",
        "computes returns from the table as it was at the episode's start",
        "The returns are all worked out first, or from a copy, so none sees the updates before it.",
        "Compute each return at the time of its update, from the table as it then stands.",
        Symptom.TIMING,
        (*STATE_VALUES, "sarsa"),
        (
            Edit("S[0] = world.start()", "S[0], old = world.start(), V.copy()", "boxes/td.py"),
            Edit("* V[S[h]]", "* old[S[h]]", "boxes/td.py"),
            Edit("S[0] = world.start()", "S[0], old = world.start(), Q.copy()", "boxes/sarsa.py"),
            Edit("* Q[S[h], A[h]]", "* old[S[h], A[h]]", "boxes/sarsa.py"),
            Edit(
                "world.start()\n        T,",
                "world.start()\n        old = V.copy()\n        T,",
                "loops.py",
            ),
            Edit("h, V, pi", "h, old, pi", "loops.py"),
        ),
        levels=LEARNING,
    ),
)

FAULTS = (*DISCOUNTS, *CONTENTS, *UPDATES)
