"""Working out which return each result of a function is."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

import numpy as np

from nstep.cases.batch.drafting import flags, select_fields, share_values
from nstep.checking.binding.binding import Binding, Quantity
from nstep.checking.binding.function import right_answer
from nstep.checking.binding.roles import role_of, words
from nstep.checking.binding.signature import Signature
from nstep.checking.binding.whitening import is_whitened
from nstep.errors import InputError
from nstep.validation import unknown

ROWS, STEPS = 3, 7
SAME = 1e-9
"""The most distance that rounding explains."""

ADVANTAGES = Quantity("advantages", "gae", "advantages")
CRITIC_TARGETS = Quantity("returns", "gae", "returns")
LAMBDA_RETURNS = Quantity("λ-returns", "lambda-return", "returns")
DISCOUNTED = Quantity("discounted returns", "discounted-return", "returns")
N_STEP = Quantity("n-step returns", "n-step-return", "returns")
ONE_STEP = Quantity("one-step targets", "n-step-return", "returns")
V_TRACE = Quantity("V-trace targets", "v-trace", "returns")
V_TRACE_ADVANTAGES = Quantity("advantages", "v-trace", "advantages")
RETRACE = Quantity("Retrace targets", "retrace", "returns")
TREE_BACKUP = Quantity("tree-backup returns", "tree-backup-return", "returns")
PER_DECISION = Quantity("per-decision returns", "per-decision-return", "returns")
CONTROL_VARIATE = Quantity("returns with control variates", "control-variate-return", "returns")

_KINDS = {
    "advantages": r"\b(adv|advantage)\b",
    "returns": r"(ret|return|targ|target)\b|\brtg\b|^(vs|G)$",
}


@cache
def plain_input(is_open: bool, n: int | None = None) -> dict[str, Any]:
    """Rows of one episode each, on which few bugs show, with the fields of every algorithm."""
    random, rows = Random(0), ["." * (STEPS - 1) + ("." if is_open else "T")] * ROWS

    def grid(low: float, high: float) -> list[list[float]]:
        return [[low + (high - low) * random.random() for _ in row] for row in rows]

    given = {name: grid(-4, 5) for name in ("rewards", "values", "next_values", "action_values")}
    given |= flags(rows) | {"target": grid(0.2, 0.9), "behaviour": grid(0.2, 0.9)}
    share_values(rows, given)
    return given | {"gamma": 0.9, "lam": 0.8, "n": n}


def plain_input_for(binding: Binding) -> dict[str, Any]:
    """The same, as the binding can express it."""
    given = plain_input(binding.has_bootstrap, 3 if binding.has("n") else None)
    return given if binding.has("lambda") else given | {"lam": 1.0}


def identified(
    binding: Binding, signature: Signature, grids: dict[str, Any], stated: dict[str, str]
) -> tuple[Binding, float]:
    """The binding with a quantity for each result, and how far the nearest is from being right.

    Args:
        grids: Each result on the plain input, or None if it hasn't a number for each step.
        stated: The quantities that the user has named.
    """
    names = {label: signature.name_of_result(label) for label in grids}
    allows = _allowed(names, stated)
    pairs = [
        (_distance(grid, _right(binding, quantity)), label, quantity)
        for label, grid in grids.items()
        for quantity in _candidates(binding, signature)
        if grid is not None and allows(label, quantity)
    ]
    pairs.sort(key=lambda pair: max(pair[0], SAME))
    results: dict[str, Quantity] = {}
    for distance, label, quantity in pairs:
        is_claimed = not (results and words(names[label])) or _kind(names[label]) or label in stated
        is_taken = any(
            (taken.output, taken.values_added) == (quantity.output, quantity.values_added)
            for taken in results.values()
        )
        if label not in results and not is_taken and (is_claimed or distance <= SAME):
            results[label] = quantity
    if ADVANTAGES in results.values():
        results = _beside_advantages(results, grids, names, binding)
    whitened = frozenset(
        label for label in results if not binding.one_return and is_whitened(grids[label])
    )
    ignored = tuple(label for label in grids if label not in results)
    others = {label for _, label, q in pairs if len(results) == 1 and q not in results.values()}
    doubtful = tuple(label for label in ignored if label in others and _is_vague(names[label]))
    results = {label: results[label] for label in grids if label in results}
    is_gae = re.search("gae|adv", signature.source.lower()) and binding.has("values", "all-values")
    as_gae = bool(is_gae) and [*results.values()] == [LAMBDA_RETURNS]
    binding = replace(binding, results=results, whitened=whitened, ignored=ignored, as_gae=as_gae)
    return replace(binding, doubtful=doubtful), pairs[0][0] if pairs else np.inf


def _candidates(binding: Binding, signature: Signature) -> Iterator[Quantity]:
    """What a function with such arguments may compute."""
    has_values, name = binding.has("values", "all-values"), words(signature.name)
    has_ratios = binding.has("ratios", "log-ratios", "behaviour", "log-behaviour")
    if binding.has("action-values") and (has_ratios or binding.has("target", "log-target")):
        yield RETRACE if has_ratios else TREE_BACKUP
    elif has_ratios:
        if not (binding.has("rho-max", "c-max") or re.search(r"v ?trace", name)):
            yield from (PER_DECISION, CONTROL_VARIATE)
        yield from (V_TRACE, V_TRACE_ADVANTAGES, _less_values(V_TRACE))
    elif binding.has("lambda"):
        yield from [ADVANTAGES] * has_values + [LAMBDA_RETURNS]
    else:
        own = [N_STEP] if binding.has("n") else [DISCOUNTED]
        is_one_step = binding.has("next-values") and not re.search("ret|disc|cum|rtg|to go", name)
        if own == [DISCOUNTED] and (is_one_step or re.search(r"\b(td|target|delta)\b", name)):
            own.append(ONE_STEP)
        yield from own + [_less_values(quantity) for quantity in own if has_values]


def _less_values(quantity: Quantity) -> Quantity:
    return quantity._replace(name=f"{quantity.name} less V(S_t)", values_added=-1)


def _beside_advantages(
    results: dict[str, Quantity], grids: dict[str, Any], names: dict[str, str], binding: Binding
) -> dict[str, Quantity]:
    """GAE's other result is advantages + values, unless it is another usual target of a critic."""

    def other(label: str) -> Quantity:
        usual = [DISCOUNTED] + [ONE_STEP] * ("target" in words(names[label]))
        fitting = (q for q in usual if _distance(grids[label], _right(binding, q)) <= SAME)
        return next(fitting, CRITIC_TARGETS)

    return {label: q if q == ADVANTAGES else other(label) for label, q in results.items()}


