"""The executable specification of n-step bootstrapping.

Each name is imported when it is first used, so that nobody waits for sympy or numba in vain.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nstep import batch
    from nstep.api import learn, returns
    from nstep.auditing.recorded_runs import audit
    from nstep.auditing.recorder import record
    from nstep.auditing.report import Audit
    from nstep.cases.problem import solve
    from nstep.checking.pytest_cases import golden_tests
    from nstep.checking.report import Report
    from nstep.checking.rollouts.judging import check_rollout
    from nstep.checking.rollouts.report import RolloutReport
    from nstep.checking.running import check
    from nstep.errors import InputError
    from nstep.proofs import compare_formula, prove
    from nstep.training import DivergenceError, train

__version__ = "0.2.0"

_HOMES = {
    "Audit": "auditing.report",
    "DivergenceError": "training",
    "InputError": "errors",
    "Report": "checking.report",
    "RolloutReport": "checking.rollouts.report",
    "audit": "auditing.recorded_runs",
    "check": "checking.running",
    "check_rollout": "checking.rollouts.judging",
    "compare_formula": "proofs",
    "golden_tests": "checking.pytest_cases",
    "learn": "api",
    "prove": "proofs",
    "record": "auditing.recorder",
    "returns": "api",
    "solve": "cases.problem",
    "train": "training",
}

__all__ = [
    "Audit",
    "DivergenceError",
    "InputError",
    "Report",
    "RolloutReport",
    "audit",
    "batch",
    "check",
    "check_rollout",
    "compare_formula",
    "golden_tests",
    "learn",
    "prove",
    "record",
    "returns",
    "solve",
    "train",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"nstep.{_HOMES[name]}"), name)
    if name in ("batch", "spec"):
        return import_module(f"nstep.{name}")
    raise AttributeError(f"module 'nstep' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
