"""Answering a client's opening questions while the SDK is still being imported.

The import takes a second or more, and Codex starts its first turn without the tools of a server that
is as slow as that. These replies are fixed, and a test holds them equal to the SDK's own. The first
message that is anything else, and all after it, go to the SDK.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any

from learnboard_tui.agents.mcp.definitions import INSTRUCTIONS, server_info, tool_listing

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
ENVELOPE_VERSION = "2026-07-28"
REPLAY_ID = "learnboard-replay"
_META = "io.modelcontextprotocol/"
_CAPABILITIES = {"tools": {"listChanged": False}}

Json = dict[str, Any]


def greet(lines: Iterator[str], send: Callable[[str], None]) -> list[str] | None:
    """The lines that the SDK must start with; None if the client has left.

    The opening request is among them, under `REPLAY_ID`, as it decides the protocol's version.
    """
    backlog: list[str] = []
    era = ""
    for line in lines:
        message = _parsed(line)
        if era == "handshake" and message.get("method") == "notifications/initialized":
            backlog.append(line)
            continue
        answer = _answer(message, era) if type(message.get("id")) in (int, str) else None
        if answer is None:
            return [*backlog, line]
        if not era:
            backlog.append(json.dumps({**message, "id": REPLAY_ID}))
        era, result = answer
        send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}) + "\n")
    return None


def _parsed(line: str) -> Json:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if _object(message).get("jsonrpc") == "2.0" else {}


def _answer(message: Json, era: str) -> tuple[str, Json] | None:
    """The connection's era, `handshake` or `envelope`, and the result."""
    method, params = message.get("method"), _object(message.get("params"))
    meta = _object(params.get("_meta"))
    version = meta.get(_META + "protocolVersion")
    about = {"capabilities": _CAPABILITIES, "instructions": INSTRUCTIONS}
    if method == "initialize" and not era and _is_complete(params):
        return "handshake", {
            **about,
            "protocolVersion": params["protocolVersion"],
            "serverInfo": server_info(),
        }
    if method == "tools/list" and era == "handshake" and version is None:
        return era, {"tools": tool_listing()}
    if era == "handshake" or version != ENVELOPE_VERSION or _META + "clientCapabilities" not in meta:
        return None
    envelope = {"resultType": "complete", "cacheScope": "private", "ttlMs": 0}
    envelope["_meta"] = {_META + "serverInfo": server_info()}
    if method == "server/discover":
        return "envelope", {**envelope, **about, "supportedVersions": [ENVELOPE_VERSION]}
    return ("envelope", {**envelope, "tools": tool_listing()}) if method == "tools/list" else None


def _is_complete(initialize: Json) -> bool:
    return (
        initialize.get("protocolVersion") in HANDSHAKE_VERSIONS
        and isinstance(initialize.get("capabilities"), dict)
        and {"name", "version"} <= _object(initialize.get("clientInfo")).keys()
    )


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}
