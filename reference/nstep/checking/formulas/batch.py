"""Probes at the level `batch`."""

from collections.abc import Iterator
from typing import Any

from nstep.cases.format import Case
from nstep.cases.tabular import Output
from nstep.checking.formulas.probe import (
    ACTIONS,
    Constants,
    Place,
    Probe,
    Quantities,
    number_at,
)
from nstep.checking.formulas.situations import CUT_OFF, MASKED, TERMINAL, Situation, Step

THRESHOLDS = ("rho_max", "c_max", "advantage_rho_max")

_SYMBOLS = {"gamma": ("γ", 1), "lam": ("λ", 1), "sigma": ("σ", 0), "leak": ("leak", 0)}
"""Each setting's symbol and, where it has a value for each step, the offset of its subscript."""


class BatchProbe(Probe):
    """Rows of consecutive steps."""

    def input(self, constants: Constants, quantities: Quantities) -> dict[str, Any]:
        model, pointer = self.model.input, self.situation.pointer
        rows = [
            [dict(self._fields(step, constants, quantities)) for step in row]
            for row in self.situation.rows
        ]
        given = {
            name: [[step[name] for step in row[-pointer:] + row[:-pointer]] for row in rows]
            for name in rows[0][0]
        }
        settings = {
            name: constants.setting(symbol, model[name])
            for name, (symbol, _) in _SYMBOLS.items()
            if name in model and name not in given
        }
        others = {name: model[name] for name in THRESHOLDS if name in model}
        others |= {"n": self.situation.n} if model.get("n") else {}
        return given | settings | others | ({"write_pointer": pointer} if pointer else {})

    def numbers(self, given: dict[str, Any], output: Output) -> dict[Place, float]:
        rows, numbers = self.situation.rows, {}
        for name in output:
            for r, row in enumerate(rows):
                for step in row:
                    slot = (step.t + self.situation.pointer) % len(row)
                    label = f"{name}[{r}][{slot}]" if len(rows) > 1 else f"{name}[{slot}]"
                    label += f", for the step from S{step.state}" * (slot != step.t)
                    place = Place(label, f"R{step.time(1)}", f"V(S{step.state})")
                    numbers[place] = number_at(output, name, r, slot)
        return numbers

    def _fields(
        self, step: Step, constants: Constants, quantity: Quantities
    ) -> Iterator[tuple[str, Any]]:
        """What each array holds for a step."""
        model = self.model.input
        yield "terminated", step.letter in TERMINAL
        yield "truncated", step.letter in CUT_OFF
        if "mask" in model or set(MASKED) & set(self.situation.pattern):
            yield "mask", step.letter not in MASKED
        yield from self._values(step, quantity)
        for name, (symbol, offset) in _SYMBOLS.items():
            if isinstance(model.get(name), list):
                yield name, constants.setting(symbol + step.time(offset))
        if "target" in model:
            pi, b = constants.policies(step.state, step.t)
            constants.values[f"max(1, ρ{step.state})"] = max(1, pi / b)
            for limit in (model[name] for name in THRESHOLDS if name in model):
                constants.values[f"min({limit:g}, ρ{step.state})"] = min(limit, pi / b)
            yield from (item for item in (("target", pi), ("behaviour", b)) if item[0] in model)

    def _values(self, step: Step, quantity: Quantities) -> Iterator[tuple[str, Any]]:
        model, is_stored = self.model.input, step.letter != "T"
        if "values" in model:
            yield "values", quantity(f"V(S{step.state})")
        if "action_values" in model:
            yield "action_values", quantity(f"Q(S{step.state}, A{step.state})")
        yield "rewards", 0.0 if step.letter == "m" else quantity(f"R{step.time(1)}")
        if "next_values" in model:
            name = f"{'V̄' if 'action_values' in model else 'V'}(S{step.next_state})"
            yield "next_values", quantity(name) if is_stored else 0.0
            return
        taken, row = step.t % ACTIONS, [0.0] * ACTIONS
        if "next_action_values" in model:
            if is_stored:
                row = quantity.row(step.next_state, taken, self.situation.greedy)
                quantity.summarise(step.next_state, {})
            yield "next_action_values", row
        if "next_actions" in model:
            yield "next_actions", taken


def situation_of(case: Case) -> Situation:
    """The shape of a case."""
    given, rows = case.input, []
    pointer = given.get("write_pointer", 0)
    for r, rewards in enumerate(given["rewards"]):
        letters = "".join(_letter(case, r, slot) for slot in range(len(rewards)))
        rows.append(letters[pointer:] + letters[:pointer])
    return Situation("|".join(rows), given.get("n") or 0, pointer)


def _letter(case: Case, row: int, slot: int) -> str:
    given = case.input
    if "mask" in given and not given["mask"][row][slot]:
        return "r" if given["rewards"][row][slot] else "m"
    terminal = "E" if "terminal-entry" in case.tags else "T"
    return f".{terminal}LB"[given["terminated"][row][slot] + 2 * given["truncated"][row][slot]]
