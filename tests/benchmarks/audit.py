"""The time to a script's verdict, the cost of `record`, and audits of long runs and logs.

Usage: python -m tests.benchmarks.audit [MILLIONS ...]. The default is logs of a million steps.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np

import nstep
from tests.auditing.learners import sarsa
from tests.auditing.test_logs import walk_log
from tests.benchmarks.yardstick import steps_per_second

NSTEP = Path(sys.executable).with_name("nstep")
WINDY = "--behaviour uniform --target-epsilon 0.1 --step-cap 1000"
RUNS = [
    # The world, the algorithm, how to train, and about how many episodes make a million steps.
    ("random-walk", "td", "", 10_000),
    ("stochastic-windy", "tree-backup", WINDY, 1075),
]


AUDITS = [
    # What happens, the n and γ that are claimed, the exit status, and what the report must say.
    ("passes", 4, 0.9, 0, "PASS"),
    ("names n + 1", 3, 0.9, 1, "[n-plus-one]"),
    ("fails, and no fault fits", 4, 0.7, 1, "no known bug fits"),
]


def timed(*arguments, status, says):
    """Wall seconds, CPU seconds and peak megabytes of one command."""
    began, streams = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([NSTEP, *map(str, arguments)], encoding="utf-8", **streams)
    report = " ".join(process.stdout.read().split())
    _, waited, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(waited)
    if process.returncode != status:
        sys.exit(f"{process.args} ended with status {process.returncode}, not {status}")
    if says not in report:
        sys.exit(f"{process.args} didn't say {says!r}, but: {report}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def rows(world, algorithm, options, episodes, folder, yardstick):
    """Audit one log as it is, and with wrong claims. The first audit of each fills the cache."""
    training = ["--algorithm", algorithm, "--n", 4, "--gamma", 0.9, "--episodes", episodes]
    training += [*options.split(), "--log", "--out", folder]
    timed("train", world, *training, status=0, says="To audit it")
    with (folder / "log.csv").open("rb") as log:
        steps = sum(1 for _ in log) - 1
    files = [folder / "log.csv", "--table", folder / "table.csv"]
    for outcome, n, gamma, status, says in AUDITS:
        claim = ["--algorithm", algorithm, "--n", n, "--gamma", gamma]
        claim += ["--start", 0, "--ties", "first"]
        runs = (timed("audit", *files, *claim, status=status, says=says) for _ in range(2))
        wall, cpu, memory = min(runs)
        yield (
            f"| {algorithm}, {world} | {steps:,} | {outcome} | {wall:.1f} | {cpu:.1f} "
            f"| {steps / yardstick / wall:.1f} | {memory:,.0f} |"
        )


def scripts(folder):
    """The example as it is, and with a bug, each trained for as long as it is let."""
    right = Path("docs/examples/sarsa.py").read_text().replace("range(500)", "range(10**9)")
    wrong = right.replace("gamma**n", "gamma")
    for text, status, says in (right, 0, "PASS"), (wrong, 1, "[bootstrap-discount-gamma]"):
        (folder / "train.py").write_text(text)
        wall = min(timed("audit", folder / "train.py", status=status, says=says) for _ in range(2))
        print(f"A script's verdict, {says}: {wall[0]:.1f} s, {wall[1]:.1f} s of CPU", flush=True)


def trained(wrap, bugs=()):
    """A million steps of Sarsa on the cliff: the seconds, the environment and the table."""
    env = wrap(gymnasium.make("CliffWalking-v1", max_episode_steps=100))
    began = time.process_time()
    Q = sarsa(env, np.zeros((48, 4)), n=4, episodes=10_500, explore=0.9, bugs=bugs)
    return time.process_time() - began, env, Q


def recording():
    alone = trained(lambda env: env)[0]
    for bugs in (), ["undiscounted"]:
        seconds, env, Q = trained(nstep.record, bugs)
        began = time.perf_counter()
        result = nstep.audit(env, Q)
        print(
            f"record adds {seconds / alone - 1:.0%} to {alone:.1f} s. The audit of "
            f"{result.steps:,} steps takes {time.perf_counter() - began:.1f} s: {result.verdict}",
            flush=True,
        )


def logged_updates(folder):
    for wrong_at, status, says in (None, 0, "PASS"), (900_001, 1, "episode 45000"):
        (folder / "log.csv").write_text(walk_log(10**6, [0.0] * 5, wrong_at=wrong_at))
        wall = min(timed("audit", folder / "log.csv", status=status, says=says) for _ in range(2))
        print(f"A million logged updates, status {status}: {wall[0]:.1f} s", flush=True)


def main(millions):
    with tempfile.TemporaryDirectory() as folder:
        scripts(Path(folder))
        logged_updates(Path(folder))
    recording()
    yardstick = max(steps_per_second(3) for _ in range(3))
    print(f"The yardstick takes {1e6 / yardstick:.1f} s for a million steps.\n")
    print("| log | steps | audit | wall (s) | CPU (s) | times as fast as the yardstick | peak MB |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for size in millions:
        for *run, episodes in RUNS:
            with tempfile.TemporaryDirectory() as folder:
                for row in rows(*run, round(episodes * size), Path(folder), yardstick):
                    print(row, flush=True)


if __name__ == "__main__":
    main([float(size) for size in sys.argv[1:]] or [1])
