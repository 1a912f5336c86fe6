"""Finding by trial what no bug resembles: the array type, the layout, and T or T + 1 values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from nstep.checking.binding.binding import LAYOUTS, Binding, Container
from nstep.checking.binding.function import BoundFunction, gathered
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
        labels = reply.content[0]
        grids = {label: gathered(label, calls, reply.content, {"input": given}) for label in labels}
        binding, distance = identified(shape, self.signature, grids, reading.results)
        if not binding.results:
            self.failures.append(reply)
        return binding, distance

    def _rounds(self, reading: Reading, like: Binding | None) -> Iterator[Iterator[Binding]]:
        """Groups of shapes. A group is tried only if none of the groups before it runs."""
        containers = [like.container] if like else list(self._containers())
        for base in _bases(reading):
            for dtypes in [like.dtypes] if like else _dtypes(reading):
                yield self._shapes(replace(base, dtypes=dtypes), reading, containers)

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
        is_listed = re.search(r"\b[lL]ist\b", str(self.signature.parameters.values()))
        yield from map(Container, ["", *arrays] if is_listed else [*arrays, "", *unnamed])
        yield Container(arrays[0], in_list=True)
        if "torch" in named:
            yield Container("torch", only_values=True)
            yield Container("torch", in_list=True, only_values=True)


def _bases(reading: Reading) -> Iterator[Binding]:
    """The reading as it stands, and then with what only a function that needs it may have."""
    roles = {label: own[0] for label, own in reading.roles.items()}
    options = {name: value for name, value in reading.options.items() if name != "layout"}
    base = Binding(roles, reading.constants, **options)  # type: ignore[arg-type]
    yield (base := replace(base, one_return=base.has("index")))
    longer = {label: "all-values" if role == "values" else role for label, role in roles.items()}
    if base.has("last-value") and longer != roles:
        yield replace(base, roles=longer)
    if base.has_flags and base.timing != "arrival":
        for own in [roles, longer] if base.has("last-value") else [roles]:
            yield replace(base, roles=own, timing="start", extra_flag=True)
    if not base.one_return:
        yield replace(base, one_return=True)
    if base.has_flags:
        last = {label: f"last-{role}" if role in FLAGS else role for label, role in roles.items()}
        yield from (replace(base, roles=last, one_return=one) for one in (False, True))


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
