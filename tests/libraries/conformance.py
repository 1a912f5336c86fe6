"""Check real libraries against the golden files, and store what docs/libraries.md shows.

Run `python -m tests.libraries.conformance`. It exits with 1 if a case goes wrong that no finding
in subjects.py covers, or if a finding no longer shows.
"""

import argparse
import json
import sys
from pathlib import Path

import nstep
from nstep.cases.golden import golden_cases
from tests.libraries import environments
from tests.libraries.subjects import FINDINGS, LIBRARIES, SUBJECTS, library_of

RESULTS = environments.HERE / "results.json"
REPRODUCTIONS = environments.HERE / "reproductions"

TIMEOUT = 300
"""Seconds, for a first import on a busy machine. serve.py has the limit that catches a hang."""


def main():
    options = _options()
    if options.install:
        environments.install(options.environments, options.install)
        return None
    results = json.loads(RESULTS.read_bytes()) if options.library else {}
    for key in options.library or LIBRARIES:
        _say(f"Installing {options.environments / LIBRARIES[key].environment}")
        python = environments.install(options.environments, LIBRARIES[key].environment)
        results[key] = run(LIBRARIES[key], python)
    RESULTS.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", "utf-8")
    return "\n".join(surprises(results)) or None


def run(library, python):
    """Everything that the page reports of one library."""
    subjects = [subject for subject in SUBJECTS if library_of(subject.target) is library]
    findings = [finding for finding in FINDINGS if library_of(finding.name) is library]
    return {
        "name": library.name,
        "version": environments.installed_version(python, library.package),
        "subjects": {subject.target: check(subject, python) for subject in subjects},
        "findings": {finding.name: reproduce(finding, python) for finding in findings},
        "nan_leaks": probe_nan([subject for subject in subjects if subject.algorithms], python),
    }


def check(subject, python):
    """How many cases passed, and the findings that cover each wrong one."""
    if subject.algorithms:
        command = [str(python), "-m", "tests.libraries.serve", subject.target]
        algorithms = subject.algorithms.split()
        report = nstep.check(command, level="batch", algorithm=algorithms, timeout=TIMEOUT)
    else:
        report = nstep.check(subject.target, python=python, timeout=TIMEOUT)
    _say(f"{subject.target}: {report!r}")
    findings = [finding for finding in FINDINGS if subject.target in finding.targets.split()]
    wrong = {}
    for result in report.results:
        if result.is_wrong:
            wrong[result.case.id] = " ".join(f.name for f in findings if f.covers(result))
            if not wrong[result.case.id]:
                _say(f"{result.case.id}: {result.message}")
    return {
        "function": subject.function,
        "has_adapter": bool(subject.algorithms),
        "passed": report.counts["passed"],
        "wrong": wrong,
    }


def reproduce(finding, python):
    """A finding's script, and what it prints."""
    _say(f"Reproducing {finding.name}")
    script = REPRODUCTIONS / f"{finding.name}.py"
    output = environments.output(python, script)
    return {"title": finding.title, "code": script.read_text("utf-8"), "output": output}


def probe_nan(subjects, python):
    """For each adapter, whether a NaN reward reaches the episode before it."""
    cases = {case.id: case for case in golden_cases()}
    requests = {
        subject.target: cases[f"batch/{subject.algorithms.split()[0]}/several-episodes"].request()
        for subject in subjects
    }
    if not requests:
        return {}
    answer = environments.output(
        python, "-m", "tests.libraries.nan_probe", stdin=json.dumps(requests)
    )
    return json.loads(answer)


def surprises(results):
    """What keeps the page's text from being a true account of the results."""
    for library in results.values():
        for target, stored in library["subjects"].items():
            if not stored["passed"] and not stored["wrong"]:
                yield f"{target}: no case was compared"
            for case, findings in stored["wrong"].items():
                if not findings:
                    yield f"{target}: no finding covers {case}"
            shown = " ".join(stored["wrong"].values()).split()
            for finding in FINDINGS:
                if target in finding.targets.split() and finding.name not in shown:
                    yield f"{target}: {finding.name} no longer shows"


def _options():
    parser = argparse.ArgumentParser("python -m tests.libraries.conformance", description=__doc__)
    parser.add_argument(
        "--environments",
        type=Path,
        default=environments.ROOT / ".venv-libraries",
        metavar="DIR",
        help="where the libraries are installed (default: .venv-libraries)",
    )
    only = parser.add_mutually_exclusive_group()
    only.add_argument(
        "--library",
        action="append",
        choices=LIBRARIES,
        help="only run this library, and keep the others' stored results; may be repeated",
    )
    only.add_argument(
        "--install",
        choices=sorted({library.environment for library in LIBRARIES.values()}),
        help="only make this environment; tests.benchmarks.batch runs in `main`",
    )
    return parser.parse_args()


def _say(text):
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
