"""Serving the tools with the official SDK."""

from __future__ import annotations

import functools
import json
import logging
import os
import threading
from collections.abc import AsyncIterator, Callable
from typing import Any, TextIO, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from learnboard_tui.agents.mcp.definitions import INSTRUCTIONS, checked_arguments, server_info, tool_listing
from learnboard_tui.agents.mcp.greeting import HANDSHAKE_VERSIONS, REPLAY_ID
from learnboard_tui.agents.mcp.tools import ToolReply, Tools
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.loop.tracking.cleaning import lost_hooks
from learnboard_tui.project import Project
from learnboard_tui.secrets import redact

_ROOTS = "roots"
_ROOTS_SECONDS = 2.0


class ToolServer:
    """The MCP server, which takes calls and runs the tools."""

    def __init__(self, project: Project) -> None:
        self._worktrees = Worktrees(project)
        info = server_info()
        self._server: Server[Any] = Server(
            info["name"],
            version=info["version"],
            instructions=None if project.opted_out else INSTRUCTIONS,
            on_list_tools=functools.partial(_list_tools, [] if project.opted_out else tool_listing()),
            on_call_tool=functools.partial(_call_tool, self._worktrees),
        )
        # The SDK's only default middleware makes OpenTelemetry spans.
        self._server.middleware.clear()

    def run(self, backlog: list[str], incoming: TextIO, send: Callable[[str], None]) -> None:
        """Serve the lines that were read during the greeting, then the rest until the client leaves."""
        try:
            anyio.run(self._run, backlog, incoming, send)
        finally:
            self._worktrees.close()

    async def _run(self, backlog: list[str], incoming: TextIO, send: Callable[[str], None]) -> None:
        wire = cast("anyio.AsyncFile[str]", _Wire(backlog, incoming, send))
        async with stdio_server(wire, wire) as (requests, replies):
            await self._server.run(requests, replies, self._server.create_initialization_options())


class _Wire:
    """The streams as the SDK sees them: it hears the opening request, and its second answer is dropped."""

    def __init__(self, backlog: list[str], incoming: TextIO, send: Callable[[str], None]) -> None:
        self._backlog, self._incoming, self._send = backlog, incoming, send
        self._replayed = anyio.Event()
        if len(backlog) == 1:
            self._replayed.set()

    async def __aiter__(self) -> AsyncIterator[str]:
        for line in self._backlog:
            yield line
            await self._replayed.wait()
        while line := await anyio.to_thread.run_sync(self._incoming.readline, abandon_on_cancel=True):
            yield line

    async def write(self, line: str) -> None:
        if not self._replayed.is_set() and json.loads(line).get("id") == REPLAY_ID:
            self._replayed.set()
        else:
            await anyio.to_thread.run_sync(self._send, line)

    async def flush(self) -> None:
        """Each write is flushed."""


async def _list_tools(
    listing: object, _context: ServerRequestContext[Any], _params: object
) -> types.ListToolsResult:
    return types.ListToolsResult.model_validate({"tools": listing})


async def _call_tool(
    worktrees: Worktrees, context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    try:
        arguments = checked_arguments(params.name, params.arguments or {})
        if question := worktrees.question(context, params):
            return question
        folder = await worktrees.folder(context, params)
        reply: ToolReply = await anyio.to_thread.run_sync(
            lambda: _run_tool(worktrees, folder, params.name, arguments), abandon_on_cancel=True
        )
    except (LearnboardError, OSError) as error:
        return _failure(explain(error))
    except Exception as error:
        logging.getLogger(__name__).exception("The tool %s failed", params.name)
        return _failure(
            f"learnboard has a fault ({type(error).__name__}); go on without it, and tell the user."
        )
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=reply.text)]
    if reply.data is None:
        return types.CallToolResult(content=content)
    return types.CallToolResult(content=content, structured_content=reply.data)


def _run_tool(worktrees: Worktrees, folder: str, name: str, arguments: dict[str, Any]) -> ToolReply:
    project, tools = worktrees.at(folder)
    reply: ToolReply = getattr(tools, name)(**arguments)
    if not (lost := lost_hooks(project)):
        return reply
    notice = f"Tell the user this. {lost}"
    return ToolReply(f"{reply.text}\n\n{notice}", reply.data and reply.data | {"notice": notice})


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=one_line(redact(message)))], is_error=True
    )


class Worktrees:
    """The tools of each worktree that the client has worked in.

    Claude Code keeps its servers running when it enters a worktree, and sends no notice. But its first root
    is always where it works, so each call asks for the roots, in a repository that has worktrees.
    """

    def __init__(self, project: Project) -> None:
        self._start = project
        self._lock = threading.Lock()
        self._tools = {} if project.opted_out else {project.root: Tools(project)}
        self._answers_roots = True

    def close(self) -> None:
        for tools in self._tools.values():
            tools.close()

    def question(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """A request for the client's roots, where a server may only ask by having the call repeated."""
        is_repeated = params.request_state == _ROOTS or params.input_responses is not None
        if context.protocol_version in HANDSHAKE_VERSIONS or is_repeated or not self._asks(context):
            return None
        return types.InputRequiredResult(
            input_requests={_ROOTS: types.ListRootsRequest()}, request_state=_ROOTS
        )

    async def folder(self, context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> str:
        """Where the client works; empty if it does not say."""
        answer = (params.input_responses or {}).get(_ROOTS)
        if context.protocol_version in HANDSHAKE_VERSIONS and self._asks(context):
            try:
                request = types.ListRootsRequest()
                answer = await context.session.send_request(request, types.ListRootsResult, _ROOTS_SECONDS)
            except Exception:  # However the client fails to answer, the call is served where it was.
                self._answers_roots = False
        if not isinstance(answer, types.ListRootsResult) or not answer.roots:
            return ""
        return url2pathname(urlsplit(str(answer.roots[0].uri)).path)

    def at(self, folder: str) -> tuple[Project, Tools]:
        """The tools of that worktree. Raises if the project has opted out, also since the server started."""
        found = Project.find(folder) if os.path.isdir(folder) else self._start
        project = found if self._start.is_other_worktree(found) else self._start
        project.reload_settings()
        if project.opted_out:
            raise LearnboardError("learnboard is off in this project; go on without it.")
        with self._lock:
            if project.root not in self._tools:
                self._tools[project.root] = Tools(project)
            return project, self._tools[project.root]

    def _asks(self, context: ServerRequestContext[Any]) -> bool:
        declared = context.session.client_capabilities
        has_roots = declared is not None and declared.roots is not None
        return has_roots and self._answers_roots and self._start.has_worktrees
