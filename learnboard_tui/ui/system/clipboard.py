"""The system's clipboard command. The board also sends OSC 52, which reaches over SSH."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys


def copy_natively(text: str) -> None:
    for command, encoding in _commands():
        if shutil.which(command[0]):
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                quiet = subprocess.DEVNULL
                data = text.encode(encoding, "replace")
                subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=3, check=False)


def _commands() -> list[tuple[list[str], str]]:
    commands = []
    if sys.platform == "darwin":
        commands.append((["pbcopy"], "utf-8"))
    elif sys.platform == "win32" or "WSL_DISTRO_NAME" in os.environ:
        commands.append((["clip.exe"], "utf-16"))
    elif os.environ.get("WAYLAND_DISPLAY"):
        commands.append((["wl-copy"], "utf-8"))
    elif os.environ.get("DISPLAY"):
        tool = ["xclip", "-selection", "clipboard"] if shutil.which("xclip") else ["xsel", "-ib"]
        commands.append((tool, "utf-8"))
    # By default tmux drops a program's OSC 52, but passes on its own.
    if os.environ.get("TMUX"):
        commands.append((["tmux", "load-buffer", "-w", "-"], "utf-8"))
    return commands
