"""What varies from one student's run to the next, and the bugs that a run may have."""

import random
from dataclasses import dataclass, replace

from . import tables, worlds

STATE_VALUES = ("td", "off-policy-td", "per-decision-td", "control-variate-td")
WEIGHTED = ("off-policy-td", "off-policy-sarsa", "off-policy-expected-sarsa")
EXPECTED = ("expected-sarsa", "off-policy-expected-sarsa", "q-learning")
SAMPLED = ("sarsa", "off-policy-sarsa")
TREES = ("control-variate-sarsa", "tree-backup", "q-sigma", "q-sigma-mixed")
ALGORITHMS = (*STATE_VALUES, *SAMPLED, *EXPECTED, *TREES)
SUMS = ("td", "off-policy-td", *SAMPLED, *EXPECTED)
WITH_RATIOS = (*WEIGHTED, *STATE_VALUES[2:], "control-variate-sarsa", "q-sigma")
STYLES = ("book", "queue", "ring", "agent", "afterwards")


@dataclass(frozen=True)
class Plan:
    seed: int
    algorithm: str
    style: str
    world: str
    table: str
    start: float | str
    ties: str
    n: int
    gamma: float
    alpha: float
    step_size: str
    behaviour: float | str  # An ε, or "fixed".
    target: float | str | None  # The same, or "behaviour" on-policy.
    epsilon_decays: bool
    sigma: float
    episodes: int
    limit: int
    limited_by: str | None
    evaluates: bool
    counts_visits: bool
    chooses_late: bool  # After the update, where the return has no use for the next action.
    bugs: tuple[str, ...] = ()

    @property
    def learns_v(self):
        return self.algorithm in STATE_VALUES

    def alpha_in(self, episode):
        return self.alpha * 0.9 ** (episode - 1) if self.step_size == "decaying" else self.alpha

    def epsilon_in(self, episode, policy):
        """The ε of "behaviour" or "target". A target with an ε of its own keeps it."""
        if policy == "target" and self.target != "behaviour":
            return self.target
        return self.behaviour * 0.9 ** (episode - 1) if self.epsilon_decays else self.behaviour

    def fixed(self, policy):
        """A fixed "behaviour" or "target", as {state: {action: probability}}."""
        rng = random.Random(f"{policy} {self.seed}")
        states, actions = worlds.spaces(self.world)
        weights = {s: {a: rng.randint(2, 5) for a in actions} for s in states}
        return {s: {a: row[a] / sum(row.values()) for a in row} for s, row in weights.items()}


# Each bug, under the condition on a plan for its line of code to exist.
BUGS = [
    (lambda p: True, ["cut is terminal", "terminal is read", "old value kept", "old value lost",
                      "alpha swapped", "newest entry updated", "error against the horizon"]),
    (lambda p: p.algorithm in SUMS,
     ["rewards undiscounted", "discount starts at gamma", "discounts reversed", "no bootstrap",
      "last reward dropped", "bootstrap discounted once", "bootstrap discount one short",
      "tail discounted by n", "bootstrap a step early", "G never reset", "rewards averaged"]),
    (lambda p: p.algorithm in SAMPLED, ["max for sample", "first action at the horizon"]),
    (lambda p: p.algorithm in EXPECTED + TREES, ["mean for expectation", "greedy share short"]),
    (lambda p: p.algorithm == "q-learning", ["argmax for max"]),
    (lambda p: p.algorithm in WITH_RATIOS, ["ratio clipped", "ratio without b", "ratio forgotten"]),
    (lambda p: p.algorithm in WITH_RATIOS and p.target == "fixed", ["ratio upside down"]),
    (lambda p: p.algorithm in WITH_RATIOS and p.behaviour != "fixed", ["b read late"]),
    (lambda p: p.algorithm in WEIGHTED,
     ["ratios start off by one", "last ratio dropped", "only last ratio", "ratio on G alone"]),
    (lambda p: p.algorithm not in SUMS, ["recursion runs forwards", "inner gamma missing"]),
    (lambda p: p.algorithm.startswith("control"), ["control variate negated"]),
    (lambda p: p.algorithm == "per-decision-td", ["reward outside ratio"]),
    (lambda p: p.algorithm in ("tree-backup", "q-sigma-mixed"),
     ["taken action is a leaf", "branch unweighted", "leaves undiscounted"]),
    (lambda p: p.algorithm.startswith("q-sigma"), ["sigma flipped"]),
    (lambda p: p.table == "array", ["integer table"]),
    (lambda p: p.table == "lists" and not p.learns_v, ["shared rows"]),
    # To drop pending updates at a cap of the loop's own is allowed.
    (lambda p: p.style != "afterwards" and p.limited_by != "loop", ["no flush"]),
    (lambda p: p.style == "book" and p.limited_by != "loop", ["stops one early"]),
    (lambda p: p.style == "book", ["tau > 0", "rewards shifted"]),
    (lambda p: p.style == "queue", ["queue outlives episode", "window one long"]),
    (lambda p: p.style == "ring", ["ring too small"]),
    (lambda p: p.style == "agent", ["memory cleared by update", "learns before window is full"]),
    (lambda p: p.style == "afterwards", ["blocks of n", "reads a stale copy"]),
]  # fmt: skip


