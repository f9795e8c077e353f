"""An agent that follows a script. Its edits and test runs are real, and so are the ledger's verdicts."""

from __future__ import annotations

import difflib
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.demo.past import made_up_command
from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.agents.handlers import rules
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.ledger.storage.hook_faults import mark_fired
from learnboard_tui.project import Project
from learnboard_tui.sessions import told
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, REPLY, Step


class ScriptedAgent:
    """The demo's stand-in for an agent, which edits files, runs tests and keeps a transcript."""

    def __init__(
        self, project: Project, session: str, client: str = "claude", clock: Callable[[], float] = time.time
    ) -> None:
        self.project = project
        self.session = session
        self._recorder = Recorder(project, session, client, clock=clock)
        self._client = client
        self._transcript = Transcript(project, session, client)

    def hear(self, prompt: str) -> None:
        self._transcript.add(Step(PROMPT, time.time(), text=prompt))

    def say(self, reply: str) -> None:
        self._transcript.add(Step(REPLY, time.time(), text=reply))

    def pretend(self, name: str) -> None:
        """One of the sample's commands, if the rules let it through. Only its result is made up."""
        mark_fired(self.project)
        step = made_up_command(name, time.time())
        event = base.Event(base.BEFORE_RUN, self.session, self.project.root, command=step.text)
        reply = rules.handle(self.project, event)
        if reply.deny:
            step = Step(COMMAND, step.time, text=step.text)
        self._take(step, base.BEFORE_RUN, reply.deny, reply.context)

    def start(self, source: str = "startup") -> None:
        mark_fired(self.project)
        self._recorder.start_session(source)

    def edit(self, file: str, old: str, new: str) -> bool:
        """Whether the ledger let the edit through."""
        mark_fired(self.project)
        edits = [FileEdit.replace(file, old, new)]
        path = Path(self.project.root, file)
        before = path.read_text(encoding="utf-8")
        after = before.replace(old, new, 1)
        hunks = list(difflib.unified_diff(before.splitlines(True), after.splitlines(True)))[2:]
        step = Step(EDIT, time.time(), path=str(path), diff="".join(hunks) or "@@\n")
        answer = self._recorder.before_edit(edits)
        if not answer.deny:
            path.write_text(after, encoding="utf-8")
            self._recorder.after_edit(edits)
        self._take(step, base.BEFORE_EDIT, answer.deny, answer.note)
        return not answer.deny

    def test(self, *selection: str) -> None:
        mark_fired(self.project)
        command = " ".join(("python -m unittest", *selection))
        started = time.time()
        self._recorder.before_run(command)
        # Without -B, two edits within a second could be run from one stale .pyc.
        run = subprocess.run(
            [sys.executable, "-B", "-X", "utf8", "-m", "unittest", *selection],
            cwd=self.project.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        step = Step(COMMAND, started, text=command, output=run.stdout + run.stderr, exit_code=run.returncode)
        self._take(step, base.AFTER_RUN, "", self._recorder.after_run(command, run.returncode, step.output))

    def _take(self, step: Step, event: str, denial: str, note: str) -> None:
        step.error, call = denial, self._transcript.next_id
        self._transcript.add(step)
        told.record(self.project, self.session, self._client, call, event, denial or note, bool(denial))
