"""The LaTeX of the claims, as plain text for a terminal and as arithmetic for a proof.

A formula that a claim prints is read from that same text, so the two can't drift apart.
"""

import re
from collections.abc import Callable

from nstep.proofs.algebra import Number

_PLAIN = {
    r"\bar V": "V̄",
    r"\bar c": "c̄",
    r"\bar\rho": "ρ̄",
    r"\hat A": "Â",
    r"\mathbb{E}": "E",
    r"\alpha": "α",
    r"\gamma": "γ",
    r"\varepsilon": "ε",
    r"\delta": "δ",
    r"\lambda": "λ",
    r"\pi": "π",
    r"\rho": "ρ",
    r"\sigma": "σ",
    r"\tau": "τ",
    r"\sum": "Σ",
    r"\max": "max",
    r"\min": "min",
    r"\cdots": "…",
    r"\mid": "|",
    r"\ge": "≥",
    r"\le": "≤",
    r"\ne": "≠",
    r"\,": " ",
    "$": "",
}
_COMMAND = re.compile(r"\\bar [Vc]|\\bar\\rho|\\hat A|\\mathbb\{E\}|\\[a-z]+|\\,|\$")
_TOKEN = re.compile(r"(?:V̄|[VQπb])\([^)]*\)|[RGρσ]_(?:t|\{[^}]*\})|\S")


def plain(text: str) -> str:
    """Markdown with LaTeX as text that reads well in a terminal."""
    return _COMMAND.sub(lambda command: _PLAIN[command[0]], text)


def evaluate(formula: str, term: Callable[[str], Number]) -> Number:
    """A formula of sums, products and brackets. `term` gives the value of a name, as `"ρ_t"`."""
    tokens = _TOKEN.findall(plain(formula))[::-1]

    def factor() -> Number:
        token = tokens.pop()
        if token == "(":
            return total(")")
        return int(token) if token.isdigit() else term(token)

    def total(closing: str) -> Number:
        result, product = 0, factor()
        while tokens[-1] != closing:
            if tokens[-1] in "+-":
                result, product = result + product, {"+": 1, "-": -1}[tokens.pop()]
            product *= factor()
        tokens.pop()
        return result + product

    tokens.insert(0, "end")
    return total("end")
