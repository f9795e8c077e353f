"""A doom loop, played through an installed hook command."""

from __future__ import annotations

import json
import subprocess
import time
from pathlib import Path

from learnboard_tui.agents.doctor import payloads
from learnboard_tui.agents.doctor.payloads import Payload
from learnboard_tui.agents.doctor.scratch import TrialError, scratch_project
from learnboard_tui.agents.install.clients import all_clients
from learnboard_tui.ledger.storage import hook_faults
from learnboard_tui.project import Project

_TIMEOUT_SECONDS = 30
_ERROR = "assert 6 == 5"
_OUTPUT = f"FAILED test_calc.py::test_add - {_ERROR}\n1 failed in 0.01s"


def try_hook(client: str, command: str) -> float:
    """The seconds that the quickest call took. Raises TrialError unless only the repeat is denied."""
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
                timeout=_TIMEOUT_SECONDS,
            )
            reply = json.loads(done.stdout.strip() or "{}")
        except subprocess.TimeoutExpired:
            raise TrialError(f"It did not answer in {_TIMEOUT_SECONDS} s.") from None
        except ValueError:
            reply = None
        if done.returncode or not isinstance(reply, dict):
            raise TrialError(f"It exited with {done.returncode} and printed {done.stdout[:80]!r}.")
        self.durations.append(time.perf_counter() - started)
        return reply

    def _write(self, line: str) -> None:
        self._line = line
        self._file.write_text(f"def add(a, b):\n{line}\n", encoding="utf-8")
