"""`learn` on a history in which every failure is a new one, at two lengths."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

from learnboard_tui.learn.history import learn_history
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.project import Project
from learnboard_tui.sessions.store import Sessions
from tests.bench.figure import ratio
from tests.sessions.transcripts import Claude

SHORT, LONG = 1000, 4000
FAILURES = {
    "failing tests": (
        "pytest tests/test_{n}.py",
        "FAILED tests/test_{n}.py::test_it - KeyError: {n}\n1 failed in 1s",
    ),
    "refused flags": ("git log --option-{n}", "fatal: unrecognized argument: --option-{n}"),
}


def _seconds(count, command, output):
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, HOME=name, USERPROFILE=name):
        root = Path(name).resolve() / "shop"
        subprocess.run(["git", "init", "-q", root], check=True)
        for first in range(0, count, 50):
            session = Claude(Path(name), root, f"{root.parent.name}-{first}", time.time() - 86400 + first * 3)
            for n in range(first, first + 50):
                session.run(command.format(n=n), output.format(n=n), 1)
        project = Project(root)
        Sessions(project).refresh()
        start = time.process_time()
        learn_history(project)
        taken = time.process_time() - start
        with Store(Folder(project)) as store:
            assert len(store.pitfalls()) == count
    return taken


def measure():
    return [
        ratio(
            f"Learning {LONG:,} distinct {kind}, against {SHORT:,}",
            _seconds(LONG, *how),
            _seconds(SHORT, *how),
            5,
        )
        for kind, how in FAILURES.items()
    ]
