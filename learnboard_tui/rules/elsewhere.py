"""Whether a call runs in another repository or a scratch folder. In doubt, it runs in the project."""

from __future__ import annotations

import os
import re
from functools import reduce

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import is_inside
from learnboard_tui.project import Project
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.programs import walk
from learnboard_tui.shell.wrappers import folders_named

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
        """The folder that a path leads to; "" if it cannot be known."""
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
            if stop.words[0] == "git":  # Another program may only be passing such a flag on.
                folder = reduce(move, folders_named(stop.words), folder)
            folders.append(folder)
    if "GIT_DIR" in known or any(word.startswith("--git-dir") for word in call.step.words):
        return False
    return bool(folders) and all(_is_apart(folder, root, may_copy=may_copy) for folder in folders)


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
