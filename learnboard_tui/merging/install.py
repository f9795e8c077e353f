"""Telling git of the merge driver, in files that are never committed.

Without a project, each function works on the user's own git settings, which serve every repository.
"""

from __future__ import annotations

import os
import re
import shlex
import sys
from typing import Literal, NamedTuple

from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.git import git_says
from learnboard_tui.basics.their_files import edit_lines, read_exactly, require_writable
from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.files import RULES_FILE, document_folders, notebook_files
from learnboard_tui.notebook.location import NAMES
from learnboard_tui.project import Project

MERGED, CONFLICT = "merged", "conflict"
"""What the driver prints once it has written its result."""

_SECTION = "merge.learnboard"
_DRIVER = f"{_SECTION}.driver"
_ATTRIBUTE = "merge=learnboard"
_JULES = ".[Jj]ules/*.md"


class Written(NamedTuple):
    """A file of git's, and what was done to it: created, updated, removed or unchanged."""

    path: str
    action: str


class DriverState(NamedTuple):
    """Whether git will merge this project's notebook by entry."""

    status: Literal["ok", "warning"]
    detail: str
    remedy: str = ""


class _GitFiles(NamedTuple):
    folder: str
    scope: str
    config: str
    attributes: str
    prefix: str
    """From the top of the repository to the project, with a slash at its end."""


def driver_command() -> str:
    """The line that git runs with `sh`, on Windows too. On any but two answers, git merges as usual.

    An exit code would not do: a damaged copy that ends with 0 would make git drop the other side.
    """
    python = shlex.quote(sys.executable.replace(os.sep, "/")).replace("%", "%%")
    ours = f"{python} -E -P -m learnboard_tui merge-driver -- %O %A %B %L %P"
    usual = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
    return f'case "$({ours})" in {MERGED}) ;; {CONFLICT}) exit 1 ;; *) {usual} ;; esac'


def install_driver(project: Project | None, *, preview: bool = False) -> list[Written]:
    """Register the driver. It is safe to repeat, and does nothing without git or a repository."""
    files = _files(project)
    if files is None:
        return []
    if project is None:
        patterns = [*(_in_any_case(name) for name in NAMES), _JULES, RULES_FILE]
    else:
        patterns = [_escaped(files.prefix + name) for name in (*_notebooks(project), RULES_FILE)]
        patterns += [f"{_escaped(files.prefix + folder)}*.md" for folder in _folders(project)]
    lines = [_remark(files), *(f"{_quoted('/' + pattern)} {_ATTRIBUTE}" for pattern in patterns)]
    action = "unchanged"
    if git_says(files.folder, "config", files.scope, "--get", _DRIVER) != driver_command():
        action = "updated" if os.path.exists(files.config) else "created"
        if not preview and not _change_config(files, "--replace-all", _DRIVER, driver_command()):
            raise LearnboardError(f"Git could not write {files.config}; make it writable, and try again.")
    return [Written(files.config, action), _set_lines(files, lines, preview)]


def remove_driver(project: Project | None) -> list[Written]:
    """Unregister the driver, and list the files that changed."""
    files = _files(project)
    if files is None:
        return []
    written = [_set_lines(files, [], preview=False)]
    # Another project in this repository may still use it.
    is_unused = "learnboard" in read_exactly(files.config) and _ATTRIBUTE not in read_exactly(
        files.attributes
    )
    if is_unused and _change_config(files, "--remove-section", _SECTION):
        written.append(Written(files.config, "updated"))
    return [each for each in written if each.action != "unchanged"]


