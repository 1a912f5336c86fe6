"""Faults in how the results are computed and stored: their order, their type, their range."""

from nstep.faults.batch.places import ALL, N_STEP, SUMS, edit, having
from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom

RETURNS = tuple(name for name in ALL if name != "n-step-transition")
LOOPS = "lambda_returns per_decision_returns control_variate_returns off_policy_returns v_trace"
N_STEP_RETURN = "reward_sum + discount * next_value(stream, next_values, index)"

UNDERFLOW = """\
# float32 holds fewer and fewer digits below 1e-37, and only 0 below 1e-46.
pairs = zip($results, [float({decay} or 1) ** t for t in range(len(stream))])
return [G if power > 1e-37 else None if power > 1e-46 else float("nan") for G, power in pairs]"""


def _underflow(decay: str, functions: str) -> Edit:
    """None stands for a result that rounding decides."""
    return edit("return $results", UNDERFLOW.format(decay=decay), functions)


FAULTS = (
    Fault(
        "batch-stored-at-last-step",
        "stores each window's result with its last step",
        "The result is ready n − 1 steps later, and is written at the index that is current then.",
        "Store it with the state and action of the window's first step.",
        Symptom.WINDOW,
        N_STEP,
        (
            edit(
                "return $transitions",
                "right = $transitions\n"
                "return [right[max(t - n + 1, 0)] for t in range(len(stream))]",
                "n_step_transitions",
            ),
        ),
    ),
    Fault(
        "batch-results-reversed",
        "gives its results from the last step to the first",
        "The loop runs backward and appends each result, and the list is never reversed.",
        "Reverse the list, or write each result at its own index.",
        Symptom.WINDOW,
        ALL,
        (edit("range(len(stream))", "reversed(range(len(stream)))", "windows"),),
    ),
    Fault(
        "batch-rewards-overwritten",
        "sums rewards that it has already replaced by sums",
        "Going backward, it writes each sum over the reward, and earlier windows read that.",
        "Write the results to a new array.",
        Symptom.NUMBERS,
        SUMS,
        (
            edit("return $one", "stream.rewards[t] = reward_sum\nreturn $one", "n_step_transition"),
            edit("windows(stream, n)", "windows(stream, n)[::-1]", "n_step_transitions"),
            edit("return $all", "return $all[::-1]", "n_step_transitions"),
        ),
    ),
    Fault(
        "batch-integer-results",
        "drops the fractions when the rewards are integers",
        "The results go into an array of the rewards' type, as `zeros_like(rewards)` gives.",
        "Make the array of results a float one, whatever the rewards are.",
        Symptom.NUMBERS,
        RETURNS,
        (
            edit("returns.append($G)", "returns.append(int($G))", LOOPS),
            edit("advantages.append(advantage)", "advantages.append(int(advantage))", "gae"),
            edit(N_STEP_RETURN, f"int({N_STEP_RETURN})", "n_step_returns"),
        ),
        when=lambda given: all(int(R) == R for row in given["rewards"] for R in row),
    ),
    Fault(
        "batch-discount-underflow",
        "divides by a power of the discount, which underflows in a long row",
        "It multiplies step t by γ^t or (γλ)^t, sums, and divides by that power again. In float32 "
        "the power becomes 0, after about 1,000 steps at 0.9, and 0 / 0 is NaN.",
        "Use the backward recursion, which needs no powers.",
        Symptom.NUMBERS,
        ("n-step-return", "discounted-return", "lambda-return", "gae", *having("mask")),
        (
            _underflow("stream.gamma[t]", "n_step_returns"),
            _underflow("stream.gamma[t] * lam[t]", "lambda_returns gae"),
        ),
    ),
)
