"""Finding an experiment by its name, and running it. It imports little until then."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from nstep import extras
from nstep.errors import InputError

if TYPE_CHECKING:
    from nstep.experiments.report import Report

NAMES = (
    "random-walk",
    "walk-values",
    "cliff-sarsa",
    "cliff-causes",
    "cliff-tree-backup",
    "off-policy",
    "q-sigma",
    "error-reduction",
)


def load(name: str) -> ModuleType:
    """The module of an experiment."""
    if name not in NAMES:
        raise InputError(f"experiment: {name!r:.40} is none of {', '.join(NAMES)}")
    return import_module(f"{__package__}.{name.replace('-', '_')}")


def run(
    name: str,
    out: Path | str | None = None,
    *,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> "Report":
    """Run an experiment, and write NAME.csv and NAME.png to the folder `out` if there is one.

    The `settings` are the options of its command. `progress` is called now and then with the
    share of the work done since the last call.
    """
    from nstep.experiments.pool import Pool
    from nstep.files import staged
    from nstep.validation import parse

    experiment = load(name)
    checked, pool = parse(experiment.Settings, settings), Pool(threads, progress)
    run_it: Callable[..., Report] = experiment.run
    if out is None:
        return run_it(checked, pool)
    extras.require("matplotlib", "An experiment's plot")
    with staged(Path(out), name, [f"{name}.csv", f"{name}.png"]) as folder:
        report = run_it(checked, pool)
        report.write(folder, name)
    return report
