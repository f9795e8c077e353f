"""What is private about a project's rules: proposals and firings, as JSON Lines in the user's data folder.

They are outside the project, so that a cloned repository cannot bring its own.
"""

from __future__ import annotations

import os

from learnboard_tui.basics import codec, jsonl
from learnboard_tui.basics.redaction import IDS
from learnboard_tui.rules.model import TRIGGER_KEYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from learnboard_tui.project import Project

PROPOSALS = "proposals.jsonl"
FIRINGS = "firings.jsonl"
FORMAT = 1
_MAX_BYTES = 8 << 20
# A mask would change what a proposed trigger matches. One with a secret is refused instead.
_EXACT = (*IDS, *TRIGGER_KEYS, "rule")


def folder(project: Project) -> str:
    """Shared by all worktrees."""
    return os.path.join(project.data_dir, "rules", codec.digest(os.path.normcase(project.main_root)))


def make_folder(project: Project) -> str:
    os.makedirs(path := folder(project), mode=0o700, exist_ok=True)
    return path


def append(project: Project, name: str, rows: list[dict[str, Any]]) -> None:
    jsonl.append_rows(
        os.path.join(make_folder(project), name), [{"v": FORMAT, **row} for row in rows], _EXACT
    )


def read(
    project: Project, name: str, shape: Mapping[str, type], limit: int = _MAX_BYTES
) -> list[dict[str, Any]]:
    """The rows of that shape in the last `limit` bytes. Damaged lines and newer formats are passed over."""
    rows = []
    for line in jsonl.last_bytes(os.path.join(folder(project), name), limit).split(b"\n"):
        try:
            row = codec.decode(line)
        except ValueError:
            continue
        is_known = isinstance(row, dict) and row.get("v") == FORMAT
        if is_known and all(isinstance(row.get(key), kind) for key, kind in shape.items()):
            rows.append(row)
    return rows
