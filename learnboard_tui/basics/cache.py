"""Keeping what took long to work out. The hook imports this, so it stays light.

A name is the path of a file in the user's cache folder, where no cloned repository can plant one.
A value is made of plain tuples, lists and dicts. Losing one costs only time, so no fault is raised.
"""

from __future__ import annotations

import marshal
import os
import time
import zlib
from functools import lru_cache

from learnboard_tui.basics.codec import checksum, digest
from learnboard_tui.basics.files import stamp, write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    T = TypeVar("T")

_ROOT = os.path.dirname(os.path.dirname(__file__))
# An upgrade replaces this file, and so drops all that the earlier code kept.
_INSTALLED = stamp(__file__)
# Some file systems round times, so a file this fresh could change again and keep its stamp.
_SETTLED_NANOSECONDS = 2 * 10**9


def cached(
    name: str,
    inputs: object,
    compute: Callable[[], T],
    *,
    files: Callable[[], Iterable[str]] = tuple,
    keep_if: Callable[[T], object] = lambda _: True,
) -> T:
    """What `compute` gives, worked out again only when `inputs` or one of the `files` has changed."""
    value: T | None = load(name, inputs)
    if value is not None:
        return value
    # Taken first, so that a write during the work calls for it again.
    stamps = [(path, stamp(path)) for path in files()]
    is_settled = all(abs(time.time_ns() - each[2]) > _SETTLED_NANOSECONDS for _, each in stamps if each)
    value = compute()
    if is_settled and keep_if(value):
        save(name, inputs, value, stamps)
    return value


@lru_cache(256)
def cached_digest(cache_dir: str, *parts: str) -> str:
    """`codec.digest`, read back from a fixed set of files. That is much quicker than importing `hashlib`."""
    slot = os.path.join(cache_dir, "keys", checksum(*parts)[:3])
    # Merely looking at a project leaves no folder behind.
    return cached(slot, parts, lambda: digest(*parts), keep_if=lambda _: os.path.isdir(cache_dir))


def load(name: str, inputs: object) -> Any:
    """The value that was saved for these inputs; None if there is none, or it is outdated or damaged."""
    heading = _heading(inputs)
    try:
        with open(name, "rb") as file:
            if file.read(len(heading)) != heading:
                return None
            written, record = file.read(4), file.read()
        if written != _checksum(record):
            return None
        stamps, value = marshal.loads(record)
    except (OSError, EOFError, ValueError):
        return None
    return value if all(stamp(path) == then for path, then in stamps) else None


def save(name: str, inputs: object, value: Any, stamps: Iterable[Any] = ()) -> None:
    """Keep a value for `load`, for as long as each (path, stamp) holds."""
    try:
        record = marshal.dumps((list(stamps), value))
        write_atomic(name, _heading(inputs) + _checksum(record) + record, private=True, durable=False)
    except (OSError, ValueError):
        return


def is_first_today(name: str) -> bool:
    """True once a day, for a chore that looks at many files."""
    today = time.time() // 86400
    if load(name, today):
        return False
    save(name, today, True)
    return True


def load_record(name: str) -> dict[str, Any]:
    """A record that depends on no inputs; empty if none is kept."""
    return load(name, ()) or {}


def save_record(name: str, record: dict[str, Any]) -> None:
    save(name, (), record)


def _heading(inputs: object) -> bytes:
    return f"{_INSTALLED} {inputs!r}\n".encode()


def _checksum(record: bytes) -> bytes:
    return zlib.crc32(record).to_bytes(4, "big")


def code_stamp(*packages: str) -> int:
    """An input that changes with any basic module, or any module in or below these packages.

    Take it on import: a process that outlives an upgrade must not file its results under the new code.
    """
    stamps = _stamps(_ROOT, nested=False)
    for package in ("basics", *packages):
        stamps += _stamps(os.path.join(_ROOT, package), nested=True)
    # Unlike that of text, the hash of numbers is the same in each process.
    return hash(tuple(sorted(stamps)))


def _stamps(folder: str, *, nested: bool) -> list[tuple[int, int, int]]:
    found = []
    try:
        with os.scandir(folder) as listing:
            for each in listing:
                if each.name.endswith(".py"):
                    status = each.stat()
                    found.append((status.st_ino, status.st_size, status.st_mtime_ns))
                elif nested and each.name != "__pycache__" and each.is_dir():
                    found += _stamps(each.path, nested=True)
    except OSError:
        pass  # An upgrade is under way, and the stamp will differ once it is done.
    return found