def examine_driver(project: Project) -> DriverState | None:
    """Whether git merges the notebooks by entry. None without a repository, or a notebook in it."""
    names = [name for name in _notebooks(project) if os.path.exists(os.path.join(project.root, name))]
    names += [f"{folder}*.md" for folder in _folders(project)]
    if project.git_common_dir is None or not names:
        return None
    remedy = "Run `learnboard init`. Until then, `learnboard resolve` settles a conflict."
    command = git_says(project.root, "config", "--get", _DRIVER)
    answers = (git_says(project.root, "check-attr", "-z", "merge", "--", *names) or "").split("\0")
    others = [name for name, value in zip(answers[::3], answers[2::3], strict=False) if value != "learnboard"]
    if command is None or others:
        return DriverState("warning", f"Git merges {(others or names)[0]} by line, not by entry.", remedy)
    if command != driver_command():
        return DriverState("warning", "Git's merge driver names another copy of learnboard.", remedy)
    return DriverState("ok", "Git merges the notebook by entry.")


def _notebooks(project: Project) -> list[str]:
    return _within(project, notebook_files(project))


def _folders(project: Project) -> list[str]:
    """The folders that hold documents, each as the start of a path."""
    return [f"{name}/".removeprefix("./") for name in _within(project, document_folders(project))]


def _within(project: Project, paths: list[str]) -> list[str]:
    inside = (path for path in map(os.path.realpath, paths) if is_inside(path, project.root))
    return [os.path.relpath(path, project.root).replace(os.sep, "/") for path in inside]


def _files(project: Project | None) -> _GitFiles | None:
    if project is None:
        return _user_files()
    common = project.git_common_dir
    prefix = common and git_says(project.root, "rev-parse", "--show-prefix")
    if common is None or prefix is None:
        return None
    config, attributes = os.path.join(common, "config"), os.path.join(common, "info", "attributes")
    for path in (config, attributes):
        if not is_inside(path, common):
            raise LearnboardError(f"{path} links out of the repository; make it a plain file.")
    return _GitFiles(project.root, "--local", config, attributes, prefix)


def _user_files() -> _GitFiles | None:
    home = os.path.expanduser("~")
    if git_says(home, "version") is None:
        return None
    folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git")
    configs = (os.path.join(home, ".gitconfig"), os.path.join(folder, "config"))
    config = os.environ.get("GIT_CONFIG_GLOBAL") or next(filter(os.path.exists, configs), configs[0])
    named = git_says(home, "config", "--global", "--includes", "--path", "--get", "core.attributesFile")
    attributes = os.path.join(home, named or os.path.join(folder, "attributes"))
    return _GitFiles(home, "--global", config, attributes, "")


def _set_lines(files: _GitFiles, lines: list[str], preview: bool) -> Written:
    """Put these attribute lines in the place of those that were written for this project before."""
    block = "".join(line + "\n" for line in lines)

    def change(text: str) -> str:
        earlier = re.search(rf"(?m)^{re.escape(_remark(files))}\r?\n(?:.* {_ATTRIBUTE}\r?\n)*", text)
        return text[: earlier.start()] + block + text[earlier.end() :] if earlier else text + block

    return Written(files.attributes, edit_lines(files.attributes, change, preview=preview))


def _change_config(files: _GitFiles, *arguments: str) -> bool:
    """Run `git config`, sparing a read-only file and an open last line, and leaving no emptied file."""
    require_writable(files.config)

    def change(text: str) -> str:
        has_failed = git_says(files.folder, "config", files.scope, *arguments) is None
        return text if has_failed else read_exactly(files.config)

    return edit_lines(files.config, change) != "unchanged"


def _remark(files: _GitFiles) -> str:
    remark = "# learnboard merges these by entry"
    return f"{remark} in {_escaped(files.prefix)}" if files.prefix else remark


def _in_any_case(name: str) -> str:
    folder, slash, file = name.rpartition("/")
    stem, extension = os.path.splitext(file)
    return folder + slash + "".join(f"[{char.upper()}{char.lower()}]" for char in stem) + extension


def _escaped(name: str) -> str:
    """A name as a literal pattern. It comes from the clone, so it must not start a line of its own."""
    return re.sub(r"[\0-\x1f]", "?", re.sub(r"[\\*?\[]", r"\\\g<0>", name))


def _quoted(pattern: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", pattern) + '"' if " " in pattern else pattern
