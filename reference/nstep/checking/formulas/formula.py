"""What an implementation computes, beside what is right."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict, dataclass

WIDTH = 96
_MARGIN = len("  yours   ")


@dataclass(frozen=True)
class Formula:
    """One wrong output, in symbols."""

    where: str
    """The situation and the output, as in "At time limits, advantages[1]"."""
    yours: str
    right: str

    def to_json(self) -> dict[str, str]:
        """An item of `formulas` in `--json`."""
        return asdict(self)

    def lines(self) -> list[str]:
        """The heading and both formulas, with ^ under each term that the other one lacks."""
        yours, right = _pieces(self.yours), _pieces(self.right)
        return [
            *textwrap.wrap(f"{self.where}:", WIDTH, break_on_hyphens=False),
            *_marked("yours", yours, right),
            *_marked("right", right, yours),
        ]

    def __str__(self) -> str:
        return "\n".join(self.lines())


def _pieces(text: str) -> list[str]:
    """The text, cut before each term and around each square bracket."""
    cuts = [
        found.start()
        for found in re.finditer(r"(?<= )[+−] |\[|(?<=\[)|\]", text)
        if text.count("(", 0, found.start()) == text.count(")", 0, found.start())
    ]
    return [text[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]


def _marked(label: str, pieces: list[str], others: list[str]) -> Iterator[str]:
    shared = {*map(_bare, others), "[", "]"}
    rows = [["", ""]]
    for piece in pieces:
        if rows[-1][0] and piece != "]" and _MARGIN + _width(rows[-1][0] + piece) > WIDTH:
            rows.append(["", ""])
        mark = " " if _bare(piece) in shared else "^"
        rows[-1][0] += piece
        rows[-1][1] += (mark * _width(piece.rstrip())).ljust(_width(piece))
    for number, (text, marks) in enumerate(rows):
        yield f"  {'' if number else label}".ljust(_MARGIN) + text.rstrip()
        if "^" in marks:
            yield " " * _MARGIN + marks.rstrip()


def _bare(piece: str) -> str:
    """A term, whether or not it comes first in its sum."""
    return piece.replace(" ", "").removeprefix("+")


def _width(text: str) -> int:
    """The bar of V̄ takes no column."""
    return sum(not unicodedata.combining(character) for character in text)
