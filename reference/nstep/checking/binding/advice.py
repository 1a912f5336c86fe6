"""What to tell the user about a binding, or where there is none."""

import re
from collections.abc import Iterator

from nstep.checking.binding.arguments import SETTINGS
from nstep.checking.binding.binding import Binding
from nstep.checking.binding.readings import Reading, Unbound
from nstep.checking.binding.roles import words
from nstep.checking.binding.signature import Signature
from nstep.checking.coverage import FEATURES, listed
from nstep.checking.replies import Reply

_FIELDS = {
    "rewards": "rewards",
    "values": "values",
    "all-values": "values",
    "next-values": "next_values",
    "done": "terminated",
    "terminated": "terminated",
    "truncated": "truncated",
} | SETTINGS

_BROKEN = r"^(Name|UnboundLocal|Import|ModuleNotFound|NotImplemented)Error"

_ADAPTER = """\
import numpy as np

def solve(request):
    if request["algorithm"] != "{algorithm}" or set(request["tags"]) - {{"parallel", "open-end"}}:
        raise NotImplementedError
    # Each array is [row][step]. Beside those below there is given["next_values"], V(S_t+1).
    given = {{k: np.array(x, float) if type(x) is list else x for k, x in request["input"].items()}}
    result = {name}(
{arguments}
    )
    return {{"{output}": result}}"""


def remarks(binding: Binding, is_right: bool, wrong_tags: list[str]) -> Iterator[str]:
    """What the signature can't do, and the optional cases that the function gets wrong."""
    if len(binding.ends) == 1:
        yield "With one `done` flag, your code can't tell a time limit from a terminal state."
    has_final_values = binding.has("next-values", "final-values")
    if len(binding.ends) > 1 and not has_final_values and binding.autoreset == "same-step":
        yield (
            "No argument holds the value of the state in which an episode is cut off, so it can't "
            "bootstrap from that. To leave time limits out, add --skip-tag truncation"
        )
    if not is_right and binding.algorithms == ["discounted-return"] and binding.has("values"):
        yield "It takes no λ, so it is checked as a discounted return. For GAE, make λ an argument."
    if is_right and wrong_tags:
        yield (
            f"Your code is wrong with {listed(FEATURES[tag] for tag in wrong_tags)}. Many programs "
            "never meet those, so they don't count as failures. If your data has them, add "
            + " ".join(f"--tag {tag}" for tag in wrong_tags)
        )


def question(label: str, value: str, meaning: str) -> str:
    """The reading under which a function is right, and the option that states it."""
    return f"It is right if {meaning}. If so, add --bind {label}={value}"


def doubts(reading: Reading, binding: Binding) -> Iterator[str]:
    """What a pass would rest on that no name has told."""
    for label in reading.labels("done"):
        if binding.roles[label] == "not-done":
            yield question(label, "not-done", f"{label} is 0 at an episode's end")
    for label in binding.doubtful:
        yield (
            f"{label} is neither the right returns nor the right advantages, and its name doesn't "
            f'say what it is. State returns, advantages or ignored, as in --bind "{label}=returns"'
        )


def fixed_decays(signature: Signature, reading: Reading) -> str:
    """Why a failure may be our own doing: `DECAY = GAMMA * LAMBDA` doesn't follow GAMMA."""
    varied = [name for name in signature.decays if name in reading.roles]
    fixed = [name for name in signature.decays if name not in {*varied, *reading.constants}]
    if not (varied and fixed):
        return ""
    return (
        f"it reads the global variables {listed(varied + fixed)}, and one may have been computed "
        "from another. The test cases use several values of γ and λ, so make those arguments"
    )


def not_loaded(error: str) -> str:
    """The message for a file that raises or hangs while it is run."""
    advice = "\nIf it trains when it is imported, put that under `if __name__ == '__main__':`."
    return f"The code can't be loaded.\n{error}" + advice * ("gave no answer" in error)


def own_error(failures: list[Reply]) -> Reply | None:
    """A hang, a crash, or what a function raises whatever it is given, unless it lacks an input."""
    last = failures[-1]
    if last.kind == "output" or re.search(
        r"^(Attribute|Key|Type)Error", last.content, re.MULTILINE
    ):
        return None
    # Its own error comes after those of the shapes that don't suit it.
    broken = [
        r for r in failures if r.kind == "error" and re.search(_BROKEN, r.content, re.MULTILINE)
    ]
    is_constant = all(reply.content == last.content for reply in failures)
    return last if last.lost or is_constant else next(iter(broken), None)


def why_nothing_runs(failures: list[Reply]) -> str:
    """What came of the shapes that were tried."""
    if any(reply.kind == "output" for reply in failures):
        return "it runs, but gives no result with one number for each step"

    def lines_reached(error: str) -> list[int]:
        return [int(number) for number in re.findall(r", line (\d+)", error)]

    furthest = max((reply.content for reply in failures), key=lines_reached)
    return f"it raised an error for every shape of array. The call that got furthest:\n{furthest}"


def missing_input(signature: Signature, reading: Reading) -> str:
    """Why the function can't be called under this reading, or "" if nothing is missing."""
    if names := [label for label in _unknown(signature, reading) if label in signature.parameters]:
        return f"its names don't say what to give for {', '.join(names)}"
    if not reading.labels("rewards"):
        return "none of its arguments is named like the rewards"
    if len(rewards := [k for k in reading.labels("rewards") if k in signature.parameters]) > 1:
        return f"{listed(rewards)} are each named like the rewards"
    if not reading.labels("gamma", "discounts"):
        return "it takes no γ, and the test cases use several values of γ. Make γ an argument"
    if re.search(r"\b(gae|generali[sz]ed|lambda (return|target|value))\b", words(signature.name)):
        return "" if reading.labels("lambda") else "it takes no λ. Make λ an argument"
    return ""


def unbound(signature: Signature, reading: Reading, problem: str) -> Unbound:
    """The error, with the option that states a binding and an adapter to fill in."""
    example = next(iter(_unknown(signature, reading)), "NAME")
    found = ", ".join(f"{label}={roles[0]}" for label, roles in reading.roles.items())
    return Unbound(
        f"can't call {signature.name}: {problem}\n"
        f"Arguments understood so far: {found or 'nothing'}.\n"
        f"State what an argument holds with --bind {example}=ROLE, or give it "
        "a value, as in --bind NAME=0.5.\n"
        "The usual roles: rewards, values, next-values, last-value, done, not-done, terminated, "
        "truncated, mask, gamma, lambda, n.\n"
        f"Or fill in this adapter, and check FILE:solve:\n\n{_adapter(signature, reading)}"
    )


def _unknown(signature: Signature, reading: Reading) -> list[str]:
    given = {*reading.roles, *reading.constants}
    return [k for k, item in signature.inputs.items() if item.required and k not in given]


def _adapter(signature: Signature, reading: Reading) -> str:
    algorithm = "n-step-return" if reading.labels("n") else "discounted-return"
    if reading.labels("lambda"):
        algorithm = "gae" if reading.labels("values", "all-values") else "lambda-return"
    arguments = []
    for name, parameter in signature.parameters.items():
        field = _FIELDS.get(reading.roles.get(name, ("",))[0])
        if name != "self" and (field or parameter.required):
            arguments.append(
                f'        {name}=given["{field}"],' if field else f"        {name}=...,"
            )
    return _ADAPTER.format(
        name=signature.name,
        algorithm=algorithm,
        arguments="\n".join(arguments),
        output="advantages" if algorithm == "gae" else "returns",
    )
