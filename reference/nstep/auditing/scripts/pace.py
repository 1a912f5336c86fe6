"""When enough of a script has been seen.

A sweep over n mostly begins with n = 1, which hides most bugs. So a script whose table has n < 3
is watched in samples for a moment longer, and the episodes between them end after one step.
"""

import time

from nstep.auditing.run import Run
from nstep.auditing.updates.layout import Layout, layouts
from nstep.auditing.watching.tape import Tape

ENOUGH_UPDATES = 2000
ENOUGH_EPISODES = 10
MOST_STEPS = 10_000
SWEEP_STEPS = 30_000
"""How long to wait for a more revealing table."""


class Pace:
    """Steers the watcher of a script."""

    def __init__(self, n: int | None, seconds: float) -> None:
        """`n` is the stated one, and `seconds` the most to wait for a slow script."""
        self._n, self._deadline = n, time.monotonic() + seconds
        self._next_check, self._last_step = ENOUGH_UPDATES, MOST_STEPS
        self._hurried, self._sweep_ends = 0, 0

    def has_seen_enough(self, tape: Tape) -> bool:
        """Call this before each step."""
        watcher, clock = tape.watcher, len(tape.rewards)
        if not watcher.watching:
            self._hurried += 1
            watcher.next_sample = min(watcher.next_sample, clock + 2 + self._hurried // 4)
            self._next_check, self._last_step = clock + 50, clock + MOST_STEPS
            return max(clock, self._hurried) > self._sweep_ends
        if clock >= self._next_check:
            run, found = self.most_revealing(tape)
            reveals = bool(found) and self._reveals(found[0]) == 2
            is_enough = clock >= self._last_step or (bool(found) and _is_enough(run, found[0]))
            self._next_check = clock + ENOUGH_UPDATES // 2
            watcher.until = self._next_check + 1
            if not reveals and (is_enough or self._sweep_ends):
                watcher.until, self._sweep_ends = clock, self._sweep_ends or clock + SWEEP_STEPS
                return clock > self._sweep_ends
            return is_enough
        return time.monotonic() > self._deadline

    def most_revealing(self, tape: Tape) -> tuple[Run, list[Layout]]:
        """The run, and the layouts of the tables that learnt beside the most revealing one."""
        run = tape.run()
        found = layouts(run, [tracker.result() for tracker in tape.watcher.trackers])
        found = [x for x in found if x.is_named == found[0].is_named]
        found.sort(key=lambda layout: (layout.share > 0.9, self._reveals(layout)), reverse=True)
        first, last = (found[0].sightings.spans[i][i] for i in (0, -1)) if found else (0, 0)
        return run, [
            x for x in found if x.sightings.spans[0][0] < last and x.sightings.spans[-1][1] > first
        ]

    def _reveals(self, layout: Layout) -> int:
        """From 0 to 2."""
        if layout.lag is None:
            return 2
        return min(layout.lag, 2) if self._n is None else 2 * (layout.lag + 1 == self._n)


def _is_enough(run: Run, layout: Layout) -> bool:
    changes = sum(map(len, layout.sightings.changes.values()))
    return (
        changes >= 0.9 * ENOUGH_UPDATES
        and len(run.stop) > ENOUGH_EPISODES
        and bool(run.terminated.any())
    )
