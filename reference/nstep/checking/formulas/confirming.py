"""From the weights of a wrong number to a formula that fresh inputs have confirmed."""

from collections.abc import Sequence
from typing import NamedTuple

from nstep.checking.formulas.expressions import Expression, evaluate, written
from nstep.checking.formulas.formula import Formula
from nstep.checking.formulas.measuring import Experiment, Weights
from nstep.checking.formulas.naming import Namer
from nstep.checking.formulas.probe import Constants, Place
from nstep.checking.formulas.summary import setting_of

MOST_SETTINGS = 9
FRESH_REQUESTS = 24
FRESH_SIZE = 8
"""Fresh rewards and values are larger than those that were fitted, so that a clip shows."""

_ORDER = "αγλεlσρmπb"
"""The first letters of the constants, in the order in which a product has them."""


class _Named(NamedTuple):
    yours: Expression
    right: Expression
    tolerance: float


def confirmed_formula(
    experiment: Experiment, place: Place, settings: list[Constants], numbers: bool
) -> Formula | None:
    """The formula of a number that is wrong at the first setting. None if fresh inputs refute it.

    A setting that refutes the names of the weights is measured too, and they are named again.
    `numbers` allows a formula with weights that have no name.
    """
    settings, first = list(settings), settings[0]
    while True:
        weights = [experiment.weights(setting)[place] for setting in settings]
        linear = [w for w in weights if isinstance(w, Weights)]
        if len(linear) < len(weights):
            return None
        named = _named(place, settings, linear)
        fresh = settings + [Constants(experiment.random) for _ in range(FRESH_REQUESTS)]
        refuting = _refuting(experiment, place, named, fresh)
        if refuting is None:
            return _formula(experiment, place, named, first, general=True)
        if refuting in settings or len(settings) == MOST_SETTINGS:
            break
        settings.append(refuting)
    # A weight with no name is a number, which holds at the first setting alone.
    if not numbers or _refuting(experiment, place, named, [first] * FRESH_REQUESTS):
        return None
    return _formula(experiment, place, named, first, general=False)


def _named(place: Place, settings: list[Constants], weights: list[Weights]) -> _Named:
    tolerance = max(measured.tolerance for measured in weights)
    namer = Namer({name: [s.values[name] for s in settings] for name in _in_order(settings[0])})
    names = list(weights[0].right)
    start = names.index(place.first) if place.first in names else 0
    names = sorted(names[start:] + names[:start], key=lambda name: (not name, name == place.own))
    right, yours = (
        namer.expression({name: [w.get(name, 0) for w in side] for name in names}, tolerance)
        for side in ([w.right for w in weights], [w.yours for w in weights])
    )
    return _Named(yours, right, tolerance)


def _refuting(
    experiment: Experiment, place: Place, named: _Named, settings: list[Constants]
) -> Constants | None:
    """The first setting at which, on fresh rewards and values, either formula is false."""
    answers = experiment.answers(settings, FRESH_SIZE)
    k = answers.places.index(place)
    rows = zip(
        settings, answers.values, answers.yours, answers.right, answers.rounding, strict=True
    )
    for setting, values, yours, right, (rounding,) in rows:
        for expression, number in ((named.yours, yours[k]), (named.right, right[k])):
            allowed = rounding + named.tolerance * FRESH_SIZE * len(expression)
            if not abs(evaluate(expression, values) - number) <= allowed:
                return setting
    return None


def _formula(
    experiment: Experiment, place: Place, named: _Named, setting: Constants, general: bool
) -> Formula:
    texts, probe = (written(named.yours), written(named.right)), experiment.probe
    primed = "′" in "".join([*place, *texts])
    facts = [f"n = {probe.situation.n}"] if probe.model.input.get("n") else []
    facts += [f"{symbol} = {value:g}" for symbol, value in setting.fixed.items()]
    facts += probe.situation.facts(primed)
    if probe.depends_on_greedy:
        facts.append(f"{'each' if probe.situation.greedy else 'no'} action taken is greedy")
    if primed:
        parallel = "parallel" in experiment.example.tags
        facts.append(f"′ marks {'another row or episode' if parallel else 'the next episode'}")
    if not general:
        facts.append(_example(setting))
    lead = setting_of(experiment.example.tags) or (
        "with two episodes" if primed else "in one episode"
    )
    return Formula(f"{lead[0].upper()}{lead[1:]} ({'; '.join(facts)}), {place.name}", *texts)


def _in_order(constants: Constants) -> Sequence[str]:
    """1 − γ is left out: it is rare, and a sum can still spell it."""
    names = [name for name in constants.values if not name.startswith("(1 − γ")]
    return sorted(names, key=lambda name: _ORDER.index(name.removeprefix("(1 − ")[0]))


def _example(constants: Constants) -> str:
    free = [s for s in "αγλεσ" if s in constants.values.keys() - constants.fixed.keys()]
    values = ", ".join(f"{symbol} = {constants.values[symbol]:g}" for symbol in free)
    return "the numbers are those of one example" + (f", with {values}" if free else "")
