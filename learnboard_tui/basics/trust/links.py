"""Links that lead out of the project: followed only if this user made them."""

from __future__ import annotations

import contextlib
import os

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import is_inside, write_atomic
from learnboard_tui.basics.folders import find_git, user_dir
from learnboard_tui.basics.trust import origin
from learnboard_tui.errors import LearnboardError

_MAX_LINKS = 40


def require_own_links(root: str, path: str) -> None:
    """Raise if `path` leaves the project at `root` by a link that came with a clone or an archive."""
    target = os.path.realpath(path)
    if is_inside(target, root) and not is_inside(target, os.path.join(root, ".git")):
        return
    for link in _links_on_the_way(os.path.abspath(path)):
        if is_inside(os.path.dirname(link), root) and not _is_users(link):
            raise LearnboardError(
                f"{os.path.relpath(link, root)} is a link that came with the project and leads to {target};"
                " to use that file, name it yourself, as with --file."
            )


def _links_on_the_way(path: str) -> list[str]:
    links: list[str] = []
    here, ahead = "", _parts(path)
    while ahead and len(links) < _MAX_LINKS:
        step = os.path.normpath(os.path.join(here, ahead.pop(0)))
        if os.path.islink(step):
            links.append(step)
            ahead = _parts(os.readlink(step)) + ahead
        else:
            here = step
    return links


def _parts(path: str) -> list[str]:
    head, tail = os.path.split(path)
    return [*_parts(head), tail] if head and head != path else [path]


def _is_users(link: str) -> bool:
    """Whether this user made the link. A yes is kept, as git forgets in time who committed here."""
    memo = os.path.join(user_dir("data"), "links-1", codec.digest(link, os.readlink(link)))
    if os.path.exists(memo):
        return True
    if _came_in_archive(link) or _came_by_git(link):
        return False
    with contextlib.suppress(OSError):
        write_atomic(memo, b"", private=True, durable=False)
    return True


def _came_in_archive(link: str) -> bool:
    """Whether it was unpacked. Some tools restore no link's time, so files of that moment count too."""
    made = os.lstat(link).st_ctime
    with os.scandir(os.path.dirname(link)) as entries:
        statuses = [entry.stat(follow_symlinks=False) for entry in entries]
    return any(origin.was_unpacked(status) and abs(status.st_ctime - made) < 1 for status in statuses)


def _came_by_git(link: str) -> bool:
    """Whether someone else's commit brought the link. Yes, if git does not answer."""
    from learnboard_tui.basics.git import ask_git

    folder, name = os.path.split(link)
    git_dir = find_git(folder)[1]
    if git_dir is None:
        return False
    path = f":(literal,icase){name}"
    entry = ask_git(folder, "ls-files", "--stage", "--", path, timeout=2)
    if entry is None:
        return True
    blobs = [line.split()[1].decode() for line in entry.splitlines() if line.startswith(b"120000")]
    targets = [ask_git(folder, "cat-file", "blob", blob, timeout=2) for blob in blobs]
    if not {None, os.fsencode(os.readlink(link).replace(os.sep, "/"))}.intersection(targets):
        return False
    commit = ask_git(folder, "log", "-1", "--all", "--format=%H commit", "--", path, timeout=2)
    if commit is None:
        return True
    if not commit:  # Staged, and not yet committed.
        return os.path.exists(os.path.join(git_dir, "MERGE_HEAD"))
    made_here = ask_git(folder, "log", "--walk-reflogs", "--format=%H %gs", timeout=2) or b""
    return not any(line.startswith(commit.strip()) for line in made_here.splitlines())
