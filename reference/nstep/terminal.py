"""Text that prints anywhere: on Windows, a pipe or a file often has no γ and no τ."""

import sys
import unicodedata

SIGNS = {
    "−": "-",
    "×": "*",
    "·": "*",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "≈": "~",
    "→": "->",
    "←": "<-",
    "∞": "inf",
    "Σ": "sum",
    "λ": "lambda",
    "\N{COMBINING MACRON}": "bar",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "hat",
}


def printable(text: str) -> str:
    """The text, with each character that standard output lacks spelt in ASCII: γ as gamma."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = (character for character in set(text) if not character.encode(encoding, "ignore"))
    return text.translate({ord(character): _spelt(character) for character in lacking})


def _spelt(character: str) -> str:
    name, parts = unicodedata.name(character, ""), unicodedata.normalize("NFKD", character)
    if character in SIGNS:
        return SIGNS[character]
    if parts != character:
        return "^" * name.startswith("SUPERSCRIPT") + "".join(map(_spelt, parts))
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    return character.encode("ascii", "backslashreplace").decode()
