"""The golden cases as tests in anyone's own pytest suite."""

from collections.abc import Callable
from functools import cache
from typing import Any

from nstep.cases.golden import Selection, golden_cases
from nstep.checking.implementations import Target, is_command
from nstep.checking.running import check


def golden_tests(implementation: Target, **options: Any) -> Callable[..., None]:
    """One pytest test for each golden case. Give the result a name that starts with `test_`.

    It takes the options of `nstep.check`. An unsupported case is skipped. One last test,
    `any-compared`, fails if nothing was compared, or nothing of an algorithm that was asked for.
    """
    import pytest  # Only those who call this need it installed.

    checked = cache(lambda: check(implementation, **options))
    if is_command(implementation):  # It starts with the first test: a fixture may build it.
        filters = (
            options.get(name, ()) for name in ("algorithm", "level", "tag", "skip_tag", "id")
        )
        ids = [case.id for case in Selection.of(*filters).apply(golden_cases())]
    else:  # Its signature decides which cases it gets.
        ids = [result.case.id for result in checked().results]

    @pytest.mark.parametrize("case_id", [*ids, "any-compared"])
    def test(case_id: str) -> None:
        report = checked()
        result = next((result for result in report.results if result.case.id == case_id), None)
        if result is None:
            if report.gap:
                pytest.fail(report.gap, pytrace=False)
            return
        match report.outcome(result):
            case "unsupported":
                pytest.skip(result.message)
            case "known_failures":
                pytest.xfail(result.message)
            case "unexpected_passes":
                pytest.fail("It is listed as a known failure, but no longer fails.", pytrace=False)
            case "failed" | "errors":
                named = report.diagnosis() if result.status == "failed" else ""
                parts = filter(None, [report.binding(), named, report.detail(result)])
                pytest.fail("\n\n".join(parts), pytrace=False)

    return test
