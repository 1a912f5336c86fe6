"""The tables of the case format, from the models that validate it, and the files to download."""

from collections import Counter
from functools import cache
from typing import Any

from docs.generators.markup import blocks, plain, table
from nstep.cases import batch, file_text, format, inputs
from nstep.cases import schema as outputs
from nstep.cases.format import Case
from nstep.cases.golden import golden_cases
from nstep.cases.problem import algorithms_of
from nstep.cases.survey import TAGS
from nstep.spec import ALGORITHMS

MODELS = (
    vars(format) | vars(inputs) | vars(outputs) | {"Input": inputs.AgentInput[float | list[float]]}
)
OBJECTS = {
    "PolicyInput": "[policy](#policies)",
    "MDPInput": "[MDP](#the-mdp)",
    "OutcomeInput": "outcome",
    "RecordedEpisode": "[episode](#recorded-episodes)",
    "DrawnEpisode": "[draws](#the-draws)",
}


@cache
def golden() -> dict[str, Case]:
    """Every golden case, by its id."""
    return {case.id: case for case in golden_cases()}


def download(level: str, algorithm: str, text: str = "") -> str:
    """A link to a golden file, from a page that is one folder down."""
    path = f"../generated/golden/{level}/{algorithm}.json"
    return f'[{text or level}]({path}){{ download="{level}-{algorithm}.json" }}'


def example(id: str) -> str:
    """A golden case, as its file has it."""
    fields = golden()[id].model_dump(
        include=set(file_text.FIELD_ORDER) - {"exact"}, exclude_none=True
    )
    ordered = {name: fields[name] for name in file_text.FIELD_ORDER if name in fields}
    return f"```json\n{file_text.layout(ordered)}\n```"


def fields(model: str, *names: str) -> str:
    """The fields of a model: the named ones, or all with the required ones first."""
    schema = MODELS[model].model_json_schema()
    properties, required = schema["properties"], schema.get("required", [])
    rows = (
        [
            f"`{name}`",
            _type(properties[name]) + ("" if name in required else ", optional"),
            plain(properties[name].get("description", "")),
        ]
        for name in names or sorted(properties, key=lambda name: name not in required)
    )
    return table(["Field", "Type", "Meaning"], rows)


def _type(schema: dict[str, Any], depth: int = 0) -> str:
    """`number[][]` is a list of lists of numbers."""
    lists = plain("[]" * depth)
    if "$ref" in schema:
        return OBJECTS[schema["$ref"].split("/")[-1]] + lists
    if "anyOf" in schema:
        return " or ".join(_type(one, depth) for one in schema["anyOf"] if one != {"type": "null"})
    if "enum" in schema:
        return " or ".join(f'`"{value}"`' for value in schema["enum"])
    if schema["type"] == "array":
        return _type(schema["items"], depth + 1)
    return f"{schema['type']}{lists}{_bounds(schema)}"


def _bounds(schema: dict[str, Any]) -> str:
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    if high is None:
        return "" if low is None else f" ≥ {low}"
    opening, closing = "[" if "minimum" in schema else "(", "]" if "maximum" in schema else ")"
    return " in " + plain(f"{opening}{low}, {high}{closing}")


def needs() -> str:
    """Which of the optional fields each algorithm has."""
    rows = (
        [
            f"[`{id}`](../algorithms/{id}.md)",
            "`[state]`" if a.state_values else "`[state][action]`",
            *(
                "yes" if needed else ""
                for needed in (a.needs_target, a.needs_behaviour, a.needs_sigma, a.weighted)
            ),
        ]
        for id, a in ALGORITHMS.items()
    )
    return table(["Algorithm", "`values`", "`target`", "`behaviour`", "`sigmas`", "`ratios`"], rows)


def tags(level: str = "") -> str:
    """What each tag means: at the level `batch`, or else at the tabular ones."""
    meanings = batch.TAGS if level == "batch" else TAGS
    return table(["Tag", "Meaning"], ([f"`{tag}`", plain(text)] for tag, text in meanings.items()))


def downloads() -> str:
    """Each golden file, with its number of cases."""
    counts = Counter((str(case.level), case.algorithm) for case in golden().values())

    def cell(level: str, id: str) -> str:
        return download(level, id, f"{counts[level, id]} cases")

    levels = ("returns", "updates", "agent")
    rows = ([f"`{id}`", *(cell(level, id) for level in levels)] for id in ALGORITHMS)
    batch = ", ".join(download("batch", id, id) for id in algorithms_of("batch"))
    return blocks(
        table(["Algorithm", *(f"`{level}`" for level in levels)], rows),
        f"The level `batch`: {batch}.",
    )
