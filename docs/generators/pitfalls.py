"""The catalogue of faults by symptom, its matrix, and each algorithm's share of it."""

from collections.abc import Iterable
from html import escape

from docs.generators.markup import blocks, bullets, codes, fold, plain, unsearched
from nstep.cases.problem import algorithms_of
from nstep.faults.catalogue import FAULTS
from nstep.faults.fault import Fault, Symptom
from nstep.faults.matrix import HIDDEN, stored_matrix
from nstep.faults.suspects import of_fault, suspects
from nstep.spec import ALGORITHMS

SHOWN = 5
"""How many faults an algorithm's page spells out."""


def of_algorithm(id: str) -> str:
    """The faults that are most particular to an algorithm, then all the others by symptom."""
    own = [fault for fault in FAULTS.values() if id in fault.algorithms]
    particular = sorted(own, key=lambda fault: len(fault.algorithms))[:SHOWN]
    others = [fault for fault in own if fault not in particular]
    groups = (
        blocks(f"**{plain(symptom.value)}**", bullets(map(_link, faults)))
        for symptom, faults in _by_symptom(others).items()
    )
    return blocks(
        f"`nstep check` knows {len(own)} bugs of this algorithm by name. For example, code that:",
        unsearched(bullets(f"{_link(f)}. *Fix:* {plain(f.fix)}" for f in particular)),
        fold(f"The other {len(others)}, by symptom", unsearched(blocks(*groups))),
    )


def likely(*ids: str) -> str:
    """Links to some faults, each of which completes "Look for code that …"."""
    faults = (FAULTS[id] for id in ids)
    return unsearched(bullets(f"[{plain(f.summary)}](#{f.id}){_badge(f)}" for f in faults))


def page(*commonest: str) -> str:
    """The commonest faults, all the others by when they show, and the matrix."""
    parts = [_fault(FAULTS[id]) for id in commonest]
    parts += ["## All the other bugs", "They are grouped by when the answers are wrong."]
    for symptom, faults in _by_symptom(f for f in FAULTS.values() if f.id not in commonest).items():
        parts += [f"### {plain(symptom.value)} {{ #{_anchor(symptom)} }}", *map(_fault, faults)]
    return blocks(
        *parts,
        "### Right, but not what you meant",
        *_others(),
        "## Which cases catch each bug { #the-matrix }",
        "Each number says how many of an algorithm's test cases fail with that bug. "
        "An empty cell means that the bug isn't tried there.",
        _matrix("The tabular algorithms", list(ALGORITHMS)),
        _matrix("The returns over arrays", algorithms_of("batch")),
    )


def _by_symptom(faults: Iterable[Fault]) -> dict[Symptom, list[Fault]]:
    faults = list(faults)
    groups = {symptom: [f for f in faults if f.symptom is symptom] for symptom in Symptom}
    return {symptom: group for symptom, group in groups.items() if group}


def _anchor(symptom: Symptom) -> str:
    return "symptom-" + symptom.name.lower().replace("_", "-")


def _title(fault: Fault) -> str:
    return plain(fault.summary[0].upper() + fault.summary[1:])


def _link(fault: Fault) -> str:
    return f"[{plain(fault.summary)}](../pitfalls.md#{fault.id})"


def _fault(fault: Fault) -> str:
    algorithm = fault.algorithms[0]
    suspect = of_fault(fault, algorithm)
    smallest = stored_matrix()["faults"][fault.id][algorithm]["smallest"]
    diff = "\n".join(suspect.diff())
    details = blocks(
        diff and f"In `{algorithm}`, − is the right code and + the wrong:\n\n```diff\n{diff}\n```",
        f"The smallest test case that fails is `{smallest}`. The bug can occur in {_who(fault)}.",
    )
    body = blocks(plain(suspect.explanation), f"**Fix.** {plain(fault.fix)}", unsearched(details))
    return _entry(fault.id, _title(fault) + _badge(fault), body)


def _entry(id: str, title: str, body: str) -> str:
    """As a heading, the id is a search result of its own."""
    summary = f"<summary data-search-exclude>{title}</summary>"
    heading = f"#### {id} {{ #{id} }}"
    return blocks(f'<details class="fault" markdown>{summary}', heading, body, "</details>")


def _others() -> list[str]:
    """What a report says of code that is right for another n, or as another algorithm."""
    found = {s.id: s for s in suspects("sarsa") if s.id.startswith("n-")}.values()
    return [
        *(
            _entry(s.id, plain(s.headline), blocks(plain(s.explanation), plain(s.fix)))
            for s in found
        ),
        "An id such as `is-expected-sarsa` means that your code correctly computes that algorithm.",
    ]


def _badge(fault: Fault) -> str:
    tabular = fault.algorithms[0] in ALGORITHMS
    return "" if tabular else ' <span class="badge" data-search-exclude>arrays</span>'


def _who(fault: Fault) -> str:
    for name, level in (("tabular algorithm", "updates"), ("return over arrays", "batch")):
        if set(fault.algorithms) == set(algorithms_of(level)):
            return f"every {name}"
    return codes(fault.algorithms)


def _matrix(title: str, algorithms: list[str]) -> str:
    rows = []
    for fault, row in stored_matrix()["faults"].items():
        if row.keys() & algorithms:
            cells = "".join(_cell(row[a]["marks"]) if a in row else "<td></td>" for a in algorithms)
            rows.append(f'<tr><th><a href="#{fault}">{fault}</a></th>{cells}</tr>')
    head = "".join(f"<th><span>{escape(algorithm)}</span></th>" for algorithm in algorithms)
    grid = f"<thead><tr><td></td>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    matrix = f'<div class="scroll" data-search-exclude><table class="matrix">{grid}</table></div>'
    return blocks(f"### {title}", matrix) if rows else ""


def _cell(marks: str) -> str:
    count = len(marks) - marks.count(HIDDEN)
    return f'<td style="--share: {count / len(marks):.0%}">{count}</td>'
