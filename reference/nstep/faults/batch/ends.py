"""Faults at the end of an episode, and at the seams of a buffer."""

from collections.abc import Callable
from typing import Any

from nstep.faults.batch.places import ALL, N_STEP, edit, having
from nstep.faults.fault import Fault, Symptom
from nstep.faults.patching import Edit

Input = dict[str, Any]

TERMINAL = "stream.reaches_terminal("
STREAMS = "[[(row, slot) for slot in slots] for row in range(rows)]"
MASK_BY_TERMINATED = "Drop the bootstrap if, and only if, the window's last step is `terminated`."
ALIGN_THE_FLAGS = "Store with each reward the flags that the same call of `step` returned."
STOP_AT_THE_POINTER = (
    "Read each ring from the write pointer on, and end windows at its newest step."
)
KEEP_ROWS_APART = "Give each environment its own stream, and bootstrap at the end of each."


def _terminal_if(condition: str) -> tuple[Edit, ...]:
    """The bootstrap is dropped on another condition; windows end where they did."""
    return (
        edit(
            'step."""\n        return self.terminated[t]', f'step."""\n        return {condition}'
        ),
    )


def _shifted_flags(shift: Callable[[list[bool]], list[bool]]) -> Callable[[Input], Input]:
    names = ("terminated", "truncated")
    return lambda given: given | {name: [shift(row) for row in given[name]] for name in names}


def _values_after_reset(given: Input) -> Input:
    rows = zip(given["values"], given["next_values"], strict=True)
    return given | {"next_values": [[*values[1:], following[-1]] for values, following in rows]}


FAULTS = (
    Fault(
        "batch-truncation-as-termination",
        "treats a time limit as a terminal state",
        "One `done` flag both ends the window and drops the bootstrap, so a state that was only "
        "cut off counts as worth 0.",
        MASK_BY_TERMINATED,
        Symptom.TRUNCATION,
        ALL,
        (edit(TERMINAL, "stream.ends_episode("),),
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
            edit(f"{TERMINAL}h - 1)", f"{TERMINAL}t)"),
            edit("next_value(stream, next_values, index)", "next_values[index]"),
        ),
    ),
    Fault(
        "batch-crosses-truncation",
        "runs on into the next episode at a time limit",
        "Only `terminated` ends a window, so after a truncation it takes in the next episode.",
        "End the window at `terminated` or `truncated`, and bootstrap at the latter.",
        Symptom.TRUNCATION,
        ALL,
        (edit("self.terminated[t] or self.truncated[t]", "self.terminated[t]"),),
    ),
    Fault(
        "batch-crosses-episodes",
        "runs on into the next episode",
        "No flag ends a window, so it takes in the steps that follow the reset.",
        "End the window at the first step that is `terminated` or `truncated`.",
        Symptom.EPISODE_END,
        ALL,
        (edit(" and not stream.ends_episode(h - 1)", ""),),
    ),
    Fault(
        "batch-flags-early",
        "ends each episode one step early",
        "Step t is masked by the flags at t + 1, as is right only where flags mark an episode's "
        "first step.",
        ALIGN_THE_FLAGS,
        Symptom.EPISODE_END,
        ALL,
        change_input=_shifted_flags(lambda row: [*row[1:], row[-1]]),
    ),
    Fault(
        "batch-flags-late",
        "ends each episode one step late",
        "Step t is masked by the flags at t − 1, which were stored with the state and not with "
        "the reward.",
        ALIGN_THE_FLAGS,
        Symptom.EPISODE_END,
        ALL,
        change_input=_shifted_flags(lambda row: [False, *row[:-1]]),
    ),
    Fault(
        "batch-bootstrap-after-reset",
        "bootstraps from the state after the reset",
        "`values[t + 1]` stands in for `next_values[t]`. After a time limit that is the value of "
        "the next episode's first state.",
        "Keep the final observation of a truncated episode, and bootstrap from its value.",
        Symptom.TRUNCATION,
        having("values"),
        change_input=_values_after_reset,
    ),
    Fault(
        "batch-pointer-ignored",
        "reads the ring in the order of its slots",
        "Windows run from the newest step into the oldest, and stop at the array's edge instead.",
        STOP_AT_THE_POINTER,
        Symptom.BUFFER,
        N_STEP,
        (edit("(write_pointer + t) % capacity", "t"),),
    ),
    Fault(
        "batch-crosses-pointer",
        "runs on from the newest step into the oldest",
        "Indices are taken modulo the capacity, and nothing stops a window at the write pointer.",
        STOP_AT_THE_POINTER,
        Symptom.BUFFER,
        N_STEP,
        (
            edit("min(t + n, len(stream))", "t + n"),
            edit("(h - 1)", "((h - 1) % len(stream))"),
            edit("[k]", "[k % len(stream)]", "n_step"),
            edit("reward_sum, h - 1,", "reward_sum, (h - 1) % len(stream),"),
        ),
    ),
    Fault(
        "batch-rows-joined",
        "runs on from one environment into the next",
        "The rows are laid end to end, and nothing marks where one of them stops.",
        KEEP_ROWS_APART,
        Symptom.BUFFER,
        ALL,
        (edit(STREAMS, "[[(row, slot) for row in range(rows) for slot in slots]]"),),
    ),
    Fault(
        "batch-rows-interleaved",
        "mixes the steps of parallel environments",
        "The steps go into one queue as they arrive, so a step's successor is another "
        "environment's.",
        KEEP_ROWS_APART,
        Symptom.BUFFER,
        ALL,
        (edit(STREAMS, "[[(row, slot) for slot in slots for row in range(rows)]]"),),
    ),
)
