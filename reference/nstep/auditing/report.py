"""The result of an audit."""

from dataclasses import asdict, dataclass, field
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from nstep.submissions import escaped
from nstep.terminal import printable

if TYPE_CHECKING:
    from nstep.auditing.run import Run

Verdict: TypeAlias = Literal["pass", "fail", "inconclusive"]
EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}
WIDTH = 88


@dataclass(frozen=True, repr=False)
class Audit:
    """What an audit found. It prints as a report, and is true only if it passed."""

    verdict: Verdict
    summary: str
    episodes: int
    steps: int
    largest_difference: float | None = None
    """Between an entry and the reference's. None if either isn't finite, or none was compared."""
    diagnoses: list[str] = field(default_factory=list)
    """The ids of the known faults, or other algorithms, that give the audited updates or table."""
    not_ruled_out: list[str] = field(default_factory=list)
    """After a pass, the ids of the known faults that might have passed too."""
    details: list[str] = field(default_factory=list)
    """The report's paragraphs. One that begins with a space is laid out already."""
    formulas: list[dict[str, str]] = field(default_factory=list)
    """After a failure, what the code computes: each has `where`, `yours` and `right`."""
    algorithm: str | None = None
    """As it was found, like `n`, `alpha` and `gamma`. None if the run doesn't tell."""
    n: int | None = None
    alpha: float | None = None
    """None too if it varies."""
    gamma: float | None = None

    @classmethod
    def of(cls, run: "Run", verdict: Verdict, summary: str, *details: str) -> Self:
        """The verdict on a run."""
        return cls(verdict, summary, len(run.stop), len(run.reward), details=list(details))

    @property
    def passed(self) -> bool:
        """Whether the verdict is "pass"."""
        return self.verdict == "pass"

    @property
    def exit_status(self) -> int:
        """0 for a pass, 1 for a failure and 3 for an inconclusive audit."""
        return EXIT_STATUS[self.verdict]

    def to_json(self) -> dict[str, Any]:
        """Every field, as `nstep audit --json` prints them."""
        return asdict(self)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        paragraphs = (f"{self.verdict.upper()}: {self.summary}", *self.details)
        laid_out = (
            text
            if text.startswith(" ")
            else fill(text, WIDTH, break_on_hyphens=False, break_long_words=False)
            for text in paragraphs
        )
        return printable(escaped("\n\n".join(laid_out)))


def counted(count: int, noun: str) -> str:
    """As in "1 episode" and "2,000 updates"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
