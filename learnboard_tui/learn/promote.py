"""Making a pitfall a lesson or a rule. It is then dismissed, so that agents are not told twice.

To take it back, undo the returned change and call `Pitfalls.restore`.
"""

from __future__ import annotations

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.model import Change
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.project import Project
from learnboard_tui.rules import book as rules
from learnboard_tui.rules.model import Trigger


def to_lesson(project: Project, id: str) -> Change:
    pitfalls = Pitfalls(project)
    pitfall = pitfalls.get(id)
    change = Notebook(project).add("lesson", {"text": pitfall.text})
    pitfalls.dismiss(pitfall.id)
    return change


def to_rule(project: Project, id: str, *, deny: bool = False) -> rules.Change:
    pitfalls = Pitfalls(project)
    pitfall = pitfalls.get(id)
    if not pitfall.trigger:
        raise LearnboardError("No command pattern can say this pitfall; make it a lesson instead.")
    change = rules.Rules(project).add(pitfall.text, Trigger(command=pitfall.trigger), deny=deny)
    pitfalls.dismiss(pitfall.id)
    return change
