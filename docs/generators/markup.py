"""Small pieces of Markdown and HTML that every generator uses."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import SupportsFloat
from xml.etree.ElementTree import Element, fromstring, tostring

from math_core import LatexToMathML

GENERATED = Path(__file__).parents[1] / "generated"

SUBSCRIPT = r"(?<![A-Za-z_])(\w̄?)_(?:\{([^{}]*)\}|([^\W_]|\*)(?![A-Za-z]))"
"""A symbol with its subscript, as plain text writes them: `A_k`, `G_{t:h}`, but not `n_step`."""
SUPERSCRIPT = r"\^(?:\(([^()]*)\)|\{([^{}]*)\}|(\w+))"
BARRED = r"(\w)\N{COMBINING MACRON}"
"""As in V̄. Most fonts draw this bar too small to see."""

LONGEST_UNBROKEN = 45
"""A formula with more characters of LaTeX may be too wide for a phone."""
BREAK_AFTER = ("=", "+", "−", "≤", "←")

_CONVERTER = LatexToMathML()


@cache
def mathml(latex: str, display: bool = False) -> str:
    """LaTeX as MathML. A mistyped command raises an error, and so stops the build.

    A displayed formula may end in a `\\tag` with its number. Only that goes into the search.
    """
    formula, _, tag = latex.strip().replace(r"\bar V", r"\overline V").partition(r"\tag{")
    math = _CONVERTER.convert_with_local_state(formula, displaystyle=display)
    math = math.replace("\N{COMBINING LOW LINE}", "\N{OVERLINE}")
    if len(formula) > LONGEST_UNBROKEN:
        math = _breakable(math, display)
    label = tag and f'<span class="number">({tag.removesuffix("}")})</span>'
    return f"<div data-search-exclude>{math}</div>{label}" if display else math


def _breakable(math: str, display: bool) -> str:
    """Browsers never break a line inside a formula, so cut it into pieces after its operators."""
    attributes = {"displaystyle": "true"} if display else {}
    pieces = [Element("math", attributes)]
    xml = re.sub(r"&\w+;", lambda entity: html.escape(html.unescape(entity[0])), math)
    for part in fromstring(xml):
        pieces[-1].append(part)
        if part.tag == "mo" and part.text in BREAK_AFTER and len(pieces[-1]) > 1:
            part.set("form", "infix")
            pieces.append(Element("math", attributes))
    if len(pieces) == 1:
        return math
    return "".join(tostring(piece, "unicode", method="html") for piece in pieces)


def scripts(text: str) -> str:
    """HTML in which the subscripts and powers of plain text are set as such."""
    text, count = re.subn(SUBSCRIPT, r"\1<sub>\2\3</sub>", text)
    if count:
        return scripts(text)
    return re.sub(
        BARRED, r'<span class="bar">\1</span>', re.sub(SUPERSCRIPT, r"<sup>\1\2\3</sup>", text)
    )


def rich(text: str) -> str:
    """Text with `$LaTeX$` and `**bold**`, for use inside HTML."""
    parts = text.split("$")
    parts[::2] = [re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", html.escape(p)) for p in parts[::2]]
    parts[1::2] = map(mathml, parts[1::2])
    return "".join(parts)


def plain(text: str) -> str:
    """The package's plain text, which stays text in Markdown. `A_{t+1}` gets its subscript."""
    parts = " ".join(text.split()).split("`")
    for index in range(0, len(parts), 2):
        part = scripts(html.escape(parts[index], quote=False))
        parts[index] = re.sub(r"[\\*_|\[\]$]", lambda mark: f"&#{ord(mark[0])};", part)
    return "`".join(parts)


def number(value: SupportsFloat) -> str:
    """A number as a person writes it."""
    return f"{float(value):.9g}".replace("-", "−")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def blocks(*parts: str) -> str:
    """Paragraphs, tables and the like, one after another. Empty ones are left out."""
    return "\n\n".join(filter(None, parts))


def bullets(items: Iterable[str]) -> str:
    """A Markdown list."""
    return "\n".join(f"- {item}" for item in items)


def fold(summary: str, body: str, id: str = "", kind: str = "fold") -> str:
    """A block that opens on a click, or when a link leads to its `id`."""
    attributes = f"\n    attrs: {{id: {id}}}" if id else ""
    return f"/// details | {summary}\n    type: {kind}{attributes}\n\n{body}\n///"


def unsearched(body: str) -> str:
    """Markdown that the search leaves out, because another page is the place to find it."""
    # The indexer starts again at the first closing tag of the same name, so this is no `div`.
    return f"<section data-search-exclude markdown>\n\n{body}\n\n</section>"


def codes(names: Iterable[str]) -> str:
    """Names as code, with commas between."""
    return ", ".join(f"`{name}`" for name in names)
