"""Cases and requests, format 1."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import Field

from nstep.validation import Model

FORMAT = 1

Level = Literal["returns", "updates", "agent", "batch"]
LEVELS: tuple[Level, ...] = get_args(Level)


class Request(Model):
    """A question to an implementation."""

    id: str | int
    """Repeated in the reply."""
    level: Level
    """What is asked for."""
    algorithm: str
    """The algorithm's id."""
    input: dict[str, Any]
    """Its fields depend on the level."""
    format: Literal[1] = 1
    """The version of the format."""
    tags: list[str] = Field(default_factory=list)
    """What the case needs beyond the book."""


class Case(Request):
    """A request with its right answer."""

    id: str
    """Stable and readable: level/algorithm/name."""
    description: str = ""
    """What the case probes."""
    expected: dict[str, Any]
    """The output. Each number is the double nearest to the exact result."""
    exact: dict[str, Any] | None = None
    """In cases that can be followed on paper: the expected numbers as fractions."""
    seed: int | None = None
    """The seed that made the input. It is provenance only: the input holds the experience."""

    def request(self) -> dict[str, Any]:
        """What an implementation is sent."""
        names = ("format", "id", "level", "algorithm", "tags", "input")
        return {name: getattr(self, name) for name in names}


class CaseFile(Model):
    """A golden file, or any file of cases."""

    format: Literal[1]
    """The version of the format."""
    cases: list[Case]


@dataclass(frozen=True)
class Draft:
    """A golden case that has yet to be solved."""

    name: str
    level: Level
    algorithm: str
    description: str
    input: dict[str, Any]
    on_paper: bool = False
    """Whether it is small enough to follow by hand, and so shows its exact fractions."""
    seed: int | None = None

    @property
    def id(self) -> str:
        """The id of the case."""
        return f"{self.level}/{self.algorithm}/{self.name}"
