"""An adapter as a process: `python -m tests.libraries.serve MODULE:FUNCTION`."""

import json
import os
import pkgutil
import signal
import sys

from nstep.checking.host import Host

CPU_SECONDS = 10
"""For one answer. Unlike a time-out by the clock, it gives the same verdict on a busy machine."""


def load(name):
    """The adapter that `MODULE:FUNCTION` names, cut short if it never returns."""
    adapter = pkgutil.resolve_name(f"tests.libraries.adapters.{name}")
    signal.signal(signal.SIGVTALRM, _give_up)

    def limited(request):
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        try:
            return adapter(request)
        except NotImplementedError as reason:
            return {"unsupported": str(reason)}
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    return limited


def take_stdout():
    """The real stdout. What libraries log there goes to stderr from now on."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    return replies


def _give_up(*_):
    raise TimeoutError(f"no answer after {CPU_SECONDS} CPU seconds")


if __name__ == "__main__":
    replies = take_stdout()
    host = Host(load(sys.argv[1]))
    for line in sys.stdin.buffer:
        print(host.reply(json.loads(line)), file=replies, flush=True)
