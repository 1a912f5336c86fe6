"""Faults at the end of an episode."""

from typing import Any

from nstep.faults.edits import Edit
from nstep.faults.fault import Fault, Symptom
from nstep.faults.places import (
    ALL,
    EXPECTED_SARSAS,
    INNERMOST,
    LEARNING,
    LOOPS,
    OPEN_LOOPS,
    PER_DECISION_TDS,
    Q_RECURSIONS,
    Q_SIGMA,
    RECORDED,
    SARSA_BOXES,
    SARSAS,
    START,
    STATE_VALUES,
    SUM_BOXES,
    SUM_RETURNS,
    SUMS,
    TREE_BACKUP,
    V_LOOPS,
    V_RECURSIONS,
    after,
    bootstrap_discount,
    in_loops,
    more_arguments,
)

END = "T = t + 1"
IS_LAST_UPDATE = "tau == T - 1"
IS_DUE = "tau >= 0"
BOOTSTRAPS = "h < T or not terminal"
TERMINAL_ACTION_IS_0 = Edit("A[h]", "0 if h == T and terminal else A[h]", SARSA_BOXES)


def _joined(given: dict[str, Any], also_terminated: bool) -> dict[str, Any]:
    """The episodes run together: the next one's S_0 and A_0 stand in for S_T and A_T."""
    episodes = [given["episodes"][0]]
    for following in given["episodes"][1:]:
        last = episodes[-1]
        if last["terminated"] and not also_terminated:
            episodes.append(following)
            continue
        lists = (name for name, part in last.items() if isinstance(part, list))
        T = len(last["rewards"])
        episodes[-1] = following | {name: last[name][:T] + following[name] for name in lists}
    return given | {"episodes": episodes}


