"""A child process that can't block us, flood us or outlive us."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from tempfile import TemporaryDirectory
from threading import Thread
from typing import IO

from nstep.errors import InputError

MAX_LINE_BYTES = 2**24
MAX_STDERR_BYTES = 2**20
STDERR_TAIL_BYTES = 3000
STDERR_TAIL_LINES = 24
POLL_SECONDS = 0.2


class Child:
    """A running command, with a thread on each of its two pipes."""

    def __init__(self, command: Sequence[str]) -> None:
        # The commands of nstep's own environment are found even if it isn't activated.
        path = os.pathsep.join(
            [os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)]
        )
        # A file, unlike a pipe, surely holds all that was written before a reply.
        self._folder = TemporaryDirectory(prefix="nstep-", ignore_cleanup_errors=True)
        self._stderr = Path(self._folder.name, "stderr")
        try:
            with self._stderr.open("ab") as stderr:
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    env=os.environ | {"PATH": path},
                    start_new_session=True,
                )
        except OSError as error:
            self._folder.cleanup()
            raise InputError(
                f"can't run {command[0]!r}: {error.strerror}. "
                "Give FILE.py:FUNCTION, or `--` and a command with its arguments."
            ) from None
        self._requests: Queue[bytes | None] = Queue()
        self._lines: Queue[bytes] = Queue(maxsize=4)
        self._tail = b""
        self._stopped = False
        _start(self._write, self._process.stdin)
        _start(self._read_stdout, self._process.stdout)

    def send(self, line: bytes) -> None:
        """Queue a line for its input."""
        self._requests.put(line)

    def end_input(self) -> None:
        """Close its input, after what is queued."""
        self._requests.put(None)

    def read_line(self, deadline: float) -> bytes | None:
        """The next line of output: empty if it has exited, None at the monotonic deadline."""
        while (remaining := deadline - time.monotonic()) > 0:
            self._update_tail()
            exited = self._process.poll() is not None
            with suppress(Empty):
                return self._lines.get(timeout=min(remaining, POLL_SECONDS))
            if exited:  # Some process that it started still holds the pipe.
                return b""
        return None

    def wait(self, seconds: float) -> int | None:
        """Its exit status, if it exits in that time."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def stop(self) -> None:
        """Kill it, and every process that it started."""
        self._stopped = True
        self.end_input()
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._update_tail()
        self._folder.cleanup()
        with suppress(Empty):  # Free the reader, if it waits on a full queue.
            self._lines.get_nowait()

    def stderr_tail(self) -> str:
        """The end of what it has written to stderr."""
        self._update_tail()
        lines = self._tail.decode(errors="replace").strip().splitlines()
        return "\n".join(lines[-STDERR_TAIL_LINES:])

    def _write(self, pipe: IO[bytes]) -> None:
        while (line := self._requests.get()) is not None:
            pipe.write(line)
            pipe.flush()

    def _read_stdout(self, pipe: IO[bytes]) -> None:
        line = b"\n"
        while line and not self._stopped:
            line = pipe.readline(MAX_LINE_BYTES)
            if not self._stopped:
                self._lines.put(line)

    def _update_tail(self) -> None:
        with suppress(FileNotFoundError):  # It is gone once the process is stopped.
            if size := self._stderr.stat().st_size:
                with self._stderr.open("r+b") as file:
                    file.seek(max(0, size - STDERR_TAIL_BYTES))
                    self._tail = file.read(STDERR_TAIL_BYTES)
                    if size > MAX_STDERR_BYTES:
                        file.truncate(0)


def _start(work: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> None:
    def run() -> None:
        assert pipe
        with suppress(OSError), pipe:  # A broken pipe shows as the child's exit.
            work(pipe)

    Thread(target=run, daemon=True).start()
