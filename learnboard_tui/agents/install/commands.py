"""The commands written into clients' settings. They outlive this version, so they must keep working."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys

from learnboard_tui.agents import launch

_OURS = re.compile(r"""(?:learnboard-hook(?:\.exe)?|learnboard_tui/agents/launch\.py)["']? +[a-z]+\b""")


def hook_command(client: str, *, portable: bool = False) -> str:
    """It falls back on PATH, which serves a teammate or a moved installation, and then on doing nothing.

    A `portable` command names no path of this machine, and starts a little more slowly.
    """
    paths = [path.replace(os.sep, "/") for path in (sys.executable, os.path.abspath(launch.__file__))]
    if uses_powershell(client):
        python, script = ("'" + path.replace("'", "''") + "'" for path in paths)
        call = "learnboard-hook" if portable else f"& {python} -I -S {script}"
        return f"try {{ {call} {client} }} catch {{}}; exit 0"
    on_path = f"learnboard-hook {client} 2>/dev/null || true"
    # Gemini CLI expands `$NAME` in its settings, even inside quotes.
    python, script = (shlex.quote(path).replace("$", "$''") for path in paths)
    return on_path if portable else f"{python} -I -S {script} {client} 2>/dev/null || {on_path}"


def server_command(*, portable: bool = False) -> list[str]:
    """`-E -P` keeps the working directory out of the import path."""
    return ["learnboard", "mcp"] if portable else [sys.executable, "-E", "-P", "-m", "learnboard_tui", "mcp"]


def is_hook_command(command: object) -> bool:
    """Whether this or any other installation of learnboard wrote it."""
    return isinstance(command, str) and _OURS.search(command) is not None


def uses_powershell(client: str) -> bool:
    """On Windows, Claude Code runs hooks in Git Bash."""
    return os.name == "nt" and client != "claude"


def is_on_path() -> bool:
    """Whether a shell finds learnboard without an activated environment."""
    scripts = os.path.dirname(sys.executable) if sys.prefix != sys.base_prefix else None
    path = os.pathsep.join(each for each in os.get_exec_path() if each != scripts and os.path.isabs(each))
    return all(shutil.which(name, path=path) for name in ("learnboard", "learnboard-hook"))


def is_temporary() -> bool:
    """Whether this copy runs from the cache of uvx or `pipx run`."""
    return re.search(r"[/\\](?:archive-v\d+|\.cache[/\\]pipx|pipx[/\\]\.cache)[/\\]", sys.prefix) is not None
