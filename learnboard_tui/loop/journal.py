"""The loop's own records: append-only JSON Lines beside the ledger, shared by all worktrees."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from learnboard_tui.basics import codec, jsonl
from learnboard_tui.basics.files import FileLock
from learnboard_tui.project import Project, keep, make_private_dir

USES = "uses.jsonl"
"""Each lesson that a session cited or was reminded of."""
DECISIONS = "review.jsonl"
"""Drafts, pairs that were kept, and lessons that were merged."""
ORIGINS = "origins.jsonl"
"""The session in which each entry was written."""

FORMAT = 1
_MAX_BYTES = 64 << 20

Row = dict[str, Any]


def state_files(project: Project) -> list[str]:
    """The files whose change alters evidence, review or the briefing. They may not exist yet."""
    return [os.path.join(project.shared_dir, name) for name in (USES, DECISIONS)]


def lock(project: Project, name: str, timeout: float) -> FileLock:
    """For a writer that first reads what is there."""
    return FileLock(os.path.join(make_private_dir(project.shared_dir), f"{name}.lock"), timeout)


def append(project: Project, name: str, rows: list[Row]) -> None:
    path = os.path.join(make_private_dir(project.shared_dir), name)
    jsonl.append_rows(path, [{"v": FORMAT, **row} for row in rows])
    keep(path)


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
    return jsonl.last_bytes(os.path.join(project.shared_dir, name), _MAX_BYTES)
