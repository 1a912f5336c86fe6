"""The arithmetic of one update, written out by running the specification on `Written` numbers."""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple
from unittest.mock import patch

from docs.generators.equations import WEIGHTS, recursion_of
from nstep.cases.worked_numbers import Written
from nstep.spec import Algorithm, returns
from nstep.spec.interfaces import Policy, Table


class Sum(NamedTuple):
    """A quantity, in LaTeX, and the arithmetic that gives it."""

    name: str
    written: Written


class Beat(NamedTuple):
    """One move of the computation, and the time that it concerns."""

    time: int
    result: Sum
    terms: tuple[Sum, ...] = ()


def atom(value: Any) -> Written:
    """The number alone. Two equal factors stay two, since they are different quantities."""
    written = Written(value)
    written.power = None
    return written


@dataclass(frozen=True)
class Window:
    """The update of time `tau`, on the table as it stands then."""

    algorithm: Algorithm
    e: returns.Experience
    tau: int
    h: int
    table: Table
    pi: Policy
    gamma: Written

    def building(self) -> list[Beat]:
        """G, move by move. The last is the whole return."""
        return list(self._summed() if recursion_of(self.algorithm).is_sum else self._stepped())

    def weight(self) -> Beat:
        """The product of ratios, for an algorithm that has one."""
        name = WEIGHTS[self.algorithm.weight][self.h == self.e.terminal_time]
        with _watching(returns.ratio) as calls:
            product = self.algorithm.weight(self.e, self.tau, self.h, self.pi)
        name = self._dated(name, self.tau) + ("" if calls else r"\text{ (an empty product)}")
        ratios = tuple(Sum(rf"\rho_{arguments['k']}", rho) for arguments, rho in calls)
        return Beat(self.tau, Sum(name, _as_written(product)), ratios)

    def _return(self, t: int) -> Written:
        G = self.algorithm.n_step_return(self.e, t, self.h, self.table, self.pi, self.gamma)
        return _as_written(G)

    def _summed(self) -> Iterator[Beat]:
        for k in range(self.tau + 1, self.h + 1):
            names = [_discounted(i - self.tau - 1, f"R_{i}") for i in range(self.tau + 1, k + 1)]
            rewards = returns.discounted_rewards(self.e, self.tau, k, self.gamma)
            if k != self.e.terminal_time:
                yield Beat(k, Sum(" + ".join(names), rewards))
        terms: tuple[Sum, ...] = ()
        if self.h != self.e.terminal_time:
            end = Sum(self._dated(recursion_of(self.algorithm).end, self.tau), self._return(self.h))
            names, terms = [*names, _discounted(self.h - self.tau, end.name)], (end,)
        with_end = self._return(self.tau) if terms else rewards
        whole = Sum(f"G_{{{self.tau}:{self.h}}} = {' + '.join(names)}", with_end)
        yield Beat(self.h, whole, terms)

    def _stepped(self) -> Iterator[Beat]:
        recursion = recursion_of(self.algorithm)
        with _watching(recursion.step) as calls:
            self._return(self.tau)
        last = self.tau + len(calls)
        if self.h != self.e.terminal_time:
            end = f" = {self._dated(recursion.end, last)}"
        else:
            end = "" if self.algorithm.state_values else f" = R_{self.h}"
        yield Beat(self.h, Sum(f"G_{{{last}:{self.h}}}{end}", self._return(last)))
        for t, (arguments, G) in zip(range(last - 1, self.tau - 1, -1), calls, strict=True):
            terms = (
                Sum(self._dated(recursion.arguments[name], t), _as_written(value))
                for name, value in arguments.items()
                if name not in ("R", "gamma", "G")
            )
            time = t if self.algorithm.state_values else t + 1
            yield Beat(time, Sum(f"G_{{{t}:{self.h}}}", G), tuple(terms))

    def _dated(self, latex: str, t: int) -> str:
        """Subscripts such as `t+1:h` as numbers."""
        times = {"t": t, "h": self.h}

        def subscript(found: re.Match[str]) -> str:
            return re.sub(
                r"\b([th])([+-]1)?", lambda m: str(times[m[1]] + int(m[2] or 0)), found[0]
            )

        return re.sub(r"(?<=_)(\{[^{}]*\}|[th])", subscript, latex)


@contextmanager
def _watching(function: Callable[..., Any]) -> Iterator[list[tuple[dict[str, Any], Written]]]:
    """List the arguments and the result of each call that `spec.returns` makes of a function.

    Numbers go in and come out without their arithmetic, so that each call reads by itself.
    """
    calls = []

    def watched(*values: Any) -> Written:
        result = function(*(atom(v) if isinstance(v, Written) else v for v in values))
        calls.append((inspect.signature(function).bind(*values).arguments, result))
        return atom(result)

    with patch.object(returns, function.__name__, watched):
        yield calls


def _as_written(value: Any) -> Written:
    return value if isinstance(value, Written) else atom(value)


def _discounted(power: int, term: str) -> str:
    return {0: term, 1: rf"\gamma {term}"}.get(power, rf"\gamma^{power} {term}")
