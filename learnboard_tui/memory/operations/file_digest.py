"""Telling whether an evidence file has changed. The hook imports this, so it stays light."""

from __future__ import annotations

import os
import zlib

from learnboard_tui.basics.files import is_inside, stamp

_MAX_BYTES = 2 << 20
_known: dict[str, tuple[object, str]] = {}


def file_digest(root: str, path: str) -> str:
    """A checksum that clones agree on, whatever their line ends; "" if the project has no such file."""
    file = os.path.join(root, path)
    if (state := stamp(file)) is None:
        return ""
    known = _known.get(file)
    if known is None or known[0] != state:
        known = _known[file] = state, _checksum(file, state[1]) if is_inside(file, root) else ""
    return known[1]


def _checksum(file: str, size: int) -> str:
    if not os.path.isfile(file):
        return "folder" if os.path.isdir(file) else ""
    try:
        with open(file, "rb") as stream:
            content = stream.read(_MAX_BYTES).replace(b"\r\n", b"\n")
    except OSError:
        return ""
    return f"{zlib.crc32(content):08x}-{size if size > _MAX_BYTES else len(content)}"
