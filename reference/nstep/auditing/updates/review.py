"""Whether settings give the watched updates, with the open choices made in their favour."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nstep.auditing.settings import Settings
from nstep.auditing.updates.choices import Choices, TieRule
from nstep.auditing.updates.comparison import Comparison
from nstep.auditing.updates.history import Episode, History
from nstep.auditing.updates.shadow import Shadow

FEW_TRIES, MANY_TRIES = 16, 300
"""For the choices of one look: while searching for settings, and to confirm them."""
BATCH = 20
"""Searching choices is slow, so this many doubtful looks wait for one that is plainly wrong."""


@dataclass
class Review:
    """How settings fared on some episodes."""

    history: History
    settings: Settings
    right: int = 0
    """The number of updates."""
    telling: int = 0
    """The number of entries that changed, and changed rightly."""
    blind: int = 0
    """The number of updates that read a value that is unknown or not finite."""
    largest_error: float = 0.0
    wrong: list[Comparison] = field(default_factory=list)
    undecided: list[Comparison] = field(default_factory=list)
    """The looks whose choices were too many to try."""
    leavings: set[int] = field(default_factory=set)
    _stored: dict[tuple[int, str], object] = field(default_factory=dict)

    @property
    def holds(self) -> bool:
        """Whether nothing is wrong, and most is decided."""
        return not self.wrong and len(self.undecided) <= self.telling / 2 + (
            not self.settings.suspect
        )

    def accept(self, look: Comparison) -> None:
        """Count a look that has no wrong entry."""
        if look.is_blind:
            self.blind += len(look.updates)
        else:
            self.right += len(look.updates)
            self.telling += len(look.observed)
        self.largest_error = max([self.largest_error, *(abs(e) for e, _ in look.errors.values())])
        if look.leaving is not None and look.episode is not self.history.episodes[-1]:
            self.leavings.add(look.leaving)

    def settle(self, look: Comparison, most_tries: int) -> None:
        """Search for choices that make a look right. Stored ones start as they were last found."""
        tries = alternatives(self.history, self.settings, look, True, self._stored)
        for count, other in enumerate(tries):
            if other and not other.wrong:
                self._stored |= other.choices.stored
                return self.accept(other)
            if count == most_tries:
                return self.undecided.append(look)
        return self.wrong.append(look)

    def confirmed(self) -> "Review | None":
        """The same after a longer search of the undecided looks, unless that refutes it."""
        looks, self.undecided = sorted(self.undecided, key=lambda c: c.choice_count), []
        for look in looks:
            self.settle(look, MANY_TRIES if len(self.undecided) < 3 else 0)
            if self.wrong:
                return None
        return self


def review(
    history: History, settings: Settings, episodes: Sequence[Episode], most_wrong: int = 1
) -> Review:
    """Stop once `most_wrong` looks are wrong. They need not be the first."""
    found = Review(history, settings)
    doubtful: list[Comparison] = []

    def settle_doubts() -> None:
        while doubtful and not found.wrong and len(found.undecided) <= found.telling + BATCH / 4:
            found.settle(doubtful.pop(0), FEW_TRIES)

    def on_look(look: Comparison) -> bool:
        if look.wrong:
            (doubtful if look.is_open else found.wrong).append(look)
        else:
            found.accept(look)
        if len(doubtful) == BATCH:
            settle_doubts()
        return len(found.wrong) < most_wrong and len(doubtful) < BATCH

    for episode in history.as_seen_by(settings.suspect, episodes):
        Shadow(history, settings, episode, first_choices(settings)).play(on_look)
        if len(found.wrong) >= most_wrong or len(doubtful) >= BATCH:
            break
    settle_doubts()
    found.undecided += doubtful
    return found


def looks(history: History, settings: Settings, episodes: Sequence[Episode]) -> list[Comparison]:
    """Every look, right or wrong, with the commonest choices."""
    found: list[Comparison] = []

    def keep(look: Comparison) -> bool:
        found.append(look)
        return True

    for episode in episodes:
        Shadow(history, settings, episode, first_choices(settings)).play(keep)
    return found


def in_order(
    history: History, settings: Settings, episodes: Sequence[Episode], most: int
) -> Review:
    """A review that stops at the first `most` wrong looks."""
    found = Review(history, settings)
    for look in (look for episode in episodes for look in looks(history, settings, [episode])):
        if not look.wrong:
            found.accept(look)
        else:
            found.settle(look, MANY_TRIES if len(found.undecided) < 3 else FEW_TRIES)
        if len(found.wrong) == most:
            break
    return found


def alternatives(
    history: History,
    settings: Settings,
    earlier: Comparison,
    gives_up: bool = False,
    stored: dict[tuple[int, str], object] | None = None,
) -> Iterator[Comparison | None]:
    """The same look with the choices made in each way. The tie rules take turns."""
    queue = [Choices(rule, (), stored) for rule in tie_rules(settings, earlier)]
    while queue:
        choices = queue.pop(0)
        yield Shadow(history, settings, earlier.episode, choices).repeat(earlier, gives_up)
        queue += filter(None, [choices.following()])


def first_choices(settings: Settings) -> Choices:
    """The commonest way to make them."""
    return Choices(TieRule(*[settings.ties or "drawn"] * 2))


def tie_rules(settings: Settings, look: Comparison) -> list[TieRule]:
    """Those that may make a difference to a look, the commonest first."""
    if settings.ties or not look.is_open:
        return [first_choices(settings).rule]
    algorithm, n = settings.algorithm, settings.n or 1
    target = algorithm.needs_target and settings.target is None and algorithm.id != "expected-sarsa"
    behaviour = algorithm.needs_behaviour and "behaviour_epsilon" in settings.numbers
    rules = [TieRule("drawn", "drawn")]
    if target or behaviour:
        rules += [TieRule(rule, rule) for rule in ("split", "last")]
    if target and behaviour:
        rules += [TieRule("drawn", "split")]
    states = look.episode.S[max(look.since - settings.delay - n + 2, 0) : look.look + 1]
    return rules + [TieRule("redrawn", "drawn")] * (target and len(set(states)) < len(states))
