"""`learnboard mcp`."""

from __future__ import annotations

import gc
import os
import sys

import click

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
    """Serve the three memories to an agent over MCP, on standard input and output."""
    if sys.stdin.isatty():
        warn("This is for an agent to run; `learnboard init` sets that up. Ctrl+D stops it.")
    project = current_project(folder)
    # The SDK's import makes many objects and no garbage, and the client is waiting for it.
    gc.disable()
    from learnboard_tui.agents.mcp.server import serve

    gc.freeze()
    gc.enable()
    serve(project)
    # A thread that still waits on a lock or the network must not keep the process alive.
    sys.stderr.flush()
    os._exit(0)