FAULTS = (
    Fault(
        "truncation-as-termination",
        "treats a truncated episode as terminated",
        "A time limit stops the episode in a state that still has future rewards. Leaving out the "
        "bootstrap there treats that state as worth 0.",
        "End the episode at either flag, but leave out the bootstrap only if `terminated` is true.",
        Symptom.TRUNCATION,
        ALL,
        (after(END, "terminal = True", LOOPS),),
    ),
    Fault(
        "truncated-tail-not-bootstrapped",
        "doesn't bootstrap in the short windows at a time limit",
        "The last n − 1 windows of a truncated episode are shorter than n, and get no bootstrap, "
        "as if they had met a terminal state.",
        "Bootstrap from S_h, with h = min(τ+n, T), whenever S_h isn't terminal.",
        Symptom.TRUNCATION,
        ALL,
        (after("h = min(tau + n, T)", "terminal = terminal or tau + n > T", LOOPS),),
    ),
    Fault(
        "bootstrap-discount-full-n",
        "discounts the bootstrap of a shortened window by γⁿ",
        "After a truncation the last windows hold fewer than n rewards, so their bootstrap is "
        "fewer than n steps away.",
        "Discount the bootstrap by γ^(h−τ), with h = min(τ+n, T).",
        Symptom.TRUNCATION,
        SUMS,
        (
            *more_arguments("n", SUM_RETURNS, OPEN_LOOPS),
            *bootstrap_discount("power[n]", "gamma**n"),
        ),
    ),
    Fault(
        "bootstrap-after-reset",
        "bootstraps from the starting state after a truncation",
        "An environment that resets itself returns the first state of the next episode. That is "
        "not the state in which the time limit stopped this one.",
        "Keep the true last state, and bootstrap from that.",
        Symptom.TRUNCATION,
        ALL,
        (after(START, "first = S[0]", LOOPS), after(END, "S[t + 1] = first", LOOPS)),
    ),
    Fault(
        "terminal-entry-read",
        "bootstraps from the terminal state's entry",
        "A terminal state is worth 0, whatever the table holds for it. This bug stays hidden while "
        "that entry of the table is 0.",
        "Leave out the bootstrap when S_h is terminal.",
        Symptom.EPISODE_END,
        ALL,
        (
            Edit(BOOTSTRAPS, "True", (*SUM_BOXES, TREE_BACKUP)),
            TERMINAL_ACTION_IS_0,
            Edit("R[T]", "R[T] + gamma * expected_value(Q, pi, S[T])", Q_SIGMA),
            Edit("0 if h == e.terminal_time else $value", "$value", "horizon_value"),
            Edit("h != e.terminal_time", "True", "expected_sarsa_return"),
            after(
                INNERMOST,
                "if h == e.terminal_time:\n    G += gamma * expected_value(Q, pi, e.S[h])",
                Q_RECURSIONS,
            ),
        ),
    ),
    Fault(
        "terminal-entry-read-once",
        "bootstraps from the terminal state's entry when τ+n = T",
        "The test for a bootstrap is off by one. So the window that ends exactly at the terminal "
        "state reads that state's entry, though it is worth 0.",
        "In an episode that terminates, bootstrap only while τ+n < T.",
        Symptom.EPISODE_END,
        (*STATE_VALUES, *SARSAS, *EXPECTED_SARSAS, "tree-backup"),
        (
            Edit(BOOTSTRAPS, "tau + n <= T or not terminal", (*SUM_BOXES, TREE_BACKUP)),
            TERMINAL_ACTION_IS_0,
            Edit(
                "T if terminal else INFINITY",
                "T if terminal and tau + n > T else INFINITY",
                OPEN_LOOPS,
            ),
        ),
    ),
    Fault(
        "never-bootstraps",
        "adds no bootstrap to the rewards",
        "The return stops after n rewards, so rewards that come later are never learnt.",
        "Add the discounted estimate of S_h, the state after the last reward, unless S_h is "
        "terminal.",
        Symptom.WINDOW,
        (*SUMS, *PER_DECISION_TDS, "tree-backup"),
        (
            *bootstrap_discount("0", "0"),
            Edit("horizon_value(e, h, V)", "0", V_RECURSIONS),
            Edit("expected_value(Q, pi, S[h])", "0", TREE_BACKUP),
        ),
    ),
    Fault(
        "flush-dropped",
        "stops updating when the episode ends",
        "Updates come n − 1 steps after their actions. A loop that stops with the episode loses "
        "the last n − 1 updates, which are the nearest to the final reward.",
        "Go on after the end, without acting, until τ = T − 1 has been updated.",
        Symptom.EPISODE_END,
        ALL,
        in_loops(IS_LAST_UPDATE, "t == T - 1"),
    ),
    Fault(
        "flush-dropped-on-truncation",
        "stops updating when an episode is truncated",
        "The last n − 1 updates are made after a terminal state, but not after a time limit.",
        "Make all T updates, however the episode ends.",
        Symptom.TRUNCATION,
        ALL,
        in_loops(IS_LAST_UPDATE, "tau == T - 1 or (t == T - 1 and not terminal)"),
    ),
    Fault(
        "last-update-dropped",
        "never makes the last update, τ = T − 1",
        "The loop stops one update early, so the last step of each episode is never learnt from.",
        "Test for τ = T − 1 after the update, not before it.",
        Symptom.EPISODE_END,
        ALL,
        in_loops(IS_DUE, "tau >= 0 and tau < T - 1"),
    ),
    Fault(
        "flush-one-short",
        "makes one update too few after the episode ends",
        "When the episode ends, n − 1 updates remain. All of them are made but the last. At n = 1 "
        "none remain, so the bug doesn't show.",
        "Go on until the window is empty. The return of the last update has one reward.",
        Symptom.EPISODE_END,
        ALL,
        in_loops(IS_DUE, "tau >= 0 and (tau < T - 1 or n == 1)"),
    ),
    Fault(
        "short-episode-skipped",
        "learns nothing from an episode shorter than n",
        "The updates that remain at the end are made only if the window has been full, which takes "
        "n steps.",
        "Make all T updates, even when T < n.",
        Symptom.EPISODE_END,
        ALL,
        in_loops(IS_LAST_UPDATE, "tau == T - 1 or (t == T - 1 and T < n)"),
    ),
    Fault(
        "flush-repeats-update",
        "makes the update of the last full window twice",
        "The episode's last step updates the oldest entry in the window. The loop that empties the "
        "window then updates that same entry again.",
        "Drop the oldest step from the window as soon as it has been updated.",
        Symptom.EPISODE_END,
        ALL,
        (
            Edit("t - n + 1", "t - n if n <= T <= t else t - n + 1", LOOPS),
            Edit(IS_LAST_UPDATE, "tau == T - 1 and t >= T", LOOPS),
        ),
        levels=LEARNING,
    ),
    Fault(
        "terminal-state-updated",
        "also updates the terminal state",
        "The loop runs one update too far, and moves the terminal state's entry toward 0.",
        "Stop after the update of τ = T − 1.",
        Symptom.EPISODE_END,
        STATE_VALUES,
        (Edit(IS_LAST_UPDATE, "tau == (T if terminal else T - 1)", V_LOOPS),),
        levels=LEARNING,
    ),
    Fault(
        "window-crosses-episodes",
        "lets the window run on into the next episode",
        "The window isn't emptied when an episode ends. So the last returns of that episode take "
        "rewards and a bootstrap from the next one.",
        "At the end of an episode make its remaining updates, then start with an empty window.",
        Symptom.EPISODE_END,
        ALL,
        change_input=lambda given: _joined(given, also_terminated=True),
        levels=RECORDED,
    ),
    Fault(
        "window-crosses-truncation",
        "lets the window run on into the next episode after a truncation",
        "The window is cleared at a terminal state, but not at a time limit.",
        "Empty the window when the episode is `terminated` or `truncated`.",
        Symptom.TRUNCATION,
        ALL,
        change_input=lambda given: _joined(given, also_terminated=False),
        levels=RECORDED,
    ),
)
