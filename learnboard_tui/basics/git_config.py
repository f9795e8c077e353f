"""Reading git's config files without starting git, which the hook cannot afford."""

from __future__ import annotations

import os

_MAX_BYTES = 1 << 20
_MAX_FILES = 30
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b"}


def user_files() -> list[str]:
    """The system's and the user's, in the order in which git reads them."""
    get = os.environ.get
    system = [] if get("GIT_CONFIG_NOSYSTEM") else [get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")]
    xdg = os.path.join(get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "config")
    named = get("GIT_CONFIG_GLOBAL")
    return [*system, *([xdg, os.path.expanduser("~/.gitconfig")] if named is None else [named])]


def with_includes(paths: list[str], git_dir: str) -> list[tuple[str, str]]:
    """The settings of these files and of those that they include, for the repository at `git_dir`."""
    found: list[tuple[str, str]] = []
    opened: list[str] = []

    def take(path: str) -> None:
        opened.append(path)
        for name, value in settings(path):
            found.append((name, value))
            is_conditional = name.startswith("includeif.") and name.endswith(".path")
            is_included = name == "include.path" or (is_conditional and _holds(name[10:-5], path, git_dir))
            if is_included and len(opened) < _MAX_FILES:
                take(os.path.join(os.path.dirname(path), os.path.expanduser(value)))

    for path in paths:
        take(path)
    return found


def settings(path: str) -> list[tuple[str, str]]:
    """One file's names and values, spelled as by `git config --list`."""
    found, section = [], ""
    lines = text_lines(path)[::-1]
    while lines:
        line = lines.pop().lstrip()
        if line.startswith("["):
            section, line = _section(line)
        name, is_set, value = line.partition("=")
        if is_set and name.strip().replace("-", "").isalnum():
            found.append((f"{section}.{name.strip().lower()}", _value(value, lines)))
    return found


def text_lines(path: str) -> list[str]:
    """None of a file that cannot be read, or that is a pipe."""
    try:
        if not os.path.isfile(path):
            return []
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES).removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return []
    return data.decode("utf-8", "replace").replace("\0", "").replace("\r\n", "\n").split("\n")


def _section(line: str) -> tuple[str, str]:
    """Its name, and the rest of the line."""
    head, _, rest = line[1:].partition("]")
    if '"' not in head:
        return head.strip().lower(), rest
    name, _, rest = line[1:].partition('"')
    inner, _, rest = rest.partition('"]')
    inner = "\\".join(part.replace("\\", "") for part in inner.split("\\\\"))
    return f"{name.strip().lower()}.{inner}", rest


def _value(text: str, following: list[str]) -> str:
    """A closing backslash takes in the next line, which is the last of `following`."""
    value, spaces, is_quoted = [], "", False
    rest = list(reversed(text.lstrip()))
    while rest:
        char = rest.pop()
        if char in "#;" and not is_quoted:
            break
        if char in " \t" and not is_quoted:
            spaces += char
            continue
        value.append(spaces)
        spaces = ""
        if char == '"':
            is_quoted = not is_quoted
        elif char != "\\":
            value.append(char)
        elif rest:
            value.append(_ESCAPES.get(escaped := rest.pop(), escaped))
        elif following:
            rest = list(reversed(following.pop()))
    return "".join(value)


def _holds(condition: str, config: str, git_dir: str) -> bool:
    """Only the conditions on a repository's place are known."""
    kind, _, pattern = condition.partition(":")
    if kind not in ("gitdir", "gitdir/i"):
        return False
    from fnmatch import fnmatchcase

    if pattern.startswith("./"):
        pattern = os.path.dirname(os.path.realpath(config)) + pattern[1:]
    elif pattern.startswith("~/"):
        pattern = os.path.realpath(os.path.expanduser("~")) + pattern[1:]
    pattern = pattern if os.path.isabs(pattern) else f"*/{pattern.removeprefix('**/')}"
    pattern, place = (each.replace(os.sep, "/") for each in (pattern, git_dir))
    pattern += "*" if pattern.endswith("/") else ""
    return fnmatchcase(place, pattern) if kind == "gitdir" else fnmatchcase(place.lower(), pattern.lower())
