"""The hook's cost, through the command that `init` installs, against starting Node."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.project import Project
from tests.bench.figure import Figure
from tests.ledger.agent import PASSED, Agent, failed

ROUNDS = 21
EVENTS = 100_000
SOURCE = "".join(
    f"def step_{n}(rows, rate):\n    total = sum(rows) * {n}\n    return total + rate\n\n\n"
    for n in range(40)
)
BEFORE, AFTER = "sum(rows) * 7\n", "max(rows) - 7\n"


class Installed:
    """A project with the hooks installed and one failed fix, in `failed.py`."""

    def __init__(self, folder, environment):
        self.root, self.environment = folder, environment
        folder.mkdir()
        for command in (
            ["git", "init", "-q"],
            [sys.executable, "-m", "learnboard_tui", "init", "--agent", "claude"],
        ):
            subprocess.run(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
            )
        hooks = json.loads((folder / ".claude/settings.local.json").read_text())["hooks"]
        hook = hooks["PreToolUse"][0]["hooks"][0]
        self.command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
        self.agent = Agent(folder, {"failed.py": SOURCE, "fresh.py": SOURCE})
        # In another environment other packages are installed, and the failure would be no proof.
        with mock.patch.dict(os.environ, environment, clear=True):
            self.agent.tries("failed.py", SOURCE.replace(BEFORE, AFTER))
        self.agent.outside("failed.py", SOURCE)

    def grow(self, events):
        """Copies of its own events under other ids and hashes. One in five is a failed trial that blocks."""
        log = Log(str(self.root / ".learnboard"))
        own = {event["type"]: event for event in map(json.loads, Path(log.path).read_bytes().splitlines())}

        def made(number):
            name, turn = digest(str(number)), number // 5
            event = {
                **own[("attempt", "edit", "edit", "check", "edit")[number % 5]],
                "session": f"s{turn // 20}",
            }
            if event["type"] == "attempt":
                file = f"src/module_{turn % 500}.py" if turn % 10 else "failed.py"
                hashes = dict.fromkeys(("state", "core", "shape", "outline"), name)
                change = {**event["changes"][0], **hashes, "file": file}
                event |= {"id": name, "key": name, "wall": digest(str(turn // 4)), "changes": [change]}
            return event

        log.append(map(made, range(events)))
        with Ledger(Project(self.root)) as ledger:
            assert ledger.counts().blocking > events // 5

    def calls(self):
        """For each kind of call, its payload and a part of the answer that it must get."""

        def edit(event, file, **more):
            given = {"file_path": str(self.root / file), "old_string": BEFORE, "new_string": AFTER}
            return self.agent.payload(event, tool_name="Edit", tool_input=given, **more)

        def shell(event, command, **more):
            return self.agent.payload(event, tool_name="Bash", tool_input={"command": command}, **more)

        return {
            "before an edit": (edit("PreToolUse", "fresh.py"), b""),
            "after an edit": (edit("PostToolUse", "fresh.py", tool_response={"originalFile": SOURCE}), b""),
            "after a command": (shell("PostToolUse", "git status", tool_response={"stdout": "clean"}), b""),
            "denial": (edit("PreToolUse", "failed.py"), b'"deny"'),
            "failed check": (shell("PostToolUseFailure", "pytest", error=f"Exit code 1\n{failed()}"), b""),
            "passed check": (shell("PostToolUse", "pytest", tool_response={"stdout": PASSED}), b""),
        }


def milliseconds(command, payload, expected, folder, environment):
    start = time.perf_counter()
    done = subprocess.run(
        command, input=payload, cwd=folder, env=environment, capture_output=True, check=True
    )
    elapsed = time.perf_counter() - start
    assert expected in done.stdout if expected else not done.stdout, (payload, done.stdout)
    return elapsed * 1000


def measure() -> list[Figure]:
    node = shutil.which("node")
    if node is None:
        raise RuntimeError("The baseline is `node -e ''`; put Node on PATH.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = {"PATH": path, "HOME": str(folder)}
        small, large = Installed(folder / "small", environment), Installed(folder / "large", environment)
        large.grow(EVENTS)
        runs = {"node": ([node, "-e", ""], b"", b"", folder)}
        for work in small.calls():
            for each in (small, large):
                runs[work, each] = (each.command, *each.calls()[work], each.root)
        # Interleaved, and the best of each, since other work on the machine only ever adds time.
        rounds = [{key: milliseconds(*run, environment) for key, run in runs.items()} for _ in range(ROUNDS)]
        best = {key: min(each[key] for each in rounds) for key in runs}
        for each in (small, large):
            assert Ledger(Project(each.root)).faults() == []

        def ratio(work, key, baseline, at_most):
            detail = f"{best[key]:.1f} ms against {best[baseline]:.1f} ms"
            return Figure(work, best[key] / best[baseline], "x", at_most=at_most, detail=detail)

        targets = {"after a command": 1.0, "denial": 2.3, "failed check": None, "passed check": None}
        return [
            *(
                ratio(f"Hook, {work}", (work, small), "node", targets.get(work, 1.3))
                for work in small.calls()
            ),
            *(
                ratio(f"Hook at {EVENTS:,} events, {work}", (work, large), (work, small), 1.1)
                for work in small.calls()
            ),
        ]
