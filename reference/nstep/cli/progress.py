"""What a long command shows on standard error while it works."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    """Passes on the compiler's notices. On a terminal, gives what advances a bar by a share."""
    with ExitStack() as stack:
        advance = None
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.markup import escape
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            advance = partial(bar.advance, bar.add_task(escape(label), total=1))
        log = logging.getLogger("nstep.compiled")
        notices = logging.StreamHandler()  # Made here, it writes above the bar.
        log.addHandler(notices)
        log.setLevel(logging.INFO)
        stack.callback(log.removeHandler, notices)
        yield advance
