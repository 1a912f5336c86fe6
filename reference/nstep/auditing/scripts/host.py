"""Runs a script, watches it, and prints the verdict: `python -m nstep.auditing.scripts.host`."""

import ast
import json
import os
import pickle
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from nstep.auditing.claim import Claim
from nstep.auditing.recorder import record, tape_of
from nstep.auditing.report import Audit
from nstep.auditing.run import Run
from nstep.auditing.scripts import seclusion
from nstep.auditing.scripts.hooks import NOISE, Hooks
from nstep.auditing.scripts.launch import Request
from nstep.auditing.scripts.pace import Pace
from nstep.auditing.scripts.world import RevealingWorld, call_of
from nstep.auditing.updates.layout import Layout
from nstep.auditing.updates.verdict import judge
from nstep.auditing.watching.tape import Tape
from nstep.errors import InputError
from nstep.notebooks import source_of

NO_STEP = (
    "took no step in an environment. `nstep audit` needs a class whose `step(action)` gives the "
    "state, the reward and `done`. Without one, report each step to `nstep.record()`. If the file "
    "only defines a learner, name it, as in FILE.py:FUNCTION"
)


class Host:
    """One request, from running the code to the reply."""

    def __init__(self, request: Request) -> None:
        self.request, self.claim = request, Claim()
        self.tape = Tape(request.table)
        self.remarks: list[str] = []
        self._replies = os.fdopen(os.dup(1), "w")
        self._pace = Pace(request.claim["n"], request.seconds)

    def serve(self) -> NoReturn:
        """Run the code as `python FILE` would, in its own folder."""
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.reply(self._run_function if self.request.function else self._run_script)

    def reply(self, verdict: Callable[[], Audit]) -> NoReturn:
        """Leave at once, so that no more of the user's code runs."""
        try:
            reply = verdict().to_json()
        except InputError as error:
            reply = {"error": str(error)}
        except Exception:
            reply = {"crash": traceback.format_exc()}
        print(json.dumps(reply), file=self._replies, flush=True)
        os._exit(0)

    def _prepare(self, name: str) -> tuple[str, dict[str, Any]]:
        file, self.claim = self.request.file, Claim(**self.request.claim)
        source = source_of(file)
        sys.argv, sys.path[:0] = (
            [str(file), *self.request.arguments],
            [str(file.parent), os.getcwd()],
        )
        os.chdir(file.parent)
        seclusion.open_no_window()
        seclusion.divert_files(self.request.scratch)
        if file.with_name("nstep.py").exists():  # The user's own module of that name.
            del sys.modules["nstep"]
        random.seed(0)
        np.random.seed(0)
        sys.modules[name] = module = ModuleType(name)
        module.__file__ = str(file)
        return source, vars(module)

    def _run_script(self) -> Audit:
        Hooks(self.request.table, self._on_step).install()
        source, variables = self._prepare("__main__")
        try:
            exec(compile(source, self.request.file, "exec"), variables)
        except SystemExit as error:
            if error.code and not self.tape.rewards:
                raise InputError(
                    f"{self.request.file.name} exited before it took a step: {error.code}"
                ) from None
        except BaseException as error:
            return self._after_crash(error)
        return self._judge(has_ended=True)

    def _after_crash(self, error: BaseException) -> Audit:
        """What was learnt before a crash is judged, but for the episode that it cut short."""
        places = [
            f
            for f in traceback.extract_tb(error.__traceback__)
            if f.filename.startswith(str(self.request.file.parent))
        ]
        place = (
            f" at {os.path.basename(places[-1].filename)}, line {places[-1].lineno}"
            if places
            else ""
        )
        crash = f"{self.request.file.name} stopped{place}, with {type(error).__name__}: {error}"
        self.remarks += [crash] * (not self._pace.hurried)  # A hurried episode may be its cause.
        if self.tape.rewards and (audit := self._judge(True, True)).verdict != "inconclusive":
            return audit
        raise InputError(crash)

    def _run_function(self) -> Audit:
        """The file's other statements may fail, and any that trains is cut short."""
        Hooks(None, _interrupt).install()
        source, variables = self._prepare(self.request.file.stem + "_")
        try:
            statements = ast.parse(source, self.request.file).body
        except SyntaxError as error:
            return self._after_crash(error)
        for statement in statements:
            with suppress(BaseException):
                exec(compile(ast.Module([statement], []), self.request.file, "exec"), variables)
        if not callable(learner := variables.get(str(self.request.function))):
            raise InputError(f"{self.request.file.name} has no function {self.request.function}")
        call, claim = call_of(learner, self.request.claim)
        self.claim, errors = Claim(**claim), []
        for old_gym in (False, True):
            self.tape = tape_of(env := record(RevealingWorld(old_gym), table=self.request.table))
            try:
                call(env)
                return self._judge()
            except InputError:
                raise
            except Exception as error:
                errors.append((len(self.tape.rewards), old_gym, error, self.tape))
        _, _, latest, self.tape = max(errors)
        return self._after_crash(latest)

    def _on_step(self, tape: Tape) -> bool:
        self.tape = tape
        if self._pace.has_seen_enough(tape):
            self.reply(self._judge)
        return tape.watcher.watching or len(tape.rewards) >= tape.watcher.next_sample

    def _judge(self, has_ended: bool = False, crashed: bool = False) -> Audit:
        if not self.tape.rewards:
            raise InputError(f"{self.request.file.name} {NO_STEP}")
        run, found = self._pace.most_revealing(self.tape)
        if not found:
            summary = "nstep found no table of values that changed with the steps."
            hint = (
                "If your code has one, name its variable, as in `--table agent.Q`. It must be "
                "indexed by the states that `step` gives, so bin them inside the environment."
            )
            return Audit.of(run, "inconclusive", summary, hint)
        for layout in found if has_ended else ():
            _doubt_last_look(run, layout, crashed)
        if (run.reward % 1 <= NOISE).all():  # An array of integers would drop the noise.
            run = replace(run, other_rewards=[*run.other_rewards, np.floor(run.reward)])
        audit = judge(run, found, self.claim)[0]
        if audit.verdict == "fail" and not self.request.function:
            self.remarks.append(
                f"nstep added noise of up to {NOISE} to each reward that `step` gave."
            )
        return replace(audit, details=[*audit.details, *sorted(self.tape.remarks), *self.remarks])


def _doubt_last_look(run: Run, layout: Layout, crashed: bool) -> None:
    """After training a script may do anything to its table, such as scale it for a plot."""
    span, steps = layout.sightings.spans[-1], range(run.first[-1], len(run.reward))
    visited = {layout.key_of(run.states[run.state[t]], run.actions[run.action[t]]) for t in steps}
    if span[1] == len(run.reward) and (
        crashed or layout.sightings.changes.get(span[1], {}).keys() - visited
    ):
        span[1] -= 1


def _interrupt(tape: Tape) -> NoReturn:
    raise KeyboardInterrupt


if __name__ == "__main__":
    Host(pickle.load(sys.stdin.buffer)).serve()
