"""The verdict on a run of which only the final table is known: one replay, and one comparison."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from nstep.auditing.claim import Claim, Settings
from nstep.auditing.report import Audit, Verdict, counted
from nstep.auditing.run import Floats, Run
from nstep.auditing.suspects import (
    as_found,
    described,
    headline,
    ids,
    joined,
    known_faults,
    named,
    weakness,
)
from nstep.auditing.tables import Entries, Key, KeyOf, actions_in, by_action, by_state, entry_name
from nstep.errors import InputError
from nstep.faults.suspects import Suspect, suspects
from nstep.settings import Greedy
from nstep.spec import ALGORITHMS
from nstep.worlds.episodes import Episodes
from nstep.worlds.playback import FINISHED, LEFT, LEFT_EARLY, replay

SHORT_RUN = 2000
"""In steps. In a longer run, suspects are first tried on about this many at its end."""
LIKELIEST = 2
SAMPLES_LAST_ACTION = ("sarsa", "off-policy-sarsa", "q-sigma-mixed")


@dataclass(frozen=True)
class FinalTable:
    """A table, with what is known of its start and of its rounding."""

    entries: Entries
    precision: float
    start: Entries | float | None = None
    rounding: Mapping[Key, float] = field(default_factory=dict)
    key_of: KeyOf | None = None


class Reading(NamedTuple):
    """One way to fill in what the run leaves open."""

    splits_ties: bool
    leaving: int
    last_actions: Any


class _Bench:
    """The run and its tables as arrays."""

    def __init__(self, run: Run, stated: Settings, table: FinalTable) -> None:
        self.run, self.stated = run, stated
        self.by_action = not stated.algorithm.state_values
        key_of = table.key_of or (by_action if self.by_action else by_state)
        actions = run.actions if self.by_action else run.actions[:1]
        self._keys = [[key_of(state, action) for action in actions] for state in run.states]
        self.visited = np.zeros((len(run.states), len(actions)), bool)
        self.visited[run.state, run.action * self.by_action] = True
        final = self._array(table.entries, math.nan)
        self.is_listed = np.array([[key in table.entries for key in row] for row in self._keys])
        untouched = final[self.is_listed & ~self.visited & self.visited.any(axis=1, keepdims=True)]
        self.knows_start = table.start is not None or (untouched.size > 0 and not untouched.any())
        given = table.start if isinstance(table.start, dict) else {}
        self.start = self._array(given, table.start if isinstance(table.start, float) else 0.0)
        self.final = np.where(self.is_listed, final, self.start)
        self.compared = self.visited | (table.start is not None) & self.visited.any(
            axis=1, keepdims=True
        )
        self.start = np.where(self.compared, self.start, self.final)
        sizes = np.abs(self.final[self.visited & np.isfinite(self.final)])
        scale = np.maximum(np.median(sizes) if sizes.size else 0, np.abs(run.reward).max())
        scale = np.maximum(scale, np.nan_to_num(np.abs(self.final), posinf=0))
        printing = self._array(table.rounding, 0.0) + run.rounding * (stated.n or 1) * 10
        self.tolerance = max(100 * table.precision, 1e-6) * scale + printing

    def _array(self, entries: Mapping[Key, float], missing: float) -> Floats:
        return np.array([[entries.get(key, missing) for key in row] for row in self._keys])

    def readings(self, settings: Settings) -> Iterator[Reading]:
        """The likeliest first. A_T is the greedy action of the final table, or else any."""
        run, episodes = self.run, settings.episodes
        is_greedy = "epsilon" in settings.numbers or "behaviour_epsilon" in settings.numbers
        ties = [False, True] if is_greedy and not settings.ties else [settings.ties == "split"]
        leavings = [FINISHED, *[LEFT, LEFT_EARLY] * (not (run.terminated | run.truncated).all())]
        last = episodes.actions[episodes.starts[1:] - 1]
        likeliest = np.where(last < 0, self.final.argmax(axis=1)[run.last_state], last)
        open_ = np.flatnonzero((last < 0) & ~run.terminated & (settings.id in SAMPLES_LAST_ACTION))
        shifts = product(range(len(run.actions)), repeat=min(len(open_), 12))
        for shift in islice(
            shifts, SHORT_RUN * 10 // len(run.reward) + 1 if settings is self.stated else 1
        ):
            actions = likeliest.copy()
            actions[open_[len(open_) - len(shift) :]] += np.array(shift, int)
            for splits, leaving in product(ties, leavings):
                yield Reading(splits, leaving, actions % len(run.actions))

    def replay(self, settings: Settings, reading: Reading, first: int = 0) -> Floats:
        """The table after the episodes from `first` on. Part of a run starts from the final one."""
        whole, run = settings.episodes, self.run
        actions = whole.actions.copy()
        actions[whole.starts[1:] - 1] = reading.last_actions
        sigmas = np.where(
            np.isnan(whole.sigmas),
            np.repeat(np.full(len(whole), settings.numbers.get("sigma", 1)), whole.lengths + 1),
            whole.sigmas,
        )
        episodes = replace(whole, actions=actions, sigmas=sigmas).part(first, len(whole))
        kept = np.arange(len(episodes))
        if settings.suspect and any(fault.change_input for fault in settings.suspect.faults):
            kept = np.array(
                [group[-1] for group in joined(settings.suspect, episodes.terminated.tolist())]
            )
            episodes = _joined(episodes, kept)

        def each(values: Any) -> Any:
            return np.broadcast_to(values, len(whole))[first:][kept]

        def policy(fixed: Any, epsilon: str) -> Any:
            if epsilon in settings.numbers and self.by_action:
                return Greedy(each(settings.numbers[epsilon]), reading.splits_ties)
            return fixed

        table = (self.final if first else self.start).copy()
        try:
            replay(
                settings.algorithm.id,
                episodes,
                table if self.by_action else table.reshape(-1),
                n=settings.n or 1,
                alpha=each(settings.numbers["alpha"]),
                gamma=float(settings.numbers["gamma"]),
                target=policy(settings.target, "epsilon"),
                behaviour=policy(settings.behaviour, "behaviour_epsilon"),
                endings=each(np.where(run.terminated | run.truncated, FINISHED, reading.leaving)),
                spec=settings.spec,
            )
        except (ArithmeticError, IndexError, ValueError):
            if not settings.suspect:
                raise
            table[:] = math.nan
        return table

    def offsets(self, table: Floats, other: Floats | None = None) -> Floats:
        """How far each entry is from the final table's, in tolerances."""
        other = self.final if other is None else other
        offsets = np.nan_to_num(
            np.abs(table - other) / np.maximum(self.tolerance, 1e-300), nan=math.inf
        )
        return np.where(self.compared & (table != other), offsets, 0)

    def fitting(self, settings: Settings) -> Reading | None:
        """A reading on which the settings give the final table."""
        fits = (
            r for r in self.readings(settings) if self.offsets(self.replay(settings, r)).max() <= 1
        )
        return next(fits, None)

    @property
    def last_stretch(self) -> int:
        """The episode with which the end of a long run begins."""
        return max(int(np.searchsorted(self.run.stop, len(self.run.reward) - SHORT_RUN)), 0)


