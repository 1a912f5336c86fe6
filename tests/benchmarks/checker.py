"""The checker's own time, and how the reference scales: `python -m tests.benchmarks.checker`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import nstep
from nstep.cases.golden import golden_cases
from nstep.spec import ALGORITHMS
from tests.spec.test_text import peak_memory

NSTEP = [sys.executable, "-m", "nstep"]
ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"

# It looks its answers up, so nearly all the time of checking it is the checker's.
PARROT = """
import json, sys
replies = json.load(open(sys.argv[1]))
for line in sys.stdin:
    print(replies[line.split('"')[5]], flush=True)
"""


def best_seconds(work, repeats=3, clock=time.perf_counter):
    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(repeats))


def cpu_of_children():
    times = os.times()
    return times.children_user + times.children_system


def seconds(command, status=0):
    """By the clock, and of CPU in all its processes, which a busy machine changes less."""

    def run():
        assert subprocess.run(command, capture_output=True).returncode == status

    return best_seconds(run, 2), best_seconds(run, 2, cpu_of_children)


def command_seconds(*arguments, status=0):
    return seconds([*NSTEP, *arguments], status)


def commands(folder):
    replies = {c.id: json.dumps({"id": c.id, "output": c.expected}) for c in golden_cases()}
    (folder / "replies.json").write_text(json.dumps(replies))
    parrot = [sys.executable, "-c", PARROT, str(folder / "replies.json")]
    buggy = f"{EXAMPLES}/tree_backup_buggy.py:solve"
    yield "`nstep --help`", command_seconds("--help")
    yield (
        f"`nstep check` of {len(replies):,} stored answers",
        command_seconds("check", "--", *parrot),
    )
    yield "`nstep check -- nstep solve`", command_seconds("check", "--", *NSTEP, "solve")
    yield "`nstep check` of the buggy example, diagnosed", command_seconds("check", buggy, status=1)
    yield (
        "importing NumPy, which the next two include",
        seconds([sys.executable, "-c", "import numpy"]),
    )
    gae = f"{EXAMPLES}/ppo.py:compute_gae"
    yield "`nstep check` of a GAE, with its formula", command_seconds("check", gae, status=1)
    source = (ROOT / "tests/checking/functions/styles.py").read_text("utf-8")
    (folder / "styles.py").write_text(
        source.replace("ahead + lam * carry", "ahead + carry"), "utf-8"
    )
    yield (
        "the same for a whitened GAE with a mask",
        command_seconds("check", f"{folder}/styles.py:tokens", status=1),
    )


def microseconds_a_step(algorithm, steps):
    random = Random(0)
    episode = {
        "states": [random.randrange(20) for _ in range(steps + 1)],
        "actions": [random.randrange(2) for _ in range(steps)],
        "rewards": [random.random() for _ in range(steps)],
        "behaviour": [0.5] * steps,
        "terminated": True,
    }
    values = [0.0 if ALGORITHMS[algorithm].state_values else [0.0, 0.0]] * 20
    settings = {"n": 4, "gamma": 0.9, "alpha": 0.1, "target": [[0.4, 0.6]] * 20, "sigma": 0.5}
    return (
        best_seconds(lambda: nstep.learn(algorithm, episode, values, **settings), 2) / steps * 1e6
    )


if __name__ == "__main__":
    print("| Command | Seconds | CPU seconds |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (wall, cpu) in commands(Path(folder)):
            print(f"| {name} | {wall:.2f} | {cpu:.2f} |")
    lengths = (1_000, 10_000, 100_000)
    print(
        "\n| Box | µs a step at T = 10³, 10⁴, 10⁵ | The box's peak bytes, likewise |\n|---|---|---|"
    )
    for algorithm in (algorithm for algorithm in ALGORITHMS.values() if algorithm.box):
        times = ", ".join(f"{microseconds_a_step(algorithm.id, T):.1f}" for T in lengths)
        memory = ", ".join(str(peak_memory(algorithm, T)) for T in lengths)
        print(f"| `{algorithm.id}` | {times} | {memory} |")
