"""The playground's form, with its worlds and algorithms as JSON for its scripts."""

import json
from typing import Any

from nstep.spec import ALGORITHMS, Algorithm
from nstep.worlds.builtin import CLIFF_SHAPE, MOVES, cliff_walking, random_walk
from nstep.worlds.mdp import MDP, Outcome

GRID_ROWS, GRID_COLUMNS = 6, 9
GRID_START, GRID_GOAL = 28, 16
STEP_CAP = 500

SCRIPTS = [
    "examples/nstep.js",
    *(f"assets/playground/{name}.js" for name in ("truth", "run", "drawing", "page")),
]
# The label, the least value, the greatest, the step and the default.
SLIDERS: dict[str, tuple[str, float, float, float, float]] = {
    "n": ("n", 1, 32, 1, 1),
    "alpha": ("α", 0.01, 1, 0.01, 0.5),
    "gamma": ("γ", 0, 1, 0.01, 0.95),
    "epsilon": ("ε", 0, 1, 0.01, 0.1),
    "b": ("ε of b", 0.01, 1, 0.01, 0.3),
    "sigma": ("σ", 0, 1, 0.05, 0.5),
}
CURVES = {
    "steps": "steps an episode",
    "reward": "reward an episode",
    "error": "error of the values",
}


def gridworld() -> MDP:
    """An open grid in which reaching the goal pays 1, and nothing else pays."""

    def outcome(state: int, down: int, right: int) -> Outcome:
        row, column = state // GRID_COLUMNS + down, state % GRID_COLUMNS + right
        moves = state != GRID_GOAL and 0 <= row < GRID_ROWS and 0 <= column < GRID_COLUMNS
        following = row * GRID_COLUMNS + column if moves else state
        return Outcome(1, following, int(moves and following == GRID_GOAL))

    states = range(GRID_ROWS * GRID_COLUMNS)
    transitions = [[[outcome(state, *move)] for move in MOVES] for state in states]
    return MDP([int(state == GRID_START) for state in states], transitions, frozenset({GRID_GOAL}))


def worlds() -> dict[str, dict[str, Any]]:
    """Each world, with what is needed to draw it."""
    cliff = {47: "Goal"} | dict.fromkeys(range(37, 47), "−100")
    return {
        "grid": _world("Gridworld", gridworld(), GRID_COLUMNS, {GRID_GOAL: "+1"}, 40),
        "walk": _world("Random walk", random_walk(), 21, {0: "−1", 20: "+1"}, 20),
        "cliff": _world("Cliff", cliff_walking(), CLIFF_SHAPE[1], cliff, 200),
    }


def link(algorithm: Algorithm) -> str:
    """From an algorithm's page to the playground, with that algorithm chosen."""
    query = f"algorithm={algorithm.id}"
    if algorithm.state_values:
        epsilon = 0.8 if algorithm.needs_behaviour else 1
        query += f"&world=walk&n2=4&alpha=0.2&gamma=1&epsilon={epsilon}&b=1&curve=error"
    return f"../playground.md?{query}"


def form() -> str:
    """It stays hidden without scripts."""
    names = {id: world["name"] for id, world in worlds().items()}
    speeds = {"4": "slow", "25": "medium", "1000": "fast"}
    buttons = {"play": "Play", "step": "Step", "finish": "Episode", "restart": "Restart"}
    data = {"worlds": worlds(), "algorithms": {id: _facts(a) for id, a in ALGORITHMS.items()}}
    parts = [
        '<link rel="stylesheet" href="../assets/playground/playground.css">',
        '<form class="playground" autocomplete="off" hidden>',
        f'<script type="application/json">{json.dumps(data)}</script>',
        f'<div class="choices"><label>World {_select("world", names, "grid")}</label>',
        f"<label>Speed {_select('speed', speeds, '25')}</label>",
        '<label>Seed <input type="number" name="seed" value="3"></label></div>',
        '<div class="controls">',
        *(f'<button type="button" id="{id}">{text}</button>' for id, text in buttons.items()),
        _slider("episode", "Episodes played", 0, 40, 1, 1),
        f'</div><div class="sides">{_side("", "Left")}{_side("2", "Right")}</div>',
        f'<div class="choices"><label>Learning curve {_select("curve", CURVES, "steps")}</label>',
        '</div><div class="curves"></div><div class="key"><span></span><span></span></div></form>',
        "<noscript>The playground needs JavaScript.</noscript>",
        *(f'<script src="../{script}" defer></script>' for script in SCRIPTS),
    ]
    return f"<section data-search-exclude>{''.join(parts)}</section>"


def _side(suffix: str, title: str) -> str:
    names = {id: algorithm.name for id, algorithm in ALGORITHMS.items()}
    sliders = dict(SLIDERS)
    if suffix:
        sliders["n"] = (*SLIDERS["n"][:-1], 10)

    def twin(name: str) -> str:
        """The right side's field names the left one's, which gives its default."""
        return f' data-twin="{name}"' if suffix else ""

    choice = _select(
        f"algorithm{suffix}", names, "sarsa", f'aria-label="Algorithm"{twin("algorithm")}'
    )
    inputs = "".join(_slider(name + suffix, *sliders[name], twin(name)) for name in sliders)
    return (
        f'<fieldset aria-label="{title} side">{choice}<div class="world"></div>'
        f'<p class="latest"></p><div class="sliders">{inputs}</div></fieldset>'
    )


def _select(name: str, options: dict[str, str], default: str, attributes: str = "") -> str:
    items = (
        f'<option value="{value}"{" selected" * (value == default)}>{text}</option>'
        for value, text in options.items()
    )
    return f'<select name="{name}" {attributes}>{"".join(items)}</select>'


def _slider(
    name: str, label: str, low: float, high: float, step: float, value: float, attributes: str = ""
) -> str:
    span = f'min="{low}" max="{high}" step="{step}" value="{value}"'
    slider = f'<input type="range" name="{name}" {span}{attributes}>'
    return f'<label>{label} {slider}<output aria-hidden="true"></output></label>'


def _world(
    name: str, mdp: MDP, columns: int, marks: dict[int, str], episodes: int
) -> dict[str, Any]:
    """The states with `marks` are those in which no action is ever chosen."""
    transitions = [[[o._asdict() for o in outcomes] for outcomes in row] for row in mdp.transitions]
    return {
        "name": name,
        "mdp": {"start": mdp.start, "transitions": transitions, "terminal": sorted(mdp.terminal)},
        "states": [state for state in range(len(mdp.start)) if state not in marks],
        "actions": ["←", "→"] if len(transitions[0]) == 2 else ["↑", "→", "↓", "←"],
        "columns": columns,
        "marks": marks,
        "episodes": episodes,
        "stepCap": STEP_CAP,
    }


def _facts(algorithm: Algorithm) -> dict[str, Any]:
    return {
        "id": algorithm.id,
        "name": algorithm.name,
        "stateValues": algorithm.state_values,
        "offPolicy": algorithm.needs_behaviour or algorithm.id == "tree-backup",
        "weighted": algorithm.weighted,
        "usesSigma": algorithm.needs_sigma,
    }
