"""One way to call a function: what each argument holds, in what shape, and what comes back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from nstep.checking.binding.roles import FLAGS, ROLES

TIMINGS = {
    "end": "the flags at t say that step t ends an episode",
    "start": "the flags at t say that S_t starts an episode",
    "arrival": "index t holds the reward and the flags that arrived with S_t",
}
AUTORESETS = {
    "same-step": "the next episode follows an episode's last step at once",
    "next-step": "an episode's final state has an index of its own",
}
WIDTH = 100
LAYOUTS = ("TN", "NT", "T", "TN1", "NT1", "T1")
"""The axes of an array: T steps, N environments, and one of length 1."""


class Container(NamedTuple):
    """What the numbers come in."""

    library: str
    """`numpy`, `torch` or `jax`, or "" for plain lists."""
    in_list: bool = False
    """Whether there is a list, with an array for each step."""
    annotated: bool = False
    """Whether an argument's annotation overrides that."""
    only_values: bool = False
    """Whether all but the critic's values are plain lists."""

    def __str__(self) -> str:
        names = {"numpy": "NumPy arrays", "torch": "PyTorch tensors", "jax": "JAX arrays"}
        name = names.get(self.library, "lists")
        name += ", or as annotated," * self.annotated
        return "lists of " * self.in_list + "lists and " * self.only_values + name


NUMPY = Container("numpy")


class Quantity(NamedTuple):
    """What a result can be."""

    name: str
    algorithm: str
    output: str
    """The field of the algorithm's output."""
    values_added: int = 0
    """It is that field plus V(S_t) times this."""


@dataclass(frozen=True)
class Binding:
    """How a function is called. Arguments and results go by their labels."""

    roles: dict[str, str]
    constants: dict[str, Any] = field(default_factory=dict)
    timing: str = "end"
    autoreset: str = "same-step"
    container: Container = NUMPY
    layout: str = "TN"
    last_step: str = "no axis"
    """A last value or flag comes with "no axis" of time, with an "axis", or as a "number"."""
    extra_flag: bool = False
    """Whether flags that mark a start have T + 1 entries."""
    dtypes: dict[str, str] = field(default_factory=dict)
    """For each flag that can't be a float."""
    one_return: bool = False
    """Whether a call gives the return of one step only."""
    results: dict[str, Quantity] = field(default_factory=dict)
    whitened: frozenset[str] = frozenset()
    ignored: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    """The ignored results that may be wrong advantages or returns, for all that their names say."""
    as_gae: bool = False
    """Whether its λ-returns come from GAE, whose cases have a value for every state."""

    def has(self, *roles: str) -> bool:
        """Whether some argument has one of the roles."""
        return not self._roles.isdisjoint(roles)

    @cached_property
    def _roles(self) -> set[str]:
        return set(self.roles.values())

    @cached_property
    def has_flags(self) -> bool:
        """Whether a call can hold several episodes."""
        return self.has(*FLAGS, "starts")

    @cached_property
    def has_bootstrap(self) -> bool:
        """Whether a call can end inside an episode."""
        return self.has("all-values", "next-values", "last-value")

    @cached_property
    def ends(self) -> set[str]:
        """Which of `done`, `terminated` and `truncated` it is told of."""
        same = {"discounts": "terminated", "starts": "done"}
        names = (role.removeprefix("last-").removeprefix("not-") for role in self._roles)
        return {same.get(name, name) for name in names} & {"done", "terminated", "truncated"}

    @property
    def algorithms(self) -> list[str]:
        """Those that its results answer. GAE is first, as the others are its by-products."""
        answered = dict.fromkeys(q.algorithm for q in self.results.values())
        own = ["gae"] * self.as_gae + sorted(answered, key=lambda name: name != "gae")
        return own + [f"masked-{name}" for name in own if self.has("mask")]

    def results_for(self, algorithm: str) -> dict[str, Quantity]:
        """The results that answer one of those."""
        plain = algorithm.removeprefix("masked-")
        if self.as_gae and plain == "gae":
            return dict.fromkeys(self.results, Quantity("λ-returns", plain, "advantages", 1))
        return {label: q for label, q in self.results.items() if q.algorithm == plain}

    def lines(self, name: str) -> Iterator[str]:
        """The binding in words."""
        shape = "[" + ", ".join(self.layout) + "]"
        yield f"{name} is called with {self.container} of shape {shape}:"
        steps = {
            "step": "step t" if self.timing == "end" else "step t − 1",
            "reward_step": "step t − 1" if self.timing == "arrival" else "step t",
        }
        given = [f"{label} = {ROLES[role].format(**steps)}" for label, role in self.roles.items()]
        given += [f"{label} = {value!r}" for label, value in self.constants.items()]
        if self.autoreset == "next-step":
            given.append(AUTORESETS[self.autoreset])
        yield from _packed(given)
        results = [
            f"{label} = {'whitened ' * (label in self.whitened)}{quantity.name}"
            for label, quantity in self.results.items()
        ]
        results += ["the advantages are those less V(S_t)"] * self.as_gae
        yield from _packed(results + [f"{label} is ignored" for label in self.ignored])

    def to_json(self) -> dict[str, Any]:
        """`binding` in `--json`."""
        return {
            "arguments": self.roles,
            "results": {label: quantity.name for label, quantity in self.results.items()},
            "whitened": sorted(self.whitened),
            "arrays": str(self.container),
            **{name: getattr(self, name) for name in ("layout", "timing", "autoreset")},
        }


def _packed(items: list[str]) -> list[str]:
    """Indented lines that break between items only."""
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) < WIDTH - 2:
            lines[-1] += f";  {item}"
        else:
            lines.append(f"  {item}")
    return lines
