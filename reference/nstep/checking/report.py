"""A verdict as text: the diagnosis, a few failures in full, and the counts."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

from nstep.checking.diagnosis import Diagnosis
from nstep.checking.explanation import explain
from nstep.checking.results import Result
from nstep.checking.verdict import COUNTS, Verdict
from nstep.faults.matrix import size
from nstep.faults.suspects import Suspect

WIDTH = 100
SHOWN = 3


class Report(Verdict):
    """What `nstep.check` returns. It is true if the check passed, and prints as a report."""

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Report: {self._last_line()}>"

    def text(self, shown: int = SHOWN) -> str:
        """The whole report, with up to `shown` failures and `shown` errors in full."""
        sections = [
            *_diagnoses(self.findings),
            *map(self.detail, self._examples("failed", shown)),
            *map(self.detail, self._examples("errors", shown)),
            self._table("algorithm", self.by_algorithm()),
            self._table("tag", self.by_tag()) if not self.ok and self.compared else "",
            "\n".join([*self._notes(), self._last_line()]),
        ]
        return printable("\n\n".join(filter(None, sections)))

    def detail(self, result: Result) -> str:
        """One case that went wrong, in full."""
        lines = [result.case.description, *result.message.splitlines()]
        if result.status == "failed":
            lines += explain(result)
        if result.reply.stderr:
            lines += ["The end of its stderr:", textwrap.indent(result.reply.stderr, "| ")]
        if command := self.rerun(result):
            lines.append(f"Rerun: {command}")
        body = textwrap.indent("\n".join(filter(None, lines)), "  ")
        return printable(f"{result.status.upper()} {result.case.id}\n{body}")

    def diagnosis(self) -> str:
        """The first part of the report alone."""
        return "\n\n".join(_diagnoses(self.findings))

    def _examples(self, outcome: str, count: int) -> list[Result]:
        """The easiest to follow, each with another algorithm or message while there is one."""
        results = [result for result in self.results if self.outcome(result) == outcome]
        if outcome == "errors":
            run = [r for r in results if not r.message.startswith("Not run")]
            firsts = {
                r.message.splitlines()[-1][:30] if r.message else "": r for r in reversed(run)
            }
            return [r for r in run if any(r is first for first in firsts.values())][:count]
        seen: Counter[str] = Counter()
        ranked = []
        for result in sorted(
            results, key=lambda r: (r.case.id not in self.case_files, size(r.case))
        ):
            seen[result.case.algorithm] += 1
            ranked.append((seen[result.case.algorithm], result))
        named = {finding.algorithm for finding in self.findings if finding.fits}
        kept = [
            (rank, r)
            for rank, r in ranked
            if rank == 1 or r.case.algorithm not in named or count > SHOWN
        ]
        return [result for _, result in sorted(kept, key=lambda pair: pair[0])][:count]

    def _table(self, heading: str, rows: dict[str, dict[str, int]]) -> str:
        columns = [name for name in COUNTS if name in COUNTS[:4] or self.counts[name]]
        answered = {
            name: row for name, row in rows.items() if sum(row.values()) > row["unsupported"]
        }
        if not answered or all(row["errors"] == sum(row.values()) for row in answered.values()):
            return ""
        width = max(map(len, [heading, *answered]))
        lines = [f"{heading:{width}}" + "".join(f"  {c.replace('_', ' ')}" for c in columns)]
        for name, row in answered.items():
            lines.append(f"{name:{width}}" + "".join(f"  {row[c]:{len(c)}}" for c in columns))
        return "\n".join(lines)

    def _notes(self) -> Iterator[str]:
        not_run = Counter(r.message for r in self.results if r.message.startswith("Not run: "))
        for message, count in not_run.items():
            yield f"{_cases(count)} not run: {message.removeprefix('Not run: ')}"
        mended = [r.case.id for r in self.results if self.outcome(r) == "unexpected_passes"]
        if mended:
            yield "These no longer fail. Take them off the list of known failures:"
            yield from (f"  {case_id}" for case_id in mended)
        if rounded := [result.error for result in self.results if result.is_float32]:
            yield (
                f"{_cases(len(rounded))} correct to float32 precision, not to float64: "
                f"the largest error is {max(rounded):.0e} of a case's scale."
            )
        wrong = [result for result in self.results if self.outcome(result) in ("failed", "errors")]
        untagged = [result for result in self.results if not result.case.tags]
        if (
            wrong
            and all(r.case.tags for r in wrong)
            and any(r.status == "passed" for r in untagged)
        ):
            yield "Every untagged case passed or was unsupported: see the table of tags."
        if self.passes_alone:
            yield (
                f"{self.passes_alone} passes as the first request of a new process, "
                "so something is kept from one request to the next."
            )
        if self.fuzzed:
            yield f"{_cases(self.fuzzed)} generated by fuzzing."

    def _last_line(self) -> str:
        shown = (name for name in COUNTS if name in COUNTS[:4] or self.counts[name])
        counts = ", ".join(f"{self.counts[name]} {name.replace('_', ' ')}" for name in shown)
        verdict = (
            "PASS" if self.ok else "FAIL" if self.compared else "FAIL, as no case was compared"
        )
        return f"{verdict}: {counts}"


def printable(text: str) -> str:
    """The text with its control characters escaped, so that it can't drive a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in text)


def _diagnoses(findings: list[Diagnosis]) -> Iterator[str]:
    """One paragraph for each suspect, however many algorithms it fits."""
    fitted: dict[str, list[tuple[Suspect, Diagnosis]]] = {}
    for finding in findings:
        for fit in finding.fits:
            fitted.setdefault(fit.id, []).append((fit, finding))
    for pairs in fitted.values():
        yield _named(*pairs[0], others=[finding.algorithm for _, finding in pairs[1:]])
    if unexplained := [finding for finding in findings if not finding.fits]:
        names = _listed(finding.algorithm for finding in unexplained)
        lines = [f"No known fault gives all the answers of your {names}."]
        for finding in unexplained:
            lines += [
                f"On the untagged cases alone this fits: {s.headline}"
                for s in finding.fits_untagged
            ]
        yield "\n".join(map(_wrapped, lines))


def _named(fit: Suspect, finding: Diagnosis, others: list[str]) -> str:
    evidence = f"This gives all {finding.answers} of its answers at {_listed(finding.levels)}"
    if rivals := [rival.id for rival in finding.fits if rival is not fit]:
        evidence += f", and so does {_listed(rivals)}"
    lines = [fit.explanation, f"Fix: {fit.fix}", f"{evidence}."]
    if others:
        lines.append(f"The same goes for your {_listed(others)}.")
    body = [_wrapped(line, "  ") for line in lines]
    if diff := fit.diff():
        body += ["  The fault, as a change to the reference:", *(f"    {line}" for line in diff)]
    return "\n".join([f"{fit.headline} [{fit.id}]", *body])


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent="  ", break_on_hyphens=False
    )


def _listed(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def _cases(count: int) -> str:
    return "1 case was" if count == 1 else f"{count} cases were"
