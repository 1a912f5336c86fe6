"""The speed of the experiments and of training, beside the yardstick in the same run.

`--quick` leaves out the table of whole commands, which takes minutes.
"""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

from nstep import experiments
from nstep.experiments.compiling import compiled_run
from nstep.experiments.walks import Walks
from nstep.spec import ALGORITHMS
from nstep.training import train
from nstep.training.plan import make_plan
from nstep.worlds.array_mdp import ArrayMDP
from nstep.worlds.builtin import cliff_walking
from nstep.worlds.mdp import MDP, Outcome
from tests.benchmarks import yardstick


def seconds(function, repeats=3):
    """The shortest of several runs."""

    def once():
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def command(*words, repeats=1):
    """The seconds of a first run, which compiles, and of the quickest later one."""
    with TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        line = [sys.executable, "-m", "nstep", *words]
        options = {"cwd": folder, "env": environment, "check": True, "capture_output": True}
        return [seconds(lambda: subprocess.run(line, **options), k) for k in (1, repeats)]


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|", flush=True)
    print()


def sweep(baseline):
    steps = len(yardstick.STEPS) * len(yardstick.STEP_SIZES) * Walks(100, 10, 0).lengths.sum()
    times = {
        "yardstick, at its measured rate": steps / baseline,
        "in process, all cores": seconds(lambda: experiments.run("random-walk"), 5),
        "in process, one thread": seconds(lambda: experiments.run("random-walk", threads=1), 5),
        "the whole command, cache warm": command("experiment", "random-walk", repeats=3)[1],
    }
    print_table(
        [f"random-walk, {steps:,} steps", "seconds", "× yardstick"],
        [[name, f"{t:.2f}", f"{steps / t / baseline:.0f}"] for name, t in times.items()],
    )


def random_world(states, actions):
    """Each action leads to one of two random states, or ends the episode with a chance of 1%."""
    rng = np.random.default_rng(0)
    next_states = rng.integers(states - 1, size=(states, actions, 2)).tolist()
    transitions = [
        [[Outcome(0.5, x, -1), Outcome(0.49, y, 0), Outcome(0.01, states - 1, 1)] for x, y in row]
        for row in next_states
    ]
    return ArrayMDP(MDP([1] + [0] * (states - 1), transitions, frozenset({states - 1})))


def steps_per_second(world, algorithm, n):
    """Closed loop on one core, over the first chunk of a run."""
    chosen = ALGORITHMS[algorithm]
    target = {"target_epsilon": 0.1} if chosen.needs_target and not chosen.state_values else {}
    settings = {"n": n, "episodes": 20_000, "alpha": 0.001, "gamma": 0.99, "step_cap": 2000}
    plan = make_plan((world.states, world.actions), algorithm, **settings, **target)

    def rate():
        run, start = compiled_run(world, plan), time.perf_counter()
        next(run.chunks())
        return run.result().lengths.sum() / (time.perf_counter() - start)

    return max(rate() for _ in range(3))


def algorithms(baseline):
    cliff = ArrayMDP(cliff_walking())
    settings = {f"cliff, n = {n}": (cliff, n) for n in (1, 4, 32, 256)}
    settings["50,000 states × 4 actions, n = 4"] = (random_world(50_000, 4), 4)
    settings["500 states × 32 actions, n = 4"] = (random_world(500, 32), 4)
    print_table(
        ["× yardstick, one core", *settings],
        [
            [
                name,
                *(f"{steps_per_second(w, name, n) / baseline:.1f}" for w, n in settings.values()),
            ]
            for name in ALGORITHMS
        ],
    )


def environments():
    rows = []
    for name in ("CliffWalking-v1", "FrozenLake-v1", "Taxi-v4"):
        log = train(name, "tree-backup", episodes=200, log=True).log
        env, actions = gymnasium.make(name), log.actions[: log.lengths.sum()].tolist()

        def alone(env=env, actions=actions):
            env.reset(seed=0)
            for action in actions:
                if any(env.step(action)[2:4]):
                    env.reset()

        times = seconds(alone), seconds(lambda env=env: train(env, "tree-backup", episodes=200))
        rows.append([name, *(f"{1e6 * t / len(actions):.1f}" for t in times)])
    print_table(["µs a step", "the environment alone", "training tree backup, n = 4"], rows)


def commands():
    lines = [["experiment", name] for name in experiments.NAMES]
    rows = []
    for words in [*lines, ["train", "cliff"], ["train", "Taxi-v4", "--log"]]:
        times = command(*words)
        rows.append([f"`nstep {' '.join(words)}`", *(f"{t:.1f}" for t in times)])
    print_table(["seconds", "first run, with compiling", "cache warm"], rows)


def main():
    baseline = max(yardstick.steps_per_second(2) for _ in range(3))
    print(f"Yardstick: {baseline:,.0f} steps a second. Cores: {os.cpu_count()}.\n")
    sweep(baseline)
    algorithms(baseline)
    environments()
    if "--quick" not in sys.argv:
        commands()


if __name__ == "__main__":
    main()
