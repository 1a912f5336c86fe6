"""The look that every plot shares. The colours stay distinct for colour-blind readers."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nstep import extras

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Figure
else:
    Figure = Any  # Only drawing needs matplotlib.

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
"""From the palette of Okabe and Ito."""
MARKERS = "os^Dv<>pXP"

STYLE: Any = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "figure.constrained_layout.h_pad": 0.1,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.markersize": 4,
}


def save(draw: Callable[[Figure], None], path: Path) -> None:
    """Let `draw` fill a figure, and write it."""
    extras.require("matplotlib", "Drawing a plot")
    import matplotlib.figure

    with matplotlib.rc_context(STYLE):
        figure = matplotlib.figure.Figure(figsize=(8, 5), dpi=110, layout="constrained")
        draw(figure)
        figure.savefig(path)


def series_styles(count: int) -> list[dict[str, Any]]:
    """A colour and a marker for each series. Once the colours repeat, the lines are dashed."""
    return [
        {"color": COLOURS[i % len(COLOURS)], "marker": MARKERS[i % len(MARKERS)]}
        | ({"ls": "--"} if i >= len(COLOURS) else {})
        for i in range(count)
    ]


def curve(axes: Any, x: Any, mean: Any, margin: Any, **style: Any) -> None:
    """A line in a band of ± `margin`. A NaN leaves a gap."""
    (line,) = axes.plot(x, mean, **style)
    low, high = np.subtract(mean, margin), np.add(mean, margin)
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
