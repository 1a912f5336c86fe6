"""The catalogue of faults by symptom, its matrix, and each algorithm's share of it."""

from collections.abc import Iterable
from html import escape

from docs.generators.markup import blocks, bullets, codes, fold, plain, table, unsearched
from nstep.cases.problem import algorithms_of
from nstep.faults.catalogue import FAULTS
from nstep.faults.fault import Fault, Symptom
from nstep.faults.matrix import HIDDEN, stored_matrix
from nstep.faults.suspects import of_fault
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
        f"`nstep check` knows {len(own)} faults of it by name. These are the most particular:",
        bullets(f"{_link(fault)}. *Fix:* {plain(fault.fix)}" for fault in particular),
        fold(f"The other {len(others)}, by symptom", unsearched(blocks(*groups))),
    )


def page() -> str:
    """An index of the symptoms, every fault under its own, and the matrix."""
    groups = _by_symptom(FAULTS.values())
    index = ([f"[{plain(s.value)}](#{_anchor(s)})", len(faults)] for s, faults in groups.items())
    parts = [table(["What you see", "Faults"], index)]
    for symptom, faults in groups.items():
        parts += [f"## {plain(symptom.value)} {{ #{_anchor(symptom)} }}", *map(_fault, faults)]
    return blocks(
        *parts,
        "## The matrix",
        "Each number counts the golden cases of an algorithm on which a fault gives a wrong answer "
        "or crashes. An empty cell means that the fault isn't tried there.",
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
    return f"[{_title(fault)}](../pitfalls.md#{fault.id})"


def _fault(fault: Fault) -> str:
    algorithm = fault.algorithms[0]
    suspect = of_fault(fault, algorithm)
    smallest = stored_matrix()["faults"][fault.id][algorithm]["smallest"]
    diff = "\n".join(suspect.diff())
    body = blocks(
        plain(suspect.explanation),
        f"**Fix.** {plain(fault.fix)}",
        diff and f"In `{algorithm}`, − is the right code and + the wrong:\n\n```diff\n{diff}\n```",
        f"Its id is `{fault.id}`, and `{smallest}` is a smallest case that shows it. "
        f"It can be in {_who(fault)}.",
    )
    arrays = "" if algorithm in ALGORITHMS else ' <span class="badge">arrays</span>'
    return fold(_title(fault) + arrays, body, fault.id, "fault")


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
