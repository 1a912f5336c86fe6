"""The page of proofs, and each algorithm's share of it."""

import json
from collections import Counter
from itertools import groupby
from typing import Any

from docs.generators.markup import GENERATED, blocks, bullets, fold, plain, table
from nstep.proofs import CLAIMS, Claim
from nstep.spec import ALGORITHMS

MEANINGS = {
    "general": "Proved for every n, every length of stream and every number of actions.",
    "lemma": "Proved in the same way, but only a step toward other results.",
    "bounded": "Proved for all rewards, values and probabilities, at the sizes under “Scope”.",
    "refuted": "False, though it looks true or has been published. A counterexample is given.",
}


def kind_of(claim: Claim) -> str:
    """The claim's verdict. The step before the build has checked it."""
    if not claim.holds:
        return "refuted"
    return "lemma" if claim.lemma else "general" if claim.general else "bounded"


def badge(kind: str) -> str:
    """A verdict, as a label."""
    return f'<span class="badge {kind}">{kind}</span>'


def link(claim: Claim, root: str = "") -> str:
    """The claim's title, which never goes without its verdict."""
    return f"{badge(kind_of(claim))} [{plain(claim.title)}]({root}proofs.md#{claim.id})"


def of_algorithm(id: str) -> str:
    """The claims that concern an algorithm."""
    own = [claim for claim in CLAIMS.values() if id in claim.algorithms]
    proved = bullets(link(claim, "../") for claim in own if claim.holds)
    refuted = bullets(link(claim, "../") for claim in own if not claim.holds)
    return blocks(
        "A general proof or a lemma holds for every $n$, and a bounded one for the sizes it lists.",
        proved,
        refuted and "These are false:",
        refuted,
    )


def page() -> str:
    """The verdicts, and every claim under its topic."""
    results = {r["id"]: r for r in json.loads((GENERATED / "proofs.json").read_text("utf-8"))}
    counts = Counter(map(kind_of, CLAIMS.values()))
    rows = ([badge(kind), counts[kind], meaning] for kind, meaning in MEANINGS.items())
    parts = [table(["Verdict", "Claims", "Meaning"], rows)]
    for topic, claims in groupby(CLAIMS.values(), lambda claim: claim.topic):
        parts += [f"## {plain(topic)}", *(_claim(claim, results[claim.id]) for claim in claims)]
    return blocks(*parts)


def _claim(claim: Claim, result: dict[str, Any]) -> str:
    title = plain(claim.title) if claim.holds else f"“{plain(claim.title)}”"
    return blocks(
        f"### {badge(kind_of(claim))} {title} {{ #{claim.id} .claim }}",
        claim.statement if claim.holds else f"**The false claim.** {claim.statement}",
        bullets(f"**{label}.** {text}" for label, text in claim.proof),
        "" if claim.holds else _counterexample(claim, result),
        fold("Scope and method", _scope(claim, result)),
    )


def _counterexample(claim: Claim, result: dict[str, Any]) -> str:
    example, (left, right) = result["counterexample"], claim.sides
    setting = "; ".join(filter(None, [example["setting"], result["inputs"]]))
    sides = f"{plain(left)} is **{example['left']}**, but {plain(right)} is **{example['right']}**"
    return f"**Counterexample.** Take {plain(setting)}. Then {sides}."


def _scope(claim: Claim, result: dict[str, Any]) -> str:
    facts = {
        "Scope": plain(claim.scope),
        "Assumes": plain(" ".join(claim.assumptions)),
        "Method": plain(claim.method),
        "Cross-check": plain(claim.cross_check.scope) if claim.cross_check else "",
        "Depends on": "; ".join(f"[{plain(CLAIMS[id].title)}](#{id})" for id in claim.rests_on),
        "Algorithms": ", ".join(
            f"[{ALGORITHMS[id].name}](algorithms/{id}.md)" for id in claim.algorithms
        ),
        "Identities checked": f"{result['identities']:,}" if claim.holds else "",
        "Run it": f"`nstep prove {claim.id}`",
    }
    return bullets(f"**{name}:** {fact}" for name, fact in facts.items() if fact)
