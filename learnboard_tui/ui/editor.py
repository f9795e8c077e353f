"""Handing text to the user's own editor."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from textual.app import App, SuspendNotSupported

from learnboard_tui.errors import LearnboardError

_CANNOT_RUN = 126


def edit_text(app: App[None], configured: str, text: str) -> tuple[str, int]:
    """The text as the editor left it, and the editor's exit code."""
    with tempfile.TemporaryDirectory(prefix="learnboard-") as folder:
        path = Path(folder, "entry.md")
        path.write_text(text + "\n", encoding="utf-8")
        status = edit_file(app, configured, str(path))
        return path.read_text(encoding="utf-8-sig", errors="replace").rstrip("\n"), status


def edit_file(app: App[None], configured: str, path: str) -> int:
    """Give the terminal to the editor until it exits, and return its exit code."""
    command = [*_command(configured), path]
    try:
        with app.suspend():
            return _run(command)
    except SuspendNotSupported:
        return _run(command)


def _run(command: list[str]) -> int:
    # An exception that passed through suspend() would leave the board without its screen.
    try:
        return subprocess.run(command, check=False).returncode
    except OSError:
        return _CANNOT_RUN


def _command(configured: str) -> list[str]:
    spelt = configured or os.environ.get("VISUAL") or os.environ.get("EDITOR")
    remedy = "set $EDITOR, or run `learnboard config set --user editor COMMAND`."
    if not spelt or not spelt.strip():
        if fallback := next(filter(shutil.which, ("nano", "vim", "vi", "notepad")), None):
            return [fallback]
        raise LearnboardError(f"No editor was found; {remedy}")
    try:
        program, *arguments = (word.strip('"') for word in shlex.split(spelt, posix=os.name != "nt"))
    except ValueError as error:
        raise LearnboardError(f"The editor command {spelt!r} cannot be read ({error}); {remedy}") from None
    if (found := shutil.which(os.path.expanduser(program))) is None:
        raise LearnboardError(f"The editor {program!r} was not found; {remedy}")
    return [found, *arguments]
