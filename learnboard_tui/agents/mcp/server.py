"""Serving the tools on stdio with the official SDK."""

from __future__ import annotations

import functools
import logging
from importlib.metadata import version
from typing import Any

import anyio
import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from learnboard_tui.agents.mcp.definitions import INSTRUCTIONS, TOOLS, checked_arguments
from learnboard_tui.agents.mcp.tools import Reply, Tools
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.project import Project
from learnboard_tui.text import one_line


def serve(project: Project) -> None:
    """Returns when the client closes standard input."""
    tools = Tools(project)
    server: Server[Any] = Server(
        "learnboard",
        version=version("learnboard"),
        instructions=INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=functools.partial(_call_tool, tools),
    )
    # The SDK's only default middleware makes OpenTelemetry spans.
    server.middleware.clear()
    try:
        anyio.run(_run, server)
    finally:
        tools.close()


async def _run(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
                ),
            )
            for name, tool in TOOLS.items()
        ]
    )


async def _call_tool(
    tools: Tools, _context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    try:
        arguments = checked_arguments(params.name, params.arguments or {})
        call = functools.partial(getattr(tools, params.name), **arguments)
        reply: Reply = await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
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


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=one_line(message))], is_error=True
    )
