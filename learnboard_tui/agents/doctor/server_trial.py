"""A round trip through a registered MCP server: remember a fact, then find it."""

from __future__ import annotations

import contextlib
import json
import subprocess
import tempfile
import threading
from typing import Any

from learnboard_tui.agents.doctor.scratch import TrialError, scratch_project

_TIMEOUT_SECONDS = 60
_FACT = "The staging database is rebuilt every night"
_HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "doctor", "version": "1"},
}


def try_server(command: list[str]) -> int:
    """How many tools the server offers. Raises TrialError if the fact does not come back."""
    pipe = subprocess.PIPE
    with (
        scratch_project() as (root, environment),
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command, cwd=root, env=environment, stdin=pipe, stdout=pipe, stderr=errors
        ) as server,
    ):
        deadline = threading.Timer(_TIMEOUT_SECONDS, server.kill)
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
            with contextlib.suppress(BrokenPipeError):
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
