"""The instruction files of a project, with the nested ones and those that they import."""

from __future__ import annotations

import glob
import os
from contextlib import suppress

from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.git import ask_git
from learnboard_tui.basics.instruction_files import imports_of
from learnboard_tui.basics.trust.links import require_own_links
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project

IN_THE_PROJECT = (
    *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md", "AGENTS.md", "GEMINI.md"),
    *(".github/copilot-instructions.md", ".github/instructions/**/*.md", ".cursorrules"),
    ".cursor/rules/**/*.md*",
)
_NESTED = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
_PROSE = (".md", ".mdc", ".markdown", ".txt", ".rst", ".cursorrules")
_MOST_BYTES = 256 << 10
_MOST_FILES = 200
_GIT_SECONDS = 3


def instruction_files(project: Project) -> list[str]:
    """The instruction files' paths from the root. A file with two names is listed once."""
    names = [
        name
        for pattern in IN_THE_PROJECT
        for name in sorted(glob.glob(pattern, root_dir=project.root, recursive=True))
    ]
    names += _nested(project)
    found: dict[str, str] = {}
    for name in names:
        path = os.path.realpath(os.path.join(project.root, name))
        if path in found or len(found) == _MOST_FILES:
            continue
        with suppress(LearnboardError, OSError):
            text = read_instructions(project, name)
            found[path] = os.path.normpath(name).replace(os.sep, "/")
            names += [os.path.relpath(each, project.root) for each in imports_of(path, text, project.root)]
    return list(found.values())


def read_instructions(project: Project, name: str) -> str:
    """The text of a document in the project. Any other file could hold what no agent should probe."""
    path = os.path.join(project.root, name)
    if "\0" in name or not is_inside(path, project.root) or not os.path.isfile(path):
        raise LearnboardError("there is no such file in the project")
    if not os.path.realpath(path).lower().endswith(_PROSE):
        raise LearnboardError("that is no instruction file")
    require_own_links(project.root, path)
    with open(path, "rb") as file:
        return text_of(file.read(_MOST_BYTES))


def _nested(project: Project) -> list[str]:
    """The instruction files in subfolders, less those git ignores. Without git, only one level down."""
    patterns = [f"*/{name}" for name in _NESTED]
    if project.git_common_dir is None:
        return sorted(name for each in patterns for name in glob.glob(each, root_dir=project.root))
    listing = ask_git(
        project.root, "ls-files", "-zco", "--exclude-standard", "--", *patterns, timeout=_GIT_SECONDS
    )
    return sorted(map(os.fsdecode, filter(None, (listing or b"").split(b"\0"))), key=lambda n: n.count("/"))
