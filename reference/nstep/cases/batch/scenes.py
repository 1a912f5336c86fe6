"""What each golden batch case shows. `drafting.py` fills in the numbers.

A row is drawn as text, with a letter a step: T terminated, X truncated, B both, m masked, and
. none of these.
"""

from typing import Any, NamedTuple


class Scene(NamedTuple):
    """A case, for every algorithm that has the fields it sets, or for `only` some of them."""

    name: str
    rows: list[str]
    description: str
    fields: dict[str, Any]
    only: list[str]


def _scene(name: str, rows: str, description: str, only: str = "", **fields: Any) -> Scene:
    return Scene(name, rows.split(), description, fields, only.split())


DRAWN = "drawn anew for each step"
WHOLE = "drawn from the whole numbers"

BUFFERS = "n-step-return n-step-transition"
WEIGHTED = "per-decision-return control-variate-return v-trace tree-backup-return q-sigma-return"
_MASKED = "masked-discounted-return masked-lambda-return masked-gae"
_SCANS = f"n-step-return discounted-return lambda-return gae v-trace retrace {_MASKED}"

_MIXED = ".....T....X...."
_WHOLE_EPISODES = ".....T....T"
_LONG = "." * 21 + "T" + "." * 9 + "X" + "." * 15 + "T"
_TIES = {
    "next_action_values": [[[1.5, 1.5], [2.0, 2.0], [0.5, -1.0], [3.0, 3.0], [1.0, 2.0]]],
    "next_actions": [[1, 0, 1, 1, 0]],
}

# fmt: off
MIXED = (
    _scene("one-episode", ".....T", "One whole episode, and nothing else."),
    _scene("several-episodes", "...T....TT..T", "No window crosses the end of an episode."),
    _scene("truncation", "...X....X..T", "A time limit ends the window, which bootstraps there."),
    _scene("both-flags", "...B..B", "A terminal state on the time limit is still terminal."),
    _scene("open-end", "..T.....", "The data stop inside an episode: the last windows bootstrap."),
    _scene("integer-rewards", "...T...T", "Whole rewards, whose returns aren't whole.",
           rewards=WHOLE),
    _scene("parallel", "...... ..T... ....X.", "Three environments that share nothing."),
    _scene("per-step", _MIXED, "γ and λ at index t weight what follows step t.", gamma=DRAWN),
    _scene("horizon", _MIXED, "A horizon of three steps on a return that has a λ.", n=3, lam=0.8),
    _scene("long", _LONG, "Long episodes at a γ near 1.", f"{BUFFERS} gae v-trace retrace",
           gamma=0.99),
    _scene("one-step", "X", "A single step, cut off.", f"{BUFFERS} gae lambda-return"),
    _scene("n-1", _MIXED, "At n = 1 a window is one step.", f"{BUFFERS} gae v-trace retrace", n=1),
    _scene("n-2", "....T...T", "Two-step windows over whole episodes.", BUFFERS, n=2),
    _scene("n-5", ".......T...X.......T", "Five-step windows, full and cut short.", BUFFERS, n=5),
    _scene("short-terminal", "..T", "An episode that is shorter than n.", BUFFERS, n=5),
    _scene("short-open", "...", "Fewer than n steps, and no end among them.", BUFFERS, n=5),
    _scene("undiscounted", _MIXED, "At γ = 1 only the ends stop a sum.", "n-step-return gae",
           gamma=1.0),
    _scene("myopic", "...T..", "At γ = 0 the return is the reward.", "n-step-return", gamma=0.0),
    _scene("wrap-around", "........", "Windows run over the array's edge, and stop at the pointer.",
           write_pointer=3),
    _scene("wrap-around-episodes", "..T...T..", "A ring of whole episodes, one across its edge.",
           write_pointer=3),
    _scene("wrap-around-parallel", "....X.. ..T....", "Two rings, one insert past their capacity.",
           write_pointer=1),
    _scene("lambda-0", _MIXED, "At λ = 0 only one step counts.", "lambda-return gae", lam=0.0),
    _scene("lambda-1", _MIXED, "At λ = 1 the whole window counts.", "lambda-return gae retrace",
           lam=1.0),
    _scene("lambda", "....T...T", "A λ below 1 on top of the off-policy weights.", WEIGHTED,
           lam=0.7),
    _scene("stale-values", "....T...", "next_values and values come from different tables.",
           "gae v-trace control-variate-return", values=DRAWN),
    _scene("ties", "....T", "An action that ties for the maximum is greedy.", "watkins-q-lambda",
           **_TIES),
    _scene("impossible-action", "....T", "An action that π never takes cuts the trace.",
           f"{WEIGHTED} retrace", target=[[0.6, 0.9, 0.0, 0.5, 1.0]]),
    _scene("sigma-0", "....T", "At σ = 0 it is tree backup.", sigma=0.0),
    _scene("sigma-1", "....T", "At σ = 1 it samples, with a control variate.", sigma=1.0),
    _scene("thresholds", "....T...T", "Three thresholds, each of which clips some ratios only.",
           rho_max=1.5, c_max=0.8, advantage_rho_max=2.0),
    _scene("rho-threshold", "....T...T", "ρ̄ above 1, while the trace is still clipped at 1.",
           rho_max=2.0, advantage_rho_max=1.5),
    _scene("leaky", "....T...T", "A share of each ratio escapes clipping.", leak=0.3, lam=0.9),
    _scene("unclipped", "....T", "With a leak of 1 nothing is clipped.", leak=1.0),
)
"""Features together, as a buffer has them. A terminal state has some value stored for it."""

