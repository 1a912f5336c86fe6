"""Faults at the seams of a buffer: its write pointer, and its rows."""

from nstep.faults.batch.places import ALL, N_STEP, changed_flags, edit
from nstep.faults.fault import Fault, Symptom

STREAMS = "[[(row, slot) for slot in slots] for row in range(rows)]"
STOP_AT_THE_POINTER = (
    "Read each ring from the write pointer on, and end windows at its newest step."
)
KEEP_ROWS_APART = "Give each environment its own stream, and bootstrap at the end of each."

FAULTS = (
    Fault(
        "batch-pointer-ignored",
        "reads the ring in the order of its slots",
        "Windows run from the newest step into the oldest, and stop at the array's edge instead.",
        STOP_AT_THE_POINTER,
        Symptom.BUFFER,
        N_STEP,
        (edit("(write_pointer + t) % capacity", "t", "buffer_streams"),),
    ),
    Fault(
        "batch-crosses-pointer",
        "runs on from the newest step into the oldest",
        "Indices are taken modulo the capacity, and nothing stops a window at the write pointer.",
        STOP_AT_THE_POINTER,
        Symptom.BUFFER,
        N_STEP,
        (
            edit("min(t + n, len(stream))", "t + n", "horizon"),
            edit("h - 1", "(h - 1) % len(stream)", "horizon n_step_transition"),
            edit("$array[k]", "$array[k % len(stream)]", "n_step_transition"),
        ),
    ),
    Fault(
        "batch-rows-joined",
        "runs on from one environment into the next",
        "The rows are laid end to end, and nothing marks where one of them stops.",
        KEEP_ROWS_APART,
        Symptom.BUFFER,
        ALL,
        (
            edit(
                STREAMS,
                "[[(row, slot) for row in range(rows) for slot in slots]]",
                "buffer_streams",
            ),
        ),
    ),
    Fault(
        "batch-rows-interleaved",
        "mixes the steps of parallel environments",
        "The steps go into one queue as they arrive, so a step's successor is another "
        "environment's.",
        KEEP_ROWS_APART,
        Symptom.BUFFER,
        ALL,
        (
            edit(
                STREAMS,
                "[[(row, slot) for slot in slots for row in range(rows)]]",
                "buffer_streams",
            ),
        ),
    ),
    Fault(
        "batch-flags-of-first-row",
        "ends every environment's episodes where the first one's end",
        "The flags are indexed by time alone, so those of environment 0 mask all the rows.",
        "Mask each environment by its own flags.",
        Symptom.BUFFER,
        ALL,
        change_input=changed_flags(lambda rows: [rows[0]] * len(rows)),
    ),
)
