"""Faults at the end of an episode."""

from typing import Any

from nstep.faults.fault import Fault, Symptom
from nstep.faults.patching import Edit
from nstep.faults.places import (
    ALL,
    LEARNING,
    Q_SIGMA,
    RECORDED,
    RETURNS,
    RETURNS_KNOW_N,
    SARSAS,
    SUM_BOXES,
    SUMS,
    TREE_BACKUP,
    after,
    bootstrap_discount,
    in_loops,
)

LAST_UPDATE = "if tau == T - 1:"
BOOTSTRAPS = "if h < T or not terminal:"
TERMINAL_ACTION_IS_0 = Edit(
    "Q[S[h], A[h]]", "Q[S[h], 0 if h == T and terminal else A[h]]", SUM_BOXES
)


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
        "A time limit cuts an episode off in a state that still has a future. Bootstrapping 0 "
        "there teaches the agent that the world ends.",
        "Stop at either flag, but leave out the bootstrap only when the state is terminal.",
        Symptom.TRUNCATION,
        ALL,
        in_loops("T = t + 1", "T, terminal = t + 1, True"),
    ),
    Fault(
        "truncated-tail-not-bootstrapped",
        "bootstraps after a truncation only from full windows",
        "The last n − 1 windows of a truncated episode are shorter than n, and get no bootstrap, "
        "as if they had met a terminal state.",
        "Bootstrap from S_h, with h = min(τ+n, T), whenever S_h isn't terminal.",
        Symptom.TRUNCATION,
        ALL,
        in_loops("h = min(tau + n, T)", "h, terminal = min(tau + n, T), terminal or tau + n > T"),
    ),
    Fault(
        "bootstrap-discount-full-n",
        "discounts the bootstrap of a shortened window by γⁿ",
        "After a truncation the last windows hold fewer than n rewards, so their bootstrap is "
        "fewer than n steps away.",
        "Discount the bootstrap by γ^(h−τ), with h = min(τ+n, T).",
        Symptom.TRUNCATION,
        SUMS,
        (*bootstrap_discount("power[n] * ", "gamma**n * "), *RETURNS_KNOW_N),
    ),
    Fault(
        "bootstrap-after-reset",
        "bootstraps from the starting state after a truncation",
        "An environment that resets itself returns the first state of a new episode in place of "
        "the state where the old one was cut off.",
        "Keep the true last state, and bootstrap from that.",
        Symptom.TRUNCATION,
        ALL,
        (
            *in_loops("S[0] = world.start()", "S[0] = first = world.start()"),
            *in_loops("T = t + 1", "T, S[t + 1] = t + 1, first"),
        ),
    ),
    Fault(
        "terminal-entry-read",
        "bootstraps from the terminal state's entry",
        "A terminal state is worth 0, whatever the table holds for it. This hides for as long as "
        "that entry is 0.",
        "Leave out the bootstrap when S_h is terminal.",
        Symptom.EPISODE_END,
        ALL,
        (
            Edit(BOOTSTRAPS, "if True:", (*SUM_BOXES, TREE_BACKUP)),
            TERMINAL_ACTION_IS_0,
            Edit("G = R[T]", "G = R[T] + gamma * expected_value(Q, pi, S[T])", Q_SIGMA),
            Edit("0 if h == e.terminal_time else V[e.S[h]]", "V[e.S[h]]", RETURNS),
            Edit("if h != e.terminal_time:", "if True:", RETURNS),
            after(
                "    last, G = innermost_return(e, h, Q)",
                "    if h == e.terminal_time:\n        G += gamma * expected_value(Q, pi, e.S[h])",
                RETURNS,
            ),
        ),
    ),
    Fault(
        "terminal-entry-read-once",
        "bootstraps from the terminal state's entry when τ+n = T",
        "The test for a bootstrap is off by one, so the one full window that ends in the terminal "
        "state reads its entry.",
        "In an episode that terminates, bootstrap only while τ+n < T.",
        Symptom.EPISODE_END,
        ("td", *SARSAS),
        (Edit(BOOTSTRAPS, "if tau + n <= T or not terminal:", SUM_BOXES), TERMINAL_ACTION_IS_0),
    ),
    Fault(
        "never-bootstraps",
        "adds no bootstrap to the rewards",
        "The return is only the n rewards, so nothing further away is ever learnt.",
        "Add γ^(h−τ) times the estimate at the horizon, unless S_h is terminal.",
        Symptom.WINDOW,
        SUMS,
        bootstrap_discount("0 * ", "0 * "),
    ),
    Fault(
        "flush-dropped",
        "stops updating when the episode ends",
        "Updates lag n − 1 steps behind the actions. Leaving the loop with the last step loses "
        "the last n − 1 of them, which are the ones nearest to the final reward.",
        "Go on after the end, without acting, until τ = T − 1 has been updated.",
        Symptom.EPISODE_END,
        ALL,
        in_loops(LAST_UPDATE, "if t == T - 1:"),
    ),
    Fault(
        "flush-dropped-on-truncation",
        "stops updating when an episode is truncated",
        "The last n − 1 updates are made after a terminal state, but not after a time limit.",
        "Make all T updates, however the episode ends.",
        Symptom.TRUNCATION,
        ALL,
        in_loops(LAST_UPDATE, "if tau == T - 1 or (t == T - 1 and not terminal):"),
    ),
    Fault(
        "last-update-dropped",
        "never makes the last update, τ = T − 1",
        "The loop ends one update early, so the entry that led to the end is never learnt.",
        "Test for τ = T − 1 after the update, not before it.",
        Symptom.EPISODE_END,
        ALL,
        in_loops("if tau >= 0:", "if 0 <= tau < T - 1:"),
    ),
    Fault(
        "flush-one-short",
        "makes one update too few after the episode ends",
        "The updates that remain at the end are made, except the last. At n = 1 none remain, so "
        "nothing shows.",
        "Empty the window completely: the last update has one reward.",
        Symptom.EPISODE_END,
        ALL,
        in_loops("if tau >= 0:", "if tau >= 0 and (tau < T - 1 or n == 1):"),
    ),
    Fault(
        "short-episode-skipped",
        "learns nothing from an episode shorter than n",
        "The remaining updates are made only if the window has once been full.",
        "Make all T updates, even when T < n.",
        Symptom.EPISODE_END,
        ALL,
        in_loops(LAST_UPDATE, "if tau == T - 1 or (t == T - 1 and T < n):"),
    ),
    Fault(
        "flush-repeats-update",
        "makes the update of the last full window twice",
        "The last step updates the oldest entry of the window. Emptying the window then begins "
        "with that same entry.",
        "Drop the oldest step from the window as soon as it has been updated.",
        Symptom.EPISODE_END,
        ALL,
        (
            *in_loops("tau = t - n + 1", "tau = t - n if n <= T <= t else t - n + 1"),
            *in_loops(LAST_UPDATE, "if tau == T - 1 and t >= T:"),
        ),
        levels=LEARNING,
    ),
    Fault(
        "terminal-state-updated",
        "also updates the terminal state",
        "The loop runs one update too far, and moves the terminal state's entry toward 0.",
        "The last update is τ = T − 1.",
        Symptom.EPISODE_END,
        ("td",),
        (Edit(LAST_UPDATE, "if tau == (T if terminal else T - 1):", "boxes/td.py"),),
        levels=LEARNING,
    ),
    Fault(
        "window-crosses-episodes",
        "lets the window run on into the next episode",
        "The stored steps aren't used up and cleared at an episode's end, so its last returns "
        "take rewards and a bootstrap from the next one.",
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
        "End the window at either flag.",
        Symptom.TRUNCATION,
        ALL,
        change_input=lambda given: _joined(given, also_terminated=False),
        levels=RECORDED,
    ),
)
