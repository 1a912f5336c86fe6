import pytest

from nstep.cases.golden import golden_cases
from nstep.cases.problem import Problem
from nstep.checking.explanation import WrittenRun, describe_update
from nstep.spec import ALGORITHMS

AS_PYTHON = str.maketrans({"×": "*", "−": "-", "^": "**"})


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("name", ["mixed-ends", "n5"])
def test_the_arithmetic_that_is_shown_gives_the_expected_number(algorithm, name):
    (case,) = (case for case in golden_cases() if case.id == f"updates/{algorithm}/{name}")
    trace = WrittenRun(Problem.of(case)).trace()
    for episode, updates in enumerate(case.expected["updates"]):
        for tau, expected in enumerate(updates):
            lines = describe_update(case, trace, episode, tau)[2:]
            for line in (line for line in lines if line != "…"):
                *_, text, value = line.translate(AS_PYTHON).split(" = ")
                if text not in ("G", "ρ"):
                    assert eval(text) == pytest.approx(float(value), rel=1e-6, abs=1e-6), line
            assert float(value) == pytest.approx(expected)