SEPARATE = (
    _scene("plain", ".....T", "One whole episode."),
    _scene("plain-episodes", "....T.....TT..T", "Whole episodes, one of them a single step."),
    _scene("plain-long", "." * 127 + "T", "γ to the power of t underflows in float32.", _SCANS,
           gamma=0.4),
    _scene("plain-n-1", _WHOLE_EPISODES, "One-step targets over whole episodes.", BUFFERS, n=1),
    _scene("n-1-open-end", "..T... ....T.", "One-step targets of a rollout with no time limit.",
           n=1, next_values=DRAWN, only="n-step-return"),
    _scene("plain-n-5", ".......T..T", "Episodes longer and shorter than n.", BUFFERS, n=5),
    _scene("plain-undiscounted", _WHOLE_EPISODES, "Whole episodes at γ = 1.", _SCANS, gamma=1.0),
    _scene("plain-lambda-1", _WHOLE_EPISODES, "Whole episodes at λ = 1.", "lambda-return gae",
           lam=1.0),
    _scene("plain-lambda", _WHOLE_EPISODES, "Whole episodes at a λ below 1.",
           f"{WEIGHTED} retrace", lam=0.7),
    _scene("plain-thresholds", _WHOLE_EPISODES, "Whole episodes, with ρ̄ above 1.",
           rho_max=2.0, advantage_rho_max=1.5),
    _scene("only-truncation", "...X....X..T", "Two time limits, where the returns bootstrap."),
    _scene("only-both-flags", "...B...B", "Terminal states that fall on the time limit."),
    _scene("only-open-end", "......", "Part of one episode: the last windows bootstrap."),
    _scene("only-open-end-episodes", "...T.....", "A whole episode, and part of the next."),
    _scene("only-open-end-one-step", "....T.", "An episode ends at the last step but one.",
           "n-step-return discounted-return lambda-return gae v-trace"),
    _scene("only-terminal-entry", _WHOLE_EPISODES, "What is stored for a terminal state is unread.",
           _MASKED, next_values=DRAWN),
    _scene("both-flags", "...B..B", "A terminal state on the time limit is still terminal.",
           _MASKED, next_values=DRAWN),
    _scene("open-end", "..T.....", "The terminal value is unread, but the last one is read.",
           _MASKED, next_values=DRAWN),
    _scene("only-parallel", ".....T ..T..T T...TT", "Environments that end at different steps."),
    _scene("parallel-open-end", "...... ..T... .....T", "A rollout that has no time limit."),
    _scene("only-wrap-around", "..T...T..", "Whole episodes in a ring.", "n-step-return",
           write_pointer=3),
    _scene("only-short-stream", "..T", "Fewer steps than n.", "n-step-return", n=5),
    _scene("only-integer-rewards", ".....T", "One episode with whole rewards.", rewards=WHOLE),
    _scene("only-per-step-gamma", _WHOLE_EPISODES, "Each step has its own γ.", gamma=DRAWN),
    _scene("only-per-step-lambda", _WHOLE_EPISODES, "Each step has its own λ.", lam=DRAWN),
    _scene("only-horizon", _WHOLE_EPISODES, "Whole episodes, with both n and λ.", n=3, lam=0.8),
    _scene("only-stale-values", ".....T", "One state has two values.", values=DRAWN),
    _scene("only-ties", "....T", "Two actions are greedy.", "watkins-q-lambda", **_TIES),
    _scene("only-trace-threshold", _WHOLE_EPISODES, "The trace is clipped below 1.", c_max=0.8),
    _scene("only-leak", _WHOLE_EPISODES, "Leaky V-trace on whole episodes.", leak=0.3),

    _scene("padded-short", ".Tm", "Two tokens, and one of padding.", _MASKED),
    _scene("padded", ".....Tmmm", "Padding after the last token isn't bootstrapped from.", _MASKED),
    _scene("padded-parallel", ".....T ..Tmmm Tmmmmm", "Responses of three lengths.", _MASKED),
    _scene("only-left-padding", "mmm....T", "A prompt, or padding, before the response.", _MASKED),
    _scene("padded-both-sides", "mm...Tm m..Tmmm", "Prompts and responses differ in length.",
           _MASKED),
    _scene("gap-short", ".mT", "Two tokens, with a masked one between them.", _MASKED),
    _scene("only-masked-gap", "..mm..m.T", "Observation tokens take no time.", _MASKED),
    _scene("gap-undiscounted", "..mm..Tm", "Observation tokens at γ = 1.", _MASKED, gamma=1.0),
    _scene("gap-parallel", "..mm..T .m..Tmm m.mmm.T", "Conversations of several turns.", _MASKED),
    _scene("only-masked-reward", "....Tmmm", "Rewards under the padding are unread.", _MASKED,
           rewards=DRAWN),
    _scene("gap-rewards", "..mm..Tm", "Rewards at observation tokens are unread.", _MASKED,
           rewards=DRAWN),
    _scene("only-autoreset", "...Tm..TmTm..T", "A filler step follows each episode.", _MASKED),
    _scene("autoreset-truncation", "..Xm...Xm.T", "A filler step follows each time limit.",
           _MASKED),
    _scene("autoreset-parallel", "..Tm.... ....Xm.. .......T", "A rollout with next-step resets.",
           _MASKED),
)
"""Each feature by itself, so that code which lacks one feature is still tested on the others."""
# fmt: on
