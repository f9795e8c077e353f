"""Locks and atomic writes, on every platform. The hook imports this, so it stays light."""

from __future__ import annotations

import os
import sys
import time

from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.errors import LearnboardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

OPEN_FILES_STAY = sys.platform == "win32"
"""A file cannot be replaced or deleted while any program has it open, be it a reader or a virus scanner."""
PATIENCE_SECONDS = 5.0
_CACHE_PATIENCE_SECONDS = 1.0

# A clone or an archive could put a link, or a pipe that would never answer, where we keep a private file.
PRIVATE_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def take_turn_to_append(descriptor: int, path: str) -> None:
        """Here an append is a seek and then a write. The lock lies past the end, where it stops no reader."""
        os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)
        when_free(path, lambda: _try_lock(descriptor))

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def take_turn_to_append(descriptor: int, path: str) -> None:
        """The system itself keeps appends apart."""


class LockTimeoutError(LearnboardError):
    """Another process held a lock for longer than we were willing to wait."""


class FileLock:
    """An exclusive lock between processes and threads, which the system frees if its holder dies."""

    def __init__(self, path: str | os.PathLike[str], timeout: float = 30.0) -> None:
        self._path = os.fspath(path)
        self._timeout = timeout
        self._descriptor = -1

    def __enter__(self) -> FileLock:
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | PRIVATE_FLAGS, 0o600)
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                _try_lock(descriptor)
            except OSError:
                if time.monotonic() >= deadline:
                    os.close(descriptor)
                    raise LockTimeoutError(
                        f"Another process has held {self._path} for {self._timeout:g} s; try again."
                    ) from None
                time.sleep(0.003)
            else:
                self._descriptor = descriptor
                return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


def temporary_name(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")


def write_beside(target: str, data: bytes, mode: int | None = None, *, durable: bool = True) -> str:
    """Write a temporary sibling of `target`, ready to be renamed over it, and return its path."""
    temporary = temporary_name(target)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | PRIVATE_FLAGS
    descriptor = os.open(temporary, flags, 0o666 if mode is None else 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(descriptor)
        if mode is not None:
            os.chmod(temporary, mode)
    except BaseException:
        discard(temporary)
        raise
    return temporary


def write_atomic(
    path: str | os.PathLike[str],
    data: bytes,
    *,
    private: bool = False,
    durable: bool = True,
    patience: float = PATIENCE_SECONDS,
) -> None:
    """Replace a file whole or not at all, making its folder if needed.

    A user's file keeps its mode and is written through a link. A `private` file is ours: only its
    owner can read it, and a link in its place is replaced. A cache need not be `durable`.
    `patience` is as for `when_free`.
    """
    target = os.path.abspath(path) if private else os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    mode = 0o600 if private else _mode_of(target)
    temporary = write_beside(target, data, mode, durable=durable)
    try:
        replace(temporary, target, patience if durable else min(patience, _CACHE_PATIENCE_SECONDS))
    except BaseException:
        discard(temporary)
        raise


def when_free(path: str, action: Callable[[], T], patience: float = PATIENCE_SECONDS) -> T:
    """Do what Windows refuses while another program has the file open, trying until it is let go."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return action()
        except PermissionError as error:
            if not OPEN_FILES_STAY:
                raise
            if time.monotonic() >= deadline:
                reason = "Another program has it open, or it is read-only"
                raise PermissionError(error.errno, reason, path) from None
            time.sleep(0.005)


def replace(source: str, target: str, patience: float = PATIENCE_SECONDS) -> None:
    when_free(target, lambda: os.replace(source, target), patience)


def remove(path: str, patience: float = PATIENCE_SECONDS) -> None:
    when_free(path, lambda: os.unlink(path), patience)


def erase(path: str) -> None:
    """Delete a file of ours, or empty it if another program will not let it go."""
    try:
        remove(path, _CACHE_PATIENCE_SECONDS)
    except PermissionError:
        if not OPEN_FILES_STAY or os.path.islink(path):
            raise
        when_free(path, lambda: os.truncate(path, 0))


def discard(temporary: str) -> None:
    """Remove a temporary file if it is there. Its failure must not hide the outcome of the write."""
    try:
        if OPEN_FILES_STAY:
            os.chmod(temporary, 0o600)  # Nor can a read-only file be deleted.
        remove(temporary, _CACHE_PATIENCE_SECONDS)
    except OSError:
        return


def _mode_of(path: str) -> int | None:
    try:
        return os.stat(path).st_mode & 0o7777
    except FileNotFoundError:
        return None


def stamp(path: str | os.PathLike[str]) -> tuple[int, int, int] | None:
    """A value that changes whenever the file does; None when there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` lies in `folder` once links are followed."""
    return relative_to(os.path.realpath(folder), os.path.realpath(path)) is not None


def is_read_only(path: str) -> bool:
    try:
        # The mode is asked too, as root may write anything.
        return not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))
    except OSError:
        return False
