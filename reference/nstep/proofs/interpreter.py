"""Runs a function of the specification, from its source, on a window of unknown length.

Python can run a function only for one n at a time. This follows the same statements with the
times unknown, and sums up each loop as `loops.py` describes. Comments, layout and the names of
variables make no difference. A statement that isn't listed here is undecided.
"""

import ast
import builtins
import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from types import FunctionType, MethodType
from typing import Any

from nstep.proofs.algebra import Number, Symbols, Undecided
from nstep.proofs.expressions import Expressions, Names, bound
from nstep.proofs.integers import Index, Integer, surely_ascending
from nstep.proofs.loops import Loops


class Interpreter:
    """`proved` holds functions to use in place of others, to which a lemma shows them equal."""

    def __init__(
        self, x: Symbols, landmarks: Sequence[Index], proved: Mapping[Any, Callable[..., Any]]
    ) -> None:
        self.loops = Loops(x, landmarks)
        self.expressions = Expressions(self.loops, self.call)
        self.value = self.expressions.value
        self.replaced = {**self.expressions.builtins, **proved}

    def call(self, function: Any, /, *arguments: Any, **named: Any) -> Any:
        """What the function returns."""
        if isinstance(function, MethodType):
            return self.call(function.__func__, function.__self__, *arguments, **named)
        if function in self.replaced:
            return self.replaced[function](*arguments, **named)
        if isinstance(function, type) and function.__module__ != "builtins":
            return function(*arguments, **named)  # A record, such as a `Transition`.
        body, signature, outer = _definition(function)
        given = signature.bind(*arguments, **named)
        given.apply_defaults()
        return self._block(body, outer | given.arguments)

    def _block(self, statements: list[ast.stmt], names: Names) -> Any:
        """Run the statements. Give what they return, if they do."""
        for statement in statements:
            match statement:
                case ast.Expr(ast.Constant()):
                    pass
                case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                    names |= bound(target, self.value(value, names))
                case ast.AugAssign(target, sign, value):
                    names |= bound(target, self.value(ast.BinOp(target, sign, value), names))
                case ast.Return(ast.expr() as value):
                    if (result := self.value(value, names)) is None:
                        raise Undecided("a function returns None")
                    return result
                case ast.If(test, then, otherwise):
                    result = self._block(then if self.value(test, names) else otherwise, names)
                    if result is not None:
                        return result
                case ast.For(orelse=[]) if any(map(_appending, statement.body)):
                    self._fill_lists(statement, names)
                case ast.For(orelse=[]):
                    self._fold(statement, names)
                case ast.While(orelse=[]):
                    self._count_up(statement, names)
                case _:
                    raise Undecided(f"the proofs can't follow `{ast.unparse(statement)}`")
        return None

    def _pass(self, body: list[ast.stmt], names: Names) -> Names:
        if self._block(body, names) is not None:
            raise Undecided("a function returns from inside a loop")
        return names

    def _fold(self, loop: ast.For, names: Names) -> None:
        """A loop over a range. It carries the variables that it sets and that were set before."""
        span, assigned = self.value(loop.iter, names), _assigned(loop)
        carried = [n for n in assigned if n in names and n not in _assigned(loop.target)]

        def one_pass(k: Index, before: list[Number]) -> list[Number]:
            start = names | dict(zip(carried, before, strict=True)) | bound(loop.target, k)
            after = self._pass(loop.body, start)
            return [after[name] for name in carried]

        for run in self.loops.runs(span):
            if isinstance(run.length, int):
                for i in range(run.length):
                    names |= bound(loop.target, run[i])
                    self._pass(loop.body, names)
            else:
                before = [names[name] for name in carried]
                for name in assigned:  # The run may be empty, so the others are now unknown.
                    names.pop(name, None)
                names |= zip(carried, self.loops.after(run, one_pass, before), strict=True)

    def _fill_lists(self, loop: ast.For, names: Names) -> None:
        """A loop that appends one item a pass to each of some empty lists, and carries nothing."""
        source = self.value(loop.iter, names)
        body = [_appending(statement) or statement for statement in loop.body]
        lists = [name for s in loop.body if (item := _appending(s)) for name in _assigned(item)]
        fresh = all(
            names[name].length == 0 and sum(x is names[name] for x in names.values()) == 1
            for name in lists
        )
        if not fresh or names.keys() & _assigned(loop) or len(set(lists)) < len(lists):
            raise Undecided(f"the passes that fill {', '.join(lists)} depend on each other")
        now = {name: x for name, x in names.items() if name not in lists}
        passes = self.expressions.each(
            source, lambda x: self._pass(body, now | bound(loop.target, x))
        )
        for name in lists:
            names[name] = self.expressions.each(passes, itemgetter(name))

    def _count_up(self, loop: ast.While, names: Names) -> None:
        """A loop on one counter. It skips to a landmark if every pass on the way adds 1."""
        (counter,) = _assigned(loop)
        for landmark in self.loops.landmarks:
            start = names[counter]
            if isinstance(landmark - start, Integer) and surely_ascending(start, landmark):
                with self.loops.anywhere_in(landmark - start) as i:
                    trial = names | {counter: start + i}
                    goes_on = self.value(loop.test, trial)
                    if goes_on and self._pass(loop.body, trial)[counter] == start + i + 1:
                        names[counter] = landmark
        while self.value(loop.test, names):
            self._pass(loop.body, names)


def _appending(statement: ast.stmt) -> ast.stmt | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
            return ast.Assign([ast.Name(name, ast.Store())], item)
    return None


@lru_cache(1024)
def _assigned(statement: ast.AST) -> list[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store)))


@lru_cache(256)
def _definition(function: Any) -> tuple[list[ast.stmt], inspect.Signature, Names]:
    """A function's statements, its parameters, and what the other names in it stand for."""
    plain = isinstance(function, FunctionType) and not function.__closure__
    definition = plain and ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    if not isinstance(definition, ast.FunctionDef) or definition.decorator_list:
        raise Undecided(f"the proofs can't follow a call of {function!r}")
    used = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
    outer = vars(builtins) | function.__globals__
    names = {name: outer[name] for name in used & outer.keys() - set(_assigned(definition))}
    return definition.body, inspect.signature(function), names
