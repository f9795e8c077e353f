"""The loop's own records: append-only JSON Lines beside the ledger, shared by all worktrees."""

from __future__ import annotations

import os
from collections.abc import Mapping

from learnboard_tui.basics.files import FileLock
from learnboard_tui.basics.jsonl import Journal
from learnboard_tui.project import Project, keep, make_private_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

USES = "uses.jsonl"
"""Each lesson that a session cited or was reminded of."""
DECISIONS = "review.jsonl"
"""Drafts, pairs that were kept, and lessons that were merged."""
ORIGINS = "origins.jsonl"
"""The session in which each entry was written."""

_MAX_BYTES = 64 << 20

Row = dict[str, "Any"]


def state_files(project: Project) -> list[str]:
    """The files whose change alters evidence, review or the briefing. They may not exist yet."""
    return [os.path.join(project.shared_dir, name) for name in (USES, DECISIONS)]


def lock(project: Project, name: str, timeout: float) -> FileLock:
    """Lock a journal, for a writer that first reads what is there."""
    return FileLock(os.path.join(make_private_dir(project.shared_dir), f"{name}.lock"), timeout)


def append(project: Project, name: str, rows: list[Row]) -> None:
    make_private_dir(project.shared_dir)
    journal = _journal(project, name)
    journal.append(rows)
    keep(journal.path)


def read(project: Project, name: str, shape: Mapping[str, type], containing: bytes = b"") -> list[Row]:
    return _journal(project, name).rows(shape, containing)


def settled(project: Project) -> set[str]:
    """The keys of the items that a person took off the review list."""
    latest = {row["pair"]: row["kept"] for row in read(project, DECISIONS, {"pair": str, "kept": bool})}
    return {key for key, is_kept in latest.items() if is_kept}


def contents(project: Project, name: str) -> bytes:
    return _journal(project, name).contents()


def _journal(project: Project, name: str) -> Journal:
    return Journal(os.path.join(project.shared_dir, name), _MAX_BYTES)
