"""What the text of one cell means: a number, a flag, or the name of a state or an action."""

import ast
import math
import re
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter, ValidationError

BLANKS = {"", "na", "n/a", "nan", "none", "null", "nil"}
WRAPPED = re.compile(r"\b(?:(?:np|numpy)\.\w+|array|tensor)\(([^()]*?)(?:, dtype=[\w.]+)?\)")
"""How NumPy and PyTorch print a value: `np.int64(3)`, `tensor([0, 1])`."""
TRUTH = re.compile(r"\b(?:np\.)?(true|false)_?\b", re.IGNORECASE)
NUMERAL = re.compile(r"[-+]?\d+([.,]\d*([eE][-+]\d\d)?)?")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d\d\d")
BOOLEAN = TypeAdapter(bool)


def is_blank(text: str) -> bool:
    """Whether it is empty, or a word that programs print for "nothing"."""
    return text.lower() in BLANKS


def numeral(text: str, comma_is_decimal: bool = False) -> str:
    """A number as Python writes it. `1,234` is left as it is where it may mean 1234."""
    text = WRAPPED.sub(r"\1", text).replace("−", "-")
    return text.replace(",", ".") if comma_is_decimal or not THOUSANDS.fullmatch(text) else text


def number(text: str, comma_is_decimal: bool = False) -> float:
    """NaN for a blank, and infinity for what is no number."""
    try:
        return float(numeral(text, comma_is_decimal))
    except ValueError:
        return math.nan if is_blank(text) else math.inf


def flag(text: str) -> bool | None:
    """None for a word that isn't English for true or false."""
    if is_blank(text):
        return False
    value = number(text)
    try:
        return BOOLEAN.validate_python(value if math.isfinite(value) else TRUTH.sub(r"\1", text))
    except ValidationError:
        return None


def label(text: str) -> Hashable:
    """The same name however it is printed: `3.0` is 3, and `[0, np.int64(1)]` is (0, 1)."""
    bare = WRAPPED.sub(r"\1", text)
    if NUMERAL.fullmatch(whole := bare.replace("−", "-")):
        value = Decimal(whole.replace(",", "."))
        return int(value) if value == int(value) else bare
    if not bare.startswith(("(", "[", "'")):
        return bare
    literal = TRUTH.sub(lambda found: found[1].title(), bare)
    literal = re.sub(r"(?<=[\d.\]]) +(?=[-\d\[])", ", ", literal)  # An array prints as [0 1].
    try:
        name = _frozen(ast.literal_eval(literal))
        hash(name)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return text
    return name


def _frozen(value: Any) -> Hashable:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