def _joined(episodes: Episodes, kept: Any) -> Episodes:
    """Only the `kept` episodes end. Each of the others runs on into the next."""
    dropped = np.delete(episodes.starts[1:], kept) - 1
    slots = (np.delete(x, dropped) for x in list(vars(episodes).values())[2:])
    stops = np.cumsum(episodes.lengths)[kept] + np.arange(1, len(kept) + 1)
    return Episodes(np.append(0, stops), episodes.terminated[kept], *slots)


def judge_entries(run: Run, claim: Claim, table: FinalTable, remedy: str) -> Audit:
    """The same for a claim, with the actions that the table has."""
    known: Any = claim.listed_actions()
    if claim.named:
        key_of = by_state if claim.named.state_values else by_action
        known = known if claim.named.state_values else actions_in(table.entries, run)
        visited = [
            key_of(run.states[s], run.actions[a])
            for s, a in {*zip(run.state[:1000].tolist(), run.action.tolist(), strict=False)}
        ]
        if table.entries.keys().isdisjoint(visited) and any(table.entries.values()):
            raise InputError(
                f"table: has no entry {list(visited[0])}, nor any other that {claim.algorithm} updates in "
                f"this run. Its first is {list(next(iter(table.entries)))}: name states and actions alike in both"
            )
    run = run.with_actions(known)
    return judge(run, claim.settings(run), table, remedy)


