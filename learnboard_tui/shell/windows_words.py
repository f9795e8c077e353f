"""What the parsers of PowerShell and cmd share: making a step from words whose quotes are gone."""

from __future__ import annotations

from learnboard_tui.shell.paths import slashed
from learnboard_tui.shell.posix import SimpleCommand, quote

_SUFFIXES = (".exe", ".cmd", ".bat")
# Their arguments are text or patterns, in which a backslash is meant.
_TAKE_TEXT = ("echo", "rg", "grep", "findstr", "sed", "awk", "jq", "cmd", "pwsh", "powershell", "bash", "sh")
_NOWHERE = ("nul", "nul:", "$null")


class Unknown(str):
    """A word with a variable in it, which is spelled with `$` whatever the shell."""


def path_of(word: str) -> str:
    return type(word)(slashed(word))


def program_words(typed: list[str]) -> list[str]:
    """A program's call. Windows finds it in any case, and takes either slash in a path."""
    folder, slash, name = slashed(typed[0]).rpartition("/")
    if not slash or name.lower().endswith(_SUFFIXES):
        name = name.lower()
    program = type(typed[0])(folder + slash + name)
    if name.lower().partition(".")[0] == "activate":
        return ["source", program]
    return [program, *(typed[1:] if name.removesuffix(".exe") in _TAKE_TEXT else map(path_of, typed[1:]))]


def set_words(step: SimpleCommand, words: list[str]) -> None:
    step.words = [str(word) for word in words]
    step.spellings = [_spelling(word) for word in words]


def add_redirect(step: SimpleCommand, operator: str, target: str) -> None:
    target = "/dev/null" if target.lower() in _NOWHERE else slashed(target)
    if operator == "<":
        step.reads.append(target)
    else:
        step.redirects.append((operator.removeprefix("1").replace("*", "&"), target))


def _spelling(word: str) -> str:
    if not isinstance(word, Unknown):
        return word if word in ("(", ")") else quote(word)
    return '"' + "".join(char for char in word if char not in '"`\\(') + '"'
