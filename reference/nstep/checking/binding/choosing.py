"""From a function to an implementation: choosing its binding, and saying what was in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nstep.cases.golden import golden_cases
from nstep.checking.binding.advice import (
    doubts,
    fixed_decays,
    missing_input,
    not_loaded,
    own_error,
    question,
    remarks,
    unbound,
    why_nothing_runs,
)
from nstep.checking.binding.binding import Binding
from nstep.checking.binding.buffer import ALGORITHM, BoundBuffer
from nstep.checking.binding.function import BoundFunction
from nstep.checking.binding.probing import Prober
from nstep.checking.binding.readings import Reading, other_readings, read_names
from nstep.checking.binding.signature import Signature
from nstep.checking.implementations import Implementation, Unusable
from nstep.checking.results import Precision, judge
from nstep.errors import InputError
from nstep.faults.catalogue import FAULTS
from nstep.faults.suspects import of_fault

GAP = "masked-gap"
OPTIONAL_TAGS = ("left-padding", GAP, "masked-reward", "integer-rewards")
"""No signature says whether a function is ever given these. Much correct code never is."""


@dataclass
class Subject:
    """What is checked."""

    implementation: Implementation
    algorithms: list[str] = field(default_factory=list)
    """Of a function with its own signature, or a buffer: those that it is found to compute."""
    binding: Binding | None = None
    description: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    question: str = ""
    """If the verdict depends on what an argument means: the reading under which it is right."""
    untested: list[str] = field(default_factory=list)
    """The tags of cases that are answered, but in a way that doesn't test what the tag says."""


def subject_of(
    host: Implementation, stated: Mapping[str, Any], tags: frozenset[str], precision: Precision
) -> Subject:
    """The host's function, bound if it is no adapter. `tags` are those that the user asked for."""
    reply = host.ask({"id": "describe", "action": "describe"})
    if reply.kind == "unsupported":
        raise InputError(reply.content)
    if reply.kind == "error":
        return Subject(Unusable(replace(reply, content=not_loaded(reply.content))))
    signature = Signature(reply.content)
    if signature.is_class:
        description = [f"{signature.name} is filled and read as a replay buffer."]
        return Subject(BoundBuffer.of(host, signature), [ALGORITHM], description=description)
    if signature.takes_a_request and not stated:
        return Subject(host)
    return _Chooser(Prober(host, signature), stated, tags, precision).subject()


@dataclass
class _Chooser:
    prober: Prober
    stated: Mapping[str, Any]
    tags: frozenset[str]
    precision: Precision

    def subject(self) -> Subject:
        signature = self.prober.signature
        reading = read_names(signature, self.stated)
        if problem := missing_input(signature, reading):
            raise unbound(signature, reading, problem)
        binding = self.prober.best(reading)
        failures = list(self.prober.failures)
        if not binding and (error := own_error(failures)):
            return Subject(Unusable(error))
        if binding and self._passes(self._function(binding)):
            doubt = next(doubts(reading, binding), "")
            return replace(self._described(binding, is_right=True), question=doubt)
        if problem := fixed_decays(signature, reading):
            raise unbound(signature, reading, problem)
        other, label, doubt = self._right_otherwise(reading, binding)
        if not (binding := binding or other):
            raise unbound(signature, reading, why_nothing_runs(failures))
        subject = self._described(binding, is_right=False)
        if label in reading.options:  # The names tell, so this is a bug.
            return replace(subject, remarks=[*subject.remarks, doubt])
        usual = "It is wrong if its arguments mean what is shown above."
        return replace(subject, question=doubt and f"{usual} {doubt}")

    def _described(self, binding: Binding, is_right: bool) -> Subject:
        """The function with each optional tag that it gets right."""
        function = self._function(binding)
        for tag in OPTIONAL_TAGS:
            wider = replace(function, left_out=function.left_out - {tag})
            function = wider if tag in function.left_out and self._passes(wider, tag) else function
        if GAP in function.left_out and not self._takes_gaps_as_zeros(function):
            function, is_right = replace(function, left_out=function.left_out - {GAP}), False
        wrong = [tag for tag in OPTIONAL_TAGS if tag in function.left_out]
        return Subject(
            function,
            binding.algorithms,
            binding,
            list(binding.lines(function.signature.name)),
            list(remarks(binding, is_right, wrong)),
            untested=wrong + ["parallel"] * ("N" not in binding.layout),
        )

    def _function(self, binding: Binding) -> BoundFunction:
        left_out = frozenset(OPTIONAL_TAGS) - self.tags
        is_raw = binding.container.library in ("", "numpy") and len(binding.roles) == 2
        if is_raw and binding.algorithms == ["discounted-return"]:
            left_out -= {"integer-rewards"}  # REINFORCE takes the rewards as they come.
        host, signature = self.prober.host, self.prober.signature
        return BoundFunction(host, signature, binding, self.precision == "float64", left_out)

    def _right_otherwise(
        self, reading: Reading, like: Binding | None
    ) -> tuple[Binding | None, str, str]:
        """The first other reading under which the function is right, by its label, and in words."""
        for label, value, meaning in other_readings(reading):
            if label not in self.stated:
                other = read_names(self.prober.signature, {**self.stated, label: value})
                binding = self.prober.best(other, like)
                if binding and binding != like and self._passes(self._function(binding)):
                    return binding, label, question(label, value, meaning)
        return None, "", ""

    def _takes_gaps_as_zeros(self, function: BoundFunction) -> bool:
        """Code that is meant for padding does. Any other wrong answer at a gap is a bug."""
        wider, zeroed = replace(function, left_out=frozenset()), FAULTS["batch-masked-steps-zeroed"]
        for case in golden_cases():
            if case.algorithm in function.binding.algorithms and case.tags == [GAP]:
                expected = of_fault(zeroed, case.algorithm).output("batch", case.input)
                if judge(
                    case.model_copy(update={"expected": expected}), wider.ask(case.request())
                ).is_wrong:
                    return False
        return True

    def _passes(self, function: BoundFunction, tag: str | None = None) -> bool:
        algorithms = function.binding.algorithms
        return not any(
            judge(case, function.ask(case.request())).is_wrong
            for case in golden_cases()
            if case.algorithm in algorithms and (tag is None or tag in case.tags)
        )