def judge(run: Run, stated: Settings, table: FinalTable, remedy: str) -> Audit:
    """Replay the run and compare. `remedy` says how the updates could have been seen."""
    _require_all(stated, remedy)
    with np.errstate(all="ignore"):
        bench = _Bench(run, stated, table)
        reading = bench.fitting(stated)
        right = bench.replay(stated, reading or next(bench.readings(stated)))
        verdict, summary, details, found = _verdict(bench, reading, right, remedy)
        largest = float(np.abs(right - bench.final)[bench.visited].max())
    audit = Audit(
        verdict, summary, len(run.stop), len(run.reward), details=details, **as_found(stated)
    )
    listed: Any = {"diagnoses" if verdict == "fail" else "not_ruled_out": ids(found)}
    return replace(audit, largest_difference=largest if math.isfinite(largest) else None, **listed)


def _require_all(stated: Settings, remedy: str) -> None:
    algorithm = ALGORITHMS.get(stated.id or "")
    lacks = {"algorithm": not algorithm, "n": not stated.n}
    lacks |= {name: name not in stated.numbers for name in ("alpha", "gamma")}
    if algorithm:
        lacks["target` or `epsilon"] = algorithm.needs_target and not stated.has_target
        lacks["behaviour"] = algorithm.needs_behaviour and not stated.has_behaviour
        lacks["sigma"] = algorithm.needs_sigma and not stated.has_sigma
    if missing := [f"`{name}`" for name, is_lacking in lacks.items() if is_lacking]:
        raise InputError(
            f"only the final table is known, so give {', '.join(missing)}. Or {remedy}"
        )
    if "decay" in stated.numbers:
        raise InputError(f"alpha: to audit a step size of 1/N, {remedy}")


def _verdict(
    bench: _Bench, reading: Reading | None, right: Floats, remedy: str
) -> tuple[Verdict, str, list[str], list[Suspect]]:
    run, claimed = bench.run, described(bench.stated)
    size = f"{counted(len(run.stop), 'episode')} and {counted(len(run.reward), 'step')}"
    if not np.isfinite(right[bench.visited]).all():
        return (
            "inconclusive",
            "The run diverged: the reference's table overflows.",
            ["Lower α or n."],
            [],
        )
    unknown = list(_unknowns(bench))
    if reading:
        survivors = _survivors(bench, reading)
        if bench.offsets(bench.start).max() <= 25:
            summary = "The run changes the table too little, for its digits, to show anything."
            return (
                "inconclusive",
                summary,
                ["Audit a run that learns, printed in full precision."],
                survivors,
            )
        if hidden := _hidden_by_last_actions(bench, survivors):
            summary = (
                f"Your table is right for some last actions, and has the bug {hidden} for others."
            )
            return "inconclusive", summary, [f"To settle it, {LAST_ACTIONS}."], survivors
        largest = np.abs(right - bench.final)[bench.visited].max()
        details = [
            f"Replayed {size}. No entry is off by more than {largest:.2g}.{LEAVINGS[reading.leaving] * (not (run.terminated | run.truncated).all())}"
        ]
        return (
            "pass",
            f"Your table is that of {claimed}.",
            [*details, *weakness(survivors, run, bench.stated)],
            survivors,
        )
    difference = _difference(bench, right)
    if found := _diagnosis(bench):
        return (
            "fail",
            headline(found),
            [*named(found), f"That gives your table on {size}. {difference}"],
            found,
        )
    details = [f"Replayed {size}. {difference}", f"To see the first wrong update, {remedy}."]
    if unknown:
        summary = f"Your table is not that of {claimed}, but what is unknown may account for that."
        return "inconclusive", summary, [*unknown, *details], []
    check = "Check these settings, and that episodes of evaluation have an `alpha` of 0."
    return (
        "fail",
        f"Your table is not that of {claimed}, and no known fault fits.",
        [*details, check],
        [],
    )


LAST_ACTIONS = "log `next_action`, or call `env.next_action(action)` after each choice"
LEAVINGS = {
    FINISHED: " An episode that was left early got all of its updates.",
    LEFT: " An episode that was left early dropped the updates that were still pending.",
    LEFT_EARLY: " An episode that was left early dropped the pending updates and its last step's.",
}


