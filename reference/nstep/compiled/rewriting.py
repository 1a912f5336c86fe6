"""Two changes to a function's text before numba gets it. Neither changes what it means."""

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
    """The function with Python's own powers, and with its variables kept until it returns.

    Numba works out `x ** k` by squaring, which differs from Python in the last bit. And it lets go
    of a variable after its last use on each branch. If that happens in one place instead, numba
    sees that it needn't count references, and a step is several times as fast.
    """
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(definition, ast.FunctionDef)
    rewriter = _Rewriter(list(inspect.signature(function).parameters))
    definition.body = rewriter.body(definition.body)
    namespace = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    namespace["_power"] = _power
    exec(ast.unparse(definition), namespace)
    result: Callable[..., Any] = namespace[definition.name]
    result.__qualname__ = function.__qualname__
    return result


class _Rewriter(ast.NodeTransformer):
    def __init__(self, parameters: list[str]) -> None:
        self.defined = parameters
        """The variables that have a value by now, whichever branches were taken."""

    def body(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        result = []
        for statement in [*statements, ast.Return(ast.Constant(None))]:
            result += self.generic_visit(ast.Module([statement], [])).body  # type: ignore[attr-defined]
            if isinstance(statement, ast.Assign):
                names = (n for n in ast.walk(statement) if isinstance(n, ast.Name))
                self.defined += [name.id for name in names if isinstance(name.ctx, ast.Store)]
        return result

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        power = ast.Call(ast.Name("_power", ast.Load()), [node.left, node.right], [])
        return power if isinstance(node.op, ast.Pow) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.slice, ast.Constant):
            node.slice = ast.Call(ast.Name("int", ast.Load()), [node.slice], [])
        return node

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        value = node.value and ast.unparse(self.visit(node.value))
        kept = "".join(f"{name}, " for name in self.defined)
        return ast.parse(f"_result = {value}; _kept = ({kept}); return _result").body


@register_jitable(forceinline=True)
def _power(base: float, exponent: int) -> float:
    return 1.0 if base == 1 else math.pow(base, float(exponent))
