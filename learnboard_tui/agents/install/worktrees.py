"""Git's `post-checkout` hook, through which a new worktree gets the settings that git does not carry."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from learnboard_tui.agents.install import git
from learnboard_tui.files import is_inside, write_atomic
from learnboard_tui.project import Project

_HEAD = """\
#!/bin/sh
# Written by `learnboard init`: sets the agents up in each new worktree. `learnboard uninstall` removes it.
case "$1" in *[!0]*) exit 0 ;; esac
"""


def hook_path(project: Project) -> str:
    """Empty if git would not run a hook there, or if it is another tool's, which expects it unchanged."""
    if project.git_common_dir is None or git.prefix_of(project) is None or git.has_hooks_path(project):
        return ""
    path = os.path.join(project.git_common_dir, "hooks", "post-checkout")
    is_free = not os.path.lexists(path) or _read(path).startswith(_HEAD)
    return path if is_free and is_inside(path, project.git_common_dir) else ""


def is_hooked(project: Project) -> bool:
    return _line(project) in _read(hook_path(project))


def set_hook(project: Project, path: str, wanted: bool, *, preview: bool = False) -> str:
    """Add or take out this project's line. Returns what became of the file."""
    before, start = _read(path), _start(project)
    lines = [line for line in before.removeprefix(_HEAD).splitlines(True) if not line.startswith(start)]
    if wanted and _line(project) in before:
        return "unchanged"
    lines += [_line(project)] if wanted else []
    after = "".join([_HEAD, *lines]) if lines else ""
    if after == before:
        return "unchanged"
    if not preview and after:
        write_atomic(path, os.fsencode(after))
        os.chmod(path, 0o755)
    elif not preview:
        os.unlink(path)
    return "removed" if not after else "updated" if before else "created"


def _start(project: Project) -> str:
    """A repository can hold several projects, each with a line."""
    return f"(cd {shlex.quote('./' + os.fsdecode(git.prefix_of(project) or b''))} && "


def _line(project: Project) -> str:
    """Git runs it with `sh`, on Windows too. It must never fail a checkout."""
    init = shlex.join([sys.executable.replace(os.sep, "/"), "-E", "-P", "-m", "learnboard_tui", "init"])
    return f"{_start(project)}{init} --worktree) </dev/null >/dev/null 2>&1 || true\n"


def _read(path: str) -> str:
    return os.fsdecode(Path(path).read_bytes()) if os.path.isfile(path) else ""
