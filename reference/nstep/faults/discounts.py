"""Faults in the powers of γ."""

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ALL,
    LOOPS,
    START,
    SUM_BOXES,
    SUM_RETURNS,
    SUMS,
    after,
    bootstrap_discount,
)

DISCOUNT_THE_BOOTSTRAP = "Discount the bootstrap by γ^(h−τ), which is γⁿ in a full window."
DISCOUNT_THE_REWARDS = "Weight R_i by γ^(i−τ−1), so that the window's first reward counts in full."


def _reward_discount(box: str, equation: str) -> tuple[Edit, ...]:
    """Another discount for each reward of a sum, as the boxes and the equations write it."""
    return (
        Edit("power[i - tau - 1]", box, SUM_BOXES),
        Edit("discount * $reward", f"{equation} * $reward", "discounted_rewards"),
    )


FAULTS = (
    Fault(
        "discount-ignored",
        "doesn't discount at all",
        "γ is taken to be 1, as it is in the book's random walk and cliff.",
        "Use the γ that is given, for the rewards and for the bootstrap.",
        Symptom.DISCOUNT,
        ALL,
        (Edit("powers(gamma, n)", "powers(1, n)", SUM_BOXES), after(START, "gamma = 1", LOOPS)),
    ),
    Fault(
        "bootstrap-discount-gamma",
        "discounts the bootstrap by γ, not γⁿ",
        "γ is right for the one-step method. Here the bootstrap is n steps away, so it needs γⁿ.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        bootstrap_discount("gamma", "gamma"),
    ),
    Fault(
        "bootstrap-undiscounted",
        "doesn't discount the bootstrap",
        "The rewards are discounted, but the estimate that follows them counts in full.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        (
            Edit("power[h - tau] * $estimate", "$estimate", SUM_BOXES),
            Edit("gamma ** (h - t) * $estimate", "$estimate", SUM_RETURNS),
        ),
    ),
    Fault(
        "bootstrap-discount-one-short",
        "discounts the bootstrap by γ^(n−1)",
        "The bootstrap gets the discount of the last reward, though it comes one step later.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        bootstrap_discount("power[h - tau - 1]", "gamma ** (h - t - 1)"),
    ),
    Fault(
        "bootstrap-discount-one-long",
        "discounts the bootstrap by γ^(n+1)",
        "After the loop over the rewards, the running discount is already γⁿ. It is then "
        "multiplied by γ once more.",
        DISCOUNT_THE_BOOTSTRAP,
        Symptom.DISCOUNT,
        SUMS,
        bootstrap_discount("gamma * power[h - tau]", "gamma ** (h - t + 1)"),
    ),
    Fault(
        "rewards-undiscounted",
        "doesn't discount the rewards",
        "The bootstrap is discounted, but the rewards are simply added up.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        (
            Edit("power[i - tau - 1] * $reward", "$reward", SUM_BOXES),
            Edit("discount * $reward", "$reward", "discounted_rewards"),
        ),
    ),
    Fault(
        "first-reward-discounted",
        "discounts every reward once too often",
        "The exponent of γ starts at 1, not at 0, so even the first reward is discounted.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        _reward_discount("power[i - tau]", "gamma ** (k - t + 1)"),
    ),
    Fault(
        "reward-powers-reversed",
        "discounts the oldest reward most",
        "G ← R + γG is right only when it runs backward through the window. Run forward, it "
        "gives the newest reward the weight 1.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        _reward_discount("power[h - i]", "gamma ** (h - k - 1)"),
    ),
    Fault(
        "reward-powers-from-episode-start",
        "counts the powers of γ from the episode's start",
        "R_i is weighted by γ^(i−1), which is right for τ = 0 alone.",
        DISCOUNT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        _reward_discount("gamma ** (i - 1)", "gamma**k"),
    ),
)
