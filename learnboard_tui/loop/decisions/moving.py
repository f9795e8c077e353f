"""Moving a lesson to another notebook, with its evidence and its rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learnboard_tui.basics.text import counted
from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.decisions.steps import EvidenceMerged, Outcome, Steps, all_or_nothing
from learnboard_tui.loop.tracking.lesson_uses import CITED, read_uses, uses_by_lesson
from learnboard_tui.merging.links import linked_rules
from learnboard_tui.notebook.editing.carrying import carried_values
from learnboard_tui.notebook.entry_identity import mark_of
from learnboard_tui.notebook.model import MAIN, USER, Entry
from learnboard_tui.project import Project
from learnboard_tui.rules import model as rules

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts


def move_lesson(project: Project, lesson: Entry, notebook: str = USER, facts: Facts | None = None) -> Outcome:
    """Move a lesson to another notebook, by default the user's own. `settling.undo` takes it back.

    The project's rules that enforce it become the user's with it, so only a person may call this.
    """
    with all_or_nothing(project, facts) as steps:
        library = steps.notebook
        name = library.name_for(notebook)
        if name == lesson.notebook:
            raise LearnboardError(f"Lesson {lesson.id} is in the {name or MAIN} notebook already.")
        uses = uses_by_lesson(project, library.read().lessons, read_uses(project)).get(lesson.id, [])
        values = carried_values(lesson, library.form("lesson", notebook=name))
        if lesson.sessions is None and "sessions" in values:
            values["sessions"] = str(len({use.session for use in uses if use.how == CITED}))
        added = steps.take(library.add("lesson", values, notebook=name))
        moved = added.entry
        if moved is None:
            raise LearnboardError(f"Not moved: {added.summary}.")
        tied = rules_of(project, lesson)
        for rule in tied:
            _move_rule(steps, rule, moved)
        steps.take(library.remove(lesson))
        # Each wording under which it was used, as the records know no other.
        marks = mark_of(lesson), *(use.mark for use in uses)
        for mark in dict.fromkeys(each._replace(date="") for each in marks):
            steps.record(EvidenceMerged(mark, mark_of(moved), True))
        along = f", with {counted(len(tied), 'rule')}" if tied else ""
        where = " and holds in all your projects" if name == USER else ""
        return steps.outcome(f"Lesson {lesson.id} is now {moved.id}{where}{along}", "lesson", moved.id)


def rules_of(project: Project, lesson: Entry) -> list[rules.Rule]:
    """The rules that enforce a lesson. A user's rule may name a project's lesson, but not its project."""
    return [
        rule
        for rule in linked_rules(project).read().rules
        if rule.lesson == lesson.id
        and (rule.scope == rules.PROJECT or lesson.notebook == USER or rule.text in lesson.search_text)
    ]


def _move_rule(steps: Steps, rule: rules.Rule, lesson: Entry) -> None:
    """Point a rule at its moved lesson. A rule of the user's stays theirs wherever the lesson goes."""
    book = linked_rules(steps.project)
    if lesson.notebook != USER or rule.scope == rules.USER:
        steps.take(book.edit(rule.id, lesson=lesson.id))
        return
    users = (each for each in book.read().rules if each.scope == rules.USER)
    if twin := next((each for each in users if (each.trigger, each.text) == (rule.trigger, rule.text)), None):
        steps.take(book.edit(twin.id, deny=rule.deny or twin.deny, lesson=lesson.id))
    else:
        steps.take(book.add(rule.text, rule.trigger, deny=rule.deny, lesson=lesson.id, user=True))
    steps.take(book.remove(rule.id))
