"""Audit many seeded runs, right and wrong, and count the verdicts.

    python -m tests.auditing.strangers.sweep [RUNS [FIRST_SEED]]

No audit is told the start, the tie rule or where the table is. Half are told the settings.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

import nstep

from . import plans, styles, worlds
from .student import Student

RUNS = 1040
RUNS_PER_SCRIPT = 50
SCRIPT = """\
from strangers import plans, student, styles, worlds

plan = plans.draw({seed}, {bugs})
styles.train(worlds.make(plan), student.Student(plan))
"""


def run_of(seed):
    """The plan, and whether its settings are stated. Each algorithm meets each combination."""
    turn = seed // len(plans.ALGORITHMS)
    return plans.draw(seed, bugs=[0, 1, 0, 1, 2][turn % 5]), turn % 2 == 0


def settings(plan, stated):
    given = {"sigma": plan.sigma} if plan.algorithm.startswith("q-sigma") else {}
    if plan.target == "fixed":
        given["target"] = plan.fixed("target")
    if plan.behaviour == "fixed" and plan.algorithm in plans.WITH_RATIOS:
        given["behaviour"] = plan.fixed("behaviour")
    if not stated:
        return given
    alphas = {"constant": plan.alpha, "decaying": plan.alpha_in, "1/N": "1/N"}
    given |= {"algorithm": plan.algorithm, "n": plan.n, "gamma": plan.gamma}
    given["alpha"] = alphas[plan.step_size]
    epsilon = plan.behaviour
    if plan.epsilon_decays:
        epsilon = lambda episode: plan.epsilon_in(episode, "behaviour")  # noqa: E731
    if plan.target not in ("fixed", None) and plan.algorithm != "q-learning":
        given["epsilon"] = epsilon if plan.target == "behaviour" else plan.target
    if plan.behaviour != "fixed" and plan.algorithm in plans.WITH_RATIOS:
        given["behaviour_epsilon"] = epsilon
    # The learner's schedules don't count its evaluation episodes, so they are left to be found.
    return {name: x for name, x in given.items() if not (plan.evaluates and callable(x))}


def audit_in_process(plan, stated):
    env = nstep.record(worlds.make(plan))
    table = styles.train(env, Student(plan))
    return asdict(nstep.audit(env, table, **settings(plan, stated)))


def fits_a_command_line(plan, stated):
    return not any(callable(x) or isinstance(x, dict) for x in settings(plan, stated).values())


def audit_as_script(plan, stated):
    options = [f"--{name.replace('_', '-')}={x}" for name, x in settings(plan, stated).items()]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).parent, Path(folder, "strangers"))
        Path(folder, "train.py").write_text(SCRIPT.format(seed=plan.seed, bugs=len(plan.bugs)))
        command = [sys.executable, "-m", "nstep", "audit", "train.py", "--json", *options]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def table_of(plan):
    me = Student(plan)
    return me.layout.dense(styles.train(worlds.make(plan), me))


def same_table(one, other):
    tolerance = 1e-4 if one.table == "float32" else 1e-9
    return np.allclose(table_of(one), table_of(other), rtol=tolerance, atol=tolerance)


def is_as_reported(plan, given, report):
    """Whether a correct learner gives this run's table, with the settings given or else found."""
    found = {x: report[x] for x in ("algorithm", "n", "alpha", "gamma") if x not in given}
    found = {
        x: round(v, 6) if isinstance(v, float) else v for x, v in found.items() if v is not None
    }
    twin = replace(plan, **found, bugs=())
    if "alpha" in found:
        twin = replace(twin, step_size="constant")
    elif "alpha" not in given and plan.step_size == "decaying" and "alpha swapped" in plan.bugs:
        twin = replace(twin, bugs=("alpha swapped",))  # 1 − α is just another schedule by episode.
    if report["algorithm"] in plans.WITH_RATIOS and "ratio forgotten" in plan.bugs:
        b_is_free = not {"behaviour", "behaviour_epsilon"} & set(given)  # ρ = 1 is b = π.
        twin = replace(twin, bugs=twin.bugs + ("ratio forgotten",) * b_is_free)
    # The report's fields leave out ε. A max is the target with ε = 0, and a mean that with ε = 1.
    is_stated = "epsilon" in given or given.get("algorithm") == "q-learning"
    targets = [plan.target] if is_stated else [plan.target, 0.0, 1.0]
    return any(same_table(plan, replace(twin, target=target)) for target in targets)


def judge(plan, stated, report):
    """What the run was, and what its audit came to."""
    if same_table(plan, replace(plan, episodes=0)) and report["verdict"] == "inconclusive":
        return "learnt nothing", "inconclusive"
    twin, outcome = replace(plan, bugs=()), report["verdict"]
    kind = "correct" if not plan.bugs else "harmless bug" if same_table(plan, twin) else "wrong"
    if outcome == "pass" and kind != "harmless bug":
        if not is_as_reported(plan, settings(plan, stated), report):
            outcome = "pass" if kind == "wrong" else "pass, with the wrong settings"
        elif kind == "wrong":
            kind = "another algorithm"
    if outcome == "fail" and kind == "wrong":
        outcome += ", explained" if report["diagnoses"] or report["formulas"] else ", unexplained"
    return kind, outcome


def sweep(runs=RUNS, first_seed=0):
    """The seeds of the runs, by their way in, their kind and their outcome."""
    seeds, scripts = {}, 0
    for seed in range(first_seed, first_seed + runs):
        plan, stated = run_of(seed)
        ways = {"record": audit_in_process}
        if scripts * RUNS_PER_SCRIPT <= seed - first_seed and fits_a_command_line(plan, stated):
            ways["script"], scripts = audit_as_script, scripts + 1
        for way, audit in ways.items():
            try:
                with np.errstate(all="ignore"):  # Some bugs overflow.
                    outcome = judge(plan, stated, audit(plan, stated))
            except Exception as error:
                outcome = "no verdict", type(error).__name__
            seeds.setdefault((way, *outcome), []).append(seed)
    return seeds


def shortfalls(seeds):
    """Each way in which the counts miss the bar."""
    count = Counter()
    for (_, kind, outcome), some in seeds.items():
        count.update({(kind, outcome): len(some)})
    learnt = count.total() - count["learnt nothing", "inconclusive"]
    undecided = sum(count[kind, "inconclusive"] for kind in ("correct", "harmless bug", "wrong"))
    explained, unexplained = count["wrong", "fail, explained"], count["wrong", "fail, unexplained"]
    bars = {
        "an audit gave no verdict": any(kind == "no verdict" for kind, _ in count),
        "a correct run failed": count["correct", "fail"],
        "a correct run got the wrong settings": count["correct", "pass, with the wrong settings"],
        "a wrong run passed": count["wrong", "pass"],
        "2% or more are inconclusive": undecided >= 0.02 * learnt,
        "under 90% of the failures are explained": explained < 0.9 * (explained + unexplained),
    }
    return [bar for bar, missed in bars.items() if missed]


if __name__ == "__main__":
    seeds = sweep(*map(int, sys.argv[1:]))
    for (way, kind, outcome), some in sorted(seeds.items()):
        print(f"{way:7} {kind:18} {outcome:30} {len(some):5}   seeds {some[:8]}")
    sys.exit("; ".join(shortfalls(seeds)) or None)
