"""Find and replace in Python source by its syntax tree, so that comments and layout don't matter.

A pattern is Python: an expression, some statements in a row, or a parameter (`gamma: Number`).
In it `$x` stands for any expression, and for the same one wherever it is repeated. Annotations are
ignored. A replacement goes into the text, so all the text around it stays as it was written.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

Bindings: TypeAlias = Mapping[str, ast.expr]
"""What each `$x` stands for. A plain name that is bound here stands for that too."""
Node: TypeAlias = ast.expr | ast.stmt | ast.arg
Span: TypeAlias = tuple[int, int]

WILDCARD = "__any_"
"""What `$` is turned into, so that Python can parse a pattern."""
IGNORED_FIELDS = frozenset({"ctx", "annotation", "returns", "simple", "type_comment", "kind"})


class Place(NamedTuple):
    """A node, with the statements that follow it or with the whole expression that holds it."""

    nodes: Sequence[Node]
    whole: ast.expr | None = None


class Source:
    """A piece of Python, with its nodes listed by kind."""

    def __init__(self, text: str) -> None:
        self.text = text.encode()  # A node's columns count bytes.
        self.tree = ast.parse(text)
        self._line_starts = [0, *accumulate(map(len, self.text.splitlines(keepends=True)))]
        self.places: dict[type, list[Place]] = defaultdict(list)
        for place in _places(self.tree, None):
            self.places[_kind(place.nodes[0])].append(place)
        self.names = [node for (node,), _ in self.places[ast.Name] if isinstance(node, ast.Name)]

    def span(self, nodes: Sequence[Node]) -> Span:
        """Where in the text the nodes start and stop."""
        first, last = nodes[0], nodes[-1]
        assert last.end_lineno is not None
        assert last.end_col_offset is not None
        start = self._line_starts[first.lineno - 1] + first.col_offset
        return start, self._line_starts[last.end_lineno - 1] + last.end_col_offset

    def find(self, pattern: Sequence[Node], known: Bindings) -> Iterator[tuple[Place, Bindings]]:
        """Every match that isn't inside another, in the order of the text."""
        free_from = 0
        candidates = self.places[_kind(pattern[0])]
        for nodes, whole in sorted(candidates, key=lambda place: self.span(place.nodes[:1])[0]):
            found, bindings = nodes[: len(pattern)], dict(known)
            if _matches(list(pattern), list(found), bindings) and self.span(found)[0] >= free_from:
                free_from = self.span(found)[1]
                yield Place(found, whole), bindings

    def replaced(self, replacements: Sequence[tuple[Place, str]]) -> str:
        """The text with new code at each of these places."""
        text = self.text
        for place, code in sorted(replacements, key=lambda r: self.span(r[0].nodes), reverse=True):
            start, stop = self.span(place.nodes)
            text = text[:start] + self._fitted(code, place).encode() + text[stop:]
        return text.decode()

    def _fitted(self, code: str, place: Place) -> str:
        """Statements with their indentation, or an expression with the brackets that it needs."""
        start, stop = self.span(place.nodes)
        if place.whole is None:
            margin = self.text[self._line_starts[place.nodes[0].lineno - 1] : start].decode()
            return code.replace("\n", "; " if margin.strip() else "\n" + margin)
        first, last = self.span([place.whole])
        before, after = self.text[first:start].decode(), self.text[stop:last].decode()
        bare = _meaning(f"({before}{code}{after})") == _meaning(f"({before}({code}){after})")
        return code if bare else f"({code})"


@lru_cache(maxsize=1024)
def parsed(text: str) -> Source:
    """Source or a pattern, parsed once."""
    return Source(text)


def pattern(code: str, as_statements: bool = False) -> Sequence[Node]:
    """The nodes that a piece of code looks for."""
    match body := parsed(code.replace("$", WILDCARD)).tree.body:
        case [ast.Expr(value)] if not as_statements:
            return [value]
        case [ast.AnnAssign(ast.Name(name), value=None)]:
            return [ast.arg(name)]
    return body


def filled(template: str, bindings: Bindings) -> str:
    """The template, with what each name stands for in the name's place."""
    source = parsed(template.replace("$", WILDCARD))
    names = zip(source.names, source.places[ast.Name], strict=True)
    return source.replaced([(at, _text(bindings[n.id])) for n, at in names if n.id in bindings])


def _text(node: ast.expr) -> str:
    text = ast.unparse(node)
    return text[1:-1] if isinstance(node, ast.Tuple) and node.elts else text


def _places(node: ast.AST, whole: ast.expr | None) -> Iterator[Place]:
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        for index, child in enumerate(children if field not in IGNORED_FIELDS else ()):
            if isinstance(child, ast.expr):
                yield Place([child], whole or child)
                yield from _places(child, whole or child)
            elif isinstance(child, ast.AST):
                if isinstance(child, ast.stmt | ast.arg):
                    yield Place(children[index:])
                yield from _places(child, whole)


def _kind(node: object) -> type:
    return ast.Assign if isinstance(node, ast.AnnAssign) else type(node)


def _fields(node: ast.AST) -> list[Any]:
    if isinstance(node, ast.AnnAssign):
        return [[node.target], node.value]
    return [getattr(node, field, None) for field in node._fields if field not in IGNORED_FIELDS]


def _matches(pattern: Any, node: Any, bindings: dict[str, ast.expr]) -> bool:
    """Whether two nodes, or two fields of nodes, agree. It binds the wildcards on the way."""
    if isinstance(pattern, ast.Name) and isinstance(node, ast.expr):
        if pattern.id in bindings:
            return _matches(bindings[pattern.id], node, {})
        if pattern.id.startswith(WILDCARD):
            bindings[pattern.id] = node
            return True
    if _kind(pattern) is not _kind(node):
        return False
    if isinstance(pattern, ast.AST):
        pattern, node = _fields(pattern), _fields(node)
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_matches(p, n, bindings) for p, n in pairs)
    return bool(pattern == node)


@lru_cache(maxsize=1024)
def _meaning(expression: str) -> str | None:
    try:
        return ast.dump(ast.parse(expression))
    except SyntaxError:
        return None
