"""Foreseeing which of the clients' files a `git clean` or a `git stash` would take. Git is the judge."""

from __future__ import annotations

import os
from getopt import GetoptError, getopt, gnu_getopt

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.folders import find_git
from learnboard_tui.basics.git import ask_git
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.posix import quote
from learnboard_tui.shell.programs import programs_in, walk, work_folder

_CLEAN = "dfinqxXe:", ["force", "dry-run", "quiet", "interactive", "exclude="]
_STASH = "aukqm:", ["all", "include-untracked", "keep-index", "no-keep-index", "quiet", "message="]


def sparing(root: str, command: str, cwd: str) -> tuple[list[str], str]:
    """The clients' files that the line would leave gone, and the words that would spare them."""
    names = sorted({name for each in PROFILES.values() for name in (each.hooks_file, each.servers_file)})
    present = [name for name in names if os.path.isfile(os.path.join(root, name))]
    stashed: tuple[list[str], str] = [], ""
    for stop in walk(command, cwd, on_this_system):
        for words in [each[1:] for each in programs_in(stop.words) if each[0] == "git"]:
            try:
                words, folder = getopt(words, "C:c:P", ["no-pager"])[1], work_folder(stop)
                if words[:2] in (["stash", "pop"], ["stash", "apply"]):
                    stashed = [], ""
                elif words[:1] == ["stash"] and (
                    taken := _taken(root, present, folder, _as_clean(words[1:]))
                ):
                    stashed = taken, " ".join(["--", *(f"':/!{path}'" for path in _from_top(root, taken))])
                elif words[:1] == ["clean"] and (taken := _taken(root, present, folder, words[1:])):
                    return taken, _exclusions(_from_top(root, taken), words)
            except GetoptError:
                continue  # Such as `--help`.
    return stashed


def _as_clean(words: list[str]) -> list[str]:
    """The arguments of the `git clean` that removes what this stash does."""
    options, operands = gnu_getopt(words, *_STASH)
    flags = {flag for flag, _ in options}
    action = words[0] if words and not words[0].startswith("-") else ""
    if action not in ("", "push", "save") or flags.isdisjoint(("-a", "--all", "-u", "--include-untracked")):
        return ["--dry-run"]
    paths = {"": operands, "push": operands[1:], "save": []}[action]
    return ["-d" if flags.isdisjoint(("-a", "--all")) else "-dx", "--", *(paths or [":/"])]


def _taken(root: str, names: list[str], folder: str, words: list[str]) -> list[str]:
    options, paths = gnu_getopt(words, *_CLEAN)
    flags = {flag for flag, _ in options}
    if not names or not flags.isdisjoint(("-n", "--dry-run", "-i", "--interactive")):
        return []
    # Only flags that choose files are passed on, so nothing can undo the dry run.
    choice = [*flags & {"-d", "-x", "-X"}, *(f"--exclude={value}" for _, value in options if value)]
    answer = ask_git(folder, "clean", "--dry-run", *choice, "--", *paths, timeout=2) or b""
    listed = set(os.fsdecode(answer).split())
    found = []
    for name in names:
        path = os.path.relpath(os.path.join(root, name), folder).replace(os.sep, "/")
        folders = [path[: at + 1] for at, character in enumerate(path) if character == "/"]
        if not listed.isdisjoint((path, *folders)):
            found.append(name)
    return found


def _from_top(root: str, names: list[str]) -> list[str]:
    top = find_git(root)[0]
    return [os.path.relpath(os.path.join(root, name), top).replace(os.sep, "/") for name in names]


def _exclusions(paths: list[str], words: list[str]) -> str:
    if ("-X", "") not in gnu_getopt(words, *_CLEAN)[0]:
        return " ".join(f"-e {quote(path)}" for path in paths)
    # With -X, what is ignored goes, and a file is ignored with its folder.
    spared = dict.fromkeys(each for path in paths for each in (path.partition("/")[0], path))
    return " ".join(f"-e '!{path}'" for path in spared)
