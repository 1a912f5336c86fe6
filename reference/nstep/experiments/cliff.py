"""What the experiments on the cliff share: greedy paths, and maps of values."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from nstep import plotting
from nstep.settings import Floats
from nstep.worlds.builtin import CLIFF_SHAPE, cliff_walking
from nstep.worlds.mdp import MDP

CLIFF = cliff_walking()
SHAPE = (CLIFF.states, CLIFF.actions)
START = CLIFF.start.index(1)
(GOAL,) = CLIFF.terminal
GROUND = slice(0, START + 1)
"""The states that an agent acts in: all but the cliff and the goal."""
SHORTEST = 13


def greedy_path(Q: Floats, world: MDP = CLIFF) -> list[int]:
    """The states from the start up to the goal, or up to the first one that comes again."""
    path = [START]
    while path[-1] != GOAL and path[-1] not in path[:-1]:
        (outcome,) = world.transitions[path[-1]][int(Q[path[-1]].argmax())]
        path.append(outcome.next_state)
    return path


def path_length(Q: Floats, world: MDP = CLIFF) -> float:
    """The steps of the greedy path, or NaN if it never reaches the goal."""
    path = greedy_path(Q, world)
    return len(path) - 1 if path[-1] == GOAL else math.nan


def tally(lengths: Sequence[float]) -> str:
    """How often each length comes, as `21 of 13 steps, 9 of 15 steps`."""
    counts = Counter(length for length in lengths if not math.isnan(length))
    parts = [f"{count} of {length:g} steps" for length, count in sorted(counts.items())]
    lost = len(lengths) - counts.total()
    return ", ".join(parts + [f"{lost} without a path"] * (lost > 0))


def draw_map(axes: Any, Q: Floats, title: str) -> None:
    """The greatest action value of each state, with the greedy path's cells outlined."""
    from matplotlib.patches import Rectangle

    values = np.full(CLIFF.states, np.nan)
    values[GROUND] = Q[GROUND].max(axis=1)
    image = axes.imshow(values.reshape(CLIFF_SHAPE), cmap="cividis")
    for state, value in enumerate(values[GROUND]):
        row, column = divmod(state, CLIFF_SHAPE[1])
        ink = "black" if image.norm(value) > 0.5 else "white"
        text = f"{value:.{1 if abs(value) < 99.95 else 0}f}".replace("-", "−")
        axes.text(column, row, text, ha="center", va="center", color=ink, size=7.5)
    for state in greedy_path(Q):
        row, column = divmod(state, CLIFF_SHAPE[1])
        for colour, width, layer in (("white", 3, 2.6), (plotting.COLOURS[1], 1.6, 2.7)):
            outline: Any = {"color": colour, "linewidth": width, "zorder": layer, "clip_on": False}
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, **outline))
    axes.text(5.5, 3, "the cliff", ha="center", va="center", color="0.3")
    axes.text(11, 3, "goal", ha="center", va="center", color="0.3", size=7.5)
    length = path_length(Q)
    path = "no path to the goal" if math.isnan(length) else f"a path of {length} steps"
    axes.set(title=f"{title}: {path}", xlabel="Column", ylabel="Row", yticks=range(CLIFF_SHAPE[0]))
    axes.grid(False)
