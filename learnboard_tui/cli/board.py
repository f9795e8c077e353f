"""`learnboard [PATH]` and `learnboard demo`."""

from __future__ import annotations

import os
import time

import click

from learnboard_tui.cli.common import given_file
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project


@click.command()
@click.argument("path", required=False, type=click.Path())
@click.option("--file", type=click.Path(dir_okay=False), help="The notebook to use.")
def board(path: str | None, file: str | None) -> int:
    """Open the board; `learnboard [PATH]` does the same.

    PATH is a project's folder or a Markdown file. Outside any project, the board lists them all.
    """
    from learnboard_tui.ui.launch import run_board

    return run_board(project_at(path or ".", file or given_file()), named=path is not None)


@click.command()
def demo() -> int:
    """Open the board on a sample, with a scripted agent at work.

    The sample is a scratch copy with its own facts, and is deleted when you quit.
    """
    import tempfile
    from pathlib import Path

    from learnboard_tui.agents.demo.scratch import copy_sample
    from learnboard_tui.agents.demo.story import Playback
    from learnboard_tui.ui.launch import run_board
    from learnboard_tui.ui.state.attention import Bookmark, write_bookmark

    with tempfile.TemporaryDirectory(prefix="learnboard-demo-", ignore_cleanup_errors=True) as folder:
        project = copy_sample(Path(folder))
        write_bookmark(project, Bookmark("suggestions", time.time()))
        playback = Playback(project)
        try:
            return run_board(project, play=playback.play, named=True)
        finally:
            playback.stop()


def project_at(path: str, file: str | None) -> Project:
    if os.path.isdir(path):
        return Project.find(path, file=file)
    folder = os.path.dirname(os.path.abspath(path))
    if os.path.exists(path) or (path.lower().endswith(".md") and os.path.isdir(folder)):
        return Project.find(folder, file=path)
    raise LearnboardError(f"There is no folder or file at {path}.")
