"""`train`: from the name of a world to a table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nstep import extras
from nstep.settings import FixedPolicy, Schedule
from nstep.training.plan import make_plan
from nstep.training.result import DivergenceError, Result
from nstep.training.run import Run
from nstep.worlds.array_mdp import ArrayMDP
from nstep.worlds.builtin import WORLDS
from nstep.worlds.mdp import MDP

if TYPE_CHECKING:
    from gymnasium import Env

    from nstep.worlds.gym import GymWorld


def train(
    world: "str | MDP | Env[Any, Any]",
    algorithm: str = "sarsa",
    *,
    n: int = 4,
    episodes: int = 1000,
    alpha: Schedule = 0.1,
    gamma: float = 1,
    epsilon: Schedule | None = None,
    behaviour: FixedPolicy | None = None,
    target_epsilon: Schedule | None = None,
    target: FixedPolicy | None = None,
    sigma: Schedule | None = None,
    ties: str | None = None,
    initial: ArrayLike = 0,
    step_cap: int = 10_000,
    seed: int = 0,
    log: bool = False,
    progress: Callable[[float], object] | None = None,
) -> Result:
    """Run one algorithm in one world.

    A schedule is a number, a list with one for each episode, a function of the episode's number
    from 1, or text: `"1/episode"`, `"1..0.05"`, `"0.99^episode"`. A fixed policy is `"uniform"`,
    one row of probabilities for every state, or `[state][action]`.

    Args:
        world: A built-in world's name, an `MDP`, or a discrete Gymnasium environment or its id.
        algorithm: One of the twelve ids.
        n: The number of steps.
        episodes: How many to learn from.
        alpha: The schedule of the step size.
        gamma: The discount.
        epsilon: The schedule of an ε-greedy behaviour. For action values the default is 0.1.
        behaviour: A fixed behaviour instead. For state values the default is uniform.
        target_epsilon: The schedule of an ε-greedy target. The default is greedy for the
            off-policy algorithms that learn action values, and the behaviour for the others.
        target: A fixed target instead.
        sigma: The schedule of σ, for the two Q(σ). The default is 0.5.
        ties: `"first"` or `"split"`, for both policies. By default the behaviour splits ties
            and the target gives them to the first action.
        initial: The starting table, or one number to fill it.
        step_cap: An episode that lasts this long is truncated.
        seed: The same seed gives the same run.
        log: Whether the result keeps every step.
        progress: Called now and then with the share of the run done since the last call.

    Raises:
        InputError: A setting or the world is unusable.
        DivergenceError: The values diverged.
    """
    with _opened(world) as source:
        plan = make_plan(
            (source.states, source.actions),
            algorithm,
            n=n,
            episodes=episodes,
            alpha=alpha,
            gamma=gamma,
            epsilon=epsilon,
            behaviour=behaviour,
            target_epsilon=target_epsilon,
            target=target,
            sigma=sigma,
            ties=ties,
            initial=initial,
            step_cap=step_cap,
            seed=seed,
        )
        run = Run(source, plan, log=log)
        for share in run.chunks():
            if progress:
                progress(share)
    result = run.result()
    if result.diverged:
        raise DivergenceError(_describe_divergence(result))
    return result


@contextmanager
def _opened(world: Any) -> Iterator["ArrayMDP | GymWorld"]:
    """Closes only an environment that it made."""
    if isinstance(world, str) and world in WORLDS:
        world = WORLDS[world]()
    if isinstance(world, MDP):
        yield ArrayMDP(world)
        return
    require_gymnasium(world)
    from nstep.worlds import gym

    with gym.make(world) if isinstance(world, str) else nullcontext(world) as env:
        yield gym.GymWorld(env)


def require_gymnasium(world: object) -> None:
    """Refuse a world that isn't built in, if Gymnasium is missing."""
    built_in = ", ".join(WORLDS)
    extras.require("gymnasium", f"world: {world!r:.60} is none of {built_in}. Any other world")


def _describe_divergence(result: Result) -> str:
    low, high = result.value_range
    worst = max(result.strays(), key=abs)
    size = f"reached {worst:.3g}" if np.isfinite(result.table).all() else "overflowed"
    return (
        f"the values diverged: within {len(result.lengths):,} episodes one {size}, where the "
        f"rewards allow {low:.3g} to {high:.3g}. Try a smaller alpha or n, a behaviour "
        "closer to the target, or tree-backup, which has no ratios"
    )
