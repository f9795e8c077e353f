"""Splitting a line of cmd.exe into the steps that `posix.split` would give for the same work."""

from __future__ import annotations

import posixpath

from learnboard_tui.shell.posix import NESTING, SimpleCommand
from learnboard_tui.shell.windows_words import Unknown, add_redirect, path_of, program_words, set_words

_JOINERS = {"&&": "&&", "||": "||", "&": ";", "|": "|", "\n": ";"}
_OPERATORS = (">&1", ">&2", ">>", ">", "<", *_JOINERS)
_BUILT_IN = {
    name: program
    for program, names in (
        ("cd", "cd chdir"),
        ("pushd", "pushd"),
        ("popd", "popd"),
        ("ls", "dir"),
        ("cat", "type"),
        ("rm", "del erase rd rmdir"),
        ("mkdir", "md mkdir"),
        ("cp", "copy xcopy"),
        ("mv", "move ren rename"),
        ("export", "set"),
        ("true", "chcp setlocal endlocal cls"),
    )
    for name in names.split()
}
_COMPARISONS = ("==", "equ", "neq", "lss", "leq", "gtr", "geq")
_REMOVAL_FLAGS = {"/s": "-r", "/q": "-f", "/f": "-f"}


def split(command: str) -> list[SimpleCommand]:
    steps: list[SimpleCommand] = []
    step, redirect = SimpleCommand(";"), ""
    typed: list[str] = []
    guards = [False]
    for is_operator, text in [*_tokens(command), (True, "\n")]:
        if not is_operator:
            if redirect:
                add_redirect(step, redirect, text)
            else:
                typed.append(text)
            redirect = ""
        elif text in (*_JOINERS, "(", ")"):
            words, is_guarded = _without_condition(typed)
            is_guarded = is_guarded or guards[-1]
            if words or step.redirects:
                _fill(step, words, is_guarded=is_guarded)
                steps.append(step)
                step = SimpleCommand(";")
            # Brackets start no shell of their own, so a `cd` in them lasts.
            if text == "(":
                guards.append(is_guarded)
            elif text == ")":
                guards.pop()
            step.joiner, typed = _JOINERS.get(text, step.joiner), []
        elif ">&" not in text:
            redirect = text
    return steps


def _without_condition(words: list[str]) -> tuple[list[str], bool]:
    """The command after `if exist FILE`, `else` or `for ... do`, and whether there was such a start."""
    lowered = [word.lower().lstrip("@") for word in words]
    if lowered[:1] == ["if"]:
        at = next((at for at in range(1, len(words)) if lowered[at] not in ("not", "/i")), len(words))
        first, second, *_ = *lowered[at:], "", ""
        if second in _COMPARISONS:
            return words[at + 3 :], True
        condition_length = 1 if "==" in first else 2
        return words[at + condition_length :], True
    if lowered[:1] in (["else"], ["do"]):
        return words[1:], True
    if lowered[:1] in (["for"], ["rem"]):
        return [], lowered[0] == "for"
    return words, False


def _fill(step: SimpleCommand, typed: list[str], *, is_guarded: bool) -> None:
    if typed[1:] and typed[0].lower().lstrip("@") == "call":
        typed = typed[1:]
    name = typed[0].lower().lstrip("@") if typed else ""
    if program := _BUILT_IN.get(name):
        flags = [word.lower() for word in typed[1:] if word[:1] == "/" and len(word.partition(":")[0]) == 2]
        paths = [path_of(word) for word in typed[1:] if word.lower() not in flags]
        if program in ("cd", "pushd"):
            paths = [" ".join(paths) or "."]
        elif name.startswith("ren") and len(paths) == 2:
            paths[1] = posixpath.join(posixpath.dirname(paths[0]), paths[1])
        kept = [_REMOVAL_FLAGS[flag] for flag in flags if program == "rm" and flag in _REMOVAL_FLAGS]
        words = [program, *kept, *paths]
        step.typed, step.synonyms = [name, *flags, *map(str, paths)], [[str(word) for word in words]]
    else:
        words = program_words([typed[0].lstrip("@"), *typed[1:]]) if name else ["true"]
    if name == "echo" and step.redirects:
        # It prints its quotes and its last space too, so its words do not tell the text.
        words = ["echo", Unknown("$_")]
    set_words(step, ["then", *words] if is_guarded else words)


def _tokens(command: str) -> list[tuple[bool, str]]:
    """The line's tokens, each with whether it is an operator."""
    tokens: list[tuple[bool, str]] = []
    word: list[str] | None = None
    at, in_quotes, depth = 0, False, 0
    while at <= len(command):
        char = command[at : at + 1]
        operator = next((each for each in _OPERATORS if command.startswith(each, at)), "")
        if (char == "(" and word is None) or (char == ")" and depth):
            operator = char
        if char and (in_quotes or not (operator or char in " \t\r")):
            word = word or []
            if char == "^" and not in_quotes:
                at += 1
            if char == '"':
                in_quotes = not in_quotes
            else:
                word += command[at : at + 1].strip("\n")
            at += 1
            continue
        if word in (["1"], ["2"]) and operator[:1] == ">":
            at, operator, word = at - 1, "".join(word or ()) + operator, None
        if word is not None:
            tokens.append((False, _word("".join(word))))
        if operator:
            tokens.append((True, operator))
        depth += NESTING.get(operator, 0)
        at, word = at + (len(operator) or 1), None
    return tokens


def _word(text: str) -> str:
    """The word with `$NAME` for `%NAME%`."""
    start, _, rest = text.partition("%")
    name, is_closed, end = rest.partition("%")
    if is_closed and name.isidentifier():
        name = name.upper().replace("TEMP", "TMP")
        return f"{start}.{end}" if name == "CD" else Unknown(f"{start}${name}{end}")
    return Unknown(f"{start}${rest}") if rest[:1].isalpha() and len(rest) == 1 else text
