"""The page on deep RL: each step of a return beside its code, and the ways for a row to end."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

from docs.generators.diagrams import svg
from docs.generators.equations import ARGUMENTS, Recursion
from docs.generators.markup import blocks, fold, number, unsearched
from nstep.spec import steps, streams

NAMES = ARGUMENTS | {
    "lam": r"\lambda",
    "V_next": "V(S_{t+1})",
    "delta": r"\delta_t",
    "advantage": r"\hat A_{t+1:h}",
    "error": "E_{t+1:h}",
    "c": "c_{t+1}",
}
STEPS: dict[str, tuple[str, Callable[..., Any], Callable[..., Any], dict[str, str]]] = {
    # The left side, the step, the function that runs it, and its own names for some arguments.
    "n-step": ("G_{t:h}", steps.td_step, streams.n_step_returns, {}),
    "lambda": ("G_{t:h}", streams.lambda_step, streams.lambda_returns, {}),
    "gae": (r"\hat A_{t:h}", streams.gae_step, streams.gae, {}),
    "retrace": ("G_{t:h}", streams.off_policy_step, streams.retrace_returns, {}),
    "v-trace": (
        "E_{t:h}",
        streams.v_trace_step,
        streams.v_trace,
        {"rho": r"\bar\rho_t", "c": "c_t"},
    ),
}

GAMMA, REWARDS, VALUES = 0.5, [1, 2, 4], [6, 8, 16, 12]
"""The example of the pictures: three steps, and the values of their four states."""
LEFT, SPACING, LINE = 22, 88, 34


def beside(name: str) -> str:
    """A step as an equation, printed from its code, beside that code."""
    left, step, whole, names = STEPS[name]
    equation = f"$$\n{left} = {Recursion(step, '', NAMES | names).latex()}\n$$"
    pair = blocks('<div class="beside" markdown>', equation, _code(step, bare=True), "</div>")
    return unsearched(blocks(pair, fold(f"The whole of `{whole.__name__}`", _code(whole))))


def _code(function: Callable[..., Any], bare: bool = False) -> str:
    source = inspect.getsource(function)
    if bare:  # Without its docstring and types.
        definition = ast.parse(source).body[0]
        assert isinstance(definition, ast.FunctionDef)
        head = f"def {function.__name__}({', '.join(inspect.signature(function).parameters)}):"
        source = "\n    ".join([head, *map(ast.unparse, definition.body[1:])])
    return f"```python\n{source.strip()}\n```"


def ending(kind: str) -> str:
    """The example with a `terminal` end, a `time-limit` or a `mask`, and its first return."""
    terminal, mask = kind != "time-limit", [True, kind != "mask", True]
    stream = streams.Stream(
        REWARDS, [False, False, terminal], [False, False, not terminal], [GAMMA] * 3
    )
    G: Any = streams.masked_discounted_returns(stream, mask, VALUES[1:])[0]
    terms = [reward for reward, kept in zip(REWARDS, mask, strict=True) if kept]
    terms += [] if terminal else [VALUES[-1]]
    factors = ["", "γ × ", "γ² × ", "γ³ × "]
    total = " + ".join(f"{factor}{term}" for factor, term in zip(factors, terms, strict=False))
    parts = [
        _step(k, reward, kept) for k, (reward, kept) in enumerate(zip(REWARDS, mask, strict=True))
    ]
    end = LEFT + 3 * SPACING
    if terminal:
        parts.append(
            f'<rect class="terminal" x="{end - 9}" y="{LINE - 9}" width="18" height="18"/>'
        )
    else:
        parts.append(f'<circle class="state read" cx="{end}" cy="{LINE}" r="9"/>')
        parts.append(
            f'<line class="masked" x1="{end + 18}" y1="8" x2="{end + 18}" y2="{LINE + 14}"/>'
        )
    parts.append(_text(end, LINE + 28, f"V = {0 if terminal else VALUES[-1]}"))
    parts.append(f'<text x="{LEFT - 10}" y="{LINE + 56}">G₀ = {total} = {number(G)}</text>')
    return svg("lag ending", f"Its return is {total}", end + 34, LINE + 66, "".join(parts))


def _step(k: int, reward: float, kept: bool) -> str:
    x, style = LEFT + k * SPACING, "" if kept else "masked"
    return (
        f'<line class="{style}" x1="{x}" y1="{LINE}" x2="{x + SPACING}" y2="{LINE}"/>'
        f'<circle class="state {style}" cx="{x}" cy="{LINE}" r="9"/>'
        + _text(x + SPACING / 2, LINE - 10, f"R = {reward}" if kept else "masked")
    )


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="middle">{text}</text>'
