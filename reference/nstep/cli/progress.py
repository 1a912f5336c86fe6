"""What a long command shows on standard error while it works."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that advances a bar by a share of 1, and passes on the compiler's notices.

    Only a terminal shows the bar.
    """
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console, log = Console(stderr=True), logging.getLogger("nstep.compiled")
    progress = Progress(console=console, transient=True)
    with progress if console.is_terminal else nullcontext():
        notices = logging.StreamHandler()  # Made here, it writes above the bar.
        log.addHandler(notices)
        log.setLevel(logging.INFO)
        try:
            yield partial(progress.advance, progress.add_task(escape(label), total=1))
        finally:
            log.removeHandler(notices)
