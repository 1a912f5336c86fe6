"""Finding by trial what no bug resembles: the array type, the layout, and T or T + 1 values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, product

from nstep.checking.binding.binding import LAYOUTS, Binding, Container
from nstep.checking.binding.function import PAIR, BoundFunction, gathered
from nstep.checking.binding.quantities import SAME, identified, plain_input_for
from nstep.checking.binding.readings import Reading
from nstep.checking.binding.roles import FLAGS
from nstep.checking.binding.signature import Signature
from nstep.checking.implementations import Implementation
from nstep.checking.replies import Reply

_MENTIONS = {
    "torch": r"torch|\bth\.|Tensor|\.(detach|to|float|item)\(",
    "jax": r"jax|jnp|lax\.|chex",
}


@dataclass
class Prober:
    """Calls a function on a plain input in many shapes."""

    host: Implementation
    signature: Signature
    failures: list[Reply] = field(default_factory=list)
    """What came of each shape that gave no results."""

    def best(self, reading: Reading, like: Binding | None = None) -> Binding | None:
        """The shape whose results are nearest to right, in the container of `like` if given."""
        for shapes in self._rounds(reading, like):
            best, least = None, float("inf")
            for shape in shapes:
                binding, distance = self._try(shape, reading)
                if distance <= SAME:
                    return binding
                if distance < least - SAME**0.5:
                    best, least = binding, distance
                if self.failures and self.failures[-1].lost:
                    return None
            if best:
                return best
        return None

    def _try(self, shape: Binding, reading: Reading) -> tuple[Binding, float]:
        given, function = plain_input_for(shape), BoundFunction(self.host, self.signature, shape)
        calls = function.calls(given, [])
        reply = function.send(calls)
        if reply.kind != "output":
            self.failures.append(reply)
            return shape, float("inf")
        answer = reply.content[0]
        is_pair = isinstance(answer.get("result"), list) and len(answer["result"]) == len(PAIR)
        labels = PAIR if is_pair else answer
        grids = {label: gathered(label, calls, reply.content, {"input": given}) for label in labels}
        binding, distance = identified(shape, self.signature, grids, reading.results)
        if not binding.results:
            self.failures.append(reply)
        return binding, distance

    def _rounds(self, reading: Reading, like: Binding | None) -> Iterator[Iterator[Binding]]:
        """Groups of shapes. A group is tried only if none of the groups before it runs."""
        containers = [like.container] if like else list(self._containers())
        for bases, dtypes in product(_bases(reading), [like.dtypes] if like else _dtypes(reading)):
            yield chain.from_iterable(
                self._shapes(replace(base, dtypes=dtypes), reading, containers) for base in bases
            )

    def _shapes(
        self, base: Binding, reading: Reading, containers: list[Container]
    ) -> Iterator[Binding]:
        layouts = [reading.options["layout"]] if "layout" in reading.options else LAYOUTS
        choices = [(base.roles[label], *roles[1:]) for label, roles in reading.roles.items()]
        for container, layout, roles in product(containers, layouts, product(*choices)):
            is_one_row = layout == "T" or (layout == "T1" and container.library)
            if not is_one_row and (
                base.one_return or container.only_values or not container.library
            ):
                continue
            if container.in_list and layout[0] == "N":
                continue
            if "steps" in roles and "next-values" in roles and reading.labels("n"):
                continue  # Code that ignores its n would pass.
            shape = replace(base, roles=dict(zip(base.roles, roles, strict=True)), layout=layout)
            has_last = any(role.startswith("last-") for role in roles)
            forms = ["number"] * (layout == "T") + ["no axis", "axis"] if has_last else ["no axis"]
            yield from (replace(shape, container=container, last_step=form) for form in forms)

    def _containers(self) -> Iterator[Container]:
        """Those of the libraries that the function names come first."""
        source, loaded = self.signature.source, self.signature.libraries
        named = [
            name for name in _MENTIONS if name in loaded and re.search(_MENTIONS[name], source)
        ]
        unnamed = [name for name in _MENTIONS if name in loaded and not named]
        arrays = [*named, "numpy"]
        annotated = {item.library for item in self.signature.inputs.values()} - {None}
        yield from map(Container, ["", *arrays] if "" in annotated else [*arrays, "", *unnamed])
        if len(annotated) > 1:
            yield from (Container(library, annotated=True) for library in arrays)
        yield Container(arrays[0], in_list=True)
        if "torch" in named:
            yield Container("torch", only_values=True)
            yield Container("torch", in_list=True, only_values=True)


def _bases(reading: Reading) -> Iterator[list[Binding]]:
    """The reading as it stands, and then with what only a function that needs it may have."""
    roles, options = {label: own[0] for label, own in reading.roles.items()}, reading.options
    timing, autoreset = options.get("timing", "end"), options.get("autoreset", "same-step")
    base = Binding(
        roles, reading.constants, timing, autoreset, one_return="index" in roles.values()
    )
    # `done`, in the singular, may be one flag for the last step.
    single = {k: f"last-{role}" for k, role in roles.items() if role in FLAGS and k[-1] != "s"}
    bases = [base, replace(base, roles=roles | single)] if single else [base]
    yield bases
    longer = [base]
    if base.has("last-value") and base.has("values"):
        longer.append(
            replace(base, roles=roles | dict.fromkeys(reading.labels("values"), "all-values"))
        )
        yield longer[1:]
    if base.has_flags and timing != "arrival":
        yield [replace(binding, timing="start", extra_flag=True) for binding in longer]
    if not base.one_return:
        yield [replace(binding, one_return=True) for binding in bases]


def _dtypes(reading: Reading) -> Iterator[dict[str, str]]:
    """Floats are tried first, since `~done` fails on them and nothing goes wrong unseen."""
    flags = [label for label, (role, *_) in reading.roles.items() if _is_flag(role)]
    yield {}
    if flags:
        yield dict.fromkeys(flags, "bool")
        yield from ({flag: "bool"} for flag in flags if len(flags) > 1)
        yield dict.fromkeys(flags, "int32")


def _is_flag(role: str) -> bool:
    return role != "discounts" and role.removeprefix("last-") in (*FLAGS, "starts", "mask")
