"""The commands written into clients' settings. They outlive this version, so they must keep working."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys

from learnboard_tui.agents import launch

_OURS = re.compile(r"""(?:learnboard-hook(?:\.exe)?|learnboard_tui/agents/launch\.py)["']? +[a-z]+\b""")
_BOTH_SHELLS = "echo `# <#` >/dev/null; "


def hook_command(client: str, *, portable: bool = False, user: bool = False) -> str:
    """The line that starts the hook. It falls back on PATH, for a teammate or a move, then on doing nothing.

    A `portable` command names no path of this machine, and starts a little more slowly. A `user` one says
    so, by which the hook acts once where a project has it too.
    """
    programs = hook_programs(client, portable=portable, user=user)
    return for_both_shells(programs) if os.name == "nt" else _for_sh(programs)


def hook_programs(client: str, *, portable: bool = False, user: bool = False) -> list[list[str]]:
    """The ways to start the hook, each to be tried if the one before is gone."""
    python, script = (
        path.replace(os.sep, "/") for path in (sys.executable, os.path.abspath(launch.__file__))
    )
    starts = [["learnboard-hook"]] if portable else [[python, "-I", "-S", script], ["learnboard-hook"]]
    return [[*start, client, *(["--user"] if user else [])] for start in starts]


def for_both_shells(programs: list[list[str]]) -> str:
    """One line for `sh` and PowerShell, in which each takes the other's half for a comment.

    On Windows the shell is not ours to know: Claude Code's depends on whether Git Bash is installed, and
    Copilot runs the same hooks in PowerShell, where a line that does not parse blocks every tool.
    """
    # PowerShell 5.1 has no `||`.
    calls = (" ".join(map(_powershell_word, program)) for program in programs)
    tries = "".join(f"try {{ & {call}; if ($?) {{ exit 0 }} }} catch {{}}; " for call in calls)
    return f"{_BOTH_SHELLS}{_for_sh(programs)} #> | Out-Null; {tries}exit 0"


def serves_powershell(command: str) -> bool:
    return command.startswith(_BOTH_SHELLS)


def shared_command(client: str) -> str:
    """The line that serves a team on any system."""
    return for_both_shells(hook_programs(client, portable=True))


def own_commands(client: str) -> set[str]:
    """Each hook command that this installation writes."""
    forms = [
        hook_programs(client, portable=portable, user=user)
        for portable in (False, True)
        for user in (False, True)
    ]
    return {write(programs) for programs in forms for write in (_for_sh, for_both_shells)}


def in_shell(command: str) -> list[str]:
    """The arguments that run a line in this system's own shell."""
    if os.name != "nt":
        return [shutil.which("sh") or "/bin/sh", "-c", command]
    program = shutil.which("pwsh") or shutil.which("powershell") or "powershell"
    return [program, "-NoProfile", "-NonInteractive", "-Command", command]


def _for_sh(programs: list[list[str]]) -> str:
    # Gemini CLI expands `$NAME` in its settings, even inside quotes.
    calls = (shlex.join(program).replace("$", "$''") for program in programs)
    return "".join(f"{call} 2>/dev/null || " for call in calls) + "true"


def _powershell_word(word: str) -> str:
    if re.fullmatch(r"[A-Za-z-]+", word):
        return word
    # PowerShell also takes curly quotes for quotes.
    quoted = "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return "(" + quoted.replace("$", "$' + '") + ")" if "$" in word else quoted


def server_command(*, portable: bool = False) -> list[str]:
    """The words that start the MCP server. `-E -P` keeps the working directory out of the import path."""
    return ["learnboard", "mcp"] if portable else [sys.executable, "-E", "-P", "-m", "learnboard_tui", "mcp"]


def is_hook_command(command: object) -> bool:
    """Whether this or any other installation of learnboard wrote it."""
    return isinstance(command, str) and _OURS.search(command) is not None


def is_on_path() -> bool:
    """Whether a shell finds learnboard without an activated environment."""
    scripts = os.path.dirname(sys.executable) if sys.prefix != sys.base_prefix else None
    path = os.pathsep.join(each for each in os.get_exec_path() if each != scripts and os.path.isabs(each))
    return all(shutil.which(name, path=path) for name in ("learnboard", "learnboard-hook"))


def is_temporary() -> bool:
    """Whether this copy runs from the cache of uvx or `pipx run`."""
    return re.search(r"[/\\](?:archive-v\d+|\.cache[/\\]pipx|pipx[/\\]\.cache)[/\\]", sys.prefix) is not None