def draw(seed, bugs=0):
    """A plan, with that many bugs. Its correct twin is `draw(seed)`."""
    rng = random.Random(seed)
    pick = rng.choice
    algorithm, style = ALGORITHMS[seed % len(ALGORITHMS)], pick(STYLES)
    world = pick([*worlds.OWN, *worlds.OWN, *worlds.GYMNASIUM])
    table = pick([k for k in tables.KINDS if world != "corridor" or k not in tables.INDEXED])
    starts = [0.0, 0.0, pick([1.0, -0.5, 5.0])] + ["random"] * 2 * (table not in tables.ONE_DEFAULT)
    plan = Plan(
        seed, algorithm, style, world, table, pick(starts),
        ties=pick(["first", "last", "split", "random"]),
        n=pick([1, 2, 3, 3, 4, 5, 8]),
        gamma=pick([0.5, 0.9, 0.95, 0.99, 1.0]),
        alpha=pick([0.05, 0.1, 0.25, 0.4]),
        step_size=pick(["constant", "constant", "constant", "decaying", "1/N"]),
        **_policies(algorithm, style, pick),
        epsilon_decays=rng.random() < 0.3,
        sigma=pick([0.25, 0.5, 0.8]),
        episodes=rng.randint(6, 14),
        limit=pick([6, 10, 20]),
        limited_by=pick(["world", "world", "loop"] + [None] * 2 * (world != "CliffWalking-v1")),
        evaluates=rng.random() < 0.25,
        counts_visits=rng.random() < 0.25,
        chooses_late=style == "queue" and algorithm not in (*WITH_RATIOS, "sarsa", "q-sigma-mixed"),
    )  # fmt: skip
    possible = [bug for applies, names in BUGS if applies(plan) for bug in names]
    return replace(plan, bugs=tuple(rng.sample(possible, bugs)))


def _policies(algorithm, style, pick):
    epsilon = pick([0.2, 0.3, 0.5])
    if algorithm in STATE_VALUES:
        return {"behaviour": "fixed", "target": None if algorithm == "td" else "fixed"}
    if algorithm in ("sarsa", "expected-sarsa", "q-sigma-mixed"):
        return {"behaviour": epsilon, "target": "behaviour"}
    if algorithm == "q-learning":
        return {"behaviour": epsilon, "target": 0.0}
    # Q(σ) stores each ratio in mid-episode, so only a fixed π lets it learn afterwards.
    fixed_only = (algorithm, style) == ("q-sigma", "afterwards")
    target = "fixed" if fixed_only else pick(["fixed", 0.0, 0.1])
    return {"behaviour": pick(["fixed", epsilon]), "target": target}
