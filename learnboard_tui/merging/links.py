"""A rule's link to its lesson, which holds when a merge renumbers the lesson.

Git runs no driver on a `rules.toml` that only one side changed, so the link is followed when it is read.
"""

from __future__ import annotations

from collections.abc import Sequence

from learnboard_tui.basics.files import is_inside
from learnboard_tui.notebook.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Entry
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules


class LessonLinks:
    """What `Rules` needs to know of the lessons."""

    def __init__(self, project: Project) -> None:
        self._library = Library(project)

    def text_of(self, lesson_id: str) -> str:
        lesson = next((each for each in self._library.read().lessons if each.id == lesson_id), None)
        # The rules are committed, so they quote no notebook that is not.
        return mark_of(lesson).text if lesson and self._is_shared(lesson) else ""

    def ids_now(self, links: Sequence[tuple[str, str]]) -> list[str]:
        marks = [EntryRef(*link) for link in links]
        found = locate(marks, self._library.read().lessons)
        return [found[mark].id if mark in found else mark.id for mark in marks]

    def _is_shared(self, lesson: Entry) -> bool:
        return is_inside(self._library.path_of(lesson), self._library.project.root)


def linked_rules(project: Project) -> Rules:
    """For whatever shows or sets the lesson of a rule."""
    return Rules(project, links=LessonLinks(project))
