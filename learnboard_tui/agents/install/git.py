"""Keeping this machine's paths out of the repository."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.git import ask_git
from learnboard_tui.basics.their_files import edit_lines
from learnboard_tui.project import Project

_REMARK = "# learnboard: this file names a path on this machine\n"


def is_tracked(project: Project, name: str) -> bool:
    return _git(project, "ls-files", "--error-unmatch", "--", name) is not None


def could_be_committed(project: Project, name: str) -> bool:
    return project.git_common_dir is not None and _git(project, "check-ignore", "--", name) is None


def prefix_of(project: Project) -> bytes | None:
    """The way from the top of the repository to the project; None outside one."""
    prefix = _git(project, "rev-parse", "--show-prefix")
    return prefix and prefix.rstrip(b"\n")


def has_hooks_path(project: Project) -> bool:
    """Whether a setting sends git elsewhere for its hooks. `ask_git` adds one of its own."""
    values = _git(project, "config", "--show-scope", "--get-all", "core.hooksPath") or b""
    return any(not line.startswith(b"command") for line in values.splitlines())


def set_excluded(project: Project, name: str, excluded: bool) -> None:
    """Add the file to this clone's own ignore list, or take out the entry that we added."""
    prefix = prefix_of(project)
    if prefix is None or project.git_common_dir is None:
        return
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", os.fsdecode(prefix) + name)
    entry = f"{_REMARK}/{pattern}\n"

    def change(text: str) -> str:
        theirs = re.sub(re.escape(entry).replace("\\\n", r"\r?\n"), "", text)
        return theirs + entry if excluded else theirs

    edit_lines(os.path.join(project.git_common_dir, "info", "exclude"), change)


def _git(project: Project, *arguments: str) -> bytes | None:
    if project.git_common_dir is None:
        return None
    return ask_git(project.root, *arguments, timeout=20)
