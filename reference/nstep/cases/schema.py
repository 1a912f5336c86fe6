"""The JSON Schema of a file of cases."""

from typing import Any, Literal, Union

from pydantic import create_model

from nstep.cases import batch
from nstep.cases.format import Case, CaseFile
from nstep.cases.inputs import RecordedEpisode, input_model
from nstep.spec import ALGORITHMS
from nstep.validation import Items, Model


class ReturnsOutput(Model):
    """The output of the level `returns`."""

    returns: Items[Items[float]]
    """G, as [episode][t]."""
    ratios: Items[Items[float]] | None = None
    """The weight of each update, as [episode][t], for the three algorithms that have one."""


class UpdatesOutput(Model):
    """The output of the level `updates`."""

    updates: Items[Items[float]] | None = None
    """The updated entry's value after each update, as [episode][t]."""
    values: Items[float] | Items[Items[float]]
    """The final table."""


class AgentOutput(UpdatesOutput):
    """The output of the level `agent`."""

    episodes: Items[RecordedEpisode]
    """The states, actions, rewards and end of each episode that was played."""


def schema() -> dict[str, Any]:
    """The JSON Schema of a file of cases, from the models that validate input."""
    kinds = []
    outputs = {"returns": ReturnsOutput, "updates": UpdatesOutput, "agent": AgentOutput}
    for level, output in outputs.items():
        for table, state_values in (("state", True), ("action", False)):
            ids = tuple(a.id for a in ALGORITHMS.values() if a.state_values == state_values)
            title = f"{level.title()}Of{table.title()}Values"
            kinds.append(_kind(title, level, ids, input_model(level, state_values), output))
    for algorithm, model in batch.ALGORITHMS.items():
        title = "Batch" + algorithm.title().replace("-", "")
        kinds.append(_kind(title, "batch", (algorithm,), model, dict[str, list[Any]]))
    cases: Any = list[Union[tuple(kinds)]]  # type: ignore[misc]  # noqa: UP007
    file = create_model("CaseFile", __base__=CaseFile, __doc__=CaseFile.__doc__, cases=cases)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | file.model_json_schema()


def _kind(title: str, level: str, algorithms: tuple[str, ...], given: Any, output: Any) -> Any:
    fields: dict[str, Any] = {"level": Literal[level], "algorithm": Literal[algorithms]}
    return create_model(title, __base__=Case, input=given, expected=output, **fields)
