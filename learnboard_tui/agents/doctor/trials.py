"""Trying the installed hook and MCP server in a scratch project, far from the user's ledger and facts."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from learnboard_tui.agents.doctor import payloads
from learnboard_tui.agents.doctor.payloads import Payload
from learnboard_tui.agents.install.clients import all_clients
from learnboard_tui.basics import hook_faults
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import STATE_FOLDER, Project, make_private_dir

_HOOK_SECONDS = 30
_ERROR = "assert 6 == 5"
_OUTPUT = f"FAILED test_calc.py::test_add - {_ERROR}\n1 failed in 0.01s"
_SERVER_SECONDS = 60
_FACT = "The staging database is rebuilt every night"
_HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "doctor", "version": "1"},
}


class TrialError(LearnboardError):
    """The failure of an installed command to do its job."""


@contextmanager
def scratch_project() -> Iterator[tuple[Path, dict[str, str]]]:
    """A throwaway project's root, and an environment with default settings and no model to download."""
    with tempfile.TemporaryDirectory(prefix="learnboard-doctor-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / "project"
        make_private_dir(str(root / STATE_FOLDER))
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("LEARNBOARD_", "LEARNING_"))
        }
        ours = {
            "LEARNBOARD_HOME": str(root.parent / "home"),
            "CLAUDE_PROJECT_DIR": str(root),
            "HF_HUB_OFFLINE": "1",
        }
        yield root, kept | ours


def try_hook(client: str, command: str) -> float:
    """Play a failed fix and its repeat; only that may be denied. Returns the quickest call's seconds."""
    with scratch_project() as (root, environment):
        agent = _Agent(client, command, root, environment)
        if agent.edit("*"):
            raise TrialError("It denied a first edit.")
        for payload in payloads.failing_run(client, "pytest -q", _OUTPUT):
            agent.fire(payload)
        if agent.edit("%"):
            raise TrialError("It denied a different fix.")
        if _ERROR not in agent.edit("*"):
            project = Project(root, sandbox=environment["LEARNBOARD_HOME"])
            cause = "" if hook_faults.last_fired(project) else " The hook did not start."
            cause = next((f" {message}" for _, _, message in hook_faults.read_faults(project)), cause)
            raise TrialError(f"A fix that had failed was not denied.{cause}")
        return min(agent.durations)


class _Agent:
    def __init__(self, client: str, command: str, root: Path, environment: dict[str, str]) -> None:
        self._client, self._root, self._environment = client, root, environment
        self._arguments = all_clients()[client].hook_arguments(command)
        self._file = root / "calc.py"
        self.durations: list[float] = []
        self._write("    return a - b")

    def edit(self, operator: str) -> str:
        """Make the edit unless it is denied, and return the reason if it is."""
        line = f"    return a {operator} b"
        before, after = payloads.edit(self._client, str(self._file), self._line, line)
        denial = payloads.denial_in(self.fire(before), client=self._client)
        if not denial:
            self._write(line)
            self.fire(after)
        return denial

    def fire(self, payload: Payload) -> Payload:
        started = time.perf_counter()
        try:
            done = subprocess.run(
                self._arguments,
                input=json.dumps({**payload, "cwd": str(self._root)}).encode(),
                cwd=self._root,
                env=self._environment,
                capture_output=True,
                timeout=_HOOK_SECONDS,
            )
            reply = json.loads(done.stdout.strip() or "{}")
        except subprocess.TimeoutExpired:
            raise TrialError(f"It did not answer in {_HOOK_SECONDS} s.") from None
        except ValueError:
            reply = None
        if done.returncode or not isinstance(reply, dict):
            raise TrialError(f"It exited with {done.returncode} and printed {done.stdout[:80]!r}.")
        self.durations.append(time.perf_counter() - started)
        return reply

    def _write(self, line: str) -> None:
        self._line = line
        self._file.write_text(f"def add(a, b):\n{line}\n", encoding="utf-8")


def try_server(command: list[str]) -> int:
    """Remember a fact through the server, and find it again. Returns how many tools it offers."""
    pipe = subprocess.PIPE
    with (
        scratch_project() as (root, environment),
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command, cwd=root, env=environment, stdin=pipe, stdout=pipe, stderr=errors
        ) as server,
    ):
        deadline = threading.Timer(_SERVER_SECONDS, server.kill)
        deadline.start()
        try:
            return _converse(server)
        except (BrokenPipeError, EOFError):
            errors.seek(0)
            last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise TrialError(f"The server stopped without an answer. {last_words[:200]}".strip()) from None
        finally:
            deadline.cancel()
            server.kill()
            with suppress(BrokenPipeError):
                server.communicate()


def _converse(server: subprocess.Popen[bytes]) -> int:
    _ask(server, "initialize", _HELLO)
    _send(server, {"method": "notifications/initialized"})
    tools = _ask(server, "tools/list", {}).get("tools", [])
    _ask(server, "tools/call", {"name": "remember", "arguments": {"text": _FACT}})
    found = _ask(server, "tools/call", {"name": "search", "arguments": {"query": "staging database"}})
    if _FACT not in json.dumps(found):
        raise TrialError("A fact that the server had remembered was not found again.")
    return len(tools)


def _send(server: subprocess.Popen[bytes], message: dict[str, Any]) -> None:
    assert server.stdin is not None
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


def _ask(server: subprocess.Popen[bytes], method: str, parameters: dict[str, Any]) -> dict[str, Any]:
    name = parameters.get("name", method)
    _send(server, {"id": name, "method": method, "params": parameters})
    for line in server.stdout or ():
        try:
            reply = json.loads(line)
        except ValueError:
            raise TrialError(f"The server printed something that is not JSON: {line[:80]!r}.") from None
        if isinstance(reply, dict) and reply.get("id") == name:
            result = reply.get("result")
            if not isinstance(result, dict) or result.get("isError"):
                raise TrialError(
                    f"The server refused {name}: {json.dumps(reply.get('error') or result)[:200]}"
                )
            return result
    raise EOFError
