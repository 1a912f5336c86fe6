"""The ways to fill in what a record leaves open. A table is right if any of them gives it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nstep.auditing.fits import Bench, Fit
from nstep.auditing.history import ABANDONED, ABANDONED_EARLY, TRUNCATED, History
from nstep.auditing.replayer import Program
from nstep.auditing.subject import Subject
from nstep.spec import ALGORITHMS

SPLITS = "In the {} policy, tied actions share the greedy probability."
ENDINGS = {
    TRUNCATED: "all of the updates were made, as after a truncation",
    ABANDONED: "the updates that were still pending were dropped",
    ABANDONED_EARLY: "the pending updates were dropped, that of the last step too",
}


def readings(subject: Subject, program: Program, needs_behaviour: bool = False) -> list[History]:
    """Every reading for a program, the plainest first. There is none if it lacks π or σ."""
    history, algorithm = _with_last_sigmas(subject.history), ALGORITHMS[program.algorithm]
    if algorithm.needs_target and not history.has_target:
        return []
    if algorithm.needs_sigma and not history.has_sigma:
        return []
    needs_behaviour |= algorithm.needs_behaviour
    found = list(behaviours(history)) if needs_behaviour else [history]
    if subject.settings.ties is None:
        if algorithm.needs_target and history.target is None:
            found += [
                each.assuming(SPLITS.format("target"), target_splits_ties=True) for each in found
            ]
        if needs_behaviour and np.isnan(history.steps.behaviour[0]):
            greedy = [each for each in found if each.behaviour is None]
            found += [
                each.assuming(SPLITS.format("behaviour"), behaviour_splits_ties=True)
                for each in greedy
            ]
    return [reading for each in found for reading in _endings(each)]


def fitted(bench: Bench, program: Program, histories: list[History]) -> list[Fit]:
    """The first reading that matches, or else all of them, the nearest first."""
    fits = []
    for history in histories:
        fits.append(bench.fit(program, history))
        if fits[-1].matches:
            return fits[-1:]
    return sorted(fits, key=lambda fit: fit.distance)


def _with_last_sigmas(history: History) -> History:
    """An unknown σ_T is taken to be σ_{T−1}."""
    given, before = history.episodes.last_sigmas, history.steps.sigmas[history.episodes.stop - 1]
    return history.with_episodes(last_sigmas=np.where(np.isnan(given), before, given))


def behaviours(history: History) -> Iterator[History]:
    """b, or the usual ones if it is unknown. Only a suspect can need a b that wasn't given."""
    if history.has_behaviour:
        yield history
        return
    uniform = np.full((len(history.start), history.actions), 1 / history.actions)
    yield history.assuming("The behaviour policy is uniform.", behaviour=uniform)
    if history.has_target:
        episodes = replace(history.episodes, behaviour_epsilons=history.episodes.epsilons)
        same = "The behaviour policy is the target policy."
        yield history.assuming(same, behaviour=history.target, episodes=episodes)


def _endings(history: History) -> Iterator[History]:
    """Episodes with no flag end alike, though a budget of steps may cut the last one short."""
    unflagged = history.episodes.endings == ABANDONED
    count = int(unflagged.sum())
    if not count:
        yield history
        return
    where = "the episode that ends" if count == 1 else f"the {count} episodes that end"
    for ending, meaning in ENDINGS.items():
        endings = np.where(unflagged, ending, history.episodes.endings).astype(np.int32)
        yield history.with_episodes(endings=endings).assuming(
            f"In {where} with no flag, {meaning}."
        )
    if count > 1 and unflagged[-1]:
        for ending in (ABANDONED, ABANDONED_EARLY):
            endings = np.where(unflagged, TRUNCATED, history.episodes.endings).astype(np.int32)
            endings[-1] = ending
            meaning = f"{ENDINGS[TRUNCATED]}, but in the last {ENDINGS[ending]}"
            yield history.with_episodes(endings=endings).assuming(
                f"In {where} with no flag, {meaning}."
            )
