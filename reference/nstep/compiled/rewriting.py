"""Three changes to a function's text before numba gets it. None changes what the text means."""

import ast
import inspect
import math
import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any

from numba.extending import register_jitable


@cache
def rewritten(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function as numba needs it, to give Python's results to the bit and to be fast."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(definition, ast.FunctionDef)
    definition.body = _Rewriter(function).body(definition.body)
    namespace = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    namespace["_power"] = _power
    made: dict[str, Callable[..., Any]] = {}  # A method must not hide a function of its name.
    exec(ast.unparse(definition), namespace, made)
    result = made[definition.name]
    result.__qualname__ = function.__qualname__
    return result


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: Callable[..., Any]) -> None:
        self.defined = list(inspect.signature(function).parameters)
        """The variables that have a value by now, whichever branches were taken."""

    def body(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for statement in [*statements, ast.Return(None)]:
            result += self.visit(ast.Module([statement], [])).body
            if isinstance(statement, ast.Assign):
                names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
                self.defined += [name.id for name in names if isinstance(name.ctx, ast.Store)]
        return result

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        """Numba works out `x ** k` by squaring, which differs from Python in the last bit."""
        self.generic_visit(node)
        return _call("_power", node.left, node.right) if isinstance(node.op, ast.Pow) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        """A ring is a named tuple, and numba would read `S[0]` as its first field."""
        self.generic_visit(node)
        if isinstance(node.slice, ast.Constant):
            node.slice = _call("int", node.slice)
        return node

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        """Keep the variables until the end.

        Numba lets go of a variable after its last use on each branch. If that happens in one place,
        it sees that it needn't count references, and a step is several times as fast.
        """
        value = node.value and ast.unparse(self.visit(node.value))
        kept = "".join(f"{name}, " for name in self.defined)
        return ast.parse(f"_result = {value}; _kept = ({kept}); return _result").body


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])


@register_jitable(forceinline=True)
def _power(base: float, exponent: int) -> float:
    return 1.0 if base == 1 else math.pow(base, float(exponent))
