import numpy as np
import pytest

from nstep.checking.formulas.expressions import evaluate, written
from nstep.checking.formulas.formula import Formula
from nstep.checking.formulas.naming import Namer

gamma, lam, rho, pi, sigma = np.random.default_rng(0).uniform(0.3, 0.9, (5, 3))
CONSTANTS = {"γ": gamma, "λ": lam, "σ": sigma, "(1 − σ)": 1 - sigma, "ρ": rho, "π": pi}
trace = sigma * rho + (1 - sigma) * pi


@pytest.mark.parametrize(
    ("weights", "text"),
    [
        ({"R": 1 + 0 * pi, "V": gamma**2, "W": -1 + 0 * pi, "X": 0 * pi}, "R + γ² V − W"),
        ({"V": gamma - gamma * lam}, "γ (1 − λ) V"),
        ({"R": rho, "V": -rho * gamma}, "ρ [R − γ V]"),
        ({"R": gamma / rho}, "γ ρ⁻¹ R"),
        ({"V": gamma, "R": gamma * trace}, "γ [V + (σ ρ + (1 − σ) π) R]"),
        ({"R": 1.0001 * gamma, "": 7 + 0 * pi}, "1.0001 γ R + 7"),
        ({"R": 0 * pi}, "0"),
    ],
)
def test_weights_are_written_in_symbols_despite_float32(weights, text):
    rounded = {name: weight.astype(np.float32) for name, weight in weights.items()}
    expression = Namer(CONSTANTS).expression(rounded, 1e-6)
    assert written(expression) == text
    ones = dict.fromkeys(weights, 1)
    assert evaluate(expression, CONSTANTS | ones) == pytest.approx(sum(weights.values()))


def test_one_setting_is_enough_and_a_key_may_hold_factors():
    weights = {("ρ_1", "R_1"): 0.25, ("ρ_1", "V(S_9)"): 0.25 * 0.95**9}
    expression = Namer({"α": 0.25, "γ": 0.95}).expression(weights, 1e-9)
    assert written(expression) == "α ρ_1 [R_1 + γ⁹ V(S_9)]"


def test_an_arbitrary_weight_seldom_gets_a_name():
    weights = np.random.default_rng(1).uniform(0.1, 1, 100)
    terms = [Namer({"α": 0.3, "γ": 0.9}).expression({"R": w}, 1e-6)[0] for w in weights]
    assert sum(bool(term.weight.powers) for term in terms) <= 3


def test_the_terms_that_differ_are_marked():
    formula = Formula("Here, G", "α [R_1 + V̄(S_1) + (1 − λ) V]", "α ρ [R_1 + V̄(S_1) − V]")
    assert formula.lines() == [
        "Here, G:",
        "  yours   α [R_1 + V̄(S_1) + (1 − λ) V]",
        "          ^               ^^^^^^^^^^^",
        "  right   α ρ [R_1 + V̄(S_1) − V]",
        "          ^^^               ^^^",
    ]
    assert list(formula.to_json()) == ["where", "yours", "right"]
