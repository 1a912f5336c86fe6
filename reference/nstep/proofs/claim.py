"""What a claim is, and what comes of checking it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from types import MappingProxyType, ModuleType
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from nstep.proofs.algebra import Number
from nstep.terminal import printable

Record = TypeVar("Record", bound=type)
Verdict: TypeAlias = Literal["proved", "refuted", "undecided"]

BY_INDUCTION = "It also holds for a window of one step. So, by induction, it holds for every $n$."
_LABEL = re.compile(r" (Hypothesis|Step|Conclusion|Proof): ")


class Equation(NamedTuple):
    """Two numbers that a claim says are equal."""

    where: str
    left: Number
    right: Number
    given: Mapping[str, Number] = MappingProxyType({})
    """The inputs, if they were numbers and not symbols."""


Check: TypeAlias = Callable[[ModuleType], Iterable[Equation]]
"""Takes `nstep.spec`, or an edited copy, and gives every equation that the claim comes to."""


class CrossCheck(NamedTuple):
    """A general claim again, on small cases that plain Python runs one by one."""

    scope: str
    check: Check


def prints_anywhere(record: Record) -> Record:
    """Let a dataclass be printed to a stream that has no γ."""
    plain = vars(record)["__repr__"]
    setattr(record, "__repr__", lambda self: printable(plain(self)))  # noqa: B010
    return record


@prints_anywhere
@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement about the specification. Only `statement` and `proof` hold LaTeX.

    Attributes:
        id: Its stable name.
        topic: The heading that it stands under.
        title: The claim in one line.
        statement: The claim in full, as Markdown with `$LaTeX$`.
        assumptions: What it takes for granted.
        scope: The cases that are checked.
        method: How they are checked.
        general: Whether the scope has no bound. Otherwise the cases are enumerated.
        lemma: Whether it is there for other proofs to use, and no result of its own.
        proof: A general proof as a person would write it: each line's label and text.
        cross_check: The small cases on which a general claim is checked a second way.
        holds: False for a plausible statement that is here to be refuted.
        algorithms: The ids of the algorithms that it concerns.
        functions: The functions of `spec.streams` that it concerns.
        equations: The book's equations that it concerns, such as `"7.14"`.
        rests_on: The ids of the claims that its proof uses.
        sides: What the left and the right side of its equations are.
    """

    id: str
    topic: str
    title: str
    statement: str
    assumptions: tuple[str, ...]
    scope: str
    method: str
    general: bool = False
    lemma: bool = False
    proof: tuple[tuple[str, str], ...] = ()
    cross_check: CrossCheck | None = None
    holds: bool = True
    algorithms: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    equations: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    sides: tuple[str, str] = ("the left side", "the right side")
    check: Check = field(repr=False)


@prints_anywhere
@dataclass(frozen=True)
class Counterexample:
    """Exact inputs at which two sides differ.

    Attributes:
        setting: The case, such as "n = 2, 2 actions, S_2 not terminal".
        values: Each input that either side depends on.
        left: The left side at those values.
        right: The right side at those values.
        difference: Left less right, as a formula in plain text.
    """

    setting: str
    values: Mapping[str, Fraction]
    left: Fraction
    right: Fraction
    difference: str

    @property
    def inputs(self) -> str:
        """The values in one line: equal ones together, and those that are 0 left to the end."""
        groups: dict[Fraction, list[str]] = {}
        for name, value in self.values.items():
            groups.setdefault(value, []).append(name)
        zeros = groups.pop(Fraction(0), [])
        parts = [f"{' = '.join(names)} = {value}" for value, names in groups.items()]
        if zeros:
            few = len(zeros) <= 4
            parts.append(
                f"{' = '.join(zeros)} = 0" if few else "all other rewards and values are 0"
            )
        return "; ".join(parts)

    def to_json(self) -> dict[str, Any]:
        """Numbers become strings such as "1/2", and so stay exact."""
        values = {name: str(value) for name, value in self.values.items()}
        return {**vars(self), "values": values, "left": str(self.left), "right": str(self.right)}


@prints_anywhere
@dataclass(frozen=True)
class Result:
    """The verdict on one claim.

    Attributes:
        identities: How many equations were shown to hold.
        counterexample: What refutes it.
        reason: Why it is undecided.
    """

    claim: Claim
    verdict: Verdict
    identities: int
    counterexample: Counterexample | None = None
    reason: str = ""

    @property
    def ok(self) -> bool:
        """Whether a true claim was proved, or a false one refuted."""
        return self.verdict == ("proved" if self.claim.holds else "refuted")

    @property
    def kind(self) -> Literal["general", "bounded"] | None:
        """How far a proof reaches. None if there is no proof."""
        if self.verdict != "proved":
            return None
        return "general" if self.claim.general else "bounded"

    @property
    def label(self) -> str:
        """The verdict in one word: "general", "lemma", "bounded", "refuted" or "undecided"."""
        return "lemma" if self.kind and self.claim.lemma else self.kind or self.verdict

    def to_json(self) -> dict[str, Any]:
        """The claim and its verdict as one flat object."""
        return {
            "id": self.claim.id,
            "verdict": self.verdict,
            "kind": self.kind,
            "ok": self.ok,
            **{name: value for name, value in vars(self.claim).items() if name != "check"},
            "proof": dict(self.claim.proof),
            "cross_check": self.claim.cross_check and self.claim.cross_check.scope,
            "identities": self.identities,
            "counterexample": self.counterexample and self.counterexample.to_json(),
            "reason": self.reason,
        }


class Topic:
    """The claims under one heading. `usual` holds the fields that most of them share."""

    def __init__(self, name: str, **usual: Any) -> None:
        self.name = name
        self.usual = usual
        self.claims: list[Claim] = []

    def claim(self, title: str, text: str = "", **fields: Any) -> Callable[[Check], Check]:
        """Make a claim of a check, whose name is the id.

        `text`, by default its docstring, is the statement and then the lines of the proof. Each
        of those starts with "Hypothesis:", "Step:", "Conclusion:" or "Proof:".
        """
        fields = self.usual | fields

        def add(check: Check) -> Check:
            fields.setdefault("id", check.__name__.replace("_", "-"))
            statement, *lines = _LABEL.split(" ".join((text or check.__doc__ or "").split()))
            proof = dict(zip(lines[::2], lines[1::2], strict=True))
            if "Step" in proof:
                proof.setdefault("Conclusion", BY_INDUCTION)
            fields.setdefault("statement", statement)
            fields.setdefault("proof", tuple(proof.items()))
            self.claims.append(Claim(topic=self.name, title=title, check=check, **fields))
            return check

        return add
