"""The text of every golden file."""

from collections.abc import Iterator

from nstep.cases.batch.drafting import drafts_of
from nstep.cases.file_text import case_file_text, layout
from nstep.cases.format import LEVELS, Case, Level
from nstep.cases.generation import edges, paper, policies, trajectories
from nstep.cases.golden import SCHEMA_FILE
from nstep.cases.making import make_case
from nstep.cases.problem import algorithms_of
from nstep.cases.schema import schema
from nstep.spec import ALGORITHMS

SCENARIOS = (*paper.SCENARIOS, *edges.SCENARIOS, *policies.SCENARIOS, *trajectories.SCENARIOS)


def generate_files() -> Iterator[tuple[str, str]]:
    """The name and the text of each file, the schema last."""
    for level in LEVELS:
        for algorithm in algorithms_of(level):
            yield f"{level}/{algorithm}.json", case_file_text(generate_cases(level, algorithm))
    yield SCHEMA_FILE, layout(schema()) + "\n"


def generate_cases(level: Level, algorithm: str) -> Iterator[Case]:
    """The cases of one file."""
    if level == "batch":
        for draft in drafts_of(algorithm):
            if (case := make_case(draft)) is None:
                raise ValueError(f"{draft.id} rounds too much in floating point")
            yield case
        return
    for scenario in SCENARIOS:
        if level in scenario.levels and scenario.applies(ALGORITHMS[algorithm]):
            yield scenario.case(level, ALGORITHMS[algorithm])
