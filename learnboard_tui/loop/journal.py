"""The loop's own records: append-only JSON Lines beside the ledger, shared by all worktrees."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from typing import Any

from learnboard_tui import codec
from learnboard_tui.errors import LearnboardError
from learnboard_tui.files import PRIVATE_FLAGS, FileLock
from learnboard_tui.project import Project, make_private_dir

USES = "uses.jsonl"
"""Each lesson that a session cited or was reminded of."""
DECISIONS = "review.jsonl"
"""Drafts that were made, pairs that were kept, and lessons that were merged."""

FORMAT = 1
_MAX_BYTES = 64 << 20
_NO_WAITING = getattr(os, "O_NONBLOCK", 0)

Row = dict[str, Any]


def state_files(project: Project) -> list[str]:
    """The files whose change alters evidence, review or the briefing. They may not exist yet."""
    return [os.path.join(project.shared_dir, name) for name in (USES, DECISIONS)]


def lock(project: Project, name: str, timeout: float) -> FileLock:
    """For a writer that first reads what is there."""
    return FileLock(os.path.join(make_private_dir(project.shared_dir), f"{name}.lock"), timeout)


def append(project: Project, name: str, rows: list[Row]) -> None:
    """One write, so that the rows of two processes never mix."""
    path = os.path.join(make_private_dir(project.shared_dir), name)
    if os.path.islink(path):
        raise LearnboardError(f"{path} is a link, which could lead out of the project; delete it.")
    lines = b"".join(codec.encode({"v": FORMAT, **row}) + b"\n" for row in rows)
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | PRIVATE_FLAGS, 0o600)
    with open(descriptor, "r+b", buffering=0) as file:
        # A writer that was killed may have left half a line.
        torn = file.seek(0, os.SEEK_END) and file.seek(-1, os.SEEK_END) >= 0 and file.read(1) != b"\n"
        file.write((b"\n" if torn else b"") + lines)


def read(project: Project, name: str, shape: Mapping[str, type], containing: bytes = b"") -> list[Row]:
    """The rows that have those keys and types. Damaged lines and those of a newer format are passed over."""
    rows = []
    for line in contents(project, name).split(b"\n"):
        if not line or containing not in line:
            continue
        try:
            row = codec.decode(line)
        except ValueError:
            continue
        known = isinstance(row, dict) and row.get("v") == FORMAT
        if known and all(isinstance(row.get(key), kind) for key, kind in shape.items()):
            rows.append(row)
    return rows


def contents(project: Project, name: str) -> bytes:
    """Empty if there is no such regular file. Of a huge one, the end."""
    path = os.path.join(project.shared_dir, name)
    try:
        with open(os.open(path, os.O_RDONLY | PRIVATE_FLAGS | _NO_WAITING), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                return b""
            file.seek(max(status.st_size - _MAX_BYTES, 0))
            return file.read()
    except OSError:
        return b""