def _lacks_last_actions(bench: _Bench) -> bool:
    run = bench.run
    return bench.stated.id in SAMPLES_LAST_ACTION and bool(
        (~run.terminated & (run.last_action < 0)).any()
    )


def _unknowns(bench: _Bench) -> Iterator[str]:
    stated = bench.stated
    if not bench.knows_start:
        yield "The starting table is unknown, and was taken to be 0. Give `start`."
    if _lacks_last_actions(bench):
        yield f"The last action of an episode that was cut off is unknown: {LAST_ACTIONS}."
    is_greedy = "epsilon" in stated.numbers and stated.algorithm.needs_target
    if (
        is_greedy
        and stated.id != "expected-sarsa"
        and not stated.ties
        and np.ptp(bench.start[bench.visited]) == 0
    ):
        yield "How ties for the greedy action were broken is unknown. Give `ties`, or a random `start`."
    if (bench.visited & ~bench.is_listed).any():
        yield "The table lacks entries that the run updates."
    yield from (f"Steps may be missing: {gap}." for gap in bench.run.gaps)


def _suspected(stated: Settings) -> Iterator[Settings]:
    """The settings with each other algorithm, other n and known fault that they suffice for."""
    others = [suspect for suspect in suspects(stated.algorithm.id) if not suspect.faults]
    for suspect in (*others, *known_faults(stated)):
        settings = replace(
            stated, id=suspect.algorithm, n=(stated.n or 1) + suspect.n_offset, suspect=suspect
        )
        if suspect.id == "is-expected-sarsa" and not stated.has_target:
            settings = settings.with_numbers({"epsilon": 0.0})
        a = settings.algorithm
        lacks = a.needs_target > settings.has_target or a.needs_behaviour > stated.has_behaviour
        if settings.n and not lacks and a.needs_sigma <= stated.has_sigma:
            yield settings


def _diagnosis(bench: _Bench) -> list[Suspect]:
    """In a long run, only those are replayed in full whose end comes much nearer to the table."""
    candidates = list(_suspected(bench.stated))
    if first := bench.last_stretch:

        def distance(settings: Settings) -> float:
            table = bench.replay(settings, next(bench.readings(settings)), first)
            return float(np.square(bench.offsets(table)).sum())

        scored = sorted(((distance(s), i) for i, s in enumerate(candidates)))[:LIKELIEST]
        own = distance(bench.stated)
        candidates = [candidates[i] for score, i in scored if score < own]
    return [
        settings.suspect for settings in candidates if settings.suspect and bench.fitting(settings)
    ]


def _survivors(bench: _Bench, reading: Reading) -> list[Suspect]:
    """The faults that give the same table, or in a long run the same end."""
    first = bench.last_stretch
    right = bench.replay(bench.stated, reading, first)
    return [
        settings.suspect
        for settings in _suspected(bench.stated)
        if settings.suspect
        and settings.id == bench.stated.id
        and bench.offsets(bench.replay(settings, reading, first), right).max() <= 2
    ]


def _hidden_by_last_actions(bench: _Bench, survivors: list[Suspect]) -> str | None:
    """A fault at time limits that gives the table, although some A_T would make it matter."""
    if not _lacks_last_actions(bench):
        return None
    usual = next(bench.readings(bench.stated))
    for suspect in (s for s in survivors if s.fault and s.fault.symptom.name == "TRUNCATION"):
        for action in range(len(bench.run.actions)):
            reading = usual._replace(
                last_actions=np.where(bench.run.last_action < 0, action, bench.run.last_action)
            )
            tables = (
                bench.replay(s, reading)
                for s in (replace(bench.stated, suspect=suspect), bench.stated)
            )
            if bench.offsets(next(tables)).max() <= 1 < bench.offsets(next(tables)).max():
                return suspect.id
    return None


def _difference(bench: _Bench, right: Floats) -> str:
    offsets = bench.offsets(right)
    state, action = np.unravel_index(offsets.argmax(), offsets.shape)
    name = entry_name(bench.run.states[state], *[bench.run.actions[action]] * bench.by_action)
    example = f"{name} is {bench.final[state, action]:.10g}, not {right[state, action]:.10g}."
    if (count := np.count_nonzero(offsets > 1)) == 1:
        return f"1 entry differs from the reference: {example}"
    return f"{count:,} entries differ from the reference. The worst: {example}"
