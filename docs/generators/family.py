"""The views of all the algorithms at once."""

import inspect
import re

from docs.generators import cases
from docs.generators.diagrams import backup_diagram, label, svg
from docs.generators.equations import WEIGHTS
from docs.generators.markup import blocks, bullets, fold, table, unsearched
from docs.generators.proofs import link
from docs.generators.pseudocode import Function, loop_of
from nstep.cases.problem import Problem
from nstep.cases.tabular import Run
from nstep.faults.catalogue import FAULTS
from nstep.proofs import CLAIMS, FAMILY
from nstep.spec import ALGORITHMS, loops, returns, steps
from nstep.worlds.recording import Update

COLUMN = 44


def counts() -> str:
    """The size of each part of the project, as links from the first page."""
    proved = sum(claim.holds and not claim.lemma for claim in CLAIMS.values())
    figures = (
        (len(ALGORITHMS), "algorithms", "family.md"),
        (proved, "claims proved", "proofs.md"),
        (len(cases.golden()), "test cases", "reference/cases.md"),
        (len(FAULTS), "bugs known by name", "pitfalls.md"),
    )
    links = "\n".join(f"[**{count:,}** {name}]({page})" for count, name, page in figures)
    return f"{links}\n{{ .counts }}"


def emblem() -> str:
    """The picture of the first page."""
    return f'<div class="emblem">{backup_diagram(ALGORITHMS["tree-backup"])}</div>'


def gallery(kind: str) -> str:
    """The backup diagrams of the algorithms for `states`, or for `actions`."""
    figures = (
        f'<figure markdown="1">\n{backup_diagram(algorithm)}\n'
        f'<figcaption markdown="span">[{algorithm.name}](algorithms/{id}.md)</figcaption>\n'
        "</figure>"
        for id, algorithm in ALGORITHMS.items()
        if algorithm.state_values == (kind == "states")
    )
    return blocks('<div class="gallery" markdown>', *figures, "</div>")


def lag() -> str:
    """When each update of a six-step episode is made, from the trace of n-step TD at n = 3."""
    T = 6
    episode = {"states": list(range(T + 1)), "rewards": [0] * T, "terminated": True}
    given = {"n": 3, "gamma": 1, "alpha": 1, "values": [0] * (T + 1), "episodes": [episode]}
    (updates,) = Run("updates", "td", Problem.parse("updates", "td", given).given).trace().updates
    by_time = {update.t: update for update in updates}
    heads = "".join(label(_x(k), 16, "S", k) for k in range(T + 1))
    rows = "".join(_lag_row(t, T, by_time.get(t)) for t in range(max(by_time) + 1))
    title = "Updating lags acting by n − 1 steps, and goes on after the episode ends"
    return svg("lag", title, _x(T) + 120, 68 + 34 * max(by_time), heads + rows)


def _x(k: int) -> int:
    return 66 + k * COLUMN


def _lag_row(t: int, T: int, update: Update | None) -> str:
    y, now = 44 + 34 * t, min(t + 1, T)
    parts = [f'<text x="0" y="{y + 5}">t = {t}</text>']
    if update:
        width = (now - update.tau) * COLUMN + 28
        parts.append(f'<rect x="{_x(update.tau) - 14}" y="{y - 13}" width="{width}" height="26"/>')
    parts.append(f'<line x1="{_x(0)}" y1="{y}" x2="{_x(now)}" y2="{y}"/>')
    for k in range(now + 1):
        kind = "state read" if update and k == update.tau else "state"
        parts.append(f'<circle class="{kind}" cx="{_x(k)}" cy="{y}" r="7"/>')
    note = f"update τ = {update.tau}" if update else "no update"
    return "".join(parts) + f'<text x="{_x(T) + 30}" y="{y + 5}">{note}</text>'


def recursions() -> str:
    """Each algorithm's error, trace and weight, in the very LaTeX that is proved."""
    rows = []
    for id, algorithm in ALGORITHMS.items():
        member = next(member for member in FAMILY if id in member.algorithms)
        last = f"<br>and at $t = h-1$: ${member.last_error}$" if member.last_error else ""
        weight = WEIGHTS.get(algorithm.weight, ("1", "1"))[0]
        cells = [f"${member.error}${last}", f"${member.trace}$", f"${weight}$"]
        proof = f"[proof](proofs.md#{member.claim})"
        rows.append([_link(id), *(cell.replace("|", r"\vert ") for cell in cells), proof])
    return table(["Algorithm", r"Error $\delta_t$", "Trace $c_t$", "Weight $w$", ""], rows)


def equation_index() -> str:
    """From each of the book's equations to its functions, its cases and its claims."""
    numbers = {number for claim in CLAIMS.values() for number in claim.equations}
    parts = []
    for number in sorted(numbers, key=lambda number: int(number.split(".")[1])):
        ids = [id for id, a in ALGORITHMS.items() if number in a.equations.split(", ")]
        claims = [claim for claim in CLAIMS.values() if number in claim.equations]
        functions = _functions(number) or [loop_of(ALGORITHMS[id]) for id in ids]
        code = _links(ids, "pseudocode-and-code")
        body = blocks(
            code and f"**Code:** {code}",
            *(f"```python\n{inspect.getsource(function)}```" for function in functions),
            code and f"**Test cases:** {_links(ids, 'cases')}",
            bullets(map(link, claims)),
        )
        names = ", ".join(f"`{function.__name__}`" for function in functions) or "error reduction"
        parts.append(fold(f"**{number}** {names}", body, f"equation-{number.replace('.', '-')}"))
    return unsearched(blocks(*parts))


def _link(id: str) -> str:
    return f"[`{id}`](algorithms/{id}.md)"


def _links(ids: list[str], section: str) -> str:
    return ", ".join(f"[{ALGORITHMS[id].name}](algorithms/{id}.md#{section})" for id in ids)


def _functions(number: str) -> list[Function]:
    """Those whose docstrings name the equation."""
    known = (vars(loops) | vars(returns) | vars(steps)).values()
    return [
        function
        for function in filter(inspect.isfunction, known)
        if number in re.findall(r"7\.\d+", function.__doc__ or "")
    ]
