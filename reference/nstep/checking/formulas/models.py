"""The probes for a failed case.

An implementation may accept only some settings, such as λ = 1, and a bug may need one, such as
γ = 0. So the probes keep each setting of the failed case that can't be freed without the failure
going away.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nstep.cases.format import Case
from nstep.checking.formulas import batch, tabular
from nstep.checking.formulas.measuring import Ask, answered, with_input
from nstep.checking.formulas.probe import FREE, Probe
from nstep.checking.formulas.situations import EPISODES, STREAMS
from nstep.checking.results import judge
from nstep.errors import InputError

LONGEST_PATTERN = 14
"""A formula of more steps would be too long to read."""

Input = dict[str, Any]


def probes(ask: Ask, case: Case) -> Iterator[Probe]:
    """The usual situations, and then the case's own."""
    model = case
    for change in _changes(case.input):
        given = {name: value for name, value in (model.input | change).items() if value is not None}
        if given != model.input and _fails(ask, case, given):
            model = model.model_copy(update={"input": given})
    is_batch = case.level == "batch"
    own = (batch if is_batch else tabular).situation_of(case)
    own = replace(own, last_resort=True)
    for situation in (*(STREAMS if is_batch else EPISODES), own):
        probe = (batch.BatchProbe if is_batch else tabular.TabularProbe)(model, situation)
        # After a revisit the greedy action may have changed, and no formula would hold.
        if len(situation.pattern) > LONGEST_PATTERN or (
            situation.revisit and probe.depends_on_greedy
        ):
            continue
        yield probe
        if probe.depends_on_greedy:
            yield replace(probe, situation=replace(situation, greedy=True))


def _changes(given: Input) -> Iterator[Input]:
    """Ways to make an input plainer. None removes a field."""
    for name in ("gamma", "lam", "sigma"):
        if name in given:
            yield {name: FREE}
    if "episodes" not in given:
        yield from ({"leak": None}, dict.fromkeys(batch.THRESHOLDS), {"n": None})
        return
    yield {"alpha": FREE}
    greedy = [role for role in ("target", "behaviour") if "epsilon" in (given.get(role) or {})]
    yield {role: given[role] | {"epsilon": FREE} for role in greedy}
    for role in greedy:
        shares = range(1, len(given["values"][0]) + 1)
        yield {role: {"table": [[share / sum(shares) for share in shares]] * len(given["values"])}}


def _fails(ask: Ask, case: Case, given: Input) -> bool:
    try:
        changed = with_input(case, given)
    except InputError:
        return False
    (reply,) = answered(ask, [changed.request()])
    return judge(changed, reply).status == "failed"
