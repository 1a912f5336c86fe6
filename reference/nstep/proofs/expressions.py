"""Python's expressions, on unknown numbers and on sequences of unknown length.

Each has the value that Python gives it at every value of the unknowns, or raises. What isn't
listed here is undecided.
"""

import ast
import operator
from collections.abc import Callable
from typing import Any

from nstep.proofs.algebra import Number, Quotient, Undecided
from nstep.proofs.integers import Index, Integer, Lookup, Span, surely_ascending
from nstep.proofs.loops import Loops

Names = dict[str, Any]

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Expressions:
    """The values of expressions. `call` runs the functions in them."""

    def __init__(self, loops: Loops, call: Callable[..., Any]) -> None:
        self.loops, self.x, self.call = loops, loops.x, call
        self.indicators: list[Quotient] = []
        self.operators = dict(_OPERATORS)
        self.operators[ast.Eq], self.operators[ast.Pow] = self.equal, self.power
        self.builtins: dict[object, Callable[..., Any]] = {
            range: _range,
            reversed: lambda span: Span(span.low, span.high, -span.step),
            zip: self.zip,
            len: self.length,
            min: self.minimum,
            max: self.maximum,
        }

    def value(self, node: ast.expr, names: Names) -> Any:
        """The expression's value."""

        def of(part: ast.expr) -> Any:
            return self.value(part, names)

        match node:
            case ast.Name(name):
                return names[name]
            case ast.Constant(constant):
                return constant
            case ast.Attribute(owner, attribute):
                return getattr(of(owner), attribute)
            case ast.Subscript(sequence, key):
                return of(sequence)[of(key)]
            case ast.Tuple(items):
                return tuple(map(of, items))
            case ast.List([]):
                return Span(0, 0, 1)
            case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
                return (of(left) is None) == isinstance(op, ast.Is)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return self.operators[type(sign)](of(left), of(right))
            case ast.UnaryOp(unary, operand):
                return self.operators[type(unary)](of(operand))
            case ast.BoolOp(logic, operands):
                for result in map(of, operands):
                    if bool(result) == isinstance(logic, ast.Or):
                        break
                return result
            case ast.IfExp(test, then, otherwise):
                condition = of(test)
                if any(condition is indicator for indicator in self.indicators):
                    return condition * of(then) + (1 - condition) * of(otherwise)
                return of(then if condition else otherwise)
            case ast.Call(function, arguments, keywords):
                named = {str(keyword.arg): of(keyword.value) for keyword in keywords}
                return self.call(of(function), *map(of, arguments), **named)
            case ast.ListComp(item, [ast.comprehension(target, source, [])]):
                now = dict(names)
                return self.each(of(source), lambda x: self.value(item, now | bound(target, x)))
            case ast.ListComp(
                ast.Name(i),
                [ast.comprehension(ast.Name(j), source, [ast.Subscript(flags, ast.Name(k))])],
            ) if i == j == k:  # The indices at which a mask is true.
                span, mask = of(source), of(flags)
                if (span.low, span.high, span.step) == (0, mask.length, 1):
                    return mask.true_at
        raise Undecided(f"the proofs can't follow `{ast.unparse(node)}`")

    def each(self, sequence: Lookup, function: Callable[[Any], Any]) -> Lookup:
        """The function of every item."""
        return Lookup(lambda i: function(sequence[i]), self.length(sequence))

    def zip(self, *sequences: Lookup, strict: bool = False) -> Lookup:
        """Sequences of one length, side by side."""
        if any(sequence.length != sequences[0].length for sequence in sequences):
            raise Undecided("it zips sequences of different lengths")
        return Lookup(lambda i: tuple(sequence[i] for sequence in sequences), sequences[0].length)

    def length(self, sequence: Any) -> Index:
        """`len`."""
        return sequence.length if isinstance(sequence, Lookup) else self.call(sequence.__len__)

    def power(self, base: Number, exponent: Index) -> Number:
        """An unknown j in the exponent makes a new unknown: γ^(j + 1) is γ^j times γ."""
        if not isinstance(exponent, Integer):
            return base**exponent
        result = base**exponent.constant
        for j, times in exponent.multiples.items():
            result *= self.loops.unknown("power", [base], j.name) ** times
        return result

    def equal(self, left: Any, right: Any) -> Any:
        """`==`. If the values decide it, a new unknown: 1 where they are equal, and else 0."""
        if not isinstance(left, Quotient) or (left - right).constant() is not None:
            return left == right
        self.indicators.append(self.loops.unknown("equal", self._in_order(left, right)))
        return self.indicators[-1]

    def minimum(self, left: Any, right: Any) -> Any:
        """`min`. If the values decide it, a new unknown."""
        if isinstance(left, Integer) or isinstance(right, Integer):
            return right if surely_ascending(right, left) or left > right else left
        try:
            return min(left, right)
        except Undecided:
            return self.loops.unknown("min", self._in_order(left, right))

    def maximum(self, values: Lookup) -> Number:
        """`max` of a sequence, as a new unknown."""
        with self.loops.anywhere_in(values.length) as i:
            return self.loops.unknown("max", [values[i]], str(values.length))

    def _in_order(self, *numbers: Number) -> list[Quotient]:
        return sorted(map(self.x.number, numbers), key=lambda x: sorted(x.unknowns()))


def bound(target: ast.expr, value: Any) -> Names:
    """What `target = value` sets."""
    match target:
        case ast.Name(name):
            return {name: value}
        case ast.Tuple(parts):
            pairs = zip(parts, value, strict=True)
            return {name: x for pair in pairs for name, x in bound(*pair).items()}
    raise Undecided(f"the proofs can't follow a write to `{ast.unparse(target)}`")


def _range(*ends: Index) -> Span:
    start, stop, step = (0, *ends, 1) if len(ends) == 1 else (*ends, 1)[:3]
    if step not in (1, -1):
        raise Undecided(f"a range has steps of {step}")
    return Span(start, stop, 1) if step == 1 else Span(stop + 1, start + 1, -1)
