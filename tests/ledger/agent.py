"""A stand-in for Claude Code, which sends the hook the payloads that the real one does."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from learnboard_tui.agents import hook

HOOK = [sys.executable, "-m", "learnboard_tui.agents.hook", "claude"]
PASSED = ".........  [100%]\n9 passed in 0.18s\n"


def failed(count=1, error="AssertionError: expected 200, got 401", total=9):
    """What pytest prints."""
    names = "".join(f"FAILED tests/test_app.py::test_case_{number} - {error}\n" for number in range(count))
    summary = f"{count} failed, {total - count} passed in 0.21s\n"
    return f"F.  [100%]\nE       {error}\n=== short test summary info ===\n{names}{summary}"


class Answer(NamedTuple):
    denied: bool
    told: str

    @property
    def outcome(self):
        return "deny" if self.denied else "note" if self.told else "silent"


def read_answer(printed):
    reply = json.loads(printed or "{}").get("hookSpecificOutput", {})
    assert reply.get("permissionDecision", "deny") == "deny"
    told = reply.get("permissionDecisionReason", "") + reply.get("additionalContext", "")
    return Answer("permissionDecision" in reply, told)


class Agent:
    def __init__(self, root, files=None, session="first", processes=False, **extra):
        """With `processes`, each hook call is a real process. `extra` goes into every payload."""
        self.root = self.cwd = Path(root)
        self.session, self.processes, self.extra = session, processes, extra
        for name, text in (files or {}).items():
            self.outside(name, text)

    def payload(self, event, **fields):
        common = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event}
        return json.dumps({**common, **self.extra, **fields}).encode()

    def fire(self, event, **fields):
        payload = self.payload(event, **fields)
        if not self.processes:
            return read_answer(hook.respond("claude", payload))
        done = subprocess.run(HOOK, input=payload, capture_output=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, b"")
        return read_answer(done.stdout)

    def read(self, name):
        path = self.root / name
        return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else None

    def outside(self, name, text):
        """Change a file with no hook firing."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink()
        else:
            path.write_bytes(text.encode("utf-8", "surrogateescape"))

    def edit(self, name, old, new):
        assert old in self.read(name)
        given = {"old_string": old, "new_string": new, "replace_all": False}
        return self._change("Edit", name, self.read(name).replace(old, new, 1), given)

    def write(self, name, text):
        return self._change("Write", name, text, {"content": text})

    def _change(self, tool, name, after, given):
        before = self.read(name)
        call = {"tool_name": tool, "tool_input": {"file_path": str(self.root / name), **given}}
        answer = self.fire("PreToolUse", **call)
        if answer.denied:
            return answer
        self.outside(name, after)
        later = self.fire("PostToolUse", **call, tool_response={"originalFile": before})
        return Answer(False, answer.told + later.told)

    def run(self, command, code, output, meanwhile=None):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": os.urandom(4).hex()}
        self.fire("PreToolUse", **call)
        if meanwhile:
            meanwhile()
        if code:
            return self.fire("PostToolUseFailure", **call, error=f"Exit code {code}\n{output}")
        return self.fire("PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})

    def sh(self, command):
        """Really run a command, unless it is denied. Its exit code is left in `code`."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": os.urandom(4).hex()}
        before = self.fire("PreToolUse", **call)
        if before.denied:
            return before
        done = self.by_hand(command)
        self.code, output = done.returncode, done.stdout
        if self.code:
            after = self.fire("PostToolUseFailure", **call, error=f"Exit code {self.code}\n{output}")
        else:
            after = self.fire("PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})
        return Answer(False, before.told + after.told)

    def by_hand(self, command):
        """Run a command with no hook firing."""
        env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(["bash", "-c", command], cwd=self.cwd, env=env, timeout=60, **piped)

    def fails(self, *arguments, command="pytest -q", **options):
        return self.run(command, 1, failed(*arguments, **options))

    def passes(self, command="pytest -q"):
        return self.run(command, 0, PASSED)

    def tries(self, name, text, *arguments, **options):
        """Write a file, and see the tests fail."""
        assert not self.write(name, text).denied
        return self.fails(*arguments, **options)
