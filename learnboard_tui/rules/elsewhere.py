"""Whether a call runs in another repository or a scratch folder. In doubt, it runs in the project."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import is_inside
from learnboard_tui.project import Project
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.programs import Stop, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.shell.calls import Call, Calls

# Stands for a temporary folder whose name only the shell knows.
_SCRATCH = os.path.abspath("/learnboard-scratch")
_MAKES_SCRATCH = r"\$\(mktemp [^()]*\)|`mktemp [^`]*`"
_VARIABLE = r"\$\{?(\w+)(?::-[^}]*)?\}?"


def is_elsewhere(line: Calls, call: Call, cwd: str, root: str) -> bool:
    """Whether it runs outside the project, its worktrees and its clones."""
    known = dict.fromkeys(("TMP", "TMPDIR", "TEMP"), _SCRATCH) | {"HOME": os.path.expanduser("~")}

    def expanded(word: str) -> str:
        word = re.sub(_MAKES_SCRATCH, lambda _: _SCRATCH, word)
        return re.sub(_VARIABLE, lambda found: known.get(found[1], "$"), word)

    def move(directory: str, path: str) -> str:
        """Gives "" for a folder that cannot be known."""
        path = expanded(path)
        if path == "-" or {*path} & {*"$`*"} or not (directory or os.path.isabs(path)):
            return ""
        return on_this_system(directory, path)

    folders, may_copy = [], False
    for stop in walk(line.text, cwd, move):
        for word in stop.step.words:
            name, is_assignment, value = word.partition("=")
            if is_assignment and name.isidentifier():
                known[name] = expanded(value)
        may_copy = may_copy or not {"clone", "worktree", "cp", "rsync", "remote"}.isdisjoint(stop.words)
        if stop.words and stop.words in call.forms:
            folder = stop.workplace
            for path in _given_to_git(stop):
                folder = move(folder, path)
            folders.append(folder)
    if "GIT_DIR" in known or any(word.startswith("--git-dir") for word in call.step.words):
        return False
    return bool(folders) and all(_is_apart(folder, root, may_copy=may_copy) for folder in folders)


def _given_to_git(stop: Stop) -> list[str]:
    """The folders after `-C`, which stands before the subcommand."""
    words, found = stop.words[1:], []
    while stop.words[0] == "git" and words[1:] and words[0].startswith("-"):
        if words[0] == "-C":
            found.append(words[1])
        words = words[2:] if words[0] in ("-C", "-c") else words[1:]
    return found


def _is_apart(folder: str, root: str, *, may_copy: bool) -> bool:
    if not folder or folder == root or is_inside(folder, root) or is_inside(root, folder):
        return False
    theirs = Project.find(folder).git_common_dir
    if not theirs:
        return not may_copy
    ours = Project.find(root).git_common_dir
    return theirs != ours and _remotes(theirs).isdisjoint(_remotes(ours) | {root} if ours else ())


def _remotes(git_dir: str) -> set[str]:
    config = read_text(os.path.join(git_dir, "config"))
    return {url.removesuffix(".git").rstrip("/.") for url in re.findall(r"(?m)^\s*url *= *(\S+)", config)}
