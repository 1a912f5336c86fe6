"""The packages that only `nstep[full]` installs. Each is imported when it is asked about."""

import re
from functools import cache
from importlib import import_module

from nstep.errors import InputError

LOWEST = {"gymnasium": (0, 29), "matplotlib": (3, 9), "numba": (0, 60)}
"""A plain install may stand beside any version of these, and an older one counts as missing."""


@cache
def available(module: str) -> bool:
    """Whether the package imports, and is new enough."""
    try:
        version = import_module(module).__version__
    except ImportError:
        return False
    return tuple(map(int, re.findall(r"\d+", version)[:2])) >= LOWEST[module]


def require(module: str, purpose: str) -> None:
    """Refuse `purpose`, such as "Drawing a plot", if the package that it needs is missing."""
    if not available(module):
        needed = f"{module} {'.'.join(map(str, LOWEST[module]))} or newer"
        raise InputError(f'{purpose} needs {needed}. Run: pip install "nstep[full]"')
