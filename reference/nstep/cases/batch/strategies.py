"""Hypothesis strategies for valid batch inputs. They shrink to the plain form."""

from typing import Any

from hypothesis import strategies as st

from nstep.cases.batch.drafting import flags, select_fields, share_values
from nstep.cases.batch.inputs import ALGORITHMS

NUMBERS = st.integers(-9, 9).map(float) | st.integers(-900, 900).map(lambda k: k / 100)
UNIT = st.sampled_from([1.0, 0.5, 0.0, 0.9]) | st.integers(0, 100).map(lambda k: k / 100)
THRESHOLD = st.sampled_from([1.0, 1.0, 2.0, 0.5, 1.5])
RARELY = st.sampled_from([False, False, False, True])
ACTIONS = 3
LARGEST_GAIN = 8
"""Of a run of ratios. More would magnify correct float32 rounding past the tolerance."""

_STEP = {
    "end": st.sampled_from("......TXB"),
    **dict.fromkeys(("rewards", "values", "next_values", "action_values"), NUMBERS),
    "next_action_values": st.lists(NUMBERS, min_size=ACTIONS, max_size=ACTIONS),
    "next_actions": st.integers(0, ACTIONS - 1),
    "target": UNIT,
    "behaviour": st.sampled_from([1.0, 0.5, 0.25, 0.8, 0.3]),
}


@st.composite
def inputs(draw: st.DrawFn, algorithm: str) -> dict[str, Any]:
    """Inputs of one algorithm."""
    per_step = [name for name in ("gamma", "lam", "sigma") if draw(RARELY)]
    drawn = select_fields(algorithm, _STEP | dict.fromkeys(per_step, UNIT)) | {"end": _STEP["end"]}
    if "mask" in ALGORITHMS[algorithm].model_fields:
        drawn["end"] |= st.sampled_from("..m")
    step = st.fixed_dictionaries(drawn)
    rows = [draw(st.lists(step, min_size=draw(st.sampled_from([1, 2, 4, 12])), max_size=24))]
    steps = len(rows[0])
    if draw(RARELY):
        rows += draw(st.lists(st.lists(step, min_size=steps, max_size=steps), max_size=2))
    fields: dict[str, Any] = {name: [[s[name] for s in row] for row in rows] for name in drawn}
    ends = ["".join(row) for row in fields["end"]]
    fields = draw(_parameters(algorithm, steps)) | fields | flags(ends)
    if "values" in fields and not draw(RARELY):
        share_values(ends, fields)
    if "behaviour" in fields:
        _limit_gain(fields["target"], fields["behaviour"])
    return select_fields(algorithm, fields)


def _parameters(algorithm: str, steps: int) -> st.SearchStrategy[dict[str, Any]]:
    n = st.integers(1, 5) | st.integers(1, 30)
    clipping = dict.fromkeys(("rho_max", "c_max", "advantage_rho_max"), THRESHOLD)
    always = {"gamma": UNIT, "lam": UNIT, "sigma": UNIT, "leak": st.just(0.0) | UNIT, **clipping}
    if algorithm.startswith("n-step"):
        pointer = {"write_pointer": st.integers(0, steps - 1)}
        return st.fixed_dictionaries({"gamma": UNIT, "n": n}, optional=pointer)
    return st.fixed_dictionaries(select_fields(algorithm, always), optional={"n": n})


def _limit_gain(target: list[list[float]], behaviour: list[list[float]]) -> None:
    for pi, b in zip(target, behaviour, strict=True):
        gain = 1.0
        for t in range(len(pi)):
            if gain * pi[t] / b[t] > LARGEST_GAIN:
                b[t] = 1.0
            gain = max(1.0, gain * pi[t] / b[t])
