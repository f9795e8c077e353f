"""The hook on a command that matches nothing, among 200 rules and 500 pitfalls, against starting Node."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.forms import FLAG
from learnboard_tui.pitfalls.mistake import Mistake
from learnboard_tui.pitfalls.records import COMMAND, Sighting
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.project import Project
from tests.bench.figure import Figure
from tests.bench.hook import ROUNDS, Installed, milliseconds

RULES, PITFALLS = 200, 500
# The command uses these programs too, so no rule or pitfall is ruled out by its program alone.
PROGRAMS = ("git log", "grep", "head", "gh pr view", "cargo")
COMMAND_LINE = "git log --oneline -5 && grep -rn total src | head -20"


def _fill(root):
    rules = (
        f'[[rule]]\nid = "r{n}"\ntext = "Leave out option {n}."\ncommand = "{PROGRAMS[n % 5]} --banned-{n}"\n'
        for n in range(RULES)
    )
    (root / ".learnboard/rules.toml").write_text("version = 1\n" + "".join(rules))
    with Store(Folder(Project(root))) as store:
        for n in range(PITFALLS):
            mistake = Mistake(FLAG, PROGRAMS[n % 5], f"--missing-{n}")
            for session in ("one", "two"):
                seen = Sighting(session, time.time(), mistake.pattern, f"unknown flag: {mistake.word}")
                store.add_sighting(mistake.id, COMMAND, mistake.fields, seen, "call", True)
    assert len(Pitfalls(Project(root)).all()) == PITFALLS


def measure() -> list[Figure]:
    node = shutil.which("node")
    if node is None:
        raise RuntimeError("The baseline is `node -e ''`; put Node on PATH.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = {"PATH": path, "HOME": str(folder), "LEARNBOARD_HOME": str(folder / "learnboard")}
        with mock.patch.dict(os.environ, environment):
            installed = Installed(folder / "shop", environment)
            _fill(installed.root)

        def call(event, command, expected=b"", **more):
            payload = installed.agent.payload(
                event, tool_name="Bash", tool_input={"command": command}, **more
            )
            return installed.command, payload, expected, installed.root

        milliseconds(*call("PreToolUse", "cargo --banned-199", b"option 199"), environment)
        milliseconds(*call("PreToolUse", "cargo --missing-499", b"unknown flag"), environment)
        runs = {
            "node": ([node, "-e", ""], b"", b"", folder),
            "before": call("PreToolUse", COMMAND_LINE),
            "after": call(
                "PostToolUse", COMMAND_LINE, tool_response={"stdout": "src/a.py:3: total = 0\n" * 20}
            ),
        }
        # Interleaved, and the best of each, since other work on the machine only ever adds time.
        rounds = [{key: milliseconds(*run, environment) for key, run in runs.items()} for _ in range(ROUNDS)]
        best = {key: min(each[key] for each in rounds) for key in runs}
        with mock.patch.dict(os.environ, environment), Ledger(Project(installed.root)) as ledger:
            assert ledger.faults() == []
    return [
        Figure(
            f"Hook with {RULES} rules and {PITFALLS} pitfalls, {when} a command that matches none",
            best[when] / best["node"],
            "x",
            at_most=1.0,
            detail=f"{best[when]:.1f} ms against {best['node']:.1f} ms",
        )
        for when in ("before", "after")
    ]
