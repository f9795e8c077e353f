"""Opening the user's own agent client on a prompt. learnboard calls no model itself."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.text import printable
from learnboard_tui.errors import LearnboardError

# Windows runs a batch file through cmd.exe, which obeys these even in an argument.
_OBEYED_BY_CMD = re.compile(r'[\n"%!^&|<>]')


def installed_clients() -> list[str]:
    """The names of those that `open_client` can start."""
    return [name for name in PROFILES if _program(name)]


def opening_command(client: str, prompt: str) -> list[str]:
    """The program and its arguments. The prompt is one argument, and no shell reads it."""
    profile, program = PROFILES[client], _program(client)
    if not program:
        raise LearnboardError(f"{profile.title} was not found: `{client}` is not on your PATH.")
    prompt = printable(prompt)
    if program.lower().endswith((".cmd", ".bat")):
        prompt = _OBEYED_BY_CMD.sub(" ", prompt)
    if prompt.startswith("-"):  # It would be taken for an option.
        prompt = f" {prompt}"
    return [program, *filter(None, [profile.prompt_option]), prompt]


def open_client(client: str, prompt: str, folder: str) -> int:
    """Give this terminal to the client until the user leaves it, and return its exit status.

    Call it on the main thread, after telling the user what goes to the client's provider.
    """
    command = opening_command(client, prompt)
    # Ctrl+C is the client's to handle. Unlike an ignored signal, a handler is not inherited.
    former = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.call(command, cwd=folder)
    finally:
        signal.signal(signal.SIGINT, former)


def _program(client: str) -> str | None:
    """The client's program. Never one in the current folder, where a clone could have put it."""
    folders = filter(os.path.isabs, os.get_exec_path())
    return next(filter(None, (shutil.which(os.path.join(each, client)) for each in folders)), None)
