"""Which shell a command line is written for. The hook imports this, so it stays light.

Every shell's line becomes the same steps, in the words of a POSIX shell: `Remove-Item -Recurse a\\b` is
`rm -r a/b`. So what reads steps knows one vocabulary.
"""

from __future__ import annotations

import os
from functools import lru_cache

from learnboard_tui.shell import posix
from learnboard_tui.shell.posix import SimpleCommand

_VERBS = tuple(
    """Add- Clear- Copy- Expand- ForEach- Format- Get- Import- Install- Invoke- Measure- Move- New-
    Out- Pop- Push- Remove- Rename- Restart- Select- Set- Sort- Start- Stop- Tee- Test- Where-
    Write-""".split()
)
_OPENINGS = ("$env:", "$Env:", "@'\n", '@"\n', "@'\r\n", '@"\r\n', "[System.IO.", "[IO.")
_HINTS = (*_VERBS, *_OPENINGS, "$LASTEXITCODE", "$null")
_CMD_FLAGS = ("/c", "//c", "/k")
_WORD_ENDS = bytes.maketrans(b"\"'`;|&()<>{}", b" " * 12)
_IN_PATHS = frozenset("._-*@+~")


class PowerShellLine(str):
    """A line that PowerShell runs. It is the text as typed, so it can be shown and stored like any other."""


class CmdLine(str):
    """A line that cmd.exe runs."""


@lru_cache(maxsize=32, typed=True)
def split_line(command: str) -> list[SimpleCommand]:
    """The line's steps, which all who ask share, so none may change them.

    A line of no known dialect, such as a stored one, is POSIX unless it is plainly PowerShell.
    """
    if isinstance(command, CmdLine):
        from learnboard_tui.shell import cmd

        return cmd.split(command)
    if not isinstance(command, PowerShellLine):
        steps = posix.split(command)
        if not (_has_hint(command) and _is_powershell(steps)):
            return steps
    from learnboard_tui.shell import powershell

    return powershell.split(command)


def may_involve_windows(command: str) -> bool:
    """Whether a part of the line may be for PowerShell or cmd. It is quick, as it parses nothing."""
    if isinstance(command, PowerShellLine | CmdLine) or _has_hint(command):
        return True
    lowered = command.lower().replace("\\", "")
    if "cmd" in lowered and not set(_rough_words(lowered)).isdisjoint(_CMD_FLAGS):
        return True
    return "pwsh" in lowered or "powershell" in lowered


def _has_hint(command: str) -> bool:
    if "\\" in command:
        # Within `bash -c "…"`, a backslash may be doubled.
        words = {word.replace("\\\\", "\\") for word in _rough_words(command) if "\\" in word}
        if any(map(_is_windows_path, words)):
            return True
    return any(hint in command for hint in _HINTS)


def _rough_words(command: str) -> list[str]:
    """The line's words, also those inside quotes, which may hold a line for another shell."""
    return command.replace("\\\n", "").encode(errors="replace").translate(_WORD_ENDS).decode().split()


def _is_powershell(steps: list[SimpleCommand]) -> bool:
    if any(step.here is not None or "/dev/null" in step.writes for step in steps):
        return False
    for step in steps:
        first = step.spellings[0] if step.spellings else ""
        is_cmdlet = first.startswith(_VERBS) and first.partition("-")[2][:1].isupper()
        if is_cmdlet or first.startswith(_OPENINGS) or "$null" in step.writes:
            return True
        if "$LASTEXITCODE" in step.spellings or any(map(_is_windows_path, step.spellings)):
            return True
    return False


def _is_windows_path(spelling: str) -> bool:
    """Whether a word is an unquoted path, whose backslashes a POSIX shell would drop for no purpose."""
    if "\\" not in spelling:
        return False
    head, *rest = spelling.partition("::")[0].split("\\")
    names = head.removesuffix(":") + "".join(rest)
    if not (head and rest and all(char.isalnum() or char in _IN_PATHS for char in names)):
        return False
    if head in (".", "..") or head[1:] == ":":
        return True
    # `a\.b` and `x\*` are escapes, and so is a lone `pu\sh` where Windows does not run.
    has_escape = head[0] == "-" or not all(part.removeprefix("_")[:1].isalnum() for part in rest)
    return not has_escape and ("." in rest[-1] or len(rest) > 1 or os.name == "nt")
