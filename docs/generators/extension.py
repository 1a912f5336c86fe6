"""The site's Markdown extension: generated content, and mathematics as MathML."""

import html
import re
import textwrap
from collections.abc import Callable
from typing import Any

from markdown import Extension, Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor

from docs.generators import (
    algorithm_page,
    cases,
    commands,
    deep_rl,
    equations,
    family,
    libraries,
    pitfalls,
    playground,
    proofs,
)
from docs.generators.markup import SUBSCRIPT, SUPERSCRIPT, mathml, scripts

GENERATORS: dict[str, Callable[..., str]] = {
    "card": algorithm_page.card,
    "equation": equations.section,
    "sections": algorithm_page.sections,
    "counts": family.counts,
    "emblem": family.emblem,
    "gallery": family.gallery,
    "lag": family.lag,
    "recursions": family.recursions,
    "equation-index": family.equation_index,
    "playground": playground.form,
    "proofs": proofs.page,
    "likely": pitfalls.likely,
    "pitfalls": pitfalls.page,
    "beside": deep_rl.beside,
    "ending": deep_rl.ending,
    "case": cases.example,
    "fields": cases.fields,
    "needs": cases.needs,
    "tags": cases.tags,
    "downloads": cases.downloads,
    "commands": commands.page,
    "libraries": libraries.part,
}

DIRECTIVE = re.compile(r"( *)<!-- generate: (.+) -->")
MATH = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


class Generate(Preprocessor):
    """Replaces each line that is a directive."""

    def run(self, lines: list[str]) -> list[str]:
        return [new for line in lines for new in self.expand(line).split("\n")]

    def expand(self, line: str) -> str:
        directive = DIRECTIVE.fullmatch(line)
        if not directive:
            return line
        name, *arguments = directive[2].split()
        return textwrap.indent(GENERATORS[name](*arguments), directive[1])


class Typeset(Postprocessor):
    """Replaces the LaTeX that `pymdownx.arithmatex` has found."""

    def run(self, text: str) -> str:
        return MATH.sub(self.convert, text)

    def convert(self, found: re.Match[str]) -> str:
        display = found[1] == "div"
        math = mathml(html.unescape(found[2]), display)
        return f'<div class="equation">{math}</div>' if display else math


class Scripts(InlineProcessor):
    """Sets the subscripts and powers of docstrings, which are plain text."""

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        return self.md.htmlStash.store(scripts(html.escape(m[0]))), m.start(), m.end()


class Site(Extension):
    """Adds the three above to Markdown."""

    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(Generate(md), "generate", 35)  # Before all others.
        pattern = f"{SUBSCRIPT}|{SUPERSCRIPT}"
        md.inlinePatterns.register(Scripts(pattern, md), "scripts", 75)  # Before emphasis.
        md.postprocessors.register(Typeset(md), "typeset", 5)  # After raw HTML is put back.


def makeExtension(**settings: Any) -> Extension:
    """What Markdown calls to load the extension."""
    return Site(**settings)
