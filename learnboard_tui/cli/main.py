"""The `learnboard` program. A user's mistake gets one line on stderr and a non-zero exit."""

from __future__ import annotations

import os
import sys

from learnboard_tui.basics.streams import speak_utf8
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, UsageError, explain
from learnboard_tui.project import Project

_REFUSALS = ("read-only", "readonly", "not permitted", "permission", "writable", "unable to open")
_USE_TOOLS = (
    "In this sandbox, use the tools of learnboard's MCP server instead, such as `remember` or `propose`."
)


def main() -> None:
    speak_utf8()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    try:
        if arguments or "_LEARNBOARD_COMPLETE" in os.environ:
            from learnboard_tui.cli.group import dispatch

            return dispatch(arguments)
        # With nothing to parse, the board need not wait for click.
        from learnboard_tui.ui.launch import run_board

        return run_board(Project.find())
    except KeyboardInterrupt:
        return _fail("Stopped.", 130)
    except (LearnboardError, OSError) as error:
        return _fail(explain(error) + _sandbox_advice(error), 2 if isinstance(error, UsageError) else 1)


def _sandbox_advice(error: Exception) -> str:
    """Advice to use the MCP tools, if Codex's sandbox refused a write. They may write anywhere."""
    is_sandboxed = any(name.startswith("CODEX_SANDBOX") for name in os.environ)
    is_refusal = any(word in explain(error).lower() for word in _REFUSALS)
    return f" {_USE_TOOLS}" if is_sandboxed and is_refusal else ""


def _fail(message: str, status: int) -> int:
    print(f"learnboard: {one_line(message)}", file=sys.stderr)
    return status
