"""Faults in which value stands for the next state."""

from collections.abc import Callable

from nstep.faults.batch.places import GAE, Input, edit, having
from nstep.faults.fault import Fault, Symptom

KEEP_THE_FINAL_OBSERVATION = (
    "Keep the final observation of a truncated episode, and bootstrap from its value."
)
ADVANTAGE_FROM_NEXT_EPISODE = """\
for t in range(len(stream) - 1):
    if stream.truncated[t] and not stream.terminated[t]:
        G = stream.rewards[t] + stream.gamma[t] * returns[t + 1]
        advantages[t] = clipping.clip(rho[t], clipping.advantage_rho_max) * (G - values[t])
return VTrace(returns, advantages)"""

LAST_ADVANTAGE = "$A if h > t + 1 else weight * delta[t]"
OPEN_END = "h == len(stream) and not stream.ends_episode(h - 1)"


def _values_after_reset(given: Input) -> Input:
    rows = zip(given["values"], given["next_values"], strict=True)
    return given | {"next_values": [[*values[1:], following[-1]] for values, following in rows]}


def _own_value_where(is_wrong: Callable[[Input, int, int], bool]) -> Callable[[Input], Input]:
    """`values[row][t]` stands in for `next_values[row][t]` at some steps."""

    def changed(given: Input) -> Input:
        next_values = [
            [given["values"][row][t] if is_wrong(given, row, t) else V for t, V in enumerate(steps)]
            for row, steps in enumerate(given["next_values"])
        ]
        return given | {"next_values": next_values}

    return changed


FAULTS = (
    Fault(
        "batch-truncated-step-zeroed",
        "drops the TD error of a step that meets a time limit",
        "That step's reward is lost, and its advantage is 0. Some code does so on purpose, "
        "because it has not kept the final observation.",
        KEEP_THE_FINAL_OBSERVATION,
        Symptom.TRUNCATION,
        (*GAE, "v-trace"),
        (
            edit(
                "return $error",
                "return 0 if stream.truncated[t] and not stream.terminated[t] else $error",
                "td_error",
            ),
        ),
    ),
    Fault(
        "batch-advantage-from-next-episode",
        "bootstraps its advantage at a time limit from the next episode",
        "The targets are right, but the advantage reads the target at t + 1, which after a time "
        "limit belongs to the state after the reset.",
        "At a time limit, bootstrap the advantage from `next_values[t]`.",
        Symptom.TRUNCATION,
        ("v-trace",),
        (edit("return VTrace(returns, advantages)", ADVANTAGE_FROM_NEXT_EPISODE, "v_trace"),),
    ),
    Fault(
        "batch-bootstrap-after-reset",
        "bootstraps from the state after the reset",
        "`values[t + 1]` stands in for `next_values[t]`. After a time limit that is the value of "
        "the next episode's first state.",
        KEEP_THE_FINAL_OBSERVATION,
        Symptom.TRUNCATION,
        having("values"),
        change_input=_values_after_reset,
    ),
    Fault(
        "batch-time-limit-bootstraps-own-state",
        "bootstraps at a time limit from the state before the last",
        "At a time limit it adds γ V(S_t), the value of the state that the step left.",
        KEEP_THE_FINAL_OBSERVATION,
        Symptom.TRUNCATION,
        having("values"),
        change_input=_own_value_where(lambda given, row, t: given["truncated"][row][t]),
    ),
    Fault(
        "batch-last-step-bootstraps-own-state",
        "bootstraps at the end of the data from the last stored value",
        "`values[-1]` is V(S_{T−1}), but the last step leads to S_T.",
        "Evaluate the state that follows the last step, and bootstrap from that.",
        Symptom.BUFFER,
        having("values"),
        change_input=_own_value_where(lambda given, row, t: t == len(given["values"][row]) - 1),
    ),
    Fault(
        "batch-bootstraps-own-state",
        "bootstraps each step from its own state",
        "`values[t]` stands in for the next value, so a TD error is R + γ V(S_t) − V(S_t).",
        "Use V(S_{t+1}) as the next value of step t.",
        Symptom.WINDOW,
        having("values"),
        change_input=_own_value_where(lambda given, row, t: True),
    ),
    Fault(
        "batch-sum-starts-from-bootstrap",
        "counts the last value twice",
        "The sum of TD errors starts from V(S_T), though the last TD error already holds it.",
        "Start the sum of TD errors from 0.",
        Symptom.BUFFER,
        (*GAE, "v-trace"),
        (
            edit(
                "advantage = td_error(stream, values, next_values, h - 1)",
                "advantage = td_error(stream, values, next_values, h - 1)\n"
                f"if {OPEN_END}:\n"
                "    advantage += stream.gamma[h - 1] * lam[h - 1] * next_values[h - 1]",
                "gae",
            ),
            edit("error = 0", f"error = next_values[h - 1] if {OPEN_END} else 0", "v_trace"),
            edit("advantages.append($A)", f"advantages.append({LAST_ADVANTAGE})", "v_trace"),
        ),
    ),
)
