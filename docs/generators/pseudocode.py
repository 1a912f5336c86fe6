"""The specification's source, with its own comments beside it as the pseudocode.

A comment on a line of its own starts a step, which holds the code up to the next such comment.
Each line of code carries its number in the file, so that a page can mark the line being run.
"""

import ast
import html
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from docs.generators.markup import scripts
from nstep.spec import Algorithm, loops, returns, steps
from nstep.syntax.definitions import reached_from

Function = Callable[..., Any]


class Step(NamedTuple):
    """One step of the pseudocode, or the head of a function."""

    words: list[str]
    code: dict[int, str]
    """Its lines, by their numbers in the file."""


def loop_of(algorithm: Algorithm) -> Function:
    """The algorithm's box, or the open loop that it runs in."""
    return algorithm.box or algorithm.learner()


def parts_of(algorithm: Algorithm) -> list[Function]:
    """What an open loop is given: the algorithm's own functions, then the terms that they use."""
    given = [algorithm.n_step_return, *([algorithm.weight] if algorithm.weighted else [])]
    known = vars(loops) | vars(returns) | vars(steps)
    names = reached_from(function.__name__ for function in given)
    parts = [known[name] for name in names if inspect.isfunction(known.get(name))]
    return sorted(parts, key=lambda part: part.__module__ == loops.__name__)


def shown_for(algorithm: Algorithm) -> list[Function]:
    """The functions that an algorithm's page lists."""
    return [loop_of(algorithm), *([] if algorithm.box else parts_of(algorithm))]


def file_of(module: str) -> str:
    """The path by which the step-through finds a line in a listing."""
    return module.removeprefix("nstep.").replace(".", "/") + ".py"


def steps_of(function: Function) -> list[Step]:
    """The function's head, with the first paragraph of its docstring, and then its steps."""
    source = Path(inspect.getfile(function)).read_text("utf-8")
    functions = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))
    definition = next(n for n in functions if n.lineno == function.__code__.co_firstlineno)
    lines = list(enumerate(source.splitlines(), 1))[definition.lineno - 1 : definition.end_lineno]
    docstring = definition.body[0]
    found = [Step((ast.get_docstring(definition) or "").split("\n\n")[:1], {})]
    for number, line in lines:
        if not line.strip() or docstring.lineno <= number <= (docstring.end_lineno or 0):
            continue
        if not line.lstrip().startswith("#"):
            found[-1].code[number] = line.removeprefix(" " * definition.col_offset)
            continue
        if found[-1].code:
            found.append(Step([], {}))
        found[-1].words.append(line.lstrip("# "))
    return found


def listing(functions: list[Function]) -> str:
    """The HTML of each function, with the words of each step beside its code."""
    return "\n\n".join(map(_function, functions))


def _function(function: Function) -> str:
    path = file_of(function.__module__)
    rows = "".join(map(_row, steps_of(function)))
    caption = f'<div class="pair caption"><span>In words</span><span>{path}</span></div>'
    attributes = f'class="listing highlight" data-file="{path}" data-search-exclude'
    return f"<section {attributes}>{caption}{rows}</section>"


def _row(step: Step) -> str:
    margin = min(map(_indentation, step.code.values()))
    words = re.sub(r"`(.+?)`", r"<code>\1</code>", scripts(html.escape(" ".join(step.words))))
    code = "\n".join(
        f'<span data-line="{number}">{_highlighted(line[margin:])}</span>'
        for number, line in step.code.items()
    )
    return (
        f'<div class="pair" style="--depth: {margin // 4}">'
        f'<span class="words">{words}</span><code>{code}</code></div>'
    )


def _highlighted(line: str) -> str:
    """Indented by two spaces a level, as the style sheet indents the steps."""
    code = highlight(line.lstrip(), PythonLexer(), HtmlFormatter(nowrap=True))
    return " " * (_indentation(line) // 2) + str(code).rstrip()


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
