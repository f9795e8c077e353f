"""An agent that follows a script. Its edits and test runs are real, and so are the ledger's verdicts."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.ledger.storage.hook_faults import mark_fired
from learnboard_tui.project import Project


class ScriptedAgent:
    """The demo's stand-in for an agent, which edits files and reports test runs."""

    def __init__(
        self, project: Project, session: str, client: str = "demo", clock: Callable[[], float] = time.time
    ) -> None:
        self.project = project
        self.session = session
        self._recorder = Recorder(project, session, client, clock=clock)

    def start(self, source: str = "startup") -> None:
        mark_fired(self.project)
        self._recorder.start_session(source)

    def edit(self, file: str, old: str, new: str) -> bool:
        """Whether the ledger let the edit through."""
        mark_fired(self.project)
        edits = [FileEdit.replace(file, old, new)]
        if self._recorder.before_edit(edits).deny:
            return False
        path = Path(self.project.root, file)
        path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
        self._recorder.after_edit(edits)
        return True

    def test(self, *selection: str) -> None:
        mark_fired(self.project)
        command = " ".join(("python -m unittest", *selection))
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
        self._recorder.after_run(command, run.returncode, run.stdout + run.stderr)