def _allowed(names: dict[str, str], stated: dict[str, str]) -> Callable[[str, Quantity], bool]:
    """Names that tell advantages from returns are believed, or else a swap would pass."""
    kinds = {label: _kind(name) for label, name in names.items()}
    if not set(kinds.values()) >= _KINDS.keys():
        kinds = {}
    for label, kind in stated.items():
        if kind not in (*_KINDS, "ignored"):
            raise InputError(f"bind: {unknown(label, kind, [*_KINDS, 'ignored'])}")
    kinds |= stated

    def allows(label: str, quantity: Quantity) -> bool:
        kind = "advantages" if quantity.values_added else quantity.output
        return kinds.get(label) in (None, kind)

    return allows


def _kind(name: str) -> str | None:
    forms = (name, words(name))
    return next((k for k, x in _KINDS.items() for form in forms if re.search(x, form)), None)


def _is_vague(name: str) -> bool:
    """Whether a result's name is neither an input's nor that of the TD errors."""
    return role_of(name) in (None, "action-values") and not re.search("delta|err|td", words(name))


def _right(binding: Binding, quantity: Quantity) -> Any:
    given = plain_input_for(binding)
    n = 1 if quantity.name.startswith(ONE_STEP.name) else given["n"]
    return _right_answer(quantity, binding.has_bootstrap, given["lam"], n)


@cache
def _right_answer(quantity: Quantity, is_open: bool, lam: float, n: int | None) -> Any:
    given = plain_input(is_open, n) | {"lam": lam}
    request = {"algorithm": quantity.algorithm, "input": select_fields(quantity.algorithm, given)}
    returns = right_answer(request, quantity._replace(values_added=0))
    return returns + quantity.values_added * np.array(given["values"])


def _distance(grid: Any, right: Any) -> float:
    """The mean squared difference once each row is whitened, which is 0 to 4."""
    with np.errstate(all="ignore"):
        yours, right = ((x - x.mean(1)[:, None]) / x.std(1)[:, None] for x in (grid, right))
        return float(np.nan_to_num(np.mean((yours - right) ** 2), nan=4))
