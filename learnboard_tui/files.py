"""Locks and atomic writes, on every platform. The hook imports this, so it stays light."""

from __future__ import annotations

import os
import sys
import time

from learnboard_tui.errors import LearnboardError

# A cloned repository could commit a link where we keep a private file.
PRIVATE_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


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


def write_beside(target: str, data: bytes, mode: int | None = None, *, durable: bool = True) -> str:
    """Write a temporary sibling of `target`, ready to be renamed over it, and return its path."""
    folder, name = os.path.split(target)
    temporary = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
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
        os.unlink(temporary)
        raise
    return temporary


def write_atomic(
    path: str | os.PathLike[str], data: bytes, *, private: bool = False, durable: bool = True
) -> None:
    """Replace a file whole or not at all, making its folder if needed.

    A user's file keeps its mode and is written through a link. A `private` file is ours: only its
    owner can read it, and a link in its place is replaced. A cache need not be `durable`.
    """
    target = os.path.abspath(path) if private else os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    mode = 0o600 if private else _mode_of(target)
    temporary = write_beside(target, data, mode, durable=durable)
    try:
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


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
    inner, outer = (os.path.normcase(os.path.realpath(each)) for each in (path, folder))
    return inner == outer or inner.startswith(outer.rstrip(os.sep) + os.sep)
