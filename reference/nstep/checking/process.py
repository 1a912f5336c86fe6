"""The asking side of the protocol, with an implementation that may misbehave in any way."""

import json
import signal
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nstep.checking.child import MAX_LINE_BYTES, Child
from nstep.checking.host import REPLY_KINDS
from nstep.checking.replies import Reply, excerpt

MAX_STRAY_LINES = 1000
GRACE_SECONDS = 1.0
"""How long a process has to finish once its input has ended."""

# In time-outs: how much time may go on requests that end in a crash or a hang.
BUDGET_BEFORE_ANY_ANSWER = 2
BUDGET = 12


class _LostError(Exception):
    """The process is of no further use."""


class Process:
    """An implementation as a command. After a crash or a hang it is started again."""

    timeouts_to_start = 2

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command = command
        self.timeout = timeout
        self.given_up = ""
        """Why no more requests are sent, once that is so."""
        self._child: Child | None = None
        self._slowest_answer: float | None = None
        self._has_hung = False
        self._losses: list[float] = []

    def ask(self, request: dict[str, Any]) -> Reply:
        """Send one request and wait for its reply."""
        if self.given_up:
            return Reply("error", f"Not run: {self.given_up}")
        started, patience = time.monotonic(), self._patience()
        child = self._child = self._child or Child(self.command)
        child.send(json.dumps(request).encode() + b"\n")
        try:
            reply = self._await_reply(child, request["id"], patience)
        except _LostError as loss:
            child.stop()
            self._child = None
            self._note_loss(time.monotonic() - started)
            return Reply("error", str(loss), child.stderr_tail(), lost=True)
        self._slowest_answer = max(self._slowest_answer or 0, time.monotonic() - started)
        return replace(reply, stderr=child.stderr_tail())

    def close(self, grace: float = GRACE_SECONDS) -> None:
        """End its input, and leave nothing running."""
        if child := self._child:
            self._child = None
            try:
                child.end_input()
                child.wait(grace)
            finally:
                child.stop()

    def _patience(self) -> float:
        if self._slowest_answer is None:
            return self.timeout * (1 if self._has_hung else self.timeouts_to_start)
        patience = max(self.timeout, 2 * self._slowest_answer)
        if self._has_hung:  # Many more may hang, and its pace is known by now.
            return min(patience, max(1, 10 * self._slowest_answer))
        return patience

    def _await_reply(self, child: Child, request_id: str, patience: float) -> Reply:
        deadline = time.monotonic() + patience
        strays: list[str] = []
        while line := child.read_line(deadline):
            if len(line) == MAX_LINE_BYTES or len(strays) == MAX_STRAY_LINES:
                raise _LostError(f"It flooded its output: {(strays or [_shown(line)])[0]}")
            if (message := _message(line, request_id)) is None:
                strays += [_shown(line)] if line.strip() else []
            elif message.get("id") != request_id:
                wrong = excerpt(json.dumps(message.get("id")))
                raise _LostError(
                    f"It replied with the wrong id, {wrong}. A reply must have its request's id."
                )
            elif strays:
                advice = "Only replies may go to stdout; print anything else to stderr"
                return Reply("error", f"It printed a stray line. {advice}: {strays[0]}")
            else:
                return Reply.of(message)
        silence = _exit(child) if line == b"" else self._hang(child, request_id, patience)
        raise _LostError(
            silence + (f" It printed a line that isn't a reply: {strays[0]}" if strays else "")
        )

    def _hang(self, child: Child, request_id: str, patience: float) -> str:
        self._has_hung = True
        if self._slowest_answer is None and self._answers_at_end_of_input(child, request_id):
            self.given_up = "the implementation holds its replies back."
            return (
                "It answered only when its input ended. Read one line at a time, "
                "end each reply with a newline, and flush stdout after it."
            )
        return f"It gave no answer in {patience:.3g} s. If it is only slow, raise --timeout."

    def _answers_at_end_of_input(self, child: Child, request_id: str) -> bool:
        if child.read_line(time.monotonic() + GRACE_SECONDS / 2) is not None:
            return False  # It was only late.
        child.end_input()
        line = child.read_line(time.monotonic() + GRACE_SECONDS / 2)
        return request_id.encode() in (line or b"")

    def _note_loss(self, seconds: float) -> None:
        self._losses.append(seconds)
        lost = sum(self._losses) / self.timeout
        if self.given_up:
            return
        if self._slowest_answer is not None:
            if lost > BUDGET:
                self.given_up = f"crashes and hangs had taken {sum(self._losses):.0f} s."
        elif len(self._losses) >= 3 and lost > BUDGET_BEFORE_ANY_ANSWER:
            self.given_up = f"the implementation answered none of {len(self._losses)} requests."
        elif len(self._losses) == 1 and not self._has_hung:
            self._child = Child(self.command)
            if self._child.wait(2 * seconds + 0.2) is not None:
                self.given_up = "the implementation exits before it reads a request."


def _message(line: bytes, request_id: str) -> dict[str, Any] | None:
    """The line as a reply, or None if it isn't meant as one."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError) as error:
        if line.strip() == b"{" or (
            line.startswith(b"{") and b"output" in line and request_id.encode() in line
        ):
            raise _LostError(
                f"Its reply isn't one line of JSON ({error}): {_shown(line)}"
            ) from None
        return None
    fields = ("id", *REPLY_KINDS, "returns", "values")
    return message if isinstance(message, dict) and any(f in message for f in fields) else None


def _exit(child: Child) -> str:
    status = child.wait(GRACE_SECONDS)
    if status is None:
        return "It closed its output before answering."
    if status < 0:
        return f"It was killed by signal {-status} ({signal.strsignal(-status)}) before answering."
    return f"It exited with status {status} before answering."


def _shown(line: bytes) -> str:
    return excerpt(line[:500].decode(errors="replace"))
