"""Whether the files that a fact rests on, or names, are still as they were. The hook imports this."""

from __future__ import annotations

import os
import zlib
from collections.abc import Sequence

from learnboard_tui.basics.files import is_inside, stamp
from learnboard_tui.keywords.file_names import is_there
from learnboard_tui.memory.scopes import Scopes
from learnboard_tui.memory.upgrade import gone_without_note

_MAX_BYTES = 2 << 20
_known: dict[str, tuple[object, str]] = {}


def changes(scopes: Scopes, realm: str, text: str, evidence: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """A phrase for each file that is no longer as it was. Only this project's files can be judged.

    A file that the text merely names may change, but not go.
    """
    root, own, phrases = scopes.root, scopes.own, {}
    for given, path, digest, holder in evidence:
        if not path or holder not in own:
            continue
        if given and (now := file_digest(root, path)) != digest:
            phrases[path] = "has changed" if now else "is gone"
        elif not given and digest and not is_there(root, path):
            phrases[path] = "is gone"
    if realm in own:
        phrases |= dict.fromkeys(gone_without_note(root, text, evidence), "is gone")
    return tuple(f"{path} {phrase}" for path, phrase in phrases.items())


def file_digest(root: str, path: str) -> str:
    """A checksum that clones agree on, whatever their line ends; "" if the project has no such file."""
    file = os.path.join(root, path)
    if (state := stamp(file)) is None:
        return ""
    known_state, checksum = _known.get(file, (None, ""))
    if known_state != state:
        _, size, _ = state
        checksum = _checksum(file, size) if is_inside(file, root) else ""
        _known[file] = state, checksum
    return checksum


def _checksum(file: str, size: int) -> str:
    if not os.path.isfile(file):
        return "folder" if os.path.isdir(file) else ""
    try:
        with open(file, "rb") as stream:
            content = stream.read(_MAX_BYTES).replace(b"\r\n", b"\n")
    except OSError:
        return ""
    return f"{zlib.crc32(content):08x}-{size if size > _MAX_BYTES else len(content)}"
