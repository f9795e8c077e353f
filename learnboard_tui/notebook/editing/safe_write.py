"""Replacing the notebook's bytes while agents, who take no lock, may be writing to it."""

from __future__ import annotations

import contextlib
import errno
import glob
import os
import sys
import time
from collections.abc import Callable, Iterator

from learnboard_tui.basics.files import (
    OPEN_FILES_STAY,
    FileLock,
    discard,
    replace,
    temporary_name,
    when_free,
    write_atomic,
    write_beside,
)
from learnboard_tui.basics.trust.last_copies import save_copy
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.backups import take_backup
from learnboard_tui.notebook.file import require_trusted, why_read_only
from learnboard_tui.notebook.location import main_path
from learnboard_tui.notebook.markdown.encoding import open_notebook, read_all, require_size
from learnboard_tui.project import Project, make_private_dir

_ATTEMPTS = 25
_WRITER_TIMEOUT_SECONDS = 0.5
_STRAGGLER_TIMEOUT_SECONDS = 5.0
_BLIND_GRACE = 0.05

Revision = Callable[[bytes], bytes]


@contextlib.contextmanager
def locked(project: Project, path: str, failure: str = "Not saved") -> Iterator[None]:
    """The turn to change a notebook. A fault of the disk is raised in words that open with `failure`."""
    require_trusted(project, path)
    if problem := why_read_only(path):
        raise LearnboardError(problem)
    try:
        with FileLock(os.path.join(make_private_dir(project.private_dir), "notebook.lock")):
            yield
    except OSError as error:
        remedy = "free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "fix that"
        raise LearnboardError(f"{failure}: {explain(error)}; {remedy} and try again.") from error


def rewrite(project: Project, path: str, revise: Revision) -> None:
    """Replace the file with `revise` of its present bytes. It is called again if they change meanwhile."""
    with locked(project, path):
        if not any(when_free(path, lambda: _attempt(project, path, revise)) for _ in range(_ATTEMPTS)):
            raise LearnboardError(
                f"Not saved: something keeps rewriting {os.path.basename(path)}; try again."
            )
        if path == main_path(project):
            save_copy(project, path)


def _attempt(project: Project, path: str, revise: Revision) -> bool:
    target = os.path.realpath(path)
    try:
        descriptor = open_notebook(target)
    except FileNotFoundError:
        return _create(target, revise(b""))
    with contextlib.ExitStack() as stack:
        opened = stack.enter_context(open(descriptor, "rb", buffering=0))
        is_held = not _await_writers(descriptor, _WRITER_TIMEOUT_SECONDS)
        old = read_all(descriptor, path)
        new = revise(old)
        if new == old:
            return True
        require_size(len(new), path)
        if old:
            take_backup(project, path, old)
        if is_held:
            return _overwrite(descriptor, target, old, new)
        _sweep(target)
        temporary = write_beside(target, new, os.fstat(descriptor).st_mode & 0o7777)
        stack.callback(discard, temporary)
        tail = _appended(descriptor, target, old)
        if tail is None:
            return False
        _append(temporary, tail)
        if OPEN_FILES_STAY:
            opened.close()
            return _replace_closed(temporary, target, old + tail, new + tail)
        kept = _second_name(target) if _has_writer(descriptor) is None else None
        if kept:
            stack.callback(discard, kept)
        os.replace(temporary, target)
        if kept:
            return _bring_back(descriptor, kept, target, old + tail, new + tail)
        return _carry_over(descriptor, target, old + tail)


def _second_name(target: str) -> str | None:
    """A hard link, which keeps the file within reach once it is replaced. None on a disk without links."""
    name = temporary_name(target)
    try:
        os.link(target, name)
    except OSError:
        return None
    return name


def _replace_closed(temporary: str, target: str, old: bytes, new: bytes) -> bool:
    """On Windows. A file that another program keeps open cannot be replaced, and is edited in place."""
    with contextlib.ExitStack() as stack:
        try:
            # Asked before the file gets a second name, which could not be removed while it is held.
            when_free(target, lambda: os.replace(target, target), _WRITER_TIMEOUT_SECONDS)
            if kept := _second_name(target):
                stack.callback(discard, kept)
            with open(target, "rb", buffering=0) as file:
                tail = _appended(file.fileno(), target, old)
            if tail is None or (tail and not kept):
                return False
            os.replace(temporary, target)
        except PermissionError:
            with open(target, "rb", buffering=0) as file:
                return _overwrite(file.fileno(), target, old, new)
        if not kept:
            return True
        with when_free(target, lambda: open(kept, "rb", buffering=0)) as file:
            return _carry_over(file.fileno(), target, old)


