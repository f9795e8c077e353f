"""Finding rules to propose in what the project already tells its agents."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from learnboard_tui.basics.text import counted

if TYPE_CHECKING:
    from learnboard_tui.ui.workspace import Workspace

SCAN_ADVICE = "proposes rules from CLAUDE.md, AGENTS.md and your lessons"


async def scan_instructions(board: Workspace) -> None:
    from learnboard_tui.learn.instructions import propose_rules

    files, proposed, problems = await asyncio.to_thread(propose_rules, board.memories.project)
    await board.update("rules")
    for problem in problems:
        board.toast(problem, severity="warning")
    if not files:
        board.flash("There is no CLAUDE.md, AGENTS.md or notebook to read.")
    else:
        found = f"{counted(proposed, 'new rule')} to review" if proposed else "no new rule"
        board.flash(f"Read {counted(len(files), 'file')}: {found}.")
