"""Edits through the shell cost no more in a repository of 100,000 files than in a small one."""

import os
import sys
import tempfile
from pathlib import Path

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.project import Project
from tests.bench.figure import Figure
from tests.bench.hook import SOURCE, Installed, milliseconds
from tests.ledger.agent import failed

ROUNDS = 11
FILES = 100_000
COMMAND = "sed -i 's/sum(rows)/max(rows)/' fresh.py && pytest"


def _project(folder, environment, files):
    made = Installed(folder, environment)
    for number in range(files):
        made.agent.outside(f"packages/p{number // 200}/module_{number}.py", "VALUE = 1\n")
    identity = "-c user.name=bench -c user.email=bench@example.com"
    made.agent.by_hand(f"git add -A && git {identity} commit -qm work").check_returncode()
    return made


def _patch_and_test(made, number):
    """The hook's time before and after a line that edits a file and fails the tests."""
    call = {"tool_name": "Bash", "tool_input": {"command": COMMAND}, "tool_use_id": f"call-{number}"}
    error = "Exit code 1\n" + failed().replace("case_0", f"case_{number}")

    def timed(payload):
        return milliseconds(made.command, payload, b"", made.root, made.environment)

    made.agent.outside("fresh.py", SOURCE)
    before = timed(made.agent.payload("PreToolUse", **call))
    # Another function each round, so that no fix is noted as a variant of the last.
    made.agent.outside("fresh.py", SOURCE.replace(f"sum(rows) * {number}\n", "max(rows)\n"))
    return before, timed(made.agent.payload("PostToolUseFailure", **call, error=error))


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = {"PATH": path, "HOME": str(folder)}
        projects = [_project(folder / str(files), environment, files) for files in (10, FILES)]
        rounds = [[_patch_and_test(each, number) for each in projects] for number in range(ROUNDS)]
        for each in projects:
            assert len(Ledger(Project(each.root)).attempts(file="fresh.py")) == ROUNDS
        figures = []
        for side, when in enumerate(("before", "after")):
            small, large = (min(times[size][side] for times in rounds) for size in (0, 1))
            work, detail = (
                f"Hook at {FILES:,} files, {when} a patch and its test",
                f"{large:.1f} ms against {small:.1f} ms",
            )
            figures.append(Figure(work, large / small, "x", at_most=1.2, detail=detail))
        return figures
