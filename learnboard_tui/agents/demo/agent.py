"""The demo's stand-in for an agent. Each of its acts goes through the hook's own handlers."""

from __future__ import annotations

import difflib
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.agents.demo.scratch import read_past
from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.project import Project
from learnboard_tui.sessions import told
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, REPLY, Step

_CLIENT = "claude"


class ScriptedAgent:
    """The demo's agent, which edits, runs commands and keeps a transcript. A stopped act gives False."""

    def __init__(self, project: Project, session: str) -> None:
        self._project, self._session = project, session
        self._transcript = Transcript(project, session, _CLIENT)

    def start(self, source: str = "startup") -> None:
        self._hook(base.SESSION_START, source=source)

    def hear(self, prompt: str) -> None:
        self._transcript.add(Step(PROMPT, time.time(), text=prompt))
        self._hook(base.PROMPT, text=prompt)

    def say(self, reply: str) -> None:
        self._transcript.add(Step(REPLY, time.time(), text=reply))

    def edit(self, file: str, old: str, new: str) -> bool:
        path = Path(self._project.root, file)
        edits = [FileEdit.replace(str(path), old, new)]
        before = path.read_text(encoding="utf-8")
        after = before.replace(old, new, 1)
        hunks = list(difflib.unified_diff(before.splitlines(True), after.splitlines(True)))[2:]
        step = Step(EDIT, time.time(), path=str(path), diff="".join(hunks) or "@@\n")
        step.error = self._hook(base.BEFORE_EDIT, edits=edits).deny
        if not step.error:
            path.write_text(after, encoding="utf-8")
            self._hook(base.AFTER_EDIT, edits=edits)
        self._transcript.add(step)
        return not step.error

    def run(self, line: str, work: Callable[[], tuple[int, str]]) -> bool:
        """Run a command through the hook. `work` does what it says, and gives its exit code and output."""
        step = Step(COMMAND, time.time(), text=line)
        step.error = self._hook(base.BEFORE_RUN, command=line).deny
        if not step.error:
            step.exit_code, step.output = work()
            self._hook(base.AFTER_RUN, command=line, exit_code=step.exit_code, output=step.output)
        self._transcript.add(step)
        return not step.error

    def pretend(self, name: str) -> bool:
        """Pass one of the sample's commands through the hook, with a made-up result."""
        command = read_past()["command"][name]
        return self.run(command["line"], lambda: (command["exit_code"], command["output"]))

    def test(self) -> None:
        self.run("python -m unittest", lambda: run_tests(self._project))

    def _hook(self, kind: str, **details: Any) -> Reply:
        call = "" if kind in (base.SESSION_START, base.PROMPT) else self._transcript.next_id
        event = Event(kind, self._session, self._project.root, call_id=call, **details)
        event.client, event.notes_before_edit = _CLIENT, True
        # The keeper is a process of its own, and would read the user's real sessions.
        handlers = tuple(name for name in hook.HANDLERS[kind] if name != "keeping")
        reply = hook.handle(self._project, event, handlers)
        said, denied = reply.deny or reply.context, bool(reply.deny)
        told.record(self._project, self._session, _CLIENT, call, kind, said, denied)
        return reply


def run_tests(project: Project, *selection: str) -> tuple[int, str]:
    # Without -B, two edits within a second could be run from one stale .pyc.
    run = subprocess.run(
        [sys.executable, "-B", "-X", "utf8", "-m", "unittest", *selection],
        cwd=project.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return run.returncode, run.stdout + run.stderr
