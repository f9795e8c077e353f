"""The panes by the action that opens them. Each is imported and built when it is first opened."""

from __future__ import annotations

import importlib
from typing import NamedTuple

from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.base import Pane


class PaneSpec(NamedTuple):
    """A pane's title, and where its class is found."""

    title: str
    module: str
    class_name: str


TABS = {
    "projects": PaneSpec("Now", "now", "NowPane"),
    "lessons": PaneSpec("Lessons", "lessons", "LessonsPane"),
    "tools": PaneSpec("Tools", "tools", "ToolsPane"),
    "suggestions": PaneSpec("Suggestions", "suggestions", "SuggestionsPane"),
    "stats": PaneSpec("Stats", "stats", "StatsPane"),
    "facts": PaneSpec("Facts", "facts", "FactsPane"),
    "ledger": PaneSpec("Ledger", "ledger", "LedgerPane"),
    "sessions": PaneSpec("Sessions", "sessions", "SessionsPane"),
}
PANES = {
    **TABS,
    "pitfalls": PaneSpec("Pitfalls", "pitfalls", "PitfallsPane"),
    "rules": PaneSpec("Rules", "rules", "RulesPane"),
    "past_edits": PaneSpec("Past edits", "past_edits", "PastEditsPane"),
    "typed": PaneSpec("What I typed", "typed", "TypedPane"),
    "briefing": PaneSpec("Briefing", "briefing", "BriefingPane"),
    "file": PaneSpec("File", "whole_file", "FilePane"),
    "timeline": PaneSpec("Timeline", "timeline", "TimelinePane"),
}
VIEW_OF = {"pitfalls": "lessons", "rules": "lessons", "past_edits": "ledger", "typed": "sessions"}
"""The panes that are views of a tab."""
PLACES = {*TABS, *VIEW_OF} - {"projects"}
"""Where one stays in a project. Opening it from Now, or closing another pane, leads to the last of these."""
HOME_OF = {
    "lesson": "lessons",
    "request": "lessons",
    "observation": "lessons",
    "tool": "tools",
    "suggestion": "suggestions",
    "waiting": "suggestions",
    "fact": "facts",
    "ledger": "ledger",
    "tried in": "ledger",
    "session": "sessions",
    "pitfall": "pitfalls",
    "rule": "rules",
}
"""The pane that lists each kind of entry."""


def panes_of(tab: str) -> list[str]:
    return [tab, *(name for name, home in VIEW_OF.items() if home == tab)]


def build_pane(name: str, board: Host) -> Pane:
    spec = PANES[name]
    module = importlib.import_module(f"learnboard_tui.ui.panes.{spec.module}")
    pane: Pane = getattr(module, spec.class_name)(board)
    pane.place = name
    return pane
