"""A rule's link to its lesson, which holds when a merge renumbers the lesson or someone rewords it.

Git runs no driver on a `rules.toml` that only one side changed, so the link is followed when it is read.
"""

from __future__ import annotations

from collections.abc import Sequence

from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.text import one_line
from learnboard_tui.notebook.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Entry
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import USER, Rule
from learnboard_tui.rules.validation import MAX_TEXT
from learnboard_tui.secrets import redact


class LessonLinks:
    """What `Rules` needs to know of the lessons."""

    def __init__(self, project: Project) -> None:
        self._library = Library(project)

    def text_of(self, lesson_id: str, scope: str) -> str:
        lesson = next((each for each in self._library.read().lessons if each.id == lesson_id), None)
        # A project's rules are committed, so they quote no notebook that is not.
        return mark_of(lesson).text if lesson and (scope == USER or self._is_shared(lesson)) else ""

    def ids_now(self, links: Sequence[tuple[str, str]]) -> list[str]:
        marks = [EntryRef(*link) for link in links]
        found = locate(marks, self._library.read().lessons)
        return [found[mark].id if mark in found else mark.id for mark in marks]

    def follow(self, rules: Sequence[Rule]) -> None:
        """Give each rule its lesson's present id, and its present words if the rule only repeats them."""
        linked = [rule for rule in rules if rule.lesson and rule.lesson_text]
        if not linked:
            return
        lessons = self._library.read().lessons
        by_id = {lesson.id: lesson for lesson in lessons}
        marks = [EntryRef(rule.lesson, rule.lesson_text) for rule in linked]
        found = locate(marks, lessons)
        for rule, mark in zip(linked, marks, strict=True):
            if lesson := found.get(mark) or by_id.get(mark.id):
                if rule.repeats_lesson and lesson.text.strip():
                    rule.text = one_line(redact(lesson.text), MAX_TEXT)
                rule.lesson = lesson.id

    def _is_shared(self, lesson: Entry) -> bool:
        return is_inside(self._library.path_of(lesson), self._library.project.root)


def linked_rules(project: Project) -> Rules:
    """The project's rules, able to look up their lessons. Use it to show or set a rule's lesson."""
    return Rules(project, links=LessonLinks(project))
