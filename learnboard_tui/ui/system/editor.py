"""Handing text to the user's own editor, and the terminal to any program."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from textual.app import App, SuspendNotSupported

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.errors import LearnboardError

_CANNOT_RUN = 126
# How an editor is told the line. Those that are not here take vi's `+LINE`.
_AT_LINE = {
    ("--goto", "{path}:{line}"): ("code", "code-insiders", "codium", "cursor", "windsurf"),
    ("{path}:{line}",): ("hx", "helix", "subl", "zed"),
    ("--line", "{line}", "{path}"): ("idea", "pycharm", "webstorm", "goland", "kate", "mate", "xed"),
    ("{path}",): ("notepad", "open", "xdg-open"),
}


def edit_text(app: App[None], configured: str, text: str) -> tuple[str, int]:
    """The text as the editor left it, and the editor's exit code."""
    with tempfile.TemporaryDirectory(prefix="learnboard-") as folder:
        path = Path(folder, "entry.md")
        path.write_text(text + "\n", encoding="utf-8")
        status = edit_file(app, configured, str(path))
        return read_text(str(path), path.stat().st_size).rstrip("\n"), status


def edit_file(app: App[None], configured: str, path: str, *, line: int = 0) -> int:
    """Give the terminal to the editor until it exits, and return its exit code."""
    command = _command(configured)
    command += _place(command[0], path, line) if line else [path]
    return with_terminal(app, lambda: subprocess.run(command, check=False).returncode)


def with_terminal(app: App[None], run: Callable[[], int]) -> int:
    """Leave the screen to the program that `run` starts, and return its exit code."""
    try:
        with app.suspend():
            return _status_of(run)
    except SuspendNotSupported:
        return _status_of(run)


def _place(program: str, path: str, line: int) -> list[str]:
    name = Path(program).stem.lower()
    form = next((form for form, names in _AT_LINE.items() if name in names), ("+{line}", "{path}"))
    return [word.format(path=path, line=line) for word in form]


def _status_of(run: Callable[[], int]) -> int:
    # An exception that passed through suspend() would leave the board without its screen.
    try:
        return run()
    except (LearnboardError, OSError):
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
