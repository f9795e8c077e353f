"""Telling that learnboard's own code has changed, for caches of what that code worked out."""

import os

_ROOT = os.path.dirname(os.path.dirname(__file__))


def code_stamp(*packages: str) -> int:
    """A number that changes with any basic module, or any module in or below these packages.

    Take it on import: a process that outlives an upgrade must not file its results under the new code.
    """
    stamps = _stamps(_ROOT, nested=False)
    for package in ("basics", *packages):
        stamps += _stamps(os.path.join(_ROOT, package), nested=True)
    return hash(
        tuple(sorted(stamps))
    )  # Unlike that of text, the hash of numbers is the same in each process.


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
