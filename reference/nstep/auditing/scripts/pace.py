"""When enough of a script has been seen.

A sweep over n mostly begins with n = 1, which hides most bugs. So a script whose table has n < 3
is watched in samples for a moment longer, and the episodes between them end after one step.
"""

import time

from nstep.auditing.run import Run
from nstep.auditing.updates.layout import Layout, layouts
from nstep.auditing.watching.tape import Tape

FEWEST_STEPS, MOST_STEPS = 2000, 15_000
"""Short episodes and time limits may come late, so a quick script is watched for longer."""
SECONDS = 1.0
"""Of the processor's time, after which the fewest steps are enough."""
SWEEP_STEPS = 30_000
"""How long to wait for a more revealing table."""


class Pace:
    """Steers the watcher of a script."""

    def __init__(self, n: int | None, seconds: float) -> None:
        """`n` is the stated one, and `seconds` the most to wait for a slow script."""
        self._n, self._deadline = n, time.monotonic() + seconds
        self._next_check, self._since = FEWEST_STEPS, (0, 0.0)
        self.hurried = self._sweep_ends = 0

    def has_seen_enough(self, tape: Tape) -> bool:
        """Call this before each step."""
        watcher, clock = tape.watcher, len(tape.rewards)
        if not (clock and watcher.watching):
            self._since = clock, time.process_time()
        if not watcher.watching:
            self.hurried += 1
            watcher.next_sample = min(watcher.next_sample, clock + 2 + self.hurried // 4)
            self._next_check = clock + 50
            if max(clock, self.hurried) > self._sweep_ends:
                return True
        elif clock >= self._next_check:
            steps, seconds = clock - self._since[0], time.process_time() - self._since[1]
            is_enough = steps >= MOST_STEPS or (steps >= FEWEST_STEPS and seconds > SECONDS)
            self._next_check = clock + FEWEST_STEPS // 2
            watcher.until = self._next_check + 1
            found = self.most_revealing(tape)[1]
            has_retired = any(x.sightings.spans[-1][1] < clock for x in found)
            if found and self._reveals(found[0]) == 2:
                return is_enough or (has_retired and steps >= FEWEST_STEPS and found[0].hits > 500)
            if is_enough or has_retired or self._sweep_ends:
                watcher.until, self._sweep_ends = clock, self._sweep_ends or clock + SWEEP_STEPS
        return (
            time.monotonic() > self._deadline or clock > self._sweep_ends + MOST_STEPS > MOST_STEPS
        )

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
