"""What every algorithm's page has."""

import inspect
import textwrap

from docs.generators import cases, pitfalls, playground, proofs
from docs.generators.diagrams import backup_diagram
from docs.generators.markup import blocks, fold, plain, table, unsearched
from docs.generators.pseudocode import listing, loop_of, parts_of, shown_for
from docs.generators.stepthrough import player
from nstep.spec import ALGORITHMS, Algorithm


def card(id: str) -> str:
    """The backup diagram and the plain facts, to stand beside the idea."""
    algorithm = ALGORITHMS[id]
    needs = {
        "π": algorithm.needs_target,
        "b": algorithm.needs_behaviour,
        "σ": algorithm.needs_sigma,
    }
    facts = {
        "Id": f"<code>{id}</code>",
        "Equations": algorithm.equations,
        "Learns": "state values, V" if algorithm.state_values else "action values, Q",
        "Needs": ", ".join(name for name, needed in needs.items() if needed) or "no probabilities",
    }
    items = "".join(f"<dt>{name}</dt><dd>{fact}</dd>" for name, fact in facts.items())
    key = "A backup at n = 3. Rings are states and dots are actions. Those in colour are used."
    inside = f"{backup_diagram(algorithm)}<dl>{items}</dl><p>{key}</p>"
    return f'<aside class="card" data-search-exclude>{inside}</aside>'


def sections(id: str) -> str:
    """Everything after the equations."""
    algorithm = ALGORITHMS[id]
    return blocks(
        "## Pseudocode and code",
        _code(algorithm),
        _source(algorithm),
        "## Step through an example",
        _example(algorithm),
        "## What is proved",
        proofs.of_algorithm(id),
        "## Common bugs { #how-people-get-it-wrong }",
        pitfalls.of_algorithm(id),
        "## Test cases { #cases }",
        _cases(id),
    )


def _code(algorithm: Algorithm) -> str:
    loop = listing([loop_of(algorithm)])
    helpers = "[Conventions](../conventions.md#reading-the-code) explains the names."
    if algorithm.box:
        return blocks(f"This is the real code. Its comments are the pseudocode. {helpers}", loop)
    other = ALGORITHMS["td" if algorithm.state_values else "sarsa"]
    return blocks(
        f"The book has no pseudocode for it. It is the loop of [{other.name}]({other.id}.md) "
        f"around the functions below, which the loop calls with $t = \\tau$. {helpers}",
        listing(parts_of(algorithm)),
        fold("The loop", loop),
    )


def _source(algorithm: Algorithm) -> str:
    functions = shown_for(algorithm)
    source = "\n\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    return fold("The same Python, to copy", unsearched(f"```python\n{source}```"))


def _example(algorithm: Algorithm) -> str:
    case = cases.golden()[f"updates/{algorithm.id}/paper-revisit"]
    settings = rf"$\gamma = {case.input['gamma']}$ and $\alpha = {case.input['alpha']}$"
    return blocks(
        f"The code above runs on one short episode, with {settings}. Change $n$, and the episode "
        "stays the same. To see many episodes, "
        f"[open this algorithm in the playground]({playground.link(algorithm)}).",
        player(algorithm),
        "The upper table is the episode so far. Its shaded columns are the window, and the darker "
        "one is the time step that the current line reads. The lower table holds the estimates, "
        "to three decimals. The one being updated is orange.",
    )


def _cases(id: str) -> str:
    own = [case for case in cases.golden().values() if case.algorithm == id]
    rows: dict[tuple[str, str], list[str]] = {}
    for case in own:
        rows.setdefault((case.id.split("/")[-1], case.description), []).append(case.level)
    listed = table(
        ["Case", "Levels", "What it tests"],
        ([f"`{name}`", ", ".join(levels), plain(text)] for (name, text), levels in rows.items()),
    )
    files = ", ".join(cases.download(level, id) for level in dict.fromkeys(c.level for c in own))
    return blocks(
        f"`nstep check --algorithm {id}` runs {len(own)} "
        f"[test cases](../reference/cases.md). Download them by level (kind of test): {files}.",
        fold("What each case tests", unsearched(listed)),
    )
