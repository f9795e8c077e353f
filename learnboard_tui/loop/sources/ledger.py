"""What the loop asks of the ledger."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from learnboard_tui.ledger.storage.log import LOG_NAME
from learnboard_tui.project import Project

_TIMEOUT_SECONDS = 1.5
_MAX_LINES = 200


class Warnings(NamedTuple):
    """The ledger's walls and dead ends. One line each, the newest first."""

    walls: tuple[str, ...] = ()
    dead_ends: tuple[str, ...] = ()
    dead_end_count: int = 0


def warnings(project: Project) -> Warnings:
    has_own = os.path.lexists(os.path.join(project.shared_dir, LOG_NAME))
    if not has_own and not os.path.lexists(os.path.join(project.root, ".regressionledger")):
        return Warnings()
    from learnboard_tui.ledger.reader import Ledger
    from learnboard_tui.ledger.views.briefing_lines import dead_end_line, wall_line

    with Ledger(project, budget=_TIMEOUT_SECONDS) as ledger:
        walls, dead_ends = ledger.walls(standing=True, limit=_MAX_LINES), ledger.dead_ends(_MAX_LINES)
    return Warnings(tuple(map(wall_line, walls)), tuple(map(dead_end_line, dead_ends)), len(dead_ends))


def outcomes(project: Project, sessions: Iterable[str]) -> dict[str, bool]:
    """Whether the last check passed, for those of the sessions that ran one."""
    from learnboard_tui.ledger.reader import Ledger

    with Ledger(project) as ledger:
        return {
            name: each.passed for name, each in ledger.sessions(sessions).items() if each.passed is not None
        }


def has_edited(project: Project, session: str) -> bool:
    from learnboard_tui.ledger.reader import Ledger

    with Ledger(project, budget=_TIMEOUT_SECONDS) as ledger:
        return any(each.edits for each in ledger.sessions([session]).values())
