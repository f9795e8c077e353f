"""The user's projects: one small file for each, so that no writer waits for another.

The hook and the board's first frame both read it, so it opens no database and never starts git.
"""

from __future__ import annotations

import os
import time

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.folders import birth_of, upward, user_dir
from learnboard_tui.basics.trust.state import read_small
from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.errors import NotFoundError
from learnboard_tui.project import Project

HERE, MOVED, GONE = "here", "moved", "gone"

_FOLDER = "projects-1"
"""The number is the format's version. A file's time is the project's last activity."""
_FORGOTTEN = ".forgotten"
_MAX_NEIGHBOURS = 300
_KEPT_BY_ROOT = ("pitfalls", "reflect", "rules")
"""Folders of the user's data that have a folder for each project."""


class KnownProject(NamedTuple):
    """A project that this user has worked in."""

    root: str
    """Of its main worktree."""
    name: str
    state: str
    """HERE, MOVED or GONE."""
    moved_to: str
    active: float


def remember(project: Project, *, seen: float | None = None) -> None:
    """Note activity now, or at the past time `seen` unless it was forgotten since. Never raises."""
    path = _own_entry(project)
    if seen is None or seen > max(_time(path), _time(path + _FORGOTTEN)):
        _write_entry(project, seen)


def introduce(project: Project, changed: str) -> None:
    """List a project that is only looked at, as last active when the file or folder `changed` was."""
    if all(root != project.main_root for root, _, _ in _entries()):
        _write_entry(project, _time(changed))


def known_projects() -> list[KnownProject]:
    """This user's projects, the most recently active first."""
    entries = _entries()
    here = {root for root, _, _ in entries if os.path.isdir(root)}
    births = {birth: root for root, birth, _ in entries if root in here}
    searched: set[str] = set()
    projects = []
    for root, birth, active in entries:
        if root not in here and birth and birth not in births:
            births = _neighbours(root, searched) | births
        moved_to = births.get(birth, "") if birth and root not in here else ""
        if root in here:
            state = HERE
        elif moved_to:
            state = MOVED
        else:
            state = GONE
        projects.append(KnownProject(root, name_of(root), state, moved_to, active))
    return sorted(projects, key=lambda each: (-each.active, each.root))


def forget(path: str) -> str:
    """Take the project at `path` off the list until it is used again, and return its root."""
    roots = {_entry(root): root for root, _, _ in _entries()}
    places = [os.path.abspath(path), os.path.realpath(path)]
    places += [Project.find(path).main_root] if os.path.isdir(path) else []
    for entry in map(_entry, places):
        if entry in roots:
            # Its time tells when it was forgotten, and its text keeps all that `restore` needs.
            write_atomic(entry + _FORGOTTEN, b"%f " % _time(entry) + read_small(entry), private=True)
            os.unlink(entry)
            return roots[entry]
    raise NotFoundError(f"No project is known at {places[0]}; `learnboard project list` lists them.")


def restore(root: str) -> None:
    """Undo `forget`."""
    entry = _entry(root)
    active, _, record = read_small(entry + _FORGOTTEN).partition(b" ")
    if record and not os.path.exists(entry):
        write_atomic(entry, record, private=True)
        os.utime(entry, (float(active), float(active)))


def registry_folder() -> str:
    """To watch: a file there changes when a project is added, forgotten or used."""
    return os.path.join(user_dir("data"), _FOLDER)


def name_of(root: str) -> str:
    """A project's name. That of a bare repository lacks `.git`, and a hidden one has its folder's."""
    folder, name = os.path.split(root)
    if name in (".bare", ".git"):
        return name_of(folder)
    return name.removesuffix(".git") or root


def _write_entry(project: Project, active: float | None) -> None:
    if project.is_sandbox:
        return
    root = project.main_root
    path = _own_entry(project)
    try:
        record = codec.encode({"root": os.fsencode(root).decode("latin-1"), "birth": birth_of(root)})
        if read_small(path) != record:
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            inherit(project)
            write_atomic(path, record, private=True, durable=False)
        when = min(active or time.time(), time.time())
        os.utime(path, (when, when))
        project.introduce_to_worktrees()
    except OSError:
        pass


def inherit(project: Project) -> None:
    """Take over what the user's data holds under this project's earlier root."""
    root, birth = project.main_root, birth_of(project.main_root)
    for earlier, earlier_birth, _ in _entries():
        was_bare = earlier == project.git_common_dir != root
        if was_bare or (birth and earlier_birth == birth and not os.path.isdir(earlier)):
            for kind in _KEPT_BY_ROOT:
                old, new = (os.path.join(project.data_dir, kind, _key(each)) for each in (earlier, root))
                if os.path.isdir(old) and not os.path.lexists(new):
                    os.rename(old, new)
        if was_bare:
            os.unlink(_entry(earlier))


def _entry(root: str) -> str:
    return os.path.join(registry_folder(), _key(root))


def _own_entry(project: Project) -> str:
    return os.path.join(registry_folder(), project.shared_key)


def _key(root: str) -> str:
    return codec.digest(os.path.normcase(root))


def _entries() -> list[tuple[str, str, float]]:
    """Each listed project's root, birth and last activity. Damaged files are passed over."""
    folder = registry_folder()
    entries = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        path = os.path.join(folder, name)
        try:
            record = codec.decode(read_small(path))
            # Stored as its bytes, since a folder's name need not be UTF-8.
            root = os.fsdecode(record["root"].encode("latin-1"))
            if _entry(root) == path:
                entries.append((root, str(record["birth"]), _time(path)))
        except (ValueError, LookupError, TypeError, AttributeError):
            continue
    return entries


def _neighbours(root: str, searched: set[str]) -> dict[str, str]:
    """By birth, the folders where a project that was renamed, or whose parent was, would be now."""
    parent = next((folder for folder in upward(root) if os.path.isdir(folder)), "")
    below = os.path.relpath(root, parent).split(os.sep)[1:] if parent else []
    if (key := os.path.join(parent, "*", *below)) in searched:
        return {}
    searched.add(key)
    try:
        names = os.listdir(parent)[:_MAX_NEIGHBOURS]
    except OSError:
        return {}
    folders = [os.path.join(parent, name, *below) for name in names]
    return {birth_of(each): each for each in folders if os.path.isdir(each) and not os.path.islink(each)}


def _time(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0.0
