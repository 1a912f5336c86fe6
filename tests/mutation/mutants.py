"""Mutation testing of spec/, with the golden files as the only tests.

`python -m tests.mutation.mutants [PATH]` prints the counts, and every survivor that
equivalent.toml doesn't explain. PATH limits it to the files under spec/ that start so.
"""

import ast
import re
import resource
import signal
import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from nstep.cases.comparison import compare
from nstep.cases.golden import golden_cases
from nstep.cases.problem import Problem
from nstep.faults.patching import load, package_name
from nstep.spec import ALGORITHMS, policies
from nstep.syntax.definitions import definitions, functions_run_by, reached_from, spec_sources
from nstep.worlds import simulation

# Cosmic Ray's operators, less those that make nonsense of floats: bitwise ones and `is`.
OPERATORS = re.compile(
    r"core/(ReplaceBinaryOperator_(Add|Sub|Mul|Div|Mod|Pow)_(Add|Sub|Mul|Div)"
    r"|ReplaceComparisonOperator_(Eq|NotEq|LtE?|GtE?)_(Eq|NotEq|LtE?|GtE?)"
    r"|ReplaceUnaryOperator_(Delete_(USub|Not)|USub_UAdd)"
    r"|Replace(And|Or|True|False|Break|Continue)With\w+|AddNot|NumberReplacer|ZeroIteration\w+)"
)
# It has none for the slip that is commonest here: one index or symbol in place of another.
LOOKALIKES = (
    {"t", "tau", "h", "k", "i", "n", "T", "last"},
    {"S", "A"},
    {"s", "a", "state", "taken", "greedy"},
    {"alpha", "gamma", "sigma", "rho", "lam"},
    {"min", "max"},
    {"terminal", "truncated"},
)
NO_ARITHMETIC = ("algorithms.py", "interfaces.py", "steps.py", "__init__.py")
FOR_PROOFS = ("td_step",)
"""No algorithm calls it. The proofs hold it against the sums that it is the step of."""
SECONDS_A_CASE = 1
SPARE_BYTES = 2**30


class Mutant(NamedTuple):
    path: str
    text: str

    def __str__(self):
        """The function and the changed statement: a name that comments and layout don't affect."""
        old, new = (statements(text) for text in (spec_sources()[self.path], self.text))
        scope, statement = next(n for o, n in zip(old, new, strict=False) if n != o)
        return f"{scope or self.path}: {statement}"


def statements(source):
    """Each statement in standard form, less its body, with the function or class that it is in."""
    for top in ast.parse(source).body:
        for node in ast.walk(top):
            if isinstance(node, ast.stmt):
                yield getattr(top, "name", ""), head(node)


def head(statement):
    match statement:
        case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
            return f"{unbracketed(target)} = {unbracketed(value)}"
    return ast.unparse(statement).strip().splitlines()[0]


def unbracketed(node):
    return ast.unparse(node)[1:-1] if isinstance(node, ast.Tuple) else ast.unparse(node)


def mutants_of(path):
    source = spec_sources()[path]
    texts = [*operator_mutants(source), *name_mutants(source)]
    return [Mutant(path, text) for text in dict.fromkeys(texts) if text != source]


def operator_mutants(source):
    for name in sorted(filter(OPERATORS.fullmatch, operator_names())):
        occurrence = 0
        while (text := mutate_code(source, get_operator(name)(), occurrence)) is not None:
            yield text
            occurrence += 1


def name_mutants(source):
    lines = source.encode().splitlines(keepends=True)
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    for function in functions:
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        at_hand = {node.id for node in names} | {"min", "max"}
        for node in (node for node in names if isinstance(node.ctx, ast.Load)):
            others = {name for group in LOOKALIKES if node.id in group for name in group}
            for other in sorted(others & at_hand - {node.id}):
                line = lines[node.lineno - 1]
                line = line[: node.col_offset] + other.encode() + line[node.end_col_offset :]
                yield b"".join([*lines[: node.lineno - 1], line, *lines[node.lineno :]]).decode()


@cache
def cases_that_run(path):
    """The cases of the algorithms that use a file, the smallest first."""
    users = [a.id for a in ALGORITHMS.values() if path in files_of(a)]
    return [
        (case, Problem.of(case))
        for case in sorted(golden_cases(), key=lambda case: len(str(case.input)))
        if (path.startswith("streams/") if case.level == "batch" else case.algorithm in users)
    ]


def files_of(algorithm):
    equations = reached_from([algorithm.n_step_return.__name__, algorithm.weight.__name__])
    return {definitions()[name].path for name in (*functions_run_by(algorithm), *equations)}


def survives(mutant):
    sources = {**spec_sources(), mutant.path: mutant.text}
    cases = cases_that_run(mutant.path)
    signal.signal(signal.SIGVTALRM, out_of_time)
    place = 0
    try:
        spec = load(sources)
        simulation.pick = spec.policies.pick  # The worlds would otherwise use the original.
        for place, (case, problem) in enumerate(cases):  # noqa: B007
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_A_CASE)
            assert not compare(case.input, case.expected, problem.solve(float, spec)).differences
    except Exception:
        cases.insert(0, cases.pop(place))  # It is likely to kill the next mutant too.
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        simulation.pick = policies.pick
        package = package_name(sources)
        for name in [name for name in sys.modules if name.startswith(package)]:
            del sys.modules[name]
    return True


def out_of_time(number, frame):
    raise TimeoutError


def limit_memory():
    """A mutant that asks for a vast ring gets a `MemoryError`, and not the machine's memory."""
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_BYTES,) * 2)


def trial(path):
    assert survives(Mutant(path, spec_sources()[path])), "the unchanged text must pass"
    spared = [definitions()[name].text for name in FOR_PROOFS if definitions()[name].path == path]
    mutants = [m for m in mutants_of(path) if all(text in m.text for text in spared)]
    return len(mutants), [str(mutant) for mutant in mutants if survives(mutant)]


def run(prefix=""):
    """The number of mutants, and the survivors."""
    paths = [p for p in spec_sources() if p.startswith(prefix) and not p.endswith(NO_ARITHMETIC)]
    # A new process for each file, so that what earlier mutants left can't use up the limit.
    with ProcessPoolExecutor(initializer=limit_memory, max_tasks_per_child=1) as pool:
        trials = list(pool.map(trial, paths))
    return sum(count for count, _ in trials), [name for _, names in trials for name in names]


def equivalent_mutants():
    groups = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
    return [mutant for group in groups["equivalent"] for mutant in group["mutants"]]


if __name__ == "__main__":
    total, survivors = run(*sys.argv[1:])
    unexplained = list((Counter(survivors) - Counter(equivalent_mutants())).elements())
    print(*unexplained, sep="\n")
    print(f"{total} mutants, {len(survivors)} survivors, {len(unexplained)} not explained")
