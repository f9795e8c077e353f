"""What is private about a project's rules: proposals and firings, as JSON Lines in the user's data folder.

They are outside the project, so that a cloned repository cannot bring its own.
"""

from __future__ import annotations

import os

from learnboard_tui.basics.jsonl import Journal
from learnboard_tui.basics.redaction import IDS
from learnboard_tui.rules.compiled import private_folder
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


def make_folder(project: Project) -> str:
    os.makedirs(path := private_folder(project), mode=0o700, exist_ok=True)
    return path


def append(project: Project, name: str, rows: list[dict[str, Any]]) -> None:
    Journal(os.path.join(make_folder(project), name), _MAX_BYTES, FORMAT).append(rows, _EXACT)


def read(project: Project, name: str, shape: Mapping[str, type]) -> list[dict[str, Any]]:
    return Journal(os.path.join(private_folder(project), name), _MAX_BYTES, FORMAT).rows(shape)
