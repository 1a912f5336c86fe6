"""Faults at the end of an episode."""

from nstep.faults.batch.places import ALL, N_STEP, Input, changed_flags, edit, having
from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom

MASK_BY_TERMINATED = "Drop the bootstrap if, and only if, the window's last step is `terminated`."
ALIGN_THE_FLAGS = "Store with each reward the flags that the same call of `step` returned."


def _terminal_if(condition: str) -> tuple[Edit, ...]:
    """The bootstrap is dropped on another condition; windows end where they did."""
    return (edit("self.terminated[t]", condition, "Stream.reaches_terminal"),)


def _lambda_cut_early(given: Input) -> Input:
    rows = []
    for row, flags in enumerate(zip(given["terminated"], given["truncated"], strict=True)):
        ends = [*map(max, *flags), False]
        lam = given["lam"][row] if isinstance(given["lam"], list) else [given["lam"]] * len(ends)
        rows.append([0 if ends[t + 1] else lam[t] for t in range(len(ends) - 1)])
    return given | {"lam": rows}


FAULTS = (
    Fault(
        "batch-truncation-as-termination",
        "treats a time limit as a terminal state",
        "One `done` flag both ends the window and drops the bootstrap, so a state that was only "
        "cut off counts as worth 0.",
        MASK_BY_TERMINATED,
        Symptom.TRUNCATION,
        ALL,
        _terminal_if("self.terminated[t] or self.truncated[t]"),
    ),
    Fault(
        "batch-truncation-beats-termination",
        "bootstraps from a terminal state that falls on the time limit",
        "The mask is `done and not truncated`, which is wrong when both flags are set.",
        MASK_BY_TERMINATED,
        Symptom.TRUNCATION,
        ALL,
        _terminal_if("self.terminated[t] and not self.truncated[t]"),
    ),
    Fault(
        "batch-terminal-bootstrapped",
        "bootstraps from terminal states",
        "Windows end with the episode, but the value stored for the terminal state is added.",
        MASK_BY_TERMINATED,
        Symptom.EPISODE_END,
        ALL,
        _terminal_if("False"),
    ),
    Fault(
        "batch-last-flag-masks-all",
        "masks every bootstrap by the last step's flag",
        "The flag of the row's last step stands in for that of each window.",
        MASK_BY_TERMINATED,
        Symptom.EPISODE_END,
        ALL,
        _terminal_if("self.terminated[-1]"),
    ),
    Fault(
        "batch-open-end-as-termination",
        "doesn't bootstrap at the end of the data",
        "The recursion starts from 0 at the row's last step, though the episode goes on.",
        "Treat the newest step like a truncation: add γ times its next value.",
        Symptom.BUFFER,
        ALL,
        _terminal_if("self.terminated[t] or t == len(self) - 1"),
    ),
    Fault(
        "batch-first-flag-masks",
        "masks the bootstrap by the flag of the window's first step",
        "The next state is moved n steps on, but `terminated` stays that of step t, so a window "
        "that reaches a terminal state later still bootstraps from it.",
        MASK_BY_TERMINATED,
        Symptom.EPISODE_END,
        N_STEP,
        (
            edit(
                "stream.reaches_terminal(h - 1)", "stream.reaches_terminal(t)", "n_step_transition"
            ),
            edit("next_value(stream, next_values, index)", "next_values[index]", "n_step_returns"),
        ),
    ),
    Fault(
        "batch-crosses-truncation",
        "runs on into the next episode at a time limit",
        "Only `terminated` ends a window, so after a truncation it takes in the next episode.",
        "End the window at `terminated` or `truncated`, and bootstrap at the latter.",
        Symptom.TRUNCATION,
        ALL,
        (
            edit(
                "self.terminated[t] or self.truncated[t]",
                "self.terminated[t]",
                "Stream.ends_episode",
            ),
        ),
    ),
    Fault(
        "batch-crosses-episodes",
        "runs on into the next episode",
        "No flag ends a window, so it takes in the steps that follow the reset.",
        "End the window at the first step that is `terminated` or `truncated`.",
        Symptom.EPISODE_END,
        ALL,
        (edit("h < limit and not stream.ends_episode(h - 1)", "h < limit", "horizon"),),
    ),
    Fault(
        "batch-flags-early",
        "ends each episode one step early",
        "Step t is masked by the flags at t + 1, as is right only where flags mark an episode's "
        "first step.",
        ALIGN_THE_FLAGS,
        Symptom.EPISODE_END,
        ALL,
        change_input=changed_flags(lambda rows: [[*row[1:], row[-1]] for row in rows]),
    ),
    Fault(
        "batch-flags-late",
        "ends each episode one step late",
        "Step t is masked by the flags at t − 1, which were stored with the state and not with "
        "the reward.",
        ALIGN_THE_FLAGS,
        Symptom.EPISODE_END,
        ALL,
        change_input=changed_flags(lambda rows: [[False, *row[:-1]] for row in rows]),
    ),
    Fault(
        "batch-flags-inverted",
        "goes on only where the episode has ended",
        "`done` is used where `1 − done` belongs, or a mask of live steps is taken for `done`.",
        "Multiply what follows step t by 1 − done[t].",
        Symptom.EPISODE_END,
        ALL,
        (edit("self.terminated[t]", "not self.terminated[t]", "Stream"),),
    ),
    Fault(
        "batch-final-reward-dropped",
        "leaves out the last reward of each episode",
        "The mask that an episode's end puts on later steps also covers the step that ends it.",
        "Add a step's reward first, and let its flags mask only what follows.",
        Symptom.EPISODE_END,
        ALL,
        (
            edit(
                "stream.rewards[t]",
                "stream.rewards[t] * (not stream.ends_episode(t))",
                "one_step_return",
            ),
            edit(
                "stream.rewards[k]",
                "stream.rewards[k] * (not stream.ends_episode(k))",
                "n_step_transition",
            ),
        ),
    ),
    Fault(
        "batch-trace-cut-early",
        "cuts its trace one step before an episode ends",
        "What follows step t is also masked by the flags at t + 1. So the last reward of an "
        "episode never reaches the earlier steps.",
        "Mask what follows step t by the flags of step t alone.",
        Symptom.EPISODE_END,
        having("lam"),
        change_input=_lambda_cut_early,
    ),
)
