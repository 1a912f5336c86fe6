"""Mutation testing of spec/, with the proofs as the only tests.

`python -m tests.mutation.proofs [PATH]` prints every mutant that turns no claim red and isn't
listed in equivalent.toml, and the counts. PATH limits it to the files under spec/ that start so.
"""

import cProfile
import signal
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context
from random import Random
from time import process_time
from typing import NamedTuple
from unittest.mock import patch

import nstep.spec
from nstep.faults.patching import load, package_name
from nstep.proofs import CLAIMS, Claim, interpreter
from nstep.proofs.proving import decide
from nstep.syntax.definitions import spec_sources
from tests.mutation.mutants import (
    NO_ARITHMETIC,
    equivalent_mutants,
    limit_memory,
    mutants_of,
    out_of_time,
)


class Check(NamedTuple):
    claim: Claim
    seconds: float
    reaches: set[str]


def measured(claim):
    """How long a claim takes, and the functions and classes that it runs or interprets."""
    with patch.object(interpreter, "_definition", wraps=interpreter._definition) as interpreted:
        start = process_time()
        with cProfile.Profile() as profile:
            assert decide(claim, nstep.spec).ok, "the unchanged text must pass"
    codes = [entry.code for entry in profile.getstats() if not isinstance(entry.code, str)]
    codes += {call.args[0].__code__ for call in interpreted.call_args_list}
    return Check(claim, process_time() - start, {c.co_qualname.split(".")[0] for c in codes})


@cache
def checks():
    """Every true claim, the cheapest first. Each induction has to do without its cross-check."""
    claims = (replace(claim, cross_check=None) for claim in CLAIMS.values() if claim.holds)
    return sorted(map(measured, claims), key=lambda check: check.seconds)


@cache
def checks_that_reach(function):
    """A statement outside any function goes by its file's name, and may matter to any check."""
    return [check for check in checks() if function in check.reaches or function in spec_sources()]


def survives(mutant):
    sources = {**spec_sources(), mutant.path: mutant.text}
    reaching = checks_that_reach(str(mutant).partition(":")[0])
    signal.signal(signal.SIGVTALRM, out_of_time)
    try:
        spec = load(sources)
        for place, check in enumerate(reaching):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.5 + 2 * check.seconds)
            if not decide(check.claim, spec).ok:
                reaching.insert(0, reaching.pop(place))  # It is likely to kill the next one too.
                return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        package = package_name(sources)
        for name in [name for name in sys.modules if name.startswith(package)]:
            del sys.modules[name]
    return True


def trial(path, share):
    """The number of mutants tried and the survivors, among those that aren't equivalent."""
    draw, listed = Random(path).random, Counter(equivalent_mutants())
    named = [(str(mutant), mutant) for mutant in mutants_of(path)]
    counts = Counter(name for name, _ in named)  # A statement can occur twice in a function.
    tried = [(name, m) for name, m in named if counts[name] > listed[name] and draw() < share]
    survivors = Counter(name for name, mutant in tried if survives(mutant))
    harmless = Counter(name for name, _ in tried) & listed
    return len(tried) - harmless.total(), list((survivors - listed).elements())


def run(prefix="", share=1.0):
    """The same over all files, for a seeded sample of this share of the mutants."""
    paths = [p for p in spec_sources() if p.startswith(prefix) and not p.endswith(NO_ARITHMETIC)]
    # Not forked: earlier tests may have left threads in this process.
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=limit_memory) as pool:
        trials = list(pool.map(trial, paths, [share] * len(paths)))
    return sum(count for count, _ in trials), [name for _, names in trials for name in names]


if __name__ == "__main__":
    total, survivors = run(*sys.argv[1:])
    print(*survivors, sep="\n")
    print(f"{total} mutants that aren't equivalent, {len(survivors)} survive the proofs")
