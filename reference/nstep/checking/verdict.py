"""The verdict on an implementation."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nstep.cases.format import Case
from nstep.checking.binding.choosing import Subject
from nstep.checking.coverage import FEATURES, SETTINGS, listed, untested_tags
from nstep.checking.diagnosis import Diagnosis, diagnose
from nstep.checking.formulas.formula import Formula
from nstep.checking.formulas.reading import Reading
from nstep.checking.implementations import command_line
from nstep.checking.results import COMPARED, Result
from nstep.submissions import FAILED, INCONCLUSIVE, PASSED, VERDICTS

COUNTS = ("passed", "failed", "errors", "unsupported", "known_failures", "unexpected_passes")


@dataclass
class Verdict:
    """The results of a check, and what follows from them."""

    results: list[Result] = field(repr=False)
    """One for each case, in order."""
    subject: Subject = field(repr=False)
    """What was checked."""
    available: list[Case] = field(default_factory=list, repr=False)
    """The cases before any filter."""
    asked_for: list[str] = field(default_factory=list, repr=False)
    """The algorithms and levels that the user named."""
    readings: list[Reading] = field(default_factory=list, repr=False)
    """For each algorithm that failed: what it computes."""
    known_failures: frozenset[str] = field(default=frozenset(), repr=False)
    """The ids of the cases that are expected to go wrong."""
    rerun_arguments: list[str] | None = field(default=None, repr=False)
    """What follows `nstep check --id ID` in a command that reruns a case."""
    case_files: dict[str, Path] = field(default_factory=dict, repr=False)
    """For each case that isn't a golden one, by id: the file that holds it."""
    passes_alone: str | None = field(default=None, repr=False)
    """The id of a failed case, if it was tried again in a new process and passed."""
    fuzzed: int = 0
    """How many of the results are of generated cases."""

    def outcome(self, result: Result) -> str:
        """Which of `COUNTS` a result goes to."""
        if result.case.id in self.known_failures:
            differs = result.is_wrong or result.by_other_convention
            return "known_failures" if differs else "unexpected_passes"
        return "errors" if result.status == "error" else result.status

    def count(self, results: Iterable[Result]) -> dict[str, int]:
        """Each of `COUNTS`, over some of the results."""
        counted = Counter(map(self.outcome, results))
        return {name: counted[name] for name in COUNTS}

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many cases `passed`, `failed`, met `errors`, were `unsupported`, and so on."""
        return self.count(self.results)

    @property
    def compared(self) -> int:
        """How many outputs were compared with the expected ones."""
        return len(self.compared_cases)

    @property
    def compared_cases(self) -> list[Case]:
        """The cases of those outputs."""
        return [result.case for result in self.results if result.status in COMPARED]

    @property
    def unanswered(self) -> list[str]:
        """The algorithms and levels that were asked for, and of which no case was compared."""
        answered = {name for case in self.compared_cases for name in (case.algorithm, case.level)}
        return [name for name in self.asked_for if name not in answered]

    @property
    def untested(self) -> list[str]:
        """What the tested algorithms weren't tested with, such as "time limits"."""
        tags = dict.fromkeys(
            untested_tags(self.compared_cases, self.available) + self.subject.untested
        )
        needless = SETTINGS if self.subject.algorithms else set()
        needless |= {"wrap-around"} if self.subject.binding else set()  # Only a buffer has a ring.
        return [FEATURES.get(tag, tag) for tag in tags if tag not in needless]

    @property
    def ignored(self) -> list[str]:
        """The outputs that can't be judged."""
        names = [name for result in self.results for name in result.ignored]
        return list(dict.fromkeys([*names, *getattr(self.subject.binding, "ignored", ())]))

    @property
    def gap(self) -> str:
        """Why this is no pass even if no case went wrong, or "" if there is no such reason."""
        if not self.compared:
            return "No case was compared."
        if self.unanswered:
            return f"No case of {listed(self.unanswered)} was compared."
        return self.subject.question

    @property
    def ok(self) -> bool:
        """Whether it passed: what was asked for was compared, and all went as expected."""
        surprises = sum(self.counts[name] for name in ("failed", "errors", "unexpected_passes"))
        return not self.gap and not surprises

    @property
    def status(self) -> int:
        """The exit status: 0 if it passed, 3 if that depends on what an argument means, else 1."""
        return PASSED if self.ok else INCONCLUSIVE if self.subject.question else FAILED

    @property
    def formulas(self) -> list[Formula]:
        """What the code computes where it is wrong, each with `where`, `yours` and `right`."""
        return [formula for reading in self.readings for formula in reading.formulas]

    @property
    def precision(self) -> str:
        """`"float32"` if any case passed with more error than float64 explains."""
        return "float32" if any(result.is_float32 for result in self.results) else "float64"

    @property
    def to_explain(self) -> list[Result]:
        """A bound function's algorithms share their code, so the first that fails is enough."""
        for algorithm in self.subject.algorithms:
            own = [result for result in self.results if result.case.algorithm == algorithm]
            if any(result.status == "failed" for result in own):
                return own
        return self.results

    @cached_property
    def findings(self) -> list[Diagnosis]:
        """What explains the wrong answers, for each algorithm that has some."""
        return diagnose(self.to_explain)

    @property
    def diagnoses(self) -> list[str]:
        """The ids of the faults that were recognised."""
        return list(dict.fromkeys(fit.id for finding in self.findings for fit in finding.fits))

    def rerun(self, result: Result) -> str | None:
        """The command that checks that one case again."""
        if self.rerun_arguments is None:
            return None
        file = self.case_files.get(result.case.id)
        options = ["--cases", str(file)] if file else []
        return command_line(
            ["nstep", "check", *options, "--id", result.case.id, *self.rerun_arguments]
        )

    def by_algorithm(self) -> dict[str, dict[str, int]]:
        """The counts of each algorithm."""
        return self._grouped((result.case.algorithm, result) for result in self.results)

    def by_tag(self) -> dict[str, dict[str, int]]:
        """The counts of each tag. `none` stands for the cases that have none."""
        return self._grouped((tag, r) for r in self.results for tag in r.case.tags or ["none"])

    def to_json(self) -> dict[str, Any]:
        """What `nstep check --json` prints."""
        return {
            "ok": self.ok,
            "verdict": VERDICTS[self.status],
            **self.counts,
            "fuzzed": self.fuzzed,
            "precision": self.precision,
            "binding": self.subject.binding and self.subject.binding.to_json(),
            "remarks": [*self.subject.remarks, *filter(None, [self.gap])],
            "untested": self.untested,
            "ignored": self.ignored,
            "formulas": [formula.to_json() for formula in self.formulas],
            "diagnoses": self.diagnoses,
            "findings": [
                {"id": fit.id, "algorithm": fit.claims, "levels": finding.levels}
                | {"headline": fit.headline, "fix": fit.fix}
                for finding in self.findings
                for fit in finding.fits
            ],
            "by_algorithm": self.by_algorithm(),
            "by_tag": self.by_tag(),
            "cases": [self._case_json(result) for result in self.results],
        }

    def _case_json(self, result: Result) -> dict[str, Any]:
        fields = {"id": result.case.id, "status": result.status, "message": result.message}
        if result.is_wrong:
            fields |= {"stderr": result.reply.stderr, "rerun": self.rerun(result) or ""}
        return {name: value for name, value in fields.items() if value}

    def _grouped(self, pairs: Iterable[tuple[str, Result]]) -> dict[str, dict[str, int]]:
        groups: dict[str, list[Result]] = {}
        for name, result in pairs:
            groups.setdefault(name, []).append(result)
        return {name: self.count(results) for name, results in groups.items()}
