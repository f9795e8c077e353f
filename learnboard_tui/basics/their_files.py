"""Writing to another program's file, so that taking our part out again leaves it as it was."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import is_read_only, remove, write_atomic
from learnboard_tui.basics.folders import user_dir
from learnboard_tui.errors import ConfigError

WHOLE_FILE = "file"
_FORMAT = 1


def require_writable(path: str) -> None:
    """Refuse a read-only file, which its folder's permission alone would let us replace."""
    if is_read_only(path):
        raise ConfigError(f"{path} is read-only, so it was left as it is; make it writable, then try again.")


def rewrite(path: str, data: bytes) -> None:
    """Replace the content. The file keeps its mode and its links."""
    require_writable(path)
    if os.path.exists(path) and os.stat(path).st_nlink > 1:
        Path(path).write_bytes(data)
    else:
        write_atomic(path, data)


def read_exactly(path: str) -> str:
    """Text that gives the same bytes back, in any encoding; empty if there is no such file."""
    return os.fsdecode(Path(path).read_bytes()) if os.path.isfile(path) else ""


def edit_lines(path: str, change: Callable[[str], str], *, preview: bool = False) -> str:
    """Apply `change`, which gets the text with every line ended. Returns what became of the file."""
    existed = os.path.isfile(path)
    before = read_exactly(path)
    if before and not before.endswith("\n"):
        after = change(before + "\n").removesuffix("\n")
    else:
        after = change(before)
    if after == before:
        return "unchanged"
    require_writable(path)
    stays = bool(after or os.path.islink(path) or blanks_of(path))
    if not preview:
        if not (before and after):
            keep_blanks(path, {WHOLE_FILE: ""} if existed and not before else {})
        if stays:
            rewrite(path, os.fsencode(after))
        else:
            remove(path)
    if not stays:
        return "removed"
    return "updated" if existed else "created"


def blanks_of(path: str) -> dict[str, str]:
    """The parts of a file that were there but empty before we filled them, each with its spacing.

    The file itself cannot tell them from those that we made. Only brackets and spaces are noted.
    """
    try:
        noted = json.loads(Path(_note_on(path)).read_bytes())
        return dict(noted["blanks"]) if noted["format"] == _FORMAT else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def keep_blanks(path: str, blanks: dict[str, str]) -> None:
    if blanks:
        write_atomic(_note_on(path), json.dumps({"format": _FORMAT, "blanks": blanks}).encode(), private=True)
    else:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            remove(_note_on(path))


def _note_on(path: str) -> str:
    return os.path.join(user_dir("data"), "installed", f"{codec.digest(ascii(os.path.realpath(path)))}.json")
