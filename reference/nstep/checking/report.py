"""A verdict as text: the binding, the formula, the bug's name and fix, an example, the counts."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from nstep.checking.coverage import listed, tested_algorithms
from nstep.checking.diagnosis import paragraphs
from nstep.checking.implementations import Unusable
from nstep.checking.results import Result
from nstep.checking.verdict import COUNTS, Verdict
from nstep.display import Displayed
from nstep.faults.matrix import size
from nstep.submissions import VERDICTS, escaped
from nstep.terminal import printable

WIDTH = 100
MOST_REASONS = 4


class Report(Verdict, Displayed):
    """What `nstep.check` returns. It is true if the check passed, and prints as a report."""

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return printable(self.text())

    def __repr__(self) -> str:
        return f"<Report: {VERDICTS[self.status]}: {self._counted()}>"

    def text(self, shown: int | None = None) -> str:
        """The whole report, with up to `shown` failures and `shown` errors in full.

        By default that is three, or one where a formula or a name says what is wrong.
        """
        if shown is None:
            shown = 1 if self.formulas or self.diagnoses else 3
        sections = [
            self.binding(),
            self.diagnosis(),
            *map(self.detail, [*self._failures()[:shown], *self._errors()[:shown]]),
            "" if self.subject.algorithms else self._table("algorithm", self.by_algorithm()),
            self._table("tag", self.by_tag())
            if self.counts["failed"] and not self.formulas
            else "",
            "\n".join(map(_wrapped, self._notes())),
            _wrapped(f"{self._verdict()}: {self._counted()}. {self._scope()}"),
        ]
        return escaped("\n\n".join(filter(None, sections)))

    def binding(self) -> str:
        """How a function with its own signature was called."""
        return "\n".join(self.subject.description)

    def diagnosis(self) -> str:
        """What the code computes where it is wrong, and the known bugs that fit."""
        readings = ["\n".join(reading.lines()) for reading in self.readings]
        return "\n\n".join([*readings, *paragraphs(self.findings)])

    def detail(self, result: Result) -> str:
        """One case that went wrong, in full."""
        lines = [result.case.description * (result.status == "failed"), result.message]
        if result.reply.stderr:
            lines += ["The end of its stderr:", textwrap.indent(result.reply.stderr, "| ")]
        if isinstance(self.subject.implementation, Unusable):  # No one case is to blame.
            return escaped("\n".join(filter(None, lines)))
        if command := self.rerun(result):
            lines.append(f"Rerun: {command}")
        body = textwrap.indent("\n".join(filter(None, lines)), "  ")
        return escaped(f"{result.status.upper()} {result.case.id}\n{body}")

    def summary(self) -> str:
        """The report in one line."""
        if self.ok or self.subject.question:
            return self._scope()
        causes = [fit.headline for finding in self.findings for fit in finding.fits]
        causes = causes or [reading.lines()[0] for reading in self.readings]
        causes += [_cause(result.message) for result in self._errors()]
        return next(iter(causes), f"{self._verdict()}: {self._counted()}.")

    def _failures(self) -> list[Result]:
        """The smallest first, each of another algorithm while there is one."""
        failed = [result for result in self.results if self.outcome(result) == "failed"]
        failed.sort(key=lambda r: (r.case.id not in self.case_files, size(r.case)))
        seen: Counter[str] = Counter()
        ranks = {}
        for result in failed:
            ranks[result.case.id] = seen[result.case.algorithm]
            seen[result.case.algorithm] += 1
        return sorted(failed, key=lambda result: ranks[result.case.id])

    def _errors(self) -> list[Result]:
        """The first of each kind."""
        firsts: dict[str, Result] = {}
        for result in self.results:
            if self.outcome(result) == "errors" and not result.message.startswith("Not run"):
                firsts.setdefault(_cause(result.message)[:30], result)
        return list(firsts.values())

    def _table(self, heading: str, rows: dict[str, dict[str, int]]) -> str:
        columns = self._counts_shown()
        rows = {name: row for name, row in rows.items() if sum(row.values()) > row["unsupported"]}
        if self.ok or len(rows) < 3 or not self.compared:
            return ""
        width = max(map(len, [heading, *rows]))
        lines = [f"{heading:{width}}" + "".join(f"  {c.replace('_', ' ')}" for c in columns)]
        for name, row in rows.items():
            lines.append(f"{name:{width}}" + "".join(f"  {row[c]:{len(c)}}" for c in columns))
        return "\n".join(lines)

    def _notes(self) -> Iterator[str]:
        yield from self.subject.remarks
        yield from self._cases_left_out()
        mended = [r.case.id for r in self.results if self.outcome(r) == "unexpected_passes"]
        if mended:
            yield "These no longer fail. Take them off the list of known failures:"
            yield from (f"  {case_id}" for case_id in mended)
        if self.ignored and not self.subject.binding:
            yield f"These outputs can't be judged, and were ignored: {listed(self.ignored)}."
        if any(result.held_back for result in self.results):
            yield "It holds back the newest steps until their windows are complete, which is fine."
        if self.ok and (rounded := [r.error for r in self.results if r.is_float32]):
            yield f"It is correct to float32 precision: the largest error is {max(rounded):.0e}."
        if self.passes_alone:
            yield (
                f"{self.passes_alone} passes as the first request of a new process, "
                "so something is kept from one request to the next."
            )
        if self.fuzzed:
            yield f"{_cases(self.fuzzed)} generated by fuzzing."

    def _cases_left_out(self) -> Iterator[str]:
        not_run = Counter(r.message for r in self.results if r.message.startswith("Not run: "))
        for message, count in not_run.items():
            yield f"{_cases(count)} not run: {message.removeprefix('Not run: ')}"
        if self.subject.algorithms and self.compared:
            return  # The last line names what its arguments can't express.
        tested = {(case.level, case.algorithm) for case in self.compared_cases}
        reasons = Counter(
            result.message
            for result in self.results
            if result.status == "unsupported"
            and (
                self.unanswered
                or not tested
                or (result.case.level, result.case.algorithm) in tested
            )
        )
        for reason, count in reasons.most_common(MOST_REASONS):
            yield f"{_cases(count)} unsupported: {reason}"

    def _verdict(self) -> str:
        if not self.compared:
            return "FAIL, as no case was compared"
        if self.unanswered:
            return f"FAIL, as no case of {listed(self.unanswered)} was compared"
        return VERDICTS[self.status]

    def _counts_shown(self) -> list[str]:
        return [name for name in COUNTS if name in COUNTS[:3] or self.counts[name]]

    def _counted(self) -> str:
        shown = [name for name in self._counts_shown() if name != "unsupported"]
        return ", ".join(f"{self.counts[name]} {name.replace('_', ' ')}" for name in shown)

    def _scope(self) -> str:
        if not self.ok:
            return self.subject.question
        exceptions = f", except {listed(self.untested)}" if self.untested else ""
        return f"Tested {tested_algorithms(self.compared_cases)}{exceptions}."


def _cause(message: str) -> str:
    """The line of a traceback that names the exception."""
    lines = [line for line in message.splitlines() if not line.startswith(" ")] or [""]
    return next((line for line in reversed(lines) if "Error" in line), lines[-1])


def _wrapped(text: str) -> str:
    """Options stay in one piece, for copying."""
    text, option, value = text.rstrip().rpartition(" --") if " --" in text else (text, "", "")
    filled = textwrap.fill(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return filled + option + value


def _cases(count: int) -> str:
    return "1 case was" if count == 1 else f"{count} cases were"
