"""The server's start: take over the standard streams, greet the client, and hand over to the SDK."""

from __future__ import annotations

import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NoReturn

from learnboard_tui.agents.mcp.greeting import greet
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.agents.mcp.server import ToolServer


def serve(project: Project) -> NoReturn:
    """Serve MCP on standard input and output, and end the process when the client leaves."""
    with (
        open(os.dup(0), encoding="utf-8", errors="replace") as incoming,
        open(os.dup(1), "wb") as outgoing,
    ):
        # Whatever a library prints must miss the wire.
        os.dup2(2, 1)

        def send(line: str) -> None:
            try:
                outgoing.write(line.encode())
                outgoing.flush()
            except OSError:
                _leave()

        if not project.is_marked:
            project.keep_state_away()
        is_off = project.opted_out
        loading = ThreadPoolExecutor(1).submit(_load, project)
        # The greeting would offer the tools.
        if backlog := [incoming.readline()] if is_off else greet(incoming, send):
            loading.result().run(backlog, incoming, send)
        _leave()


def _load(project: Project) -> ToolServer:
    # The SDK's import makes many objects and no garbage.
    gc.disable()
    try:
        from learnboard_tui.agents.mcp.server import ToolServer

        gc.freeze()
    finally:
        gc.enable()
    return ToolServer(project)


def _leave() -> NoReturn:
    """Exit at once, since a thread that waits on a lock or the network must not keep the process alive."""
    sys.stderr.flush()
    os._exit(0)
