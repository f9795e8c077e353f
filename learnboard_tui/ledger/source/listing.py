"""Finding files across the project. Each answer is None when it cannot be had in time."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.folders import find_git
from learnboard_tui.basics.git import ask_git
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.source.working_tree import WorkingTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project

# About 20,000 files. Beyond that, asking git for its status would slow every failing check.
_MAX_INDEX_BYTES = 2 << 20
_MAX_WALKED = 2000
_MAX_IGNORED = 500


def is_large(project: Project) -> bool:
    index = stamp(os.path.join(project.git_common_dir, "index")) if project.git_common_dir else None
    return index is not None and index[1] > _MAX_INDEX_BYTES


def uncommitted(project: Project, timeout: float) -> tuple[str, list[str]] | None:
    """The commit that is checked out, if any, and the files that differ from it."""
    if project.git_common_dir is None:
        files = _walk(project.root)
        return None if files is None else ("", files)
    if is_large(project):
        return None
    flags = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-z", "-uall")
    status = ask_git(project.root, "status", *flags, "--ignore-submodules=dirty", ".", timeout=timeout)
    if status is None:
        return None
    commit, files, prefix = "", [], _prefix(project.root)
    for entry in _split(status):
        if entry.startswith("# branch.oid ") and "(" not in entry:
            commit = entry.rpartition(" ")[2]
        elif fields := {"1": 8, "u": 10, "?": 1}.get(entry[0]):
            files.append(entry.split(" ", fields)[-1].removeprefix(prefix))
    return commit, _without_litter(files)


def differing_from(project: Project, commit: str, timeout: float) -> list[str] | None:
    """The files that are not as in this commit, new ones included."""
    if not re.fullmatch("[0-9a-f]{40,64}", commit):
        return None
    flags = ("--name-only", "--relative", "--no-renames", "-z")
    changed = ask_git(project.root, "diff", *flags, commit, "--", timeout=timeout)
    new = ask_git(project.root, "ls-files", "-z", "--others", "--exclude-standard", timeout=timeout)
    return None if changed is None or new is None else _without_litter(_split(changed + new))


def commit_at(project: Project, moment: float, timeout: float) -> str:
    found = ask_git(project.root, "rev-list", "-1", f"--before={int(moment)}", "HEAD", timeout=timeout)
    return (found or b"").decode("ascii", "replace").strip()


def touched_since(project: Project, moment: float, timeout: float) -> list[str] | None:
    """The files that were written or deleted after this time, whether or not they differ."""
    if project.git_common_dir is None:
        files = _walk(project.root)
    else:
        listed = ask_git(project.root, "ls-files", "-z", "-co", "--exclude-standard", timeout=timeout)
        files = None if listed is None else _split(listed)
    if files is None:
        return None
    return _without_litter([file for file in files if was_touched(project, file, moment)])


def ignored_code_touched(project: Project, moment: float, timeout: float) -> list[str]:
    """The files and folders that git ignores and in which code was written since, as by a generator."""
    flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listed = project.git_common_dir and ask_git(project.root, "ls-files", *flags, timeout=timeout)

    def has_new_code(entry: str) -> bool:
        inner = (_walk(f"{project.root}/{entry}") or ()) if entry.endswith("/") else [""]
        files = (entry + each for each in inner)
        return any(tracked_files.is_code(file) and was_touched(project, file, moment) for file in files)

    return list(filter(has_new_code, _without_litter(_split(listed or b""))[:_MAX_IGNORED]))


def was_touched(project: Project, file: str, moment: float) -> bool:
    try:
        status = os.lstat(f"{project.root}/{file}")
    except (OSError, ValueError):
        return True
    return max(status.st_mtime, status.st_ctime) > moment


def mentioning(project: Project, words: set[str], timeout: float) -> list[str] | None:
    """The files in which one of these occurs as a whole word."""
    if project.git_common_dir is None:
        files, tree = _walk(project.root), WorkingTree(project)
        if files is None:
            return None
        return [file for file in files if not words.isdisjoint(re.findall(r"\w+", tree.text(file) or ""))]
    flags = ("-l", "-z", "-w", "-F", "-I", "--untracked", "--no-full-name", "--no-color", "-f", "-")
    given = "\n".join(words).encode("utf-8", "replace")
    found = ask_git(project.root, "grep", *flags, given=given, timeout=timeout, also_fine=1)
    return None if found is None else _without_litter(_split(found))


def _split(listing: bytes) -> list[str]:
    return [name for name in listing.decode("utf-8", "replace").split("\0") if name]


def _without_litter(files: list[str]) -> list[str]:
    return [file for file in files if not tracked_files.is_litter(file)]


def _prefix(root: str) -> str:
    """The project's folder within its repository, with a closing slash; git's status starts with it."""
    top = find_git(root)[0]
    return "" if top == root else os.path.relpath(root, top).replace(os.sep, "/") + "/"


def _walk(root: str) -> list[str] | None:
    found: list[str] = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not tracked_files.is_litter(f"{name}/file")]
        base = os.path.relpath(folder, root).replace(os.sep, "/") + "/"
        found += [base.removeprefix("./") + name for name in names]
        if len(found) > _MAX_WALKED:
            return None
    return _without_litter(found)
