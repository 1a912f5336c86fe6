"""Whether settings give the watched updates, with the open choices made in their favour."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

from nstep.auditing.claim import Settings
from nstep.auditing.updates.choices import Choices, TieRule
from nstep.auditing.updates.history import Episode, History
from nstep.auditing.updates.shadow import Comparison, Shadow

MOST_TRIES = 400
"""For the choices of one look. Past this it is left unsettled."""
BATCH = 20
"""Searching choices is slow, so this many doubtful looks wait for one that is plainly wrong."""


@dataclass
class Review:
    """How settings fared on some episodes."""

    right: int = 0
    """The number of updates."""
    telling: int = 0
    """The number of entries that changed, and changed rightly."""
    unsettled: int = 0
    """Updates that read a value that is unknown or not finite."""
    undecided: int = 0
    """Updates whose choices were too many to try."""
    largest_error: float = 0.0
    wrong: list[Comparison] = field(default_factory=list)
    leavings: set[str] = field(default_factory=set)

    def accept(self, comparison: Comparison) -> None:
        """Count a look that has no wrong entry."""
        if comparison.is_blind:
            self.unsettled += len(comparison.updates)
        else:
            self.right += len(comparison.updates)
            self.telling += len(comparison.observed)
        for error, _ in comparison.errors.values():
            self.largest_error = max(self.largest_error, abs(error))
        if comparison.leaving and comparison.observed:
            self.leavings.add(comparison.leaving)


def review(
    history: History,
    settings: Settings,
    episodes: Sequence[Episode],
    most_wrong: int = 1,
    in_order: bool = False,
) -> Review:
    """Stop once `most_wrong` looks are wrong. Only `in_order` are they sure to be the first."""
    found, doubtful = Review(), []

    def settle_doubts() -> None:
        while doubtful and not (found.wrong and not in_order):
            settle(history, settings, doubtful.pop(0), found)

    def on_look(comparison: Comparison) -> bool:
        if not comparison.wrong:
            found.accept(comparison)
        elif not comparison.is_open:
            found.wrong.append(comparison)
        else:
            doubtful.append(comparison)
            if in_order or len(doubtful) % BATCH == 0:
                settle_doubts()
        return len(found.wrong) < most_wrong and len(doubtful) < 2 * BATCH

    for episode in history.as_seen_by(settings.suspect, episodes):
        Shadow(history, settings, episode, first_choices(settings)).play(on_look)
        if len(found.wrong) >= most_wrong or (found.wrong and doubtful):
            break
    settle_doubts()
    return found


def looks(history: History, settings: Settings, episodes: Sequence[Episode]) -> list[Comparison]:
    """Every look, right or wrong, with the commonest choices."""
    found: list[Comparison] = []
    for episode in episodes:
        Shadow(history, settings, episode, first_choices(settings)).play(
            lambda c: not found.append(c)
        )
    return found


def settle(history: History, settings: Settings, doubtful: Comparison, found: Review) -> None:
    """Search for choices that make a look right, and note the outcome."""
    tries = islice(alternatives(history, settings, doubtful, gives_up=True), MOST_TRIES)
    count = 0
    for count, comparison in enumerate(tries, 1):  # noqa: B007
        if comparison and not comparison.wrong:
            found.accept(comparison)
            return
    if count < MOST_TRIES:
        found.wrong.append(doubtful)
    else:
        found.undecided += len(doubtful.updates)


def alternatives(
    history: History, settings: Settings, earlier: Comparison, gives_up: bool = False
) -> Iterator[Comparison | None]:
    """The same look with the choices made in each way. The tie rules take turns."""
    queue = [Choices(rule) for rule in _tie_rules(settings, earlier)]
    while queue:
        choices = queue.pop(0)
        yield Shadow(history, settings, earlier.episode, choices).repeat(earlier, gives_up)
        queue += filter(None, [choices.following()])


def first_choices(settings: Settings) -> Choices:
    """The commonest way to make them."""
    return Choices(TieRule(*[settings.ties == "split"] * 2))


def _tie_rules(settings: Settings, look: Comparison) -> list[TieRule]:
    if settings.ties or not look.is_open:
        return [first_choices(settings).rule]
    algorithm, n = settings.algorithm, settings.n or 1
    target = algorithm.needs_target and settings.target is None
    behaviour = algorithm.needs_behaviour and "behaviour_epsilon" in settings.numbers
    rules = [TieRule(*splits) for splits in product({False, target}, {False, behaviour})]
    states = look.episode.S[max(look.since - settings.delay - n + 2, 0) : look.look + 1]
    revisits = len(set(states)) < len(states)
    return rules + [TieRule(False, behaviour, True)] * (
        target and revisits and not settings.suspect
    )
