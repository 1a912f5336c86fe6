"""A listing is the source itself, cut into steps at its comments."""

import ast
import html
import inspect
import re
from pathlib import Path

import pytest

from docs.generators.pseudocode import listing, loop_of, parts_of, steps_of
from nstep.spec import ALGORITHMS

SHOWN = {f.__qualname__: f for a in ALGORITHMS.values() for f in (loop_of(a), *parts_of(a))}
LONGEST_STEP = 5


@pytest.mark.parametrize("function", SHOWN.values(), ids=SHOWN)
def test_a_listing_shows_every_statement_at_its_line_of_the_file(function):
    text = Path(inspect.getsourcefile(function)).read_text("utf-8")
    shown = re.findall(r'<span data-line="(\d+)">(.*?)</span>(?:\n|</code>)', listing([function]))
    lines = {int(number): html.unescape(re.sub("<.*?>", "", code)) for number, code in shown}
    assert all(code.strip() == text.splitlines()[n - 1].strip() for n, code in lines.items())

    start = function.__code__.co_firstlineno
    definition = next(n for n in ast.walk(ast.parse(text)) if getattr(n, "lineno", 0) == start)
    statements = {node.lineno for node in ast.walk(definition) if isinstance(node, ast.stmt)}
    assert statements - lines.keys() == {definition.body[0].lineno}


@pytest.mark.parametrize("function", SHOWN.values(), ids=SHOWN)
def test_every_step_has_words_and_little_code(function):
    head, *steps = steps_of(function)
    assert all(head.words)
    assert all(step.words and 0 < len(step.code) <= LONGEST_STEP for step in steps)


def test_a_step_is_a_comment_with_the_code_below_it():
    def double(x):
        """Twice x.

        More than a listing shows.
        """
        # Add x to itself,
        # just once.
        y = x + x  # This one starts no step.

        # Give it back.
        return y

    assert [(step.words, list(step.code.values())) for step in steps_of(double)] == [
        (["Twice x."], ["def double(x):"]),
        (["Add x to itself,", "just once."], ["    y = x + x  # This one starts no step."]),
        (["Give it back."], ["    return y"]),
    ]
