"""Faults in what a window holds, and in how it is discounted."""

from nstep.faults.batch.places import N_STEP, SUMS, edit
from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom

TRANSITIONS = "return [n_step_transition(stream, t, h) for t, h in windows(stream, n)]"
FROM_EPISODE_START = """\
start = max((k + 1 for k in range(t) if stream.ends_episode(k)), default=0)
discount = stream.gamma[t] ** (t - start)"""
DISCOUNT_BY_LENGTH = "Discount the bootstrap by γ to the number of rewards in this window."
WEIGHT_THE_REWARDS = "Weight the reward of step k by γ^(k−t), so that the first counts in full."
BOOTSTRAP_AT_THE_END = "Bootstrap from the next state of the window's last step."


def _discount(expression: str) -> tuple[Edit, ...]:
    if_terminal = "if stream.reaches_terminal(h - 1):\n    discount = 0"
    return (edit(if_terminal, f"discount = {expression}\n{if_terminal}", "n_step_transition"),)


def _reward_term(expression: str) -> tuple[Edit, ...]:
    return (edit("discount * stream.rewards[k]", expression, "n_step_transition"),)


def _bootstrap_index(index: str) -> tuple[Edit, ...]:
    transition = "Transition(reward_sum, {}, discount)"
    return (edit(transition.format("h - 1"), transition.format(index), "n_step_transition"),)


def _short_windows(transition: str) -> tuple[Edit, ...]:
    """A window of fewer than n steps gives `transition`, in which `right` is the right one."""
    lines = (
        "spans = [(n_step_transition(stream, t, h), h - t) for t, h in windows(stream, n)]",
        f"return [right if steps == n else {transition} for right, steps in spans]",
    )
    return (edit(TRANSITIONS, "\n".join(lines), "n_step_transitions"),)


FAULTS = (
    Fault(
        "batch-bootstrap-discount-gamma",
        "discounts the bootstrap by γ, not γⁿ",
        "The one-step target's γ was kept, though the bootstrap is now several steps away.",
        DISCOUNT_BY_LENGTH,
        Symptom.DISCOUNT,
        SUMS,
        _discount("stream.gamma[t]"),
    ),
    Fault(
        "batch-bootstrap-undiscounted",
        "doesn't discount the bootstrap",
        "The rewards are discounted, but the value that follows them counts in full.",
        DISCOUNT_BY_LENGTH,
        Symptom.DISCOUNT,
        SUMS,
        _discount("1"),
    ),
    Fault(
        "batch-bootstrap-discount-one-short",
        "discounts the bootstrap by γ^(n−1)",
        "The bootstrap gets the discount of the last reward, though it comes one step later.",
        DISCOUNT_BY_LENGTH,
        Symptom.DISCOUNT,
        SUMS,
        _discount("stream.gamma[t] ** (h - t - 1)"),
    ),
    Fault(
        "batch-short-window-full-discount",
        "discounts by γⁿ though the window was cut short",
        "Near a truncation or the newest step a window holds fewer than n rewards, but its "
        "bootstrap is discounted as if it were full.",
        DISCOUNT_BY_LENGTH,
        Symptom.TRUNCATION,
        N_STEP,
        _short_windows("right._replace(discount=right.discount and stream.gamma[0] ** n)"),
    ),
    Fault(
        "batch-short-window-never-terminal",
        "bootstraps with γⁿ from every window that was cut short",
        "The last n − 1 steps of an episode lose their `terminated` flag and their length.",
        f"Keep the flag of the window's last step. {DISCOUNT_BY_LENGTH}",
        Symptom.EPISODE_END,
        N_STEP,
        (
            *_short_windows("right._replace(discount=stream.gamma[0] ** n)"),
            edit("next_value(stream, next_values, index)", "next_values[index]", "n_step_returns"),
        ),
    ),
    Fault(
        "batch-tail-dropped",
        "leaves out the windows that are shorter than n",
        "The queue isn't flushed at an end, so the last n − 1 steps keep a result of 0.",
        "At every end, emit the remaining steps too, each with its shorter window.",
        Symptom.EPISODE_END,
        N_STEP,
        _short_windows("right._replace(reward_sum=0, discount=0)"),
    ),
    Fault(
        "batch-bootstrap-early",
        "bootstraps from the state before the window's last",
        "It takes the state of the window's last step, and not that step's next state.",
        BOOTSTRAP_AT_THE_END,
        Symptom.WINDOW,
        N_STEP,
        _bootstrap_index("max(h - 2, 0)"),
    ),
    Fault(
        "batch-bootstrap-late",
        "bootstraps from one step past the window",
        "It takes the next state of step t + n, though the window ends with step t + n − 1.",
        BOOTSTRAP_AT_THE_END,
        Symptom.WINDOW,
        N_STEP,
        _bootstrap_index("min(h, len(stream) - 1)"),
    ),
    Fault(
        "batch-bootstrap-first-step",
        "bootstraps from the next state of the window's first step",
        "The rewards of n steps are summed, but the one-step transition's next state is kept.",
        BOOTSTRAP_AT_THE_END,
        Symptom.WINDOW,
        N_STEP,
        _bootstrap_index("t"),
    ),
    Fault(
        "batch-last-reward-missing",
        "leaves out the window's last reward",
        "The sum stops one step before the state that is bootstrapped from.",
        "Sum the rewards of all the steps t … h − 1.",
        Symptom.WINDOW,
        SUMS,
        _reward_term("discount * stream.rewards[k] * (k < h - 1)"),
    ),
    Fault(
        "batch-rewards-undiscounted",
        "doesn't discount the rewards",
        "The bootstrap is discounted, but the rewards before it are simply added up.",
        WEIGHT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        _reward_term("stream.rewards[k]"),
    ),
    Fault(
        "batch-reward-weights-reversed",
        "discounts the first reward most",
        "`G = R + γ G` runs from the oldest step to the newest, which reverses the powers of γ.",
        WEIGHT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        _reward_term("stream.gamma[k] ** (h - 1 - k) * stream.rewards[k]"),
    ),
    Fault(
        "batch-reward-weights-from-start",
        "counts the powers of γ from the start of the data",
        "The reward of step k is weighted by γ^k, whichever step the return is for.",
        WEIGHT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        _reward_term("stream.gamma[k] ** k * stream.rewards[k]"),
    ),
    Fault(
        "batch-reward-weights-from-episode-start",
        "counts the powers of γ from the start of the episode",
        "Each reward is discounted by its position, and not by its distance from step t. So the "
        "sum from step t is too small by a factor of γ^t.",
        WEIGHT_THE_REWARDS,
        Symptom.DISCOUNT,
        SUMS,
        (edit("discount = 1", FROM_EPISODE_START, "n_step_transition"),),
    ),
)
