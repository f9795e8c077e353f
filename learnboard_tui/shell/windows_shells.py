"""The line that `cmd /c` or `powershell -Command` is given."""

from __future__ import annotations

from binascii import a2b_base64

from learnboard_tui.shell.dialects import CmdLine, PowerShellLine

_VALUED = ("executionpolicy", "windowstyle", "inputformat", "outputformat", "version", "configurationname")


def cmd_line(arguments: list[str]) -> str:
    # Git Bash would take `/c` for a path, so there it is typed `//c`.
    at = next((at for at, word in enumerate(arguments) if word.lower() in ("/c", "//c", "/k")), None)
    rest = [] if at is None else arguments[at + 1 :]
    return CmdLine(" ".join(f'"{word}"' if " " in word and rest[1:] else word for word in rest))


def powershell_line(program: str, arguments: list[str]) -> str:
    waiting, start = arguments[::-1], ""
    # Without a flag, Windows PowerShell takes a command and later versions take a file.
    is_file = program == "pwsh"
    while waiting and waiting[-1][:1] == "-" and (flag := waiting.pop()[1:].lower()):
        if "command".startswith(flag) or "file".startswith(flag):
            is_file = flag[0] == "f"
            break
        if flag == "ec" or "encodedcommand".startswith(flag):
            return PowerShellLine(start + _decoded(waiting[-1] if waiting else ""))
        if waiting and (flag == "wd" or (flag[1:] and "workingdirectory".startswith(flag))):
            start = f"cd {_quoted(waiting.pop())}; "
        elif waiting and (flag == "ep" or any(name.startswith(flag) for name in _VALUED)):
            waiting.pop()
    rest = waiting[::-1]
    if is_file and rest:
        script = rest[0] if "/" in rest[0] or "\\" in rest[0] else f"./{rest[0]}"
        rest = ["&", *map(_quoted, [script, *rest[1:]])]
    return PowerShellLine(start + " ".join(rest) if rest and rest != ["-"] else "")


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "''") + "'"


def _decoded(text: str) -> str:
    try:
        return a2b_base64(text).decode("utf-16-le")
    except ValueError:
        return ""