def _bring_back(descriptor: int, kept: str, target: str, old: bytes, new: bytes) -> bool:
    """Where no one can tell whether another program holds the file, as on macOS, it must stay the same file.

    So it is edited under its second name while its replacement stands in, and then takes its place again.
    A reader, or a crash, meets a whole notebook at every moment.
    """
    with open(target, "rb", buffering=0) as stand_in:
        try:
            is_edited = _overwrite(descriptor, kept, old, new)
        except OSError:
            return True  # The stand-in holds the edit, and stays.
        os.replace(kept, target)
        return _carry_over(stand_in.fileno(), target, new) and is_edited


def _create(target: str, data: bytes) -> bool:
    if not data:
        return True
    os.makedirs(os.path.dirname(target), exist_ok=True)
    temporary = write_beside(target, data)
    try:
        # Unlike a rename, a link never replaces a file that has appeared meanwhile.
        os.link(temporary, target)
    except OSError:
        if os.path.lexists(target):
            return False
        replace(temporary, target)
    finally:
        discard(temporary)
    return True


def _appended(descriptor: int, target: str, old: bytes) -> bytes | None:
    """What was added to the end since `old` was read; None if the file changed in any other way."""
    now = read_all(descriptor, target)
    try:
        is_same_file = os.path.samestat(os.stat(target), os.fstat(descriptor))
    except FileNotFoundError:
        return None
    # More of an unfinished last line, or the rewriting of an emptied file, is no mere addition.
    is_whole = now == old or old.rstrip(b"\0").endswith(b"\n")
    return now[len(old) :] if is_same_file and is_whole and now.startswith(old) else None


def _carry_over(descriptor: int, target: str, seen: bytes) -> bool:
    """Rescue what is written to the replaced file by those who had opened it before."""
    time.sleep(0.002 if _has_writer(descriptor) is not None else _BLIND_GRACE)
    _await_writers(descriptor, _STRAGGLER_TIMEOUT_SECONDS)
    now = read_all(descriptor, target)
    if now.startswith(seen):
        when_free(target, lambda: _append(target, now[len(seen) :]))
        return True
    # It was rewritten whole at the last moment. Their version stands, and the edit is made again on it.
    write_atomic(target, now)
    return False


def _overwrite(descriptor: int, target: str, old: bytes, new: bytes) -> bool:
    """Edit in place, for a program that keeps the file open would go on writing to a replaced one."""
    tail = _appended(descriptor, target, old)
    if tail is None:
        return False
    growth = max(0, len(new) - len(old))
    # Appending is atomic, so this reserves room that no other appender will use.
    end = _append(target, b"\n" * growth) - growth if growth else len(old) + len(tail)
    with open(target, "r+b", buffering=0) as file:
        file.seek(len(old))
        tail = file.read(end - len(old))
        file.seek(0)
        file.write((new + tail).ljust(end, b"\n"))
        if not growth and os.fstat(file.fileno()).st_size == end:
            file.truncate(len(new) + len(tail))
        os.fsync(file.fileno())
    return True


def _append(path: str, data: bytes) -> int:
    """Append the data, and return the position after it."""
    if not data:
        return 0
    with open(path, "ab") as file:
        file.write(data)
        file.flush()
        return os.lseek(file.fileno(), 0, os.SEEK_CUR)


def _await_writers(descriptor: int, patience: float) -> bool:
    """Whether a moment came when nobody had the file open for writing."""
    deadline = time.monotonic() + patience
    while _has_writer(descriptor):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True


def _has_writer(descriptor: int) -> bool | None:
    """Whether the file is open for writing, by trying Linux's read lease. None where that cannot tell."""
    if sys.platform != "linux":
        return None
    import fcntl
    import signal

    try:
        # The default signal for a broken lease would end the process; this one is ignored.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return True if error.errno == errno.EAGAIN else None
    return False


def _sweep(target: str) -> None:
    """Remove the temporary files of writers that were killed."""
    folder, name = os.path.split(target)
    for leftover in glob.glob(f".{glob.escape(name)}.{'[0-9a-f]' * 8}.tmp", root_dir=folder):
        discard(os.path.join(folder, leftover))
