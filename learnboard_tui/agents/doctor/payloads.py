"""Made-up hook payloads: the events before and after a tool call. Each client's `samples` has them."""

from __future__ import annotations

from importlib import import_module
from typing import Any, Protocol, cast

from learnboard_tui.agents.clients import base

Payload = dict[str, Any]


class _Samples(Protocol):
    def edit(self, path: str, old: str, new: str) -> tuple[Payload, Payload]: ...
    def failing_run(self, command: str, output: str) -> tuple[Payload, Payload]: ...
    def denial_in(self, reply: Payload) -> str: ...


def edit(client: str, path: str, old: str, new: str) -> tuple[Payload, Payload]:
    """Replacing the line `old` with the line `new`."""
    return _samples(client).edit(path, old, new)


def failing_run(client: str, command: str, output: str) -> tuple[Payload, Payload]:
    return _samples(client).failing_run(command, output)


def denial_in(reply: Payload, *, client: str = "") -> str:
    """The reason, if this client, or else any, takes the reply for a denial."""
    return max(_samples(name).denial_in(reply) for name in ([client] if client else base.CLIENTS))


def tool_call(
    events: tuple[str, str], tool: str, given: Payload, **result: object
) -> tuple[Payload, Payload]:
    call = {"session_id": "doctor", "tool_name": tool, "tool_input": given}
    return {**call, "hook_event_name": events[0]}, {**call, "hook_event_name": events[1], **result}


def _samples(client: str) -> _Samples:
    return cast(_Samples, import_module(f"learnboard_tui.agents.clients.{client}.samples"))
