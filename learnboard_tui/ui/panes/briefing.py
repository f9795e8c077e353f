"""Exactly what the agent is told when a session starts."""

from __future__ import annotations

import asyncio

from rich.text import Text

from learnboard_tui.basics.text import counted, printable
from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.ui.panes.base import TextPane
from learnboard_tui.ui.text.prose import Paragraph
from learnboard_tui.ui.widgets.drawing import set_titles


class BriefingPane(TextPane):
    """The pane that shows what an agent is told when a session starts."""

    TOPICS = ("config", "notebook", "ledger", "loop", "facts", "pitfalls", "rules")

    async def reload(self) -> None:
        # Without the open store, as the hook builds it: a server's facts come from their local copy.
        briefing = await asyncio.to_thread(build_briefing, self.memories.project, self.memories.snapshot)
        self.text = briefing.text
        self.reader.show([_line(line) for line in printable(briefing.text).split("\n")], keep=True)
        cut = len(briefing.below_cut)
        notes = [
            f"{briefing.size:,} of {briefing.budget:,} characters",
            *([f"{counted(cut, 'lesson')} below the cut"] if cut else []),
            *(f"without the {gap.memory}" for gap in briefing.missing),
        ]
        set_titles(self.frame, "What the agent is told", " · ".join(notes))

    def actions(self) -> dict[str, str]:
        return {"back": "back", "copy": "copy"}


def _line(line: str) -> Paragraph:
    """A line of the briefing, styled but with every character left in place."""
    if line.startswith("- "):
        return Paragraph(line[2:], Text("- ", "muted"))
    return Paragraph(line, tone="heading" if line.endswith(":") else "muted")
