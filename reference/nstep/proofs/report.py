"""Verdicts as text for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

from nstep.proofs.claim import Counterexample, Result
from nstep.proofs.notation import plain

WIDTH = 100


def paragraph(label: str, text: str) -> str:
    """A label, with its text wrapped beside it."""
    first = f"  {label + ':':<13}"
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=" " * len(first),
        break_long_words=False,
        break_on_hyphens=False,
    )


def counterexample_lines(example: Counterexample, sides: tuple[str, str]) -> list[str]:
    """Where two sides differ, and by what."""
    parts = {
        "Case": example.setting,
        "Difference": example.difference,
        "Example": example.inputs,
        "Result": f"{sides[0]}: {example.left}; {sides[1]}: {example.right}",
    }
    return [paragraph(label, text) for label, text in parts.items() if text]


def details(result: Result) -> str:
    """All about one claim."""
    claim = result.claim
    parts = {
        "Statement" if claim.holds else "False claim": plain(claim.statement).replace("`", ""),
        **{label: plain(text).replace("`", "") for label, text in claim.proof},
        "Assumes": " ".join(claim.assumptions),
        "Scope": claim.scope,
        "Method": claim.method,
        "Cross-check": claim.cross_check.scope if claim.cross_check else "",
        "Rests on": ", ".join(claim.rests_on),
    }
    lines = [paragraph(label, text) for label, text in parts.items() if text]
    return "\n".join([f"{_verdict(result)}  {claim.id}: {claim.title}", *lines, *_why(result)])


def listing(results: Iterable[Result]) -> Iterator[str]:
    """One line a claim, under its topic. A claim that came out wrong says why."""
    topic = None
    for result in results:
        if result.claim.topic != topic:
            yield ("\n" if topic else "") + result.claim.topic
            topic = result.claim.topic
        yield f"  {_verdict(result):<17} {result.claim.id}: {result.claim.title}"
        if not result.ok:
            yield from (textwrap.indent(line, "  ") for line in _why(result))


def summary(results: list[Result]) -> str:
    """The count of each verdict."""
    counts = Counter(r.label if r.ok else "failed" for r in results)
    return (
        f"{counts['general']} proved in general, {counts['lemma']} lemmas, "
        f"{counts['bounded']} proved within bounds, "
        f"{counts['refuted']} refuted as intended, {counts['failed']} failed."
    )


def _verdict(result: Result) -> str:
    verdict = f"{result.verdict} ({result.label})" if result.kind else result.verdict
    return verdict if result.ok else f"FAILED: {verdict}"


def _why(result: Result) -> list[str]:
    if result.counterexample:
        return counterexample_lines(result.counterexample, result.claim.sides)
    return [paragraph("Because", result.reason)] if result.reason else []
