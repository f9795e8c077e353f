"""What `init` asks of git: to keep this machine's paths uncommitted, and to set up each new worktree.

The hook for that is `post-index-change`, since Git LFS and the hook managers each want `post-checkout`.
"""

from __future__ import annotations

import os
import re
import shlex
import sys

from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.git import git_says
from learnboard_tui.basics.their_files import edit_lines, read_exactly
from learnboard_tui.project import Project

_EXCLUDE_REMARK = "# learnboard: this file names a path on this machine\n"
_SHEBANG = "#!/bin/sh\n"
_REMARK = (
    "# Written by `learnboard init`: sets the agents up in each new worktree. "
    "`learnboard uninstall` removes it.\n"
)
# Git passes 1 when it has written working files. The folder makes it once for each worktree.
_GUARD = """\
[ "$1" = 1 ] && [ -f "$GIT_DIR/commondir" ] && mkdir "$GIT_DIR/learnboard-set-up" 2>/dev/null || exit 0
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
"""
_HEAD = _SHEBANG + _REMARK + _GUARD
_FIRST_GUARD = 'case "$1" in *[!0]*) exit 0 ;; esac\n'
# Version 0.1 used the first. pre-commit and Lefthook move a hook that they find to the others.
_FIRST_NAMES = ("post-checkout", "post-checkout.legacy", "post-checkout.old")
_LINE = re.compile(r"(?m)^\(cd .* -m learnboard_tui init --worktree\) .*\n")


def is_tracked(project: Project, name: str) -> bool:
    return _git(project, "ls-files", "--error-unmatch", "--", name) is not None


def could_be_committed(project: Project, name: str) -> bool:
    return project.git_common_dir is not None and _git(project, "check-ignore", "--", name) is None


def set_excluded(project: Project, name: str, excluded: bool) -> None:
    """Add the file to this clone's own ignore list, or take out the entry that we added."""
    prefix = _prefix(project)
    if prefix is None or project.git_common_dir is None:
        return
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", prefix + name)
    entry = f"{_EXCLUDE_REMARK}/{pattern}\n"

    def change(text: str) -> str:
        theirs = re.sub(re.escape(entry).replace("\\\n", r"\r?\n"), "", text)
        return theirs + entry if excluded else theirs

    edit_lines(os.path.join(project.git_common_dir, "info", "exclude"), change)


def _git(project: Project, *arguments: str) -> str | None:
    return git_says(project.root, *arguments) if project.git_common_dir else None


def _prefix(project: Project) -> str | None:
    """The way from the top of the repository to the project; None outside one."""
    return _git(project, "rev-parse", "--show-prefix")


def can_hook(project: Project) -> bool:
    """Whether git would run our hook, and no other tool has its place."""
    path = _path(project)
    # A setting may send git elsewhere for its hooks. `ask_git` adds one of its own, on the command line.
    scopes = _git(project, "config", "--show-scope", "--get-all", "core.hooksPath") or ""
    if not path or any(not line.startswith("command") for line in scopes.splitlines()):
        return False
    return not os.path.lexists(path) or read_exactly(path).startswith(_HEAD)


def is_hooked(project: Project) -> bool:
    return _line(project) in read_exactly(_path(project))


def has_first_hook(project: Project) -> bool:
    return _REMARK in read_exactly(_path(project, _FIRST_NAMES[0]))


def set_hook(project: Project, wanted: bool, *, preview: bool = False) -> list[tuple[str, str]]:
    """Add or take out this project's line. Returns the files, each with what became of it."""
    path, start, can_add = _path(project), _start(project), can_hook(project)
    firsts = [each for name in _FIRST_NAMES if _REMARK in read_exactly(each := _path(project, name))]
    inherited = [line for each in firsts for line in _LINE.findall(read_exactly(each))]

    def change(text: str) -> str:
        lines = list(dict.fromkeys([*_LINE.findall(text), *inherited]))
        if not wanted or _line(project) not in lines:
            lines = [line for line in lines if not line.startswith(start)]
            if wanted:
                lines.append(_line(project))
        theirs = _LINE.sub("", text.removeprefix(_HEAD))
        return "".join([_HEAD, *lines, theirs]) if lines or theirs else ""

    written = []
    if can_add or read_exactly(path).startswith(_HEAD):
        written.append((path, edit_lines(path, change, preview=preview)))
        if written[0][1] == "created" and not preview:
            os.chmod(path, 0o755)
    return written + [(each, edit_lines(each, _without_first_hook, preview=preview)) for each in firsts]


def _without_first_hook(text: str) -> str:
    theirs = _LINE.sub("", text).replace(_REMARK, "").replace(_FIRST_GUARD, "")
    return "" if theirs == _SHEBANG else theirs


def _path(project: Project, name: str = "post-index-change") -> str:
    """The hook's file. Empty outside a repository, and where a link leads out of it."""
    if project.git_common_dir is None or _prefix(project) is None:
        return ""
    path = os.path.join(project.git_common_dir, "hooks", name)
    return path if is_inside(path, project.git_common_dir) else ""


def _start(project: Project) -> str:
    """How this project's line begins. A repository can hold several projects, each with a line."""
    return f"(cd {shlex.quote('./' + (_prefix(project) or ''))} && "


def _line(project: Project) -> str:
    """This project's line, which git runs with `sh`, on Windows too. It must never fail a checkout."""
    init = shlex.join([sys.executable.replace(os.sep, "/"), "-E", "-P", "-m", "learnboard_tui", "init"])
    return f"{_start(project)}{init} --worktree) </dev/null >/dev/null 2>&1 || true\n"
