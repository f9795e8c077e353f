"""What the `search` tool finds beside facts: lessons, and passages of past sessions."""

from __future__ import annotations

from learnboard_tui.loop.context.gone_files import GoneFiles
from learnboard_tui.loop.context.lines import data_line, entry_text, labelled
from learnboard_tui.loop.lesson_search import relevant_lessons
from learnboard_tui.loop.sources.unavailable import UnavailableSources
from learnboard_tui.project import Project

_MAX_LESSON = 1500


class Findings:
    """The lessons and sessions that one query finds, masked. A memory that is broken is named, not raised."""

    def __init__(self, project: Project, query: str, limit: int) -> None:
        gaps = UnavailableSources()
        self.lessons = gaps.read("notebook", lambda: _lessons(project, gaps, query, limit)) or []
        self.sessions: list[dict[str, str]] = []
        self.notices = [data_line(str(gap)) for gap in gaps.missing]

    def lines(self) -> list[str]:
        lessons = [
            labelled(each["id"], [each[key] for key in ("kind", "stale") if key in each], each["text"])
            for each in self.lessons
        ]
        return ["Lessons (cite one that you rely on with `use_lesson`):", *lessons] if lessons else []

    def to_json(self) -> dict[str, object]:
        return {"lessons": self.lessons, "sessions": self.sessions}


def _lessons(project: Project, gaps: UnavailableSources, query: str, limit: int) -> list[dict[str, str]]:
    found = []
    with GoneFiles(project) as gone:
        for entry in relevant_lessons(project, gaps.notebook(project, None, skim=True), query, limit):
            row = {"id": data_line(entry.id, 60), "text": entry_text(entry, _MAX_LESSON, _MAX_LESSON)}
            row |= {"kind": "guideline"} if entry.kind == "suggestion" else {}
            if remarks := gone.remarks(entry.search_text):
                row["stale"] = remarks[0]
            found.append(row)
    return found
