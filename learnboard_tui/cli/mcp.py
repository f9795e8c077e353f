"""`learnboard mcp`."""

from __future__ import annotations

import sys

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.cli.common import current_project, warn


@click.command()
@click.option(
    "--project",
    "folder",
    type=click.Path(exists=True, file_okay=False),
    default=".",
    help="The project, for a client that starts its servers elsewhere.",
)
def mcp(folder: str) -> None:
    """Serve learnboard's memories to an agent over MCP, on standard input and output."""
    if is_terminal(sys.stdin):
        warn("This is for an agent to run; `learnboard init` sets that up. Ctrl+D stops it.")
    from learnboard_tui.agents.mcp.stdio import serve

    serve(current_project(folder))
