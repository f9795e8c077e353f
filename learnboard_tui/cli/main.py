"""The `learnboard` program. A user's mistake gets one line on stderr and a non-zero exit."""

from __future__ import annotations

import os
import sys

from learnboard_tui.errors import LearnboardError, UsageError, explain
from learnboard_tui.project import Project
from learnboard_tui.text import one_line


def main() -> None:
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
        return _fail(explain(error), 2 if isinstance(error, UsageError) else 1)


def _fail(message: str, status: int) -> int:
    print(f"learnboard: {one_line(message)}", file=sys.stderr)
    return status
