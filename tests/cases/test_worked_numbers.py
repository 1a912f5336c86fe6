import pytest

from nstep.cases.golden import golden_cases
from nstep.cases.problem import Problem, numbers_in
from nstep.cases.worked_numbers import Written

AS_PYTHON = str.maketrans({"×": "*", "−": "-", "^": "**"})


@pytest.mark.parametrize("name", ["paper-n3", "paper-tenths"])
def test_the_text_of_a_return_works_out_to_its_value(name):
    cases = [c for c in golden_cases() if c.level == "returns" and c.id.endswith(f"/{name}")]
    assert len(cases) == 12
    for case in cases:
        returns = numbers_in(Problem.of(case).solve(Written)["returns"])
        worked_out = [eval(G.text.translate(AS_PYTHON)) for G in returns]
        assert worked_out == pytest.approx(case.expected["returns"][0]), case.id
