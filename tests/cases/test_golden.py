import json
from fractions import Fraction
from importlib.resources import files

import jsonschema
import pytest

from nstep.arithmetic import convert
from nstep.cases.file_text import case_file_text, layout
from nstep.cases.format import LEVELS
from nstep.cases.generation.files import generate_cases
from nstep.cases.golden import golden_cases, golden_files
from nstep.cases.problem import Problem, algorithms_of
from nstep.cases.schema import schema
from nstep.cases.survey import survey
from nstep.spec import ALGORITHMS

GOLDEN = files("nstep_golden")


@pytest.mark.parametrize(
    "level", [pytest.param(x, marks=() if x == "batch" else pytest.mark.slow) for x in LEVELS]
)
def test_the_files_are_what_the_specification_generates(level):
    for algorithm in algorithms_of(level):
        stored = GOLDEN.joinpath(level).joinpath(f"{algorithm}.json").read_bytes()
        drifted = stored != case_file_text(generate_cases(level, algorithm)).encode()
        assert not drifted, f"{level}/{algorithm}.json is not what `make golden` writes"


def test_the_schema_is_that_of_the_models_and_can_refuse():
    stored = GOLDEN.joinpath("schema.json").read_text("utf-8")
    assert stored == layout(schema()) + "\n"
    validator = jsonschema.Draft202012Validator(json.loads(stored))
    for _, file in golden_files():
        content = json.loads(file.read_bytes())
        validator.validate(content := content | {"cases": content["cases"][:1]})
        content["cases"][0]["input"]["gamma"] = 2
        assert not validator.is_valid(content)


@pytest.mark.slow
def test_every_case_fits_the_schema():
    validator = jsonschema.Draft202012Validator(schema())
    for _, file in golden_files():
        validator.validate(json.loads(file.read_bytes()))


def test_ids_are_unique_and_the_files_are_small():
    assert len({case.id for case in golden_cases()}) == len(golden_cases())
    assert sum(len(file.read_bytes()) for _, file in golden_files()) < 4_900_000


def test_each_fraction_rounds_to_the_number_beside_it():
    on_paper = [case for case in golden_cases() if case.exact]
    assert {case.algorithm for case in on_paper} >= set(ALGORITHMS)
    for case in on_paper:
        for field, fractions in case.exact.items():
            assert convert(fractions, lambda text: float(Fraction(text))) == case.expected[field]


@pytest.mark.parametrize(
    ("algorithm", "returns"),
    [
        # States 0 1 2 end, actions 0 0 1, rewards 1 2 4, γ = ½, n = 2; ρ = 3/2, 1/2, 2.
        ("td", [1 + 2 / 2 + 16 / 4, 2 + 4 / 2, 4]),
        ("per-decision-td", [1.5 * (1 + 0.25 * (2 + 8)), 0.5 * (2 + 4), 8]),
        ("control-variate-td", [1.5 * (1 + 0.5 * (5 + 4)) - 2, 0.5 * (2 + 0.5 * -8) + 4, 8 - 16]),
        ("sarsa", [1 + 2 / 2 + 16 / 4, 2 + 4 / 2, 4]),
        ("expected-sarsa", [1 + 2 / 2 + 14 / 4, 2 + 4 / 2, 4]),
        ("control-variate-sarsa", [1 + 0.25 * (9 - 8) + 2.5, 2 + (4 - 16) + 7, 4]),
        ("tree-backup", [1 + 0.5 * 3 + 0.125 * 9, 2 + 0.5 * 6 + 0.25 * 4, 4]),
    ],
)
def test_a_paper_case_worked_on_paper(algorithm, returns):
    (case,) = (c for c in golden_cases() if c.id == f"returns/{algorithm}/paper-n2")
    assert case.expected["returns"] == [returns]


@pytest.mark.parametrize(("other", "near"), [(0.3, True), (0.30001, True), (0.4, False)])
def test_a_tie_that_hangs_on_rounding_is_found(other, near):
    """The first update makes Q(0, 0) = 0.1 + 0.2, which is 0.3 only in exact arithmetic."""
    episode = {"states": [0, 1, 0, 1], "actions": [0, 0, 0, 0], "rewards": [0.1, 0, 0]}
    given = {"n": 1, "gamma": 1, "alpha": 1, "values": [[0, other], [0.2, 0]]}
    given |= {"target": {"epsilon": 0}, "episodes": [episode | {"terminated": False}]}
    assert survey(Problem.parse("updates", "tree-backup", given)).near_tie == near
